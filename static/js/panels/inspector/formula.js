// Formulas in which each number is a link to its own explanation, and lights up with the diagram.

import { effect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "../../controls/html.js";
import { renderTex, Tex } from "../../controls/tex.js";
import { addressKey, fromKey } from "../../model/address.js";
import { kindOf } from "../../model/addressed.js";
import { isGraph } from "../../model/structure.js";

import { network } from "../../state/document.js";
import { nameOf } from "../../state/names.js";
import { isHidden } from "../../state/playback.js";
import { digits } from "../../state/preferences.js";
import { concealed, hover } from "../../state/view.js";
import { language, t } from "../../state/words.js";
import { Speller, withGradientsMarked } from "./spelling.js";
import { follow } from "./trail.js";

/** @import { Address } from "../../model/types.js" */
/** @import { Factor, Term } from "./types.js" */

/** The class that gives a number its colour. @param {Address} address */
export function toneOf(address) {
  if (address.grad) return "grad";
  if (address.updated) return "updated";
  const kind = kindOf(network.peek(), address);
  const plain =
    kind === "data" ? address.name !== "inputs" : kind === "loss" || (kind === "parameter" && !isGraph(network.peek()));
  return plain ? "plain" : "value";
}

/** A key may hold what means something to TeX, so it travels as its code points. @param {string} tex @param {Address} address */
export const linked = (tex, address) =>
  `\\htmlData{link=${Array.from(addressKey(address), (letter) => letter.codePointAt(0)).join(".")}}{\\htmlClass{${toneOf(address)}}{${tex}}}`;

/** @param {Partial<import("./spelling.js").Style>} more */
export const pageStyle = (more = {}) => ({
  digits: digits.value,
  more: (/** @type {number} */ count) => t("inspector.folded", { count }),
  isHidden,
  withheld: !!concealed.value,
  link: linked,
  ...more,
});

/** @param {Event} event */
function addressUnder(event) {
  const link = /** @type {Element} */ (event.target).closest("[data-address]");
  return fromKey(link?.getAttribute("data-address") ?? "");
}

/** @param {Event} event */
function point(event) {
  hover.value = addressUnder(event);
}

function leave() {
  hover.value = null;
}

/** @param {MouseEvent | KeyboardEvent} event */
function activate(event) {
  const address = addressUnder(event);
  if (!address || (event instanceof KeyboardEvent && event.key !== "Enter")) return;
  event.preventDefault();
  // The link is about to go, and the keyboard's place on the page would go with it.
  /** @type {HTMLElement | null} */ (/** @type {Element} */ (event.target).closest(".inspector"))?.focus({
    preventScroll: true,
  });
  follow(address);
}

/** @param {string} tex */
function piece(tex) {
  const element = document.createElement("span");
  element.className = "piece";
  renderTex(tex, element);
  // A screen reader must reach the links, so it is given the drawn formula in place of the MathML.
  element.querySelector(".katex-mathml")?.remove();
  element.querySelector(".katex-html")?.removeAttribute("aria-hidden");
  for (const link of /** @type {NodeListOf<HTMLElement>} */ (element.querySelectorAll("[data-link]"))) {
    const address = fromKey(String.fromCodePoint(...(link.dataset.link ?? "").split(".").map(Number)));
    if (!address) continue;
    const name = nameOf(address);
    Object.assign(link, { role: "link", tabIndex: 0, title: name });
    link.dataset.address = addressKey(address);
    const symbol = link.querySelector(".symbol");
    if (symbol) {
      // Read out in the order of its markup, a symbol would put the denominator first.
      symbol.ariaHidden = "true";
      link.append(Object.assign(document.createElement("span"), { className: "unseen", textContent: name }));
    } else link.ariaLabel = `${name}: ${link.textContent}`;
  }
  return element;
}

/**
 * One formula, which wraps between its pieces, and within a piece only if that is wider than the panel.
 * @param {{pieces: string[], class?: string}} props
 */
export function Formula({ pieces, class: name = "" }) {
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return undefined;
    const focused = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-address");
    element.replaceChildren(...pieces.map(piece));
    const links = [.../** @type {NodeListOf<HTMLElement>} */ (element.querySelectorAll("[data-address]"))];
    links.find((link) => link.dataset.address === focused)?.focus({ preventScroll: true });
    return effect(() => {
      const lit = hover.value && addressKey(hover.value);
      for (const link of links) link.classList.toggle("lit", link.dataset.address === lit);
    });
  }, [pieces.join("\n"), language.value]);
  return html`<span class="formula ${name}" ref=${ref} onClick=${activate} onKeyDown=${activate}
    onPointerOver=${point} onPointerLeave=${leave} onfocusin=${point} onfocusout=${leave}></span>`;
}

/** A number's symbol as a link. @param {Factor} factor */
export const symbolLink = ({ tex, of }) => (of ? linked(`\\htmlClass{symbol}{\\displaystyle ${tex}}`, of) : tex);

/** @param {{tex: string, gradient?: string}} props `gradient` is the symbol of any one, which tells what the loss is called. */
export const Rule = ({ tex, gradient }) =>
  html`<div class="rule"><${Tex} tex=${`\\displaystyle ${withGradientsMarked(tex, gradient)}`} /></div>`;

/**
 * A sum of products with its numbers put in, worked out line by line.
 * @param {{terms: Term[], value: number, tone: string, places?: number, withheld?: boolean, unfolded?: boolean}} props
 */
export function WorkedOut({ terms, value, tone, places, withheld, unfolded }) {
  const speller = new Speller(pageStyle({ unfolded, digits: places ?? digits.value, ...(withheld && { withheld }) }));
  const lines = speller.lines(terms).map((line, at) => (at ? line.with(0, `{}=${line[0]}`) : line));
  lines.at(-1)?.push(`{}=\\htmlClass{result ${tone}}{${withheld ? "{?}" : speller.digits(value, true)}}`);
  return html`<div class="worked">${lines.map((pieces) => html`<${Formula} pieces=${pieces} />`)}</div>`;
}
