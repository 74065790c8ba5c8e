// What the probes in the game's rewritten scripts call. It stands in for the file that a Node game shares.

const LOOKS_A_STEP = 2;
const [MOST_RECORDS, MOST_EVALUATED] = [2000, 8];
const [SHORTEST_SCRIPT, SIZE_OF_A_BLOB] = [200, 4000];

function loadShared(define, page, others = {}) {
  const module = { exports: {} };
  define((name) => (name === "util" ? { types: { isProxy: () => false } } : (others[name] ?? page)), module, module.exports);
  return module.exports;
}

function makeAgent({ probes, sites, scripts, mostVariables, state, unpacked }) {
  const [counters, budgets] = [new Uint32Array(probes), new Uint8Array(sites).fill(LOOKS_A_STEP)];
  let [step, typed, log, rows] = [1, "", [], []];
  const page = {
    RECORD: "\x1e",
    FIELD: "\x1f",
    mostVariables,
    needsScopes: true,
    step: () => step,
    typed: () => typed,
    budgets: (first) => budgets.subarray(first),
    log: (...fields) => log.length < MOST_RECORDS && log.push(fields.join(page.FIELD)),
    putVariables: (written) => (rows = written.slice(1)),
  };
  const [comparisons, variables] = [loadShared(comparisonsModule, page), loadShared(variablesModule, page)];
  const names = state && loadShared(namesModule);
  // Now, before the page can forbid us to compile text.
  if (state) variables.readStateWith(loadShared(stateModule, page, { "./names.cjs": names }).reader(state, counters));
  const [hooks, probed, evaluated] = [{}, new Map(unpacked), []];
  for (const [key, file, probe, site, classes, fields] of scripts) {
    const own = { h: counters.subarray(probe), v: variables.adder(file), ...comparisons.hooks(site, file), ...names?.hooks(file) };
    const noteText = own.e;
    // What `eval` got in an earlier launch has been given probes since.
    own.e = (isEval, text) => {
      if (isEval && probed.has(text)) return probed.get(text);
      if (isEval && text?.length >= SHORTEST_SCRIPT && evaluated.length < MOST_EVALUATED) evaluated.push([file, text]);
      return noteText(isEval, text);
    };
    for (const [name, value] of Object.entries(own)) hooks[`$${name}_${key}`] = { value };
    variables.addClasses(classes);
    variables.addFields(fields);
  }
  return {
    hooks,
    readers: variables.readers,
    set: variables.set,
    leftOut: (kind, name, size) => page.log("unmeasured", kind, name, size),
    type: (text) => ([step, typed] = [step + 1, text]),
    take() {
      const counts = [];
      for (let probe = 0; probe < probes; probe++) if (counters[probe]) counts.push(probe, counters[probe]);
      variables.write();
      const taken = { counts, log, variables: rows, evaluated: step === 1 ? evaluated : [] };
      counters.fill(0);
      budgets.fill(LOOKS_A_STEP);
      [step, typed, log] = [step + 1, "", []];
      return taken;
    },
  };
}

// A few lines may only unpack the game. In a larger page, code that comes in these ways is a library's.
function watchUnpacking({ nameOfAModule }) {
  const noteModule = (bytes) => shared.agent.leftOut("compiled", nameOfAModule, bytes?.byteLength ?? 0);
  for (const name of ["compile", "instantiate", "compileStreaming", "instantiateStreaming"])
    intercept(WebAssembly, name, (original, _, [bytes]) => (noteModule(bytes), original()));
  WebAssembly.Module = new Proxy(WebAssembly.Module, {
    construct: (target, args, made) => (noteModule(args[0]), Reflect.construct(target, args, made)),
  });
  const name = location.pathname.replace(/\/$/, "/index.html").slice(1);
  const noteScript = (size) => size >= SHORTEST_SCRIPT && shared.agent.leftOut("evaluated", name, size);
  intercept(Document.prototype, "createElement", (original) => {
    const element = original();
    if (element instanceof HTMLScriptElement) {
      queueMicrotask(() => {
        if (!/^(module|.*script|)$/.test(element.type)) return;
        noteScript(/^(blob|data):/.test(element.src) ? SIZE_OF_A_BLOB : element.text.length);
      });
    }
    return element;
  });
  intercept(Document.prototype, "write", (original, _, [text]) => {
    if (typeof text === "string" && /<script(?![^>]*\bsrc=)/i.test(text)) noteScript(text.length);
    return original();
  });
}

if (settings.instruments) {
  const { hashes, isSmall } = settings.instruments;
  Object.defineProperties(window, (shared.agent ??= makeAgent(settings.instruments)).hooks);
  loadShared(textModule).hideProbes();
  if (isSmall) watchUnpacking(settings.instruments);
  // A script that loads others may name their hashes, which our probes have changed.
  for (const { prototype } of Object.keys(hashes).length ? [HTMLScriptElement, HTMLLinkElement] : [])
    afterSetting(prototype, "integrity", (element, value) => {
      element.setAttribute("integrity", String(value).replace(/\S+/g, (each) => hashes[each] ?? each));
    });
}
