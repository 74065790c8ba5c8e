// The game's side of the file that instruments/page.py lays out. Node cannot map a file, so our library does.
"use strict";

const addon = { exports: {} };
process.dlopen(addon, require("path").join(__dirname, "..", "libplaytroupe-signals.so"));
const memory = addon.exports.page;

const [LOG_LENGTH, STEP, MODE, MOST_VARIABLES, COUNTERS_AT, LOG_AT, VARIABLES_AT, INPUT_LENGTH] = Array(8).keys();
const [SURVEY_STATE, VARIABLES_SERIAL, VARIABLES_LENGTH, STATE_STAMP, CHEATS_LENGTH] = [72, 73, 74, 75, 76];
const [INPUT_AT, BUDGETS_AT, ROOM] = [32, 512, 1 << 17];
const [RECORD, FIELD] = ["\x1e", "\x1f"];

const header = new Uint32Array(memory, 0, BUDGETS_AT / 4);
const bytes = Buffer.from(memory);

module.exports = {
  RECORD,
  FIELD,
  mode: ["play", "survey", "explain"][header[MODE]],
  mostVariables: header[MOST_VARIABLES],
  step: () => header[STEP],
  typed: () => bytes.toString("utf8", INPUT_AT, INPUT_AT + header[INPUT_LENGTH]),
  budgets: (first) => new Uint8Array(memory, BUDGETS_AT + first),
  counters: (first) => new Uint32Array(memory, header[COUNTERS_AT] + 4 * first),
  setSurveyState: (state) => (header[SURVEY_STATE] = state),
  stampState: (counters) => (header[STATE_STAMP] = (counters.reduce((sum, count) => sum + count, 0) % 2 ** 31) + 1),
  takeCheats() {
    const [at, length] = [header[VARIABLES_AT] + ROOM, header[CHEATS_LENGTH]];
    header[CHEATS_LENGTH] = 0;
    return length ? JSON.parse(bytes.toString("utf8", at, at + length)) : [];
  },
  log(...fields) {
    const record = fields.join(FIELD) + RECORD;
    if (header[LOG_LENGTH] + 3 * record.length > ROOM) return;
    header[LOG_LENGTH] += bytes.write(record, header[LOG_AT] + header[LOG_LENGTH]);
  },
  putVariables(rows) {
    header[VARIABLES_LENGTH] = bytes.write(rows.join(RECORD), header[VARIABLES_AT], ROOM);
    header[VARIABLES_SERIAL]++;
  },
};
