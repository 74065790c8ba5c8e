// Makes mouse events and plain keys inside the page, and does what the browser would do after them.
// Only the search and shrinking play this way. A finding is verified with the browser's own input.

const BUTTONS = { left: [0, 1], middle: [1, 4], right: [2, 2] };
const FOCUSABLE = "a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]";
const WHEEL_PIXELS = 300;
const DRAG_PIXELS = 4;
const made = (shared.made ??= new WeakSet());
const pointer = { at: null, buttons: 0, over: [], pressed: null, clicked: null, dragged: null };

const isPlayers = (event) => event.isTrusted || made.has(event);
const parentOf = (element) => element.parentElement ?? element.parentNode?.host;
const lineageOf = (element) => (element ? [element, ...lineageOf(parentOf(element))] : []);

if (settings.byScript) {
  // The browser's own pointer is still where some other episode left it.
  for (const type of ["over", "enter", "move", "out", "leave"].flatMap((each) => [`mouse${each}`, `pointer${each}`]))
    listen(window, type, (event) => event.isTrusted && event.pointerType !== "touch" && event.stopImmediatePropagation());
  intercept(Element.prototype, "setPointerCapture", (original, element, [id]) => (id === 1 ? void (shared.captor = element) : original()));
  intercept(Element.prototype, "releasePointerCapture", (original, _, [id]) => (id === 1 ? void (shared.captor = null) : original()));
  intercept(Element.prototype, "hasPointerCapture", (original, element, [id]) => (id === 1 ? shared.captor === element : original()));
}

// Returns false if the game has prevented what the browser would do.
function fire(target, kind, type, fields) {
  const view = target.ownerDocument.defaultView;
  const stays = /enter$|leave$/.test(type) && !type.startsWith("drag");
  const event = new view[kind](type, { bubbles: !stays, cancelable: !stays, composed: !stays, view, ...fields });
  made.add(event);
  return target.dispatchEvent(event);
}

// The element under a point, within any frame or shadow root, and the point as its own window counts.
function hit([x, y], root = document) {
  const element = root.elementFromPoint(x, y) ?? root.documentElement;
  if (element?.contentDocument) {
    const box = element.getBoundingClientRect();
    return hit([x - box.x - element.clientLeft, y - box.y - element.clientTop], element.contentDocument);
  }
  const inner = element?.shadowRoot && element.shadowRoot !== root && hit([x, y], element.shadowRoot);
  return inner?.[0] ? inner : [element, { clientX: x, clientY: y, screenX: x, screenY: y }];
}

function fireBoth(target, name, fields) {
  const common = { buttons: pointer.buttons, ...fields };
  const ofPointer = { pointerId: 1, pointerType: "mouse", isPrimary: true, pressure: pointer.buttons ? 0.5 : 0, button: -1, ...common, detail: 0 };
  const goesOn = fire(target, "PointerEvent", `pointer${name}`, ofPointer);
  if (name === "down") pointer.isMuted = !goesOn;
  const isSilent = target.closest(":disabled:not(fieldset)") ? /down|up/.test(name) : pointer.isMuted && /down|move|up/.test(name);
  return isSilent || fire(target, "MouseEvent", `mouse${name}`, common);
}

// What lies under the pointer may have changed, whether or not it has moved.
function retarget() {
  const [under, place] = hit(pointer.at);
  const target = shared.captor?.isConnected ? shared.captor : under;
  const [left, entered] = [pointer.over.filter((each) => each.isConnected), lineageOf(target)];
  if (target !== pointer.over[0] && !pointer.dragged) {
    pointer.over = entered;
    moveHover(left, entered);
    if (left[0]) fireBoth(left[0], "out", { ...place, relatedTarget: target });
    for (const each of left) if (!entered.includes(each)) fireBoth(each, "leave", { ...place, relatedTarget: target });
    fireBoth(target, "over", { ...place, relatedTarget: left[0] });
    for (const each of entered.toReversed()) if (!left.includes(each)) fireBoth(each, "enter", { ...place, relatedTarget: left[0] });
  }
  return [target, place];
}

// HTML's own drag and drop. Returns whether one is under way.
function dragTo(target, place) {
  const { pressed } = pointer;
  const source = pressed?.mayDrag && lineageOf(pressed.target).find((each) => each.draggable);
  if (source && Math.hypot(pointer.at[0] - pressed.at[0], pointer.at[1] - pressed.at[1]) > DRAG_PIXELS) {
    const dataTransfer = new DataTransfer();
    pressed.mayDrag = false;
    if (fire(source, "DragEvent", "dragstart", { ...place, dataTransfer })) pointer.dragged = { source, dataTransfer };
  }
  if (!pointer.dragged) return false;
  const [drag, fields] = [pointer.dragged, { ...place, dataTransfer: pointer.dragged.dataTransfer }];
  fire(drag.source, "DragEvent", "drag", fields);
  if (drag.over !== target) fire(target, "DragEvent", "dragenter", fields);
  if (drag.over && drag.over !== target) fire(drag.over, "DragEvent", "dragleave", fields);
  Object.assign(drag, { over: target, isWelcome: !fire(target, "DragEvent", "dragover", fields) });
  return true;
}

