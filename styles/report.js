// A screen opens at the prompt that its step answered. The scrollback is above it.
for (const screen of document.querySelectorAll("pre[data-first-row]")) {
  const rows = screen.textContent.trimEnd().split("\n").length - screen.dataset.firstRow;
  screen.style.height = `calc(${rows}lh + .75rem)`;
  screen.scrollTop = screen.scrollHeight;
}

// Steps through a finding's frames. Without it, the last frame shows.
for (const player of document.querySelectorAll(".player")) {
  const frames = [...player.querySelectorAll("figure")];
  const slider = player.querySelector("input");
  if (!slider) continue;
  const play = player.querySelector(".play");
  let timer;
  const show = (index) => {
    slider.value = Math.max(0, Math.min(frames.length - 1, index));
    frames.forEach((frame, each) => frame.classList.toggle("shown", each === slider.valueAsNumber));
  };
  const stop = () => {
    clearInterval(timer);
    timer = undefined;
    play.textContent = "Play";
  };
  const step = (by) => () => (stop(), show(slider.valueAsNumber + by));
  slider.addEventListener("input", step(0));
  player.querySelector(".back").addEventListener("click", step(-1));
  player.querySelector(".on").addEventListener("click", step(1));
  play.addEventListener("click", () => {
    if (timer) return stop();
    if (slider.valueAsNumber === frames.length - 1) show(0);
    play.textContent = "Pause";
    timer = setInterval(() => (slider.valueAsNumber < frames.length - 1 ? show(slider.valueAsNumber + 1) : stop()), 700);
  });
  player.querySelector(".keys").hidden = false;
}
