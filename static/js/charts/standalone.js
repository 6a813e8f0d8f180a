// Turns any figure on the page into an SVG or a PNG that needs nothing else: no style sheet, and no installed font.

import { shapesIn } from "./lettering.js";

const SVG = "http://www.w3.org/2000/svg";
const HEADING = 24;
const MARGIN = 12;
const PNG_WIDTH = 2560;
const LARGEST_PNG = 16_000_000;

/** These pass from an element to its children, so each is written only where it changes. */
const INHERITED = `fill fill-opacity fill-rule stroke stroke-opacity stroke-width stroke-dasharray stroke-dashoffset
  stroke-linecap stroke-linejoin marker-start marker-mid marker-end paint-order shape-rendering image-rendering
  font-family font-size font-style font-weight letter-spacing text-anchor dominant-baseline visibility`.split(/\s+/);

/** @type {Record<string, string>} The others, with the values that need not be written. */
const OWN = {
  opacity: "1",
  "clip-path": "none",
  "vector-effect": "none",
  "baseline-shift": "0px",
  "stop-color": "#000000",
  "stop-opacity": "1",
  r: "0px",
  rx: "auto",
};

/** The figures that are showing. @returns {HTMLElement[]} */
export const figures = () =>
  /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-figure]")]).filter(
    (figure) => figure.checkVisibility() && layersOf(figure).length,
  );

/** @param {Element} figure */
function layersOf(figure) {
  const all = figure.matches("svg, canvas") ? [figure] : [...figure.querySelectorAll("svg, canvas")];
  return all.filter(
    (layer) =>
      !layer.parentElement?.closest("svg, button, .katex") &&
      layer.checkVisibility() &&
      layer.getBoundingClientRect().width > 0,
  );
}

const pixel = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
);
/** @type {Map<string, {hex: string, alpha: number}>} */
const colours = new Map();

/** Programs for slides and drawings know no `color-mix`, nor colours with an alpha. @param {string} colour */
function plain(colour) {
  let found = colours.get(colour);
  if (!found) {
    pixel.clearRect(0, 0, 1, 1);
    pixel.fillStyle = colour;
    pixel.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
    found = { hex: `#${((red << 16) | (green << 8) | blue).toString(16).padStart(6, "0")}`, alpha: alpha / 255 };
    colours.set(colour, found);
  }
  return found;
}

/** An element's computed style, as SVG's presentation attributes. @param {CSSStyleDeclaration} style */
function presentation(style) {
  const found = Object.fromEntries(
    [...INHERITED, ...Object.keys(OWN)].map((name) => [name, style.getPropertyValue(name)]),
  );
  for (const [name, opacity] of [
    ["fill", "fill-opacity"],
    ["stroke", "stroke-opacity"],
    ["stop-color", "stop-opacity"],
  ]) {
    if (!CSS.supports("color", found[name])) continue;
    const { hex, alpha } = plain(found[name]);
    found[name] = hex;
    found[opacity] = String(Number((Number(found[opacity]) * alpha).toFixed(3)));
  }
  return found;
}

/**
 * A copy of what shows of an SVG element. `fonts` collects the faces that its text is set in.
 * @param {Element} element
 * @param {Record<string, string>} inherited
 * @param {Set<string>} fonts
 */
function flattened(element, inherited, fonts) {
  const style = getComputedStyle(element);
  const shown = style.display !== "none" && style.opacity !== "0";
  if (element.matches("foreignObject, title, .editing") || !(shown || element.closest("defs, marker"))) return null;
  const copy = document.createElementNS(SVG, element.localName);
  for (const { name, value } of element.attributes) {
    const unwanted = /^(class|style|tabindex|role|aria-|data-)/.test(name) || INHERITED.includes(name);
    if (!unwanted) copy.setAttribute(name, value);
  }
  const own = presentation(style);
  for (const [name, value] of Object.entries(own)) {
    if (value && value !== (OWN[name] ?? inherited[name])) copy.setAttribute(name, value);
  }
  const moved = [style.transform, style.translate, style.scale, style.rotate].some((value) => value !== "none");
  const parent = element.parentElement;
  if (moved && element instanceof SVGGraphicsElement && parent instanceof SVGGraphicsElement) {
    const [outer, inner] = [parent.getScreenCTM(), element.getScreenCTM()];
    const { a, b, c, d, e, f } = outer && inner ? outer.inverse().multiply(inner) : new DOMMatrix();
    copy.setAttribute("transform", `matrix(${[a, b, c, d, e, f].map((entry) => Number(entry.toFixed(4))).join(" ")})`);
  }
  for (const child of element.childNodes) {
    if (child instanceof Text)
      for (const family of style.fontFamily.split(",")) fonts.add(face(family, style.fontStyle));
    const part = child instanceof Element ? flattened(child, own, fonts) : child instanceof Text && child.data;
    if (part) copy.append(part);
  }
  return copy;
}

/** @param {string} family @param {string} style */
const face = (family, style) => `${family.replaceAll('"', "").trim()} ${style || "normal"}`;

