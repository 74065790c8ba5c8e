// A pointer that the page's script moves is not the browser's, so `:hover` is made to go by an attribute.

const HOVERED = "data-playtroupe-hover";
const rulesRead = new WeakMap();
let hoverMatters = false;

function redirectHover(holder) {
  let rules;
  try {
    rules = holder.cssRules;
  } catch {
    return; // It is another site's.
  }
  if (!rules || rulesRead.get(holder) === rules.length) return;
  rulesRead.set(holder, rules.length);
  for (const rule of rules) {
    if (rule.selectorText?.includes(":hover")) {
      rule.selectorText = rule.selectorText.replace(/(?<!\\):hover/g, `[${HOVERED}]`);
      hoverMatters = true;
    }
    redirectHover(rule.styleSheet ?? rule);
  }
}

// Each is an element with its ancestors.
function moveHover(left, entered) {
  for (const sheet of entered[0]?.getRootNode().styleSheets ?? []) redirectHover(sheet);
  if (!hoverMatters) return;
  for (const each of left) if (!entered.includes(each)) each.removeAttribute(HOVERED);
  for (const each of entered) if (!each.hasAttribute(HOVERED)) each.setAttribute(HOVERED, "");
}
