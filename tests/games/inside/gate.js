// Nothing on its screen leads to its bug.
const player = { hp: 8, max_hp: 10 };
let diving = false;

function dive(depth) {
  const rope = null;
  return rope.length + depth;
}

process.stdout.write("> ");
process.stdin.on("data", (data) => {
  const word = data.toString().trim();
  if (diving) {
    diving = false;
    if (Number(word) === 4711) dive(4711);
  } else if (word === "rest") {
    player.hp += 1;
    console.log("You rest.");
  } else if (word === "plugh") {
    diving = true;
  } else if (player.hp > 1000000) {
    console.log("A giant.");
  } else {
    console.log("What?");
  }
  process.stdout.write(diving ? "Depth? " : "> ");
});