/** The page's own `@font-face` rules for these faces, with the fonts inside them. @param {Set<string>} fonts */
async function fontRules(fonts) {
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const embedded = rules.map(async (rule) => {
    if (!(rule instanceof CSSFontFaceRule)) return "";
    const { style, parentStyleSheet } = rule;
    const source = style.getPropertyValue("src");
    const file = /url\("?([^")]+\.woff2)/.exec(source)?.[1];
    if (!file || !fonts.has(face(style.getPropertyValue("font-family"), style.getPropertyValue("font-style"))))
      return "";
    const reply = await fetch(new URL(file, parentStyleSheet?.href ?? location.href));
    // A letter that the first font lacks, such as ŷ, starts another loading. "block" would hide all its text meanwhile.
    return rule.cssText
      .replace("font-display: block", "font-display: swap")
      .replace(source, `url("${await dataUrl(await reply.blob())}")`);
  });
  return (await Promise.all(embedded)).join("");
}

/** @param {Blob} blob @returns {Promise<string>} */
function dataUrl(blob) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(String(reader.result)), onerror: reject });
    reader.readAsDataURL(blob);
  });
}

/** @param {string} name @param {Record<string, unknown>} attributes */
function make(name, attributes, element = document.createElementNS(SVG, name)) {
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  return element;
}

/** @param {Element} figure */
function backgroundOf(figure) {
  for (let /** @type {Element | null} */ element = figure; element; element = element.parentElement) {
    const { hex, alpha } = plain(getComputedStyle(element).backgroundColor);
    if (alpha === 1) return hex;
  }
  return "#ffffff";
}

/** A figure's layers, one over another as they show now. @param {Element} figure */
export async function toSvg(figure) {
  const layers = layersOf(figure).map((layer) => ({ layer, box: layer.getBoundingClientRect() }));
  const shapes = [...figure.querySelectorAll("[data-lettered]")].flatMap(shapesIn);
  const all = [...layers, ...shapes];
  const left = Math.min(...all.map(({ box }) => box.left)) - MARGIN;
  // On the page a chart's heading is beside it, and the diagram has headings of its own.
  const headed = !figure.matches("[data-figure=diagram], [data-figure=graph], [data-figure=blocks]");
  const top = Math.min(...all.map(({ box }) => box.top)) - MARGIN - (headed ? HEADING : 0);
  const width = Math.ceil(Math.max(...all.map(({ box }) => box.right)) + MARGIN - left);
  const height = Math.ceil(Math.max(...all.map(({ box }) => box.bottom)) + MARGIN - top);
  const root = make("svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  const [title, sheet] = [make("title", {}), make("style", {})];
  title.textContent = figure.getAttribute("aria-label");
  root.append(title, sheet, make("rect", { width, height, fill: backgroundOf(figure) }));

  /** @type {Set<string>} */
  const fonts = new Set();
  if (headed) {
    const { fontFamily, color } = getComputedStyle(document.body);
    const heading = make("text", {
      x: MARGIN,
      y: MARGIN + 12,
      fill: plain(color).hex,
      "font-family": fontFamily,
      "font-weight": 600,
    });
    heading.textContent = title.textContent;
    heading.setAttribute("font-size", String(Math.min(14, (1.6 * width) / (title.textContent?.length || 1))));
    root.append(heading);
    fonts.add(face(fontFamily.split(",")[0], "normal"));
  }
  for (const { name, box, attributes, text } of shapes) {
    const [fill, stroke] = [attributes.fill, attributes.stroke ?? "transparent"].map((one) => plain(String(one)));
    if (!fill.alpha && !stroke.alpha) continue;
    const [x, y, { width, height }] = [box.left - left, box.top - top, box];
    const place = text ? { x: x + width / 2, y: y + height / 2 } : { x, y, width, height };
    const paint = { fill: fill.alpha ? fill.hex : "none", stroke: stroke.alpha ? stroke.hex : "none" };
    root.appendChild(make(name, { ...attributes, ...place, ...paint })).textContent = text ?? "";
    if (text) fonts.add(face(String(attributes["font-family"]).split(",")[0], "normal"));
  }
  for (const { layer, box } of layers) {
    const place = { x: box.left - left, y: box.top - top, width: box.width, height: box.height };
    const { imageRendering, overflow } = getComputedStyle(layer);
    if (layer instanceof HTMLCanvasElement) {
      const drawn = {
        href: layer.toDataURL(),
        preserveAspectRatio: "none",
        style: `image-rendering:${imageRendering}`,
      };
      root.append(make("image", { ...place, ...drawn }));
    } else {
      const copy = flattened(layer, {}, fonts);
      if (copy) root.append(make("svg", { ...place, overflow }, copy));
    }
  }
  sheet.textContent = `${await fontRules(fonts)}text{font-variant-numeric:${getComputedStyle(figure).fontVariantNumeric}}`;
  // A title may hold control characters, which XML has no way to write.
  const text = new XMLSerializer().serializeToString(root).replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ");
  return { blob: new Blob([text], { type: "image/svg+xml" }), width, height };
}

/** At twice its size or more, so that it is sharp across a slide. @param {Element} figure */
export async function toPng(figure) {
  const { blob, width, height } = await toSvg(figure);
  const scale = Math.min(Math.max(2, PNG_WIDTH / Math.max(width, height)), Math.sqrt(LARGEST_PNG / (width * height)));
  const image = Object.assign(new Image(), { src: await dataUrl(blob) });
  await image.decode();
  const canvas = new OffscreenCanvas(Math.round(width * scale), Math.round(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