function pointAt(x, y) {
  const at = [Math.min(Math.max(0, x), innerWidth - 1), Math.min(Math.max(0, y), innerHeight - 1)];
  const [movementX, movementY] = at.map((axis, index) => axis - (pointer.at ?? at)[index]);
  pointer.at = at;
  const [target, place] = retarget();
  if (!dragTo(target, place)) fireBoth(target, "move", { ...place, movementX, movementY });
}

function slideTo(slider, x) {
  const [box, least, most] = [slider.getBoundingClientRect(), Number(slider.min || 0), Number(slider.max || 100)];
  slider.valueAsNumber = least + ((most - least) * (x - box.x)) / box.width;
  for (const type of ["input", "change"]) fire(slider, "Event", type);
}

function press([button, bit]) {
  const [target, place] = retarget();
  pointer.buttons |= bit;
  const goesOn = fireBoth(target, "down", { ...place, button, detail: 1 });
  pointer.pressed = { target, at: pointer.at, mayDrag: goesOn && !button };
  const focusable = goesOn && lineageOf(target).find((each) => each.matches(FOCUSABLE));
  if (focusable) focusable.focus({ preventScroll: true });
  else if (goesOn) focused()?.blur?.();
  if (button === 2) fire(target, "PointerEvent", "contextmenu", { ...place, button, buttons: pointer.buttons });
}

async function release([button, bit]) {
  const [[target, place], { pressed, dragged }] = [retarget(), pointer];
  Object.assign(pointer, { buttons: pointer.buttons & ~bit, pressed: null, dragged: null, clicked: target });
  if (dragged) {
    if (dragged.isWelcome) fire(dragged.over, "DragEvent", "drop", { ...place, dataTransfer: dragged.dataTransfer });
    return fire(dragged.source, "DragEvent", "dragend", { ...place, dataTransfer: dragged.dataTransfer });
  }
  fireBoth(target, "up", { ...place, button, detail: 1 });
  [shared.captor, pointer.isMuted] = [null, false];
  await null;
  const both = pressed?.target.isConnected && lineageOf(pressed.target).find((each) => lineageOf(target).includes(each));
  if (!both || both.closest(":disabled:not(fieldset)")) return;
  if (both.type === "range" && !button) slideTo(both, place.clientX);
  fire(both, "PointerEvent", button ? "auxclick" : "click", { ...place, button, detail: 1, pointerId: 1, pointerType: "mouse" });
}

function scrollerAround(element) {
  const scrolls = (each) => each.scrollHeight > each.clientHeight + 1 || each.scrollWidth > each.clientWidth + 1;
  const inner = lineageOf(element).find((each) => scrolls(each) && /auto|scroll/.test(getComputedStyle(each).overflow));
  const page = element?.ownerDocument;
  if (inner && inner !== page.body) return inner;
  return page?.body && scrolls(page.scrollingElement) && windowScrolls(page.defaultView, "overflowY") ? page.scrollingElement : inner;
}

function roll(deltaY) {
  const [target, place] = retarget();
  if (fire(target, "WheelEvent", "wheel", { ...place, deltaY })) scrollerAround(target)?.scrollBy({ top: deltaY, behavior: "instant" });
}

function focused(root = document) {
  const element = root.activeElement;
  const inner = element?.contentDocument ?? element?.shadowRoot;
  return (inner && focused(inner)) ?? element;
}

// Whether the browser would do nothing for a key but press a button.
function takesPlainKeys() {
  const element = focused();
  if (!element || isField(element) || element.matches("select, input, iframe, video, audio, dialog *")) return false;
  return !scrollerAround(element) && !(pointer.clicked?.isConnected && scrollerAround(pointer.clicked));
}

function pressKey([key, code, keyCode, text], isDown) {
  const [target, fields] = [focused() ?? document.documentElement, { key, code, keyCode, which: keyCode }];
  let goesOn = fire(target, "KeyboardEvent", isDown ? "keydown" : "keyup", fields);
  if (goesOn && isDown && text) {
    const charCode = text.charCodeAt(0);
    goesOn = fire(target, "KeyboardEvent", "keypress", { key, code, charCode, keyCode: charCode, which: charCode });
  }
  if (code === "Space" && isDown) pointer.spaceOn = goesOn && target;
  const pressable = code === "Enter" && isDown ? "a[href], button, summary" : code === "Space" && !isDown && pointer.spaceOn === target && "button, summary";
  if (goesOn && pressable && target.matches(pressable)) target.click();
}

async function makeEvent({ event: [kind, name, isDown, x, y], key }) {
  const at = pointer.at ?? [innerWidth >> 1, innerHeight >> 1];
  if (kind === "button" && !pointer.at) pointAt(...at);
  if (kind === "key") pressKey(key, isDown);
  else if (kind === "move") pointAt(x, y);
  else if (kind === "turn" && shared.locked) turn([x, y]);
  else if (kind === "turn") pointAt(at[0] + x, at[1] + y);
  else if (name in BUTTONS) await (isDown ? press : release)(BUTTONS[name]);
  else if (isDown) roll(name === "wheel-down" ? WHEEL_PIXELS : -WHEEL_PIXELS);
  await nextTask();
}
