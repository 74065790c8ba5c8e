// Node runs this before the game. It hands Node the probed form of the game's own files.
"use strict";

const fs = require("fs");
const Module = require("module");
const path = require("path");

function attach(page) {
  const cheats = require("./cheats.cjs");
  const comparisons = require("./comparisons.cjs");
  const handlers = require("./handlers.cjs");
  const variables = require("./variables.cjs");
  const { readFileSync, readSync } = fs;
  const folder = path.dirname(__dirname);
  const { files, root, start, state } = JSON.parse(readFileSync(path.join(folder, "node-files"), "utf8"));

  // A loader may read a file on a thread of its own, so each thread has the hooks of all files from the start.
  for (const known of Object.values(files).filter(Boolean)) {
    const hooks = { h: page.counters(known.probe), v: variables.adder(known.name), ...comparisons.hooks(known.site, known.name) };
    Object.assign(hooks, handlers.hooks(), state && require("./names.cjs").hooks(known.name));
    for (const [name, value] of Object.entries(hooks)) {
      Object.defineProperty(globalThis, `$${name}_${known.key}`, { value, configurable: true });
    }
    variables.addClasses(known.classes);
  }

  function probed(file, source) {
    const known = files[file];
    if (known === undefined && file.startsWith(root) && !file.includes("/node_modules/", root.length - 1)) {
      page.log("unmeasured", "loaded", path.relative(start, file), fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0);
    }
    if (!known) return source;
    const [original, rewritten] = JSON.parse(readFileSync(path.join(folder, "cache", known.key), "utf8"));
    return original === source.replace(/^\uFEFF/, "") ? rewritten : source;
  }

  require("./loading.cjs").intercept(probed, (file) => file in files);
  require("./text.cjs").hideProbes();
  handlers.watchUncaught();
  // Our probes have no types. The launches without them still have the game's own types checked.
  if (Object.keys(files).some((file) => /\.[cm]?tsx?$/.test(file))) process.env.TS_NODE_TRANSPILE_ONLY = "true";

  // A game either blocks to read, or has written its answer and gone back to the event loop.
  fs.readSync = function (file, ...rest) {
    if (!require("tty").isatty(file)) return readSync(file, ...rest);
    variables.write();
    const count = readSync(file, ...rest);
    cheats.apply();
    return count;
  };
  cheats.watch();
  const terminal = require("tty").WriteStream.prototype;
  const [writeGeneric, later] = [terminal._writeGeneric, setImmediate];
  let due = false;
  terminal._writeGeneric = function (...details) {
    if (!due) later(() => ((due = false), variables.write()));
    due = true;
    return writeGeneric.apply(this, details);
  };
  Module.syncBuiltinESMExports();
  if (state) require("./resting.cjs").watch(state.expressions, state.probes);
  if (page.mode === "explain") require("./failures.cjs").watch(files);
}

let page;
try {
  page = require("./page.cjs");
} catch {
  // Our library does not load here. The game plays as it would without us, and the driver says so.
}
if (page?.mode === "survey") require("./survey.cjs").run();
else if (page && !require("./tools.cjs").comesBeforeTheGame()) attach(page);
