// Evaluates a plan's STATE, in Node and in a page. instruments/state.py describes the row.
"use strict";

const { scope } = require("./names.cjs");
const page = require("./page.cjs");

const [DEEPEST, MOST_VALUES, LONGEST_ROW] = [8, 5000, 60_000];
const SPEAKING = ["log", "info", "warn", "error", "assert"];
const { stringify } = JSON;
const ignore = () => {};
const kindOf = (value) => Object.prototype.toString.call(value).slice(8, -1);
const table = (pairs) => `{${pairs.map(([name, text]) => `${stringify(name)}:${text}`).join(",")}}`;

// As JSON, with NaN and Infinity as Python reads them. An object gives its fields, and one that holds itself gives null.
function written(whole) {
  let left = MOST_VALUES;
  function write(value, around) {
    if (--left < 0) throw new RangeError(`it has over ${MOST_VALUES} parts; name only the fields that rules need`);
    if (["number", "bigint", "boolean"].includes(typeof value)) return String(value);
    if (typeof value === "string") return stringify(value);
    if (typeof value === "symbol") return stringify(value.description ?? "");
    if (typeof value === "function") return stringify(String(value.name));
    if (value == null || around.includes(value) || around.length > DEEPEST) return "null";
    const [kind, inner] = [kindOf(value), (each) => write(each, [...around, value])];
    if (kind === "Promise") {
      // Or else its rejection would be the game's.
      value.catch(ignore);
      if (around.length) return "null";
      throw new TypeError("it is a promise, and STATE cannot wait");
    }
    if (["Date", "Number", "String", "Boolean"].includes(kind)) return inner(value.valueOf());
    if (kind === "Map") return table([...value].map(([key, each]) => [Object(key) === key ? inner(key) : String(key), inner(each)]));
    if (/(Array|Set|List|Collection| Iterator|Iterator Helper)$/.test(kind)) return `[${Array.from(value, inner).join(",")}]`;
    if (/(Element|Document|Window|global|RegExp|Generator)$/.test(kind)) return stringify(kind);
    const fields = Object.entries(value).filter(([, each]) => typeof each !== "function");
    return table(fields.map(([name, each]) => [name, inner(each)]));
  }
  if (whole === undefined) throw new TypeError("it is undefined; if that is expected, end it with `?? null`");
  return write(whole, []);
}

function compiled(expression) {
  try {
    return new Function("$scope", `with ($scope) return function () { "use strict"; return (${expression}\n); };`)(scope);
  } catch (error) {
    return () => {
      throw error;
    };
  }
}

function reasonOf(error) {
  try {
    return String(error).slice(0, 300);
  } catch {
    return "it threw an object";
  }
}

// Functions of the game's that an expression calls neither draw its random numbers, nor print, nor count as played.
function unnoticed(counters, work) {
  let drawn = 1;
  const standIns = [
    [Math, "random", () => (drawn = (drawn * 48271) % 0x7fffffff) / 0x7fffffff],
    [page, "log", ignore],
    ...SPEAKING.map((name) => [console, name, ignore]),
  ];
  const [counted, originals] = [counters.slice(), standIns.map(([owner, name]) => [owner, name, owner[name]])];
  for (const each of standIns) Reflect.set(...each);
  try {
    return work();
  } finally {
    for (const each of originals) Reflect.set(...each);
    counters.set(counted);
  }
}

function rowOf(functions) {
  const [values, problems] = [[], []];
  for (const [name, evaluate] of functions) {
    try {
      values.push([name, written(evaluate())]);
    } catch (error) {
      problems.push([name, stringify(reasonOf(error))]);
    }
  }
  while (table(values).length > LONGEST_ROW) {
    const [name] = values.sort((one, other) => one[1].length - other[1].length).pop();
    problems.push([name, stringify(`STATE comes to over ${LONGEST_ROW} characters, and this is its largest part`)]);
  }
  return `$state${page.FIELD}{"values":${table(values)},"problems":${table(problems)}}`;
}

// Returns the function that gives the row.
exports.reader = (expressions, counters) => {
  const functions = Object.entries(expressions).map(([name, expression]) => [name, compiled(expression)]);
  return () => unnoticed(counters, () => rowOf(functions));
};
