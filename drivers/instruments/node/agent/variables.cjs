// Writes out the game's variables. No getter or other code of the game's runs for this.
"use strict";

const { isProxy } = require("util").types;
const page = require("./page.cjs");

const [DEEPEST, MOST_KEYS, MOST_ITEMS, MOST_OBJECTS, LONGEST_TEXT] = [4, 40, 16, 4, 200];
const [MOST_WITHOUT_RULES, OF_A_CLASS, ONE_OF_SEVERAL] = [100, 50, 99];
const needsScopes = page.needsScopes || page.mostVariables > MOST_WITHOUT_RULES;
const declarations = new Map();
// By the name under which each is listed. Of several with one name, the outermost has it to itself.
const [readers, byName] = [new Map(), new Map()];
const identities = new WeakMap();
let [declared, identitiesGiven, readState] = [null, 0, null];
const classes = new Set(["Object"]);
const fields = new Set();
const isScalar = (value) => ["string", "number", "boolean"].includes(typeof value);
const isFit = (text) => text.length <= LONGEST_TEXT && !text.includes(page.RECORD);

function fieldsOf(object) {
  let keys = Object.keys(object);
  // A class that extends an engine's has that one's fields first.
  if (keys.length > MOST_KEYS && fields.size && object.constructor !== Object) keys = keys.filter((key) => fields.has(key));
  keys = keys.slice(0, 2 * MOST_KEYS);
  return keys.map((key) => [key, Object.getOwnPropertyDescriptor(object, key).value]);
}

// Level by level, so that the limit cuts what is deepest. `objects` gets a line for each value that has parts.
function flatten(roots, most, objects) {
  const [rows, met] = [[], new Set()];
  let level = [["", roots]];
  for (let depth = 0; depth < DEEPEST; depth++) {
    const below = [];
    for (const [prefix, source] of level) {
      if (rows.length >= most) return rows;
      for (const [key, value] of Array.isArray(source) ? source : fieldsOf(source)) {
        const name = prefix + key;
        if (objects && value && typeof value === "object") {
          if (!identities.has(value)) identities.set(value, ++identitiesGiven);
          objects.push(`${identities.get(value)} ${name}`);
        }
        if (typeof value === "number") rows.push(`${name}${page.FIELD}n${value}`);
        else if (typeof value === "boolean") rows.push(`${name}${page.FIELD}b${value}`);
        else if (typeof value === "string") isFit(value) && rows.push(`${name}${page.FIELD}s${value}`);
        else if (value === null) rows.push(`${name}${page.FIELD}onull`);
        else if (typeof value !== "object" || met.has(value) || isProxy(value)) continue;
        else if (Array.isArray(value) || value instanceof Set) {
          const size = value.length ?? value.size;
          rows.push(`${name}.length${page.FIELD}n${size}`);
          const items = size <= MOST_ITEMS ? [...value] : null;
          const arePlain = items?.every(isScalar);
          if (arePlain && isFit(items.join(", "))) rows.push(`${name}${page.FIELD}o[${items.join(", ")}]`);
          // A pair of numbers is often a place, and the end of a list the latest of its kind.
          const isPair = size === 2 && items.every(Number.isFinite);
          if (isPair || (!arePlain && size <= MOST_OBJECTS)) below.push([`${name}.`, [...items.entries()]]);
          if (!arePlain && Array.isArray(value[size - 1])) below.push([`${name}.`, [["last", value[size - 1]]]]);
        } else if (value instanceof Map) {
          rows.push(`${name}.length${page.FIELD}n${value.size}`);
          if (value.size <= MOST_KEYS) below.push([`${name}.`, [...value].filter(([each]) => isScalar(each))]);
        } else if (classes.has(Object.getPrototypeOf(value)?.constructor?.name ?? "Object")) {
          met.add(value);
          below.push([`${name}.`, value]);
        }
      }
    }
    level = below;
  }
  return rows;
}

function adder(file) {
  const stem = file.split("/").pop().replace(/\.\w+$/, "").replace(/\W/g, "_");
  const own = new Map();
  return (name, read, scope, depth, write) => {
    const known = own.get(`${scope} ${name}`);
    if (!known) {
      const label = (each) => `${each} ${name}`.toLowerCase();
      let unique = scope || stem;
      // A name in capitals is mostly a constant beside the variable.
      const twin = declarations.get(label(unique));
      if (twin?.file === file && name !== name.toLowerCase()) return;
      if (twin && twin.file !== file) unique = `${file.replace(/\.\w+$/, "").replace(/\W/g, "_")}_${unique}`;
      own.set(`${scope} ${name}`, declarations.set(label(unique), { file, name, read, write, scope: unique, depth }).get(label(unique)));
      declared = null;
    } else {
      if (known.depth === OF_A_CLASS && known.read() !== read()) [known.depth, declared] = [ONE_OF_SEVERAL, null];
      Object.assign(known, { read, write });
    }
  };
}

function listDeclarations() {
  const [lines, taken] = [[], new Set()];
  readers.clear();
  for (const each of [...declarations.values()].sort((a, b) => a.depth - b.depth)) {
    const isFirst = !taken.has(each.name.toLowerCase());
    taken.add(each.name.toLowerCase());
    if (!isFirst && !needsScopes) continue;
    const listed = isFirst ? each.name : `${each.scope}:${each.name}`;
    readers.set(listed, () => each.read());
    byName.set(listed.toLowerCase(), each);
    lines.push(`${listed} ${each.scope} ${each.name} ${each.depth}`);
  }
  return lines.join("\n");
}

function partOf(holder, name) {
  if (name === "last" && Array.isArray(holder)) return holder.length - 1;
  return (holder instanceof Map ? [...holder.keys()] : Object.keys(holder)).find((key) => String(key).toLowerCase() === name);
}

// Sets the variable that `write` lists under this name, in small letters. Returns whether there is one.
function set(name, value) {
  try {
    declared ??= listDeclarations();
    const [first, ...path] = name.split(".");
    let holder = byName.get(first).read();
    if (!path.length) byName.get(first).write(value);
    for (const [index, part] of path.entries()) {
      const key = partOf(holder, part);
      if (key === undefined) return false;
      if (index < path.length - 1) holder = holder instanceof Map ? holder.get(key) : holder[key];
      else if (holder instanceof Map) holder.set(key, value);
      else holder[key] = value;
    }
    return true;
  } catch {
    return false; // It is a constant, or frozen, or not there.
  }
}

module.exports = {
  flatten,
  set,
  adder,
  addClasses: (names) => names.forEach((name) => classes.add(name)),
  addFields: (names) => names.forEach((name) => fields.add(name)),
  readers: () => ((declared ??= listDeclarations()), readers),
  readStateWith: (read) => (readState = read),
  write() {
    const state = readState ? [readState()] : [];
    try {
      declared ??= listDeclarations();
      const objects = needsScopes ? [] : null;
      const rows = flatten([...readers].map(([name, read]) => [name, read()]), page.mostVariables, objects);
      if (objects) rows.unshift(["", declared, objects.join("\n")].join(page.FIELD));
      page.putVariables(["", ...state, ...rows]);
    } catch {
      // They stay as they were last seen, which a plan's state must never do.
      if (readState) page.putVariables(["", ...state]);
    }
  },
};
