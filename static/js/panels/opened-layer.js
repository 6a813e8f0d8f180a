// A typed layer or a typed loss, opened into its graph for the sample on show, at one step.

import { useEffect } from "preact/hooks";
import { Counter } from "../controls/choices.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { GraphView } from "../graph/graph-view.js";
import { cellOf, rowsAt, stepsOf } from "../model/network.js";
import { network } from "../state/document.js";
import { beat, seek } from "../state/playback.js";
import { chosenCell, chosenLoss, followedLoss, sample } from "../state/view.js";
import { t } from "../state/words.js";

/** @param {{layer: number, t: number}} props One past the last layer is the loss. */
export function OpenedLayer({ layer, t: opened }) {
  const document = network.value;
  const own = document.layers[layer];
  const place = own ? layer : "loss";
  const stepped = rowsAt(document, own ? { layer, name: cellOf(own).output } : { name: "losses" }) === "step";
  const step = stepped ? (beat.value?.t ?? opened) : 0;
  // The graph has the gradients of the whole loss, so the diagram above it must not show those of one.
  useEffect(() => {
    chosenLoss.value = null;
  }, [followedLoss.value]);

  /** @param {number} number Counted from 1. */
  function turnTo(number) {
    seek(null);
    chosenCell.value = { layer, t: number - 1 };
  }
  const title = own ? t("opened.layer", { number: layer + 1 }) : t("opened.loss");
  const close = t("opened.close");
  return html`<section class="opened-layer" aria-label=${title}>
    <header>
      <h2>${title}</h2>
      ${
        stepped &&
        html`<span class="label">${t("opened.step")}</span>
        <${Counter} value=${step + 1} max=${stepsOf(document)} label=${t("opened.step")} onChange=${turnTo} />`
      }
      <span class="spacer"></span>
      <button type="button" class="button small square quiet" aria-label=${close} title=${close} onClick=${() => (chosenCell.value = null)}><${Icon} name="close" /></button>
    </header>
    <${GraphView} layer=${place} sample=${sample.value} step=${step} />
  </section>`;
}
