// What the probes in the game's rewritten scripts call. It stands in for the file that a Node game shares.

const LOOKS_A_STEP = 2;
const MOST_RECORDS = 2000;
const HOOKS = "h v c a l r s".split(" ");

function makeAgent({ probes, sites, scripts, mostVariables }) {
  const [counters, budgets] = [new Uint32Array(probes), new Uint8Array(sites).fill(LOOKS_A_STEP)];
  let [step, typed, log, rows] = [1, "", [], []];
  const page = {
    RECORD: "\x1e",
    FIELD: "\x1f",
    mostVariables,
    step: () => step,
    typed: () => typed,
    budgets: (first) => budgets.subarray(first),
    log: (...fields) => log.length < MOST_RECORDS && log.push(fields.join(page.FIELD)),
    putVariables: (written) => (rows = written.slice(1)),
  };
  const load = (define) => {
    const module = { exports: {} };
    define((name) => (name === "util" ? { types: { isProxy: () => false } } : page), module, module.exports);
    return module.exports;
  };
  const [comparisons, variables] = [load(comparisonsModule), load(variablesModule)];
  const hooks = {};
  for (const [key, probe, site, classes, fields] of scripts) {
    const own = { h: counters.subarray(probe), v: variables.add, ...comparisons.hooks(site) };
    for (const name of HOOKS) hooks[`$${name}_${key}`] = { value: own[name] };
    variables.addClasses(classes);
    variables.addFields(fields);
  }
  return {
    hooks,
    readers: variables.readers,
    type: (text) => ([step, typed] = [step + 1, text]),
    take() {
      const counts = [];
      for (let probe = 0; probe < probes; probe++) if (counters[probe]) counts.push(probe, counters[probe]);
      variables.write();
      const taken = { counts, log, variables: rows };
      counters.fill(0);
      budgets.fill(LOOKS_A_STEP);
      [step, typed, log] = [step + 1, "", []];
      return taken;
    },
  };
}

if (settings.instruments) Object.defineProperties(window, (shared.agent ??= makeAgent(settings.instruments)).hooks);
