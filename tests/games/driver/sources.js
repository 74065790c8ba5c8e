const crypto = require("crypto");
console.log("Math.random", String(Math.random()));
console.log("randomBytes", crypto.randomBytes(8).toString("hex"));
console.log("randomUUID", crypto.randomUUID());
console.log("randomInt", String(crypto.randomInt(2 ** 40)));
console.log("Date.now", String(Date.now()));
console.log("pid", String(process.pid));
process.stdin.resume();
