// Writes out the game's variables. No getter or other code of the game's runs for this.
"use strict";

const { isProxy } = require("util").types;
const page = require("./page.cjs");

const [DEEPEST, MOST_KEYS, MOST_ITEMS, MOST_OBJECTS, LONGEST_TEXT] = [4, 40, 16, 4, 200];
const readers = new Map();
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

// Level by level, so that the limit cuts what is deepest.
function flatten(roots, most) {
  const [rows, met] = [[], new Set()];
  let level = [["", roots]];
  for (let depth = 0; depth < DEEPEST; depth++) {
    const below = [];
    for (const [prefix, source] of level) {
      if (rows.length >= most) return rows;
      for (const [key, value] of Array.isArray(source) ? source : fieldsOf(source)) {
        const name = prefix + key;
        if (typeof value === "number") rows.push(`${name}${page.FIELD}n${value}`);
        else if (typeof value === "boolean") rows.push(`${name}${page.FIELD}b${value}`);
        else if (typeof value === "string") isFit(value) && rows.push(`${name}${page.FIELD}s${value}`);
        else if (value === null) rows.push(`${name}${page.FIELD}onull`);
        else if (typeof value !== "object" || met.has(value) || isProxy(value)) continue;
        else if (Array.isArray(value) || value instanceof Set) {
          const size = value.length ?? value.size;
          rows.push(`${name}.length${page.FIELD}n${size}`);
          const items = size <= MOST_ITEMS ? [...value] : null;
          if (items?.every(isScalar)) isFit(items.join(", ")) && rows.push(`${name}${page.FIELD}o[${items.join(", ")}]`);
          else if (size <= MOST_OBJECTS) below.push([`${name}.`, [...items.entries()]]);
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

module.exports = {
  flatten,
  add: (name, reader) => void readers.set(name, reader),
  addClasses: (names) => names.forEach((name) => classes.add(name)),
  addFields: (names) => names.forEach((name) => fields.add(name)),
  readers,
  write() {
    try {
      const roots = [...readers].map(([name, read]) => [name, read()]);
      page.putVariables(["", ...flatten(roots, page.mostVariables)]);
    } catch {
      // They stay as they were last seen.
    }
  },
};
