// The boxes and words of a figure that is made of HTML, as the shapes that an SVG needs for them.

/** @typedef {{name: string, box: DOMRect, attributes: Record<string, unknown>, text?: string}} Shape */

/** In the order of painting. Menus and the buttons that open a block are left out. @param {Element} element @returns {Shape[]} */
export function shapesIn(element) {
  if (element.matches("svg, canvas, [popover], .opener") || !element.checkVisibility()) return [];
  const style = getComputedStyle(element);
  const stroke = Number.parseFloat(style.borderTopWidth) ? style.borderTopColor : "transparent";
  const box = element.getBoundingClientRect();
  const rx = Math.min(Number.parseFloat(style.borderTopLeftRadius), box.height / 2);
  const font = { "font-family": style.fontFamily, "font-size": style.fontSize, "font-weight": style.fontWeight };
  const inner = [...element.childNodes].flatMap((child) => {
    if (child instanceof Element) return shapesIn(child);
    const [range, text] = [new Range(), child instanceof Text ? child.data.trim() : ""];
    range.selectNode(child);
    const attributes = { fill: style.color, ...font, "text-anchor": "middle", "dominant-baseline": "central" };
    return text ? [{ name: "text", box: range.getBoundingClientRect(), attributes, text }] : [];
  });
  return [{ name: "rect", box, attributes: { fill: style.backgroundColor, stroke, rx } }, ...inner];
}
