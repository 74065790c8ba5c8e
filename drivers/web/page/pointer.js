// A headless browser refuses to lock the pointer, so the page is only told that it has.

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
