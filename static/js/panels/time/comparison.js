// The truncated gradient beside the full one.

import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { network } from "../../state/document.js";
import { askAboutTime, askedSample, entry } from "../../state/through-time.js";
import { show, t } from "../../state/words.js";
import { Figure } from "./figure.js";
import { MODES, truncateBy } from "./truncation-control.js";

/** @param {object} about */
function effectQuery(about) {
  const document = network.value;
  const body = { sample: askedSample.value, ...about };
  return document.truncation && document.targets ? askAboutTime("api/bptt/truncation", body) : null;
}

/** @param {number} share */
const percent = (share) => (Number.isNaN(share) ? "–" : `${show(100 * share)}%`);
/** @param {number} angle */
const degrees = (angle) => (Number.isNaN(angle) ? "–" : `${show(angle)}°`);

/** The two gradients as arrows, to scale, in the plane that they span. @param {{effect: any}} props */
function Arrows({ effect }) {
  const most = Math.max(effect.full_norm, effect.truncated_norm);
  if (!(most > 0 && most < Infinity)) return null;
  const angle = effect.angle || 0;
  const from = angle > 90 ? 70 : 12;
  /** @param {string} name @param {number} size @param {number} turn */
  function arrow(name, size, turn) {
    const length = (size / most) * (angle > 90 ? 62 : 105);
    return html`<path class=${name} transform="translate(${from}, 112) rotate(${-turn})"
      d=${length > 6 ? `M0,0H${length}m-7,-4l7,4l-7,4` : `M0,0h${length}`} />`;
  }
  return html`<svg class="arrows" viewBox="0 0 140 135" role="img" aria-label=${t("time.effect.arrows")}>
    <title>${t("time.effect.arrows")}</title>
    ${arrow("full", effect.full_norm, 0)}${arrow("truncated", effect.truncated_norm, angle)}
    <text x="12" y="131">${t("time.effect.all")}</text>
  </svg>`;
}

export function Comparison() {
  const own = useLive(() => effectQuery({ layer: entry.value.layer, parameter: entry.value.name || undefined }));
  const all = useLive(() => effectQuery({}));
  const { truncation, targets } = network.value;
  const offer = html`<p>${t("time.effect.none")}</p>
    ${MODES.map(
      (mode) => html`<p class="offer editing"><button type="button" class="button small"
        onClick=${() => truncateBy(mode)}>${t(`time.cut.${mode}`)}</button>${t(`time.cut.${mode}_hint`)}</p>`,
    )}`;
  const instead = targets ? !truncation && offer : t("time.no_loss");

  function table() {
    const { parameter, layer } = own.query?.body ?? {};
    const name = parameter ?? t("place.layer", { layer: layer + 1 });
    const single = !!parameter && [own.data.full].flat(Infinity).length === 1;
    /** @param {"full" | "truncated"} side */
    const size = (side) => show(single ? [own.data[side]].flat(Infinity)[0] : own.data[`${side}_norm`]);
    const rows = [
      ["full", size("full"), show(all.data.full_norm)],
      ["truncated", size("truncated"), show(all.data.truncated_norm)],
      ["error", percent(own.data.relative_error), percent(all.data.relative_error)],
      ["angle", degrees(own.data.angle), degrees(all.data.angle)],
    ];
    const { kept_terms: kept, terms, steps_held: held, work_saved: saved } = all.data;
    return html`<div class="effect computed">
      <table>
        <thead><tr><td></td><th>${single ? name : t("time.effect.norm", { of: name })}</th><th>${t("time.effect.norm", { of: t("time.effect.all") })}</th></tr></thead>
        <tbody>${rows.map(([key, ...cells]) => html`<tr class=${key}><th>${t(`time.effect.${key}`)}</th>${cells.map((text) => html`<td>${text}</td>`)}</tr>`)}</tbody>
      </table>
      <${Arrows} effect=${all.data} />
      <div class="saved">
        <p><b>${t("time.effect.saved", { share: percent(saved) })}</b> <span class="note">${t("time.effect.terms", { kept, terms, held })}</span></p>
        <div class="bar"><div style=${{ width: `${100 * saved}%` }}></div></div>
      </div>
    </div>`;
  }

  const share = askedSample.value;
  const title = share === undefined ? t("time.effect.title") : t("time.effect.share", { number: share + 1 });
  return html`<${Figure} name="comparison" title=${title} instead=${instead} error=${own.error ?? all.error}>
    ${own.data && all.data && table()}
  <//>`;
}
