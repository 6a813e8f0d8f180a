// Samples that are images, as images: the shown one beside its gradient, and its neighbours to choose from.

import * as d3 from "d3";
import { useMemo } from "preact/hooks";
import { ArrayImage } from "../../charts/array-image.js";
import { useSize } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Mosaic } from "../../model/mosaic.js";
import { network } from "../../state/document.js";
import { rem } from "../../state/preferences.js";
import { sample, showSample } from "../../state/view.js";
import { t } from "../../state/words.js";
import { Picture, shapeAt } from "../block-picture.js";

const [LINES, GAP] = [2, 6];

export function Gallery() {
  const { ref, width } = useSize();
  const [{ inputs, targets }, shape, zoom] = [network.value, shapeAt(-1), rem.value / 16];
  const [large, small] = useMemo(
    () => [new Mosaic(shape, { w: 160, h: 112 }), new Mosaic(shape, { w: 88, h: 56 }, 24)],
    [shape.join()],
  );
  const count = inputs.length > 1 ? LINES * Math.floor((width / zoom + GAP) / (small.width + GAP)) : 0;
  const first = sample.value - (sample.value % (count || 1));
  return html`<div class="gallery computed">
    ${(targets ? [false, true] : [false]).map((grad) => html`<${Picture} layer=${-1} grad=${grad} mosaic=${large} />`)}
    <ul ref=${ref}>
      ${d3.range(first, Math.min(first + count, inputs.length)).map(
        (at) => html`<li key=${at} aria-current=${at === sample.value}>
          <${ArrayImage} array=${inputs[at]} mosaic=${small} zoom=${zoom} label=${`${t("sample.one")} ${at + 1}`} onPick=${() => showSample(at)} />
        </li>`,
      )}
    </ul>
  </div>`;
}
