// Carries out the cheats that the driver has left in the shared file, just before the game gets its next input.
"use strict";

const page = require("./page.cjs");
const variables = require("./variables.cjs");

function forceDraw(share) {
  const plain = Math.random;
  Math.random = () => ((Math.random = plain), Math.min(share, 1 - Number.EPSILON));
}

exports.apply = () => {
  for (const [name, value] of page.takeCheats()) {
    if (!name) forceDraw(value);
    else if (!variables.set(name, value)) page.log("unset", name);
  }
};

exports.watch = () => {
  const terminal = require("tty").ReadStream.prototype;
  const { push } = terminal;
  terminal.push = function (...details) {
    exports.apply();
    return push.apply(this, details);
  };
};
