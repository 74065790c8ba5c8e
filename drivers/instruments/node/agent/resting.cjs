// Has a plan's STATE written whenever Node may be about to wait, and as it exits.
"use strict";

const { createHook, executionAsyncResource } = require("async_hooks");
const { isMainThread } = require("worker_threads");
const names = require("./names.cjs");
const page = require("./page.cjs");
const state = require("./state.cjs");
const variables = require("./variables.cjs");

exports.watch = (expressions, probes) => {
  if (!isMainThread) return;
  const counters = page.counters(0).subarray(0, probes);
  const [read, later] = [state.reader(expressions, counters), setImmediate];
  // Our own callbacks, and those of an expression's promises. Writing again after each would never end.
  const ours = new WeakSet();
  let [isDue, isReading] = [false, false];

  variables.readStateWith(() => {
    if (isReading) throw new Error("it waits for input");
    isReading = true;
    try {
      return read();
    } finally {
      isReading = false;
      page.stampState(counters);
    }
  });

  function write() {
    // A process that only starts the game, as a loader's does, has nothing to say of it.
    if (names.hasRun()) variables.write();
  }

  function writeSoon() {
    isDue = true;
    const soon = later(() => {
      isDue = false;
      // Ours comes after the game's own listeners, which may change its state.
      process.off("exit", write).on("exit", write);
      write();
    });
    ours.add(soon);
  }

  // Any callback may be the last before the wait, whether or not it prints.
  createHook({
    init(_id, _type, _trigger, resource) {
      if (isReading || ours.has(executionAsyncResource())) ours.add(resource);
    },
    after() {
      if (!isDue && !ours.has(executionAsyncResource())) writeSoon();
    },
  }).enable();
  process.on("exit", write);
  writeSoon();
};
