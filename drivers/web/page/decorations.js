// Which elements a style sheet may add words to. Asking each element costs as much as the rest of a look.

const MAY_BE_WORDS = /[\p{L}\p{N}]/u;
const PSEUDO = /::?(before|after)\b/g;
const decoratedIn = new WeakMap();

function* wordySelectors(rules, nested) {
  for (const rule of rules) {
    const content = rule.style?.content ?? "";
    if (!/^(none|normal)$/.test(content) && MAY_BE_WORDS.test(content)) {
      const selector = rule.selectorText?.replace(/(^|[\s>+~,])(?=::?(before|after)\b)/g, "$1*").replace(PSEUDO, "");
      yield nested || !selector ? "*" : selector;
    }
    const inner = rule.styleSheet?.cssRules ?? rule.cssRules;
    if (inner?.length) yield* wordySelectors(inner, nested || "selectorText" in rule || "start" in rule);
  }
}

// A test of one of the page's elements. It errs towards yes.
function mayBeDecorated(page) {
  try {
    const sheets = [...page.styleSheets, ...page.adoptedStyleSheets];
    const shape = sheets.flatMap((sheet) => [sheet, sheet.cssRules.length]);
    let known = decoratedIn.get(page);
    if (known?.shape.length !== shape.length || shape.some((part, index) => part !== known.shape[index])) {
      known = { shape, selector: sheets.flatMap((sheet) => [...wordySelectors(sheet.cssRules)]).join(",") };
      decoratedIn.set(page, known);
    }
    const matching = new Set(known.selector ? page.querySelectorAll(known.selector) : []);
    return (element) => matching.has(element);
  } catch {
    return () => true; // A sheet from another origin cannot be read.
  }
}
