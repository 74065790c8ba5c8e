// Text over text, text that is cut off, and controls that lie outside the window.

const MOST_LINES_COMPARED = 400;
const MOST_LETTERS = 40;
const CLIPS = /hidden|clip/;

function* ancestorsOf(element, view) {
  for (; element && element !== view.document.body; element = element.parentElement) yield [element, view.getComputedStyle(element)];
}

function windowScrolls(view, side) {
  const [root, body] = [view.document.documentElement, view.document.body].map((each) => view.getComputedStyle(each)[side]);
  return !CLIPS.test(root === "visible" ? body : root);
}

// A drawer, a slide or a map that is dragged is meant to be partly out of sight.
const slides = (style) =>
  style.transform !== "none" || style.translate !== "none" || /auto|scroll/.test(style.overflow) || /grab|move|all-scroll/.test(style.cursor);
const isFaint = (element, view) => [...ancestorsOf(element, view)].reduce((opacity, [, style]) => opacity * style.opacity, 1) < 0.5;

function isOutOfReach(element, rect, { view, width, height }) {
  const [beyondX, beyondY] = [rect.left + rect.width / 2 > width, rect.top + rect.height / 2 > height];
  if (!(beyondX || beyondY) || rect.width < 8 || rect.height < 8 || rect.left > 3 * width || rect.top > 3 * height) return false;
  const above = [...ancestorsOf(element, view)];
  if (above.some(([each, style]) => slides(style) || (each !== element && CLIPS.test(style.overflow)))) return false;
  const fixed = above.some(([, style]) => style.position === "fixed");
  if (!fixed && (!beyondX || windowScrolls(view, "overflowX")) && (!beyondY || windowScrolls(view, "overflowY"))) return false;
  // A panel that waits off the screen has nothing on it.
  const panel = above.find(([each, style]) => each !== element && /absolute|fixed/.test(style.position))?.[0].getBoundingClientRect();
  return !panel || (panel.left < width - 20 && panel.top < height - 20);
}

function isCutOff({ element, rect }, { view, width }) {
  // Nearly all text fits its own box and the window, and that is quick to tell.
  if (rect.right <= width && element.scrollWidth <= element.clientWidth + 2 && element.clientWidth) return false;
  let edge = windowScrolls(view, "overflowX") ? Infinity : width;
  for (const [each, style] of ancestorsOf(element, view)) {
    if (slides(style) || style.textOverflow === "ellipsis" || style.animationName !== "none") return false;
    if (CLIPS.test(style.overflowX) && style.display !== "inline") edge = Math.min(edge, each.getBoundingClientRect().right);
  }
  return rect.right - edge > Math.max(12, rect.width * 0.15) && edge - rect.left > 12;
}

let ruler;

// The box of each letter's ink. A line's box is much taller than most of them.
function lettersOf({ text, rect, element }, view) {
  const style = view.getComputedStyle(element);
  ruler ??= getContext.call(document.createElement("canvas"), "2d");
  ruler.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  if (style.whiteSpaceCollapse === "collapse") text = text.trim().replace(/\s+/g, " ");
  if (style.textTransform === "uppercase") text = text.toUpperCase();
  const letters = [...text].map((letter) => ruler.measureText(letter));
  // Spacing and transforms stretch the line, so the measures are scaled to its box.
  const across = rect.width / letters.reduce((sum, each) => sum + each.width, 0);
  const down = rect.height / (letters[0].fontBoundingBoxAscent + letters[0].fontBoundingBoxDescent);
  let pen = 0;
  return letters.map((each) => {
    const [left, top] = [pen - each.actualBoundingBoxLeft, each.fontBoundingBoxAscent - each.actualBoundingBoxAscent];
    const [width, height] = [each.actualBoundingBoxLeft + each.actualBoundingBoxRight, each.actualBoundingBoxAscent + each.actualBoundingBoxDescent];
    pen += each.width;
    return new DOMRect(rect.left + left * across, rect.top + top * down, width * across, height * down);
  });
}

const sharedSize = (a, b) => [Math.min(a.right, b.right) - Math.max(a.left, b.left), Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top)];

// The letters of each that lie in the other's box, for window/flaws.py to judge. Null where none can be drawn over another.
function meetingLetters(one, other, { view }) {
  const [a, b] = [one.rect, other.rect];
  const [across, down] = sharedSize(a, b);
  if (across < 3 || 2 * down < Math.min(a.height, b.height)) return null;
  if (one.text.trim() === other.text.trim() || one.element === other.element || Math.max(a.height, b.height) > 2.5 * Math.min(a.height, b.height)) return null;
  const stack = view.document.elementsFromPoint(Math.max(a.left, b.left) + across / 2, Math.max(a.top, b.top) + down / 2);
  const [upper, lower] = [stack.indexOf(one.element), stack.indexOf(other.element)].sort((x, y) => x - y);
  const covered = upper < 0 || stack.slice(upper, lower).some((each) => PICTURES.test(each.localName) || hasBackground(view.getComputedStyle(each)));
  if (covered || isFaint(one.element, view) || isFaint(other.element, view)) return null;
  const within = (line, box) => lettersOf(line, view).filter((letter) => sharedSize(letter, box).every((side) => side > 0));
  return [within(one, b), within(other, a)].map((letters) => letters.slice(0, MOST_LETTERS).map(({ x, y, width, height }) => [x, y, width, height]));
}

const hasBackground = (style) => style.backgroundImage !== "none" || !/, 0\)$/.test(style.backgroundColor);

function holderOf(one, other) {
  while (one && !(one.contains(other) && (one.id || one.className))) one = one.parentElement;
  return one && one.localName !== "body" && one.localName !== "html" ? String(one.id || one.getAttribute("class")) : "";
}

// `lines` are those of one frame.
function flawsAmong(lines, place) {
  const found = [];
  lines = lines.filter(({ text }) => /[\p{L}\p{N}]{2}/u.test(text)).slice(0, MOST_LINES_COMPARED).sort((a, b) => a.rect.top - b.rect.top);
  lines.forEach((line, index) => {
    if (isCutOff(line, place)) found.push(["cut", line.text, "", ""]);
    for (let next = index + 1; lines[next]?.rect.top < line.rect.bottom; next++) {
      const letters = meetingLetters(line, lines[next], place);
      if (letters) found.push(["overlap", lines[next].text, line.text, holderOf(line.element, lines[next].element), ...letters]);
    }
  });
  return found;
}
