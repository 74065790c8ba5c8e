// Nobody watches the tab, so its pixels are only made for a screenshot. That saves a quarter of a step's work.
// An opacity of 0 changes no layout and no hit test.

if (window === top && settings.virtual) {
  const curtain = new CSSStyleSheet();
  curtain.replaceSync(":root { transition: none !important }");
  const { style } = curtain.cssRules[0];
  shared.showPixels = (shown) => style.setProperty("opacity", shown ? "" : "0", "important");
  shared.showPixels(false);
  document.adoptedStyleSheets.push(curtain);
}
