// A small raw-mode game, for measuring speed.
const steps = { A: [0, -1], B: [0, 1], C: [1, 0], D: [-1, 0] };
const pick = (limit) => Math.floor(Math.random() * limit);
const coins = new Set(Array.from({ length: 20 }, () => `${pick(30)},${pick(10)}`));
let [x, y, gold, turns] = [5, 5, 0, 0];

function draw() {
  const rows = [`Gold: ${gold}  Turns: ${turns}   Arrows move`, ""];
  for (let row = 0; row < 10; row++) {
    const cell = (_, at) => (at === x && row === y ? "@" : coins.has(`${at},${row}`) ? "$" : ".");
    rows.push(Array.from({ length: 30 }, cell).join(""));
  }
  process.stdout.write(`\x1b[H${rows.join("\x1b[K\r\n")}`);
}

process.stdin.setRawMode(true);
process.stdin.on("data", (key) => {
  const [dx, dy] = (key[0] === 27 && steps[key.toString().at(-1)]) || [0, 0];
  [x, y, turns] = [(x + dx + 30) % 30, (y + dy + 10) % 10, turns + 1];
  gold += coins.delete(`${x},${y}`);
  draw();
});
draw();
