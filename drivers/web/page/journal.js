// A record of the inputs and the time between them, which a later episode can play in one call.
// Only the browser can type into a field, scroll or touch, so a record ends at the first of those.

const RECORDED = /^(key(down|up|press)|(pointer|mouse)(down|up|move|over|out|enter|leave)|(dbl|aux)?click|contextmenu|wheel|focusin)$/;
const EVENT_FIELDS = "key code keyCode which charCode location repeat clientX clientY screenX screenY movementX movementY button buttons detail pointerId pointerType isPrimary pressure deltaY ctrlKey shiftKey altKey bubbles cancelable composed".split(" ");

function record(...entry) {
  shared.journal?.push(entry);
}

function pathOf(node) {
  if (node === document) return [];
  const above = node.parentNode?.children && pathOf(node.parentNode);
  return above && [...above, Array.prototype.indexOf.call(node.parentNode.children, node)];
}

function recordEvents() {
  const spoil = () => (shared.journal = null);
  for (const type of ["input", "scroll", "resize", "touchstart", "dragstart"]) listen(window, type, (event) => event.isTrusted && spoil(), { capture: true, passive: true });
  const types = Object.keys(HTMLElement.prototype).map((name) => name.slice(2));
  for (const type of [...types.filter((each) => RECORDED.test(each)), "focusin"])
    listen(
      window,
      type,
      (event) => {
        if (!event.isTrusted || !shared.journal) return;
        const path = window === top && !event.target.shadowRoot && pathOf(event.target);
        const fields = Object.fromEntries(EVENT_FIELDS.filter((name) => event[name]).map((name) => [name, event[name]]));
        if (path) record("event", type, event.constructor.name, path, fields);
        else spoil();
      },
      { capture: true, passive: true },
    );
}

function dispatchAgain(type, kind, path, fields) {
  const target = path.reduce((node, index) => node?.children[index], document);
  if (type === "focusin") target?.focus?.();
  else target?.dispatchEvent(new window[kind](type, { ...fields, view: window }));
}
