// What the names in a plan's STATE stand for. javascript/names.py has the game call these hooks.
"use strict";

const WITHHELD = new Set(
  `require process module console eval Function fetch XMLHttpRequest WebSocket EventSource Worker navigator open close
  alert confirm prompt setTimeout setInterval setImmediate queueMicrotask requestAnimationFrame`.split(/\s+/),
);
// What a finished call held comes after any variable that is still in use.
const AFTER_ITS_END = 1000;
const builtIn = new Set(Object.getOwnPropertyNames(globalThis));
// By name, and then by the script or function that declares it.
const declarations = new Map();
const instances = new Map();
let hasRun = false;

function hooks(file) {
  const stem = file.split("/").pop().replace(/\.\w+$/, "");
  return {
    n([owner, at, depth], readers) {
      hasRun = true;
      for (const [name, read] of readers) {
        if (!declarations.has(name)) declarations.set(name, new Map());
        declarations.get(name).set(`${file} ${at} ${depth}`, { name, read, depth, owner, owners: owner ? [owner] : [stem, file] });
      }
    },
    m([, at, depth], names) {
      for (const name of names) declarations.get(name).get(`${file} ${at} ${depth}`).hasEnded = true;
    },
    o: (name, read) => void instances.set(name, read),
  };
}

// An object lives on after the call that held it. A number does not, and would be stale.
function isCurrent({ read, hasEnded }) {
  try {
    return !hasEnded || Object(read()) === read();
  } catch {
    return false;
  }
}

function outermost(found) {
  const rank = (each) => each.depth + (each.hasEnded ? AFTER_ITS_END : 0);
  const first = Math.min(...found.map(rank));
  const nearest = found.filter((each) => rank(each) === first);
  const current = nearest.filter(isCurrent);
  const { name, owner } = found[0];
  if (!current.length) throw new ReferenceError(`${name} is a local of ${owner || "a function"}, which has returned`);
  const value = current[0].read();
  if (current.every((each) => Object.is(each.read(), value))) return value;
  const owners = current.map((each) => each.owners[0]);
  throw new ReferenceError(`${name} is declared in ${owners.join(" and ")}; write locals_of("${owners[0]}").${name}`);
}

const declared = (name) => [...(declarations.get(name)?.values() ?? [])];

const HELPERS = {
  locals_of: (owner) =>
    new Proxy({}, {
      get(_, name) {
        const found = declared(name).filter((each) => each.owners.includes(owner));
        if (!found.length) throw new ReferenceError(`no script or function ${owner} has declared ${String(name)}`);
        return outermost(found);
      },
    }),
  newest(kind) {
    // A minifier gives a class another name than the one in its source.
    const nameOf = (made) => [...declarations.keys()].find((each) => instances.has(each) && declared(each).some(({ read }) => read() === made));
    const name = typeof kind === "function" ? (nameOf(kind) ?? kind.name) : kind;
    if (!instances.has(name)) throw new ReferenceError(`no ${name} has been made`);
    return instances.get(name)();
  },
};

const isGlobalOfTheGame = (name) => !builtIn.has(name) && Object.hasOwn(globalThis, name);

// For `with`. What it does not have is looked for among the globals.
const scope = new Proxy({}, {
  has(_, name) {
    if (!declarations.has(name)) return WITHHELD.has(name) || Object.hasOwn(HELPERS, name);
    return !isGlobalOfTheGame(name) || declared(name).some((each) => !each.depth);
  },
  get(_, name) {
    if (declarations.has(name)) return outermost(declared(name));
    if (WITHHELD.has(name)) throw new ReferenceError(`${name} is withheld, since STATE only reads`);
    return HELPERS[name];
  },
  set: () => false,
});

module.exports = { hooks, scope, hasRun: () => hasRun };
