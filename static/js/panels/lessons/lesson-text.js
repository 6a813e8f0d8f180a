// A lesson's text, whose numbers are those of the page and follow every edit.

import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { addressKey } from "../../model/address.js";
import { hasAddress, isGiven, rowOf } from "../../model/addressed.js";
import { entryAt } from "../../model/arrays.js";
import { piecesOf } from "../../model/lesson.js";
import { withSymbols } from "../../model/symbols.js";
import { network } from "../../state/document.js";
import { nameOf } from "../../state/names.js";
import { isHidden } from "../../state/playback.js";
import { numberAt, traced } from "../../state/trace.js";
import { concealed, hover, sample, select } from "../../state/view.js";
import { language, show } from "../../state/words.js";

/** @import { Words } from "../../model/lesson.js" */
/** @import { Address } from "../../model/types.js" */

/** @param {Words} words */
export const inLanguage = (words) =>
  typeof words === "string" ? words : (words[language.value] ?? Object.values(words)[0]);

/** The number at an address, asked of the server where the page's trace does not hold it. @param {Address} address */
export function useNumber(address, slope = false) {
  const key = addressKey(address);
  const elsewhere = () =>
    !!(address.term || address.updated) || (rowOf(network.value, address).sample ?? sample.value) !== sample.value;
  const { data, query } = useLive(
    () =>
      !slope && hasAddress(network.value, address) && elsewhere()
        ? { path: "api/explain", body: { network: network.value, of: address }, key }
        : null,
    [key, slope],
  );
  if (!hasAddress(network.value, address)) return undefined;
  if (elsewhere()) return query?.key === key ? /** @type {number} */ (data.value) : undefined;
  return slope
    ? entryAt(traced.value?.trace.slopes?.[address.layer ?? 0][address.name], address.index.with(0, 0))
    : numberAt(address);
}

/** @param {{address: Address, slope?: boolean, inert?: boolean, told?: boolean}} props */
function LiveNumber({ address, slope, inert, told }) {
  const value = useNumber(address, slope);
  if (!hasAddress(network.value, address)) return html`<span class="live">–</span>`;
  const shown = (told ? concealed.value?.(address) : isHidden(address)) ? "?" : show(value) || "…";
  if (inert) return shown;
  const tone = slope || isGiven(network.value, address) ? "" : address.grad ? "grad computed" : "value computed";
  return html`<button type="button" class="live ${tone}" data-address=${slope ? undefined : addressKey(address)} title=${nameOf(address)} onClick=${() => select(address)}
    onPointerEnter=${() => (hover.value = address)} onPointerLeave=${() => (hover.value = null)}>${shown}</button>`;
}

/** Marks that may not begin a line, which a browser lets them do after a formula or a button. */
const CLOSING = /^[。，、；：？！）”.,;:?!)]*/;

/**
 * @param {{words: Words, inert?: boolean, told?: boolean}} props
 * An `inert` text has no buttons for its numbers. One that is `told` has them before playback gets there.
 */
export const LessonText = ({ words, inert, told }) =>
  piecesOf(inLanguage(words)).map(({ words: plain, tex, address, slope }, at, pieces) => {
    if (plain !== undefined) return at ? plain.replace(CLOSING, "") : plain;
    const piece = address
      ? html`<${LiveNumber} address=${address} slope=${slope} inert=${inert} told=${told} />`
      : html`<${Tex} tex=${withSymbols(network.value, tex ?? "")} foreign />`;
    return html`<span class="unbroken">${piece}${pieces[at + 1].words?.match(CLOSING)?.[0]}</span>`;
  });
