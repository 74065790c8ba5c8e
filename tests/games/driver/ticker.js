// Counts tenths of a second.
let ticks = 0;
const tick = () => process.stdout.write(`\rticks ${ticks++}`);
process.stdin.setRawMode(true).resume();
tick();
setInterval(tick, 100);
