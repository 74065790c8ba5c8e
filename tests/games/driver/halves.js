// Draws the second half of each frame from a timer.
let frame = 0;
function draw() {
  const shown = frame++;
  process.stdout.write(`\x1b[H\x1b[2Jleft ${shown}`);
  setTimeout(() => process.stdout.write(` right ${shown}`), 20);
}
process.stdin.setRawMode(true).on("data", draw);
draw();
