// A headless browser refuses to lock the pointer, so the page is only told that it has. So it is with fullscreen.

function lockPointer(element) {
  shared.locked = element;
  window.setTimeout(() => document.dispatchEvent(new Event("pointerlockchange", { bubbles: true })), 0);
}

Element.prototype.requestPointerLock = async function requestPointerLock() {
  lockPointer(this);
};
Document.prototype.exitPointerLock = () => void (shared.locked && lockPointer(null));
Object.defineProperty(Document.prototype, "pointerLockElement", {
  get() {
    return shared.locked?.ownerDocument === this ? shared.locked : null;
  },
});
listen(window, "keydown", (event) => event.key === "Escape" && document.exitPointerLock());

// A window that really filled the screen could not be resized again.
function fillScreen(element) {
  const told = element ?? shared.fullscreen;
  shared.fullscreen = element;
  if (told) window.setTimeout(() => told.dispatchEvent(new Event("fullscreenchange", { bubbles: true })), 0);
}

for (const name of ["requestFullscreen", "webkitRequestFullscreen", "webkitRequestFullScreen"]) {
  Element.prototype[name] = async function requestFullscreen() {
    fillScreen(this);
  };
}
for (const name of ["exitFullscreen", "webkitExitFullscreen", "webkitCancelFullScreen"]) Document.prototype[name] = async () => fillScreen(null);
for (const name of ["fullscreenElement", "webkitFullscreenElement"])
  Object.defineProperty(Document.prototype, name, { get: () => shared.fullscreen ?? null, configurable: true });

function turn([movementX, movementY]) {
  const fields = { movementX, movementY, bubbles: true, composed: true, pointerType: "mouse", pointerId: 1 };
  shared.locked?.dispatchEvent(new PointerEvent("pointermove", fields));
  shared.locked?.dispatchEvent(new MouseEvent("mousemove", fields));
}

// A browser's first window is told that the pointer is in its corner, before or after the game has begun to listen.
for (const type of ["pointerover", "pointerenter", "pointermove", "mouseover", "mouseenter", "mousemove"]) {
  let arrived = false;
  listen(window, type, (event) => {
    if (arrived || !event.isTrusted) return;
    arrived = Boolean(event.clientX || event.clientY);
    if (arrived) Object.defineProperties(event, { movementX: { value: 0 }, movementY: { value: 0 } });
    else event.stopImmediatePropagation();
  });
}

// The driver sends a key with no character to hurry a move along.
listen(window, "keypress", (event) => {
  if (!event.isTrusted || event.charCode || event.code) return;
  event.preventDefault();
  event.stopImmediatePropagation();
});
