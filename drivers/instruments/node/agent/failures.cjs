// Logs the locals of the game's innermost frame wherever an error is thrown. Only the debugger can see them.
"use strict";

const { Session } = require("inspector");
const { fileURLToPath } = require("url");
const page = require("./page.cjs");
const { flatten } = require("./variables.cjs");

const MOST_LOCALS = 40;
const SCOPES = ["block", "catch", "local", "closure", "module"];

exports.watch = (files) => {
  const [session, scripts] = [new Session(), new Map()];
  // On the game's own thread, the debugger answers before `post` returns.
  const ask = (method, details) => {
    let answer;
    session.post(method, details, (_, result) => (answer = result));
    return answer;
  };
  const fetched = (objectId) => {
    ask("Runtime.callFunctionOn", { objectId, functionDeclaration: "function () { globalThis.$fetched = this; }" });
    const object = globalThis.$fetched;
    delete globalThis.$fetched;
    return object;
  };
  session.connect();
  session.on("Debugger.scriptParsed", ({ params: { scriptId, url } }) => {
    scripts.set(scriptId, files[url.startsWith("file:") ? fileURLToPath(url) : url]);
  });
  session.on("Debugger.paused", ({ params: { callFrames } }) => {
    const frame = callFrames.find((each) => scripts.get(each.location.scriptId));
    if (!frame) return;
    const scopes = frame.scopeChain.filter((scope) => SCOPES.includes(scope.type));
    const locals = new Map();
    for (const [name, value] of scopes.flatMap((scope) => Object.entries(fetched(scope.object.objectId)))) {
      if (!locals.has(name) && !name.startsWith("__") && name !== "exports") locals.set(name, value);
    }
    if (frame.this.objectId && frame.this.className !== "global") locals.set("this", fetched(frame.this.objectId));
    const unset = [...locals].filter(([, value]) => value === undefined).map(([name]) => `${name}${page.FIELD}oundefined`);
    const rows = [...flatten([...locals], MOST_LOCALS), ...unset].slice(0, MOST_LOCALS);
    const { number } = scripts.get(frame.location.scriptId);
    page.log("raised", number, frame.location.lineNumber + 1, frame.functionName, ...rows);
  });
  ask("Debugger.enable");
  ask("Debugger.setPauseOnExceptions", { state: "all" });
};
