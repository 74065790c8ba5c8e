// The dive, on a canvas of 8 by 4 squares.
const SQUARE = 80;
const STROKES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const WATERS = ["#2f9cc4", "#1f7fa8", "#14638a"];

function dive(air, surface) {
  const canvas = document.querySelector("canvas");
  const pen = canvas.getContext("2d");
  const diver = { x: 3, y: 0, pearls: 0, air };
  const oysters = [1, 2].map((y) => ({ x: Math.floor(Math.random() * 8), y, worth: y }));
  oysters.push({ x: 7, y: 3, worth: 20, golden: true });

  function disc(thing, radius, colour) {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc((thing.x + 0.5) * SQUARE, (thing.y + 0.5) * SQUARE, radius, 0, 2 * Math.PI);
    pen.fill();
  }

  function draw() {
    [...WATERS, "#5b4a2f"].forEach((colour, y) => {
      pen.fillStyle = colour;
      pen.fillRect(0, y * SQUARE, canvas.width, SQUARE);
    });
    for (const oyster of oysters) disc(oyster, 14, oyster.golden ? "gold" : "white");
    disc(diver, 26, "#ff7847");
    Object.assign(pen, { fillStyle: "white", font: "20px sans-serif" });
    pen.fillText(`Air: ${diver.air}   Depth: ${diver.y}   Net: ${diver.pearls}`, 12, 26);
  }

  function throwNet() {
    const index = oysters.findIndex(({ x, y }) => x === diver.x && y === diver.y);
    if (index >= 0) {
      diver.golden ||= oysters[index].golden;
      diver.pearls += oysters.splice(index, 1)[0].worth;
    } else {
      // The net stirs up the water where it falls.
      requestAnimationFrame(() => disc(diver, 38, WATERS[diver.y].concat("80")));
    }
  }

  function end(pearls, news) {
    removeEventListener("keydown", press);
    canvas.hidden = true;
    surface(pearls, news);
  }

  function press(event) {
    const stroke = STROKES[event.key];
    if (!stroke && event.key !== " ") return;
    event.preventDefault();
    if (stroke) {
      diver.x = Math.min(7, Math.max(0, diver.x + stroke[0]));
      diver.y = Math.min(3, diver.y + stroke[1]);
      diver.air -= 1;
    } else {
      throwNet();
    }
    if (diver.y < 0) end(diver.pearls, diver.golden ? "The golden pearl is yours!" : "You climb back into the boat.");
    else if (diver.air < 0) end(0, "You run out of air, and are hauled up with an empty net.");
    else draw();
  }

  canvas.hidden = false;
  addEventListener("keydown", press);
  draw();
}
