// Which input the game listens for. A div with a click handler is as much a button as any.

const CLICKS = /^(click|dblclick|mousedown|mouseup|pointerdown|pointerup|touchstart|touchend)$/;
const KEYS = /^key(down|up|press)$/;
const ANIMATIONS = /^(webkit)?(transition|animation)(end|iteration)$|^finish$/i;

intercept(EventTarget.prototype, "addEventListener", (original, target, [type, listener]) => {
  if (CLICKS.test(type)) shared.clickable.add(target ?? window);
  if (KEYS.test(type)) shared.keyListeners.push([target ?? window, type, listener]);
  shared.watchesAnimations ||= ANIMATIONS.test(type);
  return original();
});
intercept(EventTarget.prototype, "removeEventListener", (original, target, [type, listener]) => {
  const removed = (each) => each[0] === (target ?? window) && each[1] === type && each[2] === listener;
  if (KEYS.test(type)) shared.keyListeners = shared.keyListeners.filter((each) => !removed(each));
  return original();
});
intercept(Element.prototype, "animate", (original) => {
  shared.watchesAnimations = true;
  return original();
});
// These only report in a real frame.
for (const Observer of [ResizeObserver, IntersectionObserver]) {
  intercept(Observer.prototype, "observe", (original) => {
    shared.needsFrame = true;
    shared.layoutWatcher ??= new MutationObserver(() => (shared.mayHaveMoved = true));
    shared.layoutWatcher.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    return original();
  });
}

function hasClickHandler(element) {
  return shared.clickable.has(element) || !!(element.onclick || element.onmousedown || element.onpointerdown || element.onmouseup);
}

function hasKeyHandler(target) {
  return !!(target?.onkeydown || target?.onkeyup || target?.onkeypress);
}

const readListeners = new WeakSet();

// Their source says which keys the game takes.
function newKeyListeners() {
  const all = [...shared.keyListeners.map((each) => each[2]), window.onkeydown, document.onkeydown, document.body?.onkeydown];
  const unread = all.filter((each) => typeof each === "function" && !readListeners.has(each) && readListeners.add(each));
  return unread.map((each) => Function.prototype.toString.call(each).slice(0, 20_000));
}
