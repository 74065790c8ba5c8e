let count = 0;
let roll = Math.floor(Math.random() * 1e9);
const moves = {
  add() {
    count += 1;
    roll = crypto.getRandomValues(new Uint32Array(1))[0];
  },
  save: () => localStorage.setItem("save", "1"),
  fail() {
    if (count >= 2) throw new Error("planted");
  },
  hang() {
    for (;;);
  },
};
function draw() {
  const saved = localStorage.getItem("save") ? "yes" : "no";
  document.querySelector("p").textContent = `Count: ${count} Roll: ${roll} Saved: ${saved}`;
}
for (const [name, move] of Object.entries(moves)) {
  const button = document.body.appendChild(document.createElement("div"));
  button.textContent = name;
  button.style.width = "80px";
  button.addEventListener("click", () => (move(), requestAnimationFrame(draw)));
}
draw();
