// One step of a layer, opened: a built-in cell's picture beside its equations, and any other's graph.

import { useEffect, useState } from "preact/hooks";
import { Counter } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { Tex } from "../../controls/tex.js";
import { GraphView } from "../../graph/graph-view.js";
import { kindOf } from "../../model/addressed.js";
import { cellOf, unitsOf } from "../../model/layer.js";
import { isStepped, stepsOf, totalLetter } from "../../model/network.js";
import { memoryGate, PREVIOUS } from "../../model/through-time.js";
import { network } from "../../state/document.js";
import { beat, playBetween, seek, timeline } from "../../state/playback.js";
import { chosenCell, chosenLoss, followedLoss, openCell, sample, select, selection } from "../../state/view.js";
import { t } from "../../state/words.js";
import { BandSum, useBand } from "./band.js";
import { addressIn, CellDiagram, passThrough, shownAt } from "./cell-diagram.js";
import { drawingOf } from "./drawings.js";
import { texOf } from "./equations.js";

/** @import { Parts } from "./band.js" */
/** @import { Place } from "./cell-diagram.js" */

/** The graph of more lines than this opens in the diagram's place as well. */
const FEW_LINES = 2;

/** A click on any symbol selects its number, which is also the way to a gate's weights. @param {{place: Place, parts?: Parts}} props */
function Equations({ place, parts }) {
  const cell = cellOf(network.value.layers[place.layer]);
  const selected = selection.value?.layer === place.layer ? selection.value?.name : undefined;
  const memory = memoryGate(cell);
  const gradOf = (/** @type {string} */ name) => ({ ...addressIn(name, place), grad: true });

  /** @param {MouseEvent} event */
  function onClick(event) {
    const name = /** @type {Element} */ (event.target).closest("[data-name]")?.getAttribute("data-name");
    if (name) select(addressIn(name.replace("-", PREVIOUS), place));
  }
  return html`<div class="cell-equations scrolls" tabindex="0" role="group" aria-label=${t("time.cell.equations")}>
    ${
      memory &&
      parts &&
      html`<${BandSum} parts=${parts} state=${memory.state} gate=${memory.gate} output=${cell.output} arrived=${shownAt(gradOf(memory.state)) ?? undefined}
        hidden=${passThrough(place).hidden(memory.state + PREVIOUS, gradOf(memory.state + PREVIOUS))} />`
    }
    <ul onClick=${onClick}>
      ${cell.equations.map(
        (equation) =>
          html`<li class="${equation.name === selected ? "selected" : ""}"><${Tex} tex=${texOf(equation)} /></li>`,
      )}
    </ul>
  </div>`;
}

/** @param {{alone?: boolean}} props With nothing over it, it has one row of controls. */
export function CellView({ alone }) {
  const [wantedUnit, setUnit] = useState(0);
  const [wantsWhole, setWhole] = useState(/** @type {boolean | null} */ (null));
  const document = network.value;
  const { layer = 0, t: opened = 0 } = openCell.value ?? {};
  const [now, selected] = [beat.value, selection.value];
  const step = now?.t ?? opened;
  /** There is none for a typed loss. */
  const own = document.layers.at(layer);
  const drawing = own && drawingOf(cellOf(own));
  const units = drawing ? unitsOf(own) : 1;
  const unit = Math.min((now?.layer === layer ? now.unit : undefined) ?? wantedUnit, units - 1);
  const place = { layer, step, unit };
  const parts = useBand(place);
  const followed = drawing && followedLoss.value?.t;

  useEffect(() => {
    if (step !== opened && chosenCell.peek()) chosenCell.value = { layer, t: step };
  }, [step]);
  useEffect(() => {
    if (drawing && selected?.layer === layer && kindOf(document, selected) === "quantity") setUnit(selected.index[2]);
  }, [selected]);

  /** @param {number} number Counted from 1. */
  function turnTo(number) {
    seek(null);
    chosenCell.value = { layer, t: number - 1 };
  }
  /** @param {"forward" | "backward"} phase */
  function play(phase) {
    const find = () => timeline.peek().find({ phase, layer, t: step, unit });
    // The loss that is followed may never come by this step.
    if (find() === undefined) chosenLoss.value = null;
    const at = find();
    const lines = timeline.peek().beats.findLastIndex((one) => one.phase === phase && one.layer === layer && one.node);
    if (at !== undefined) playBetween(at, Math.max(at, lines) + 1);
  }
  function close() {
    chosenCell.value = null;
  }
  const stepwise = isStepped(document) && !(own && cellOf(own).readsSequence);
  const which = !own ? "title_loss" : !drawing ? "title_layer" : document.layers.length > 1 ? "title_of" : "title";
  const title = t(`time.cell.${which}`, { type: drawing ? t(`type.${own.type}`) : "", layer: layer + 1 });
  const whose =
    followed === undefined
      ? t("time.cell.grad", { letter: totalLetter(document) })
      : t("time.cell.one_loss", { t: followed + 1 });
  const whole = wantsWhole ?? (!drawing && !!own && cellOf(own).equations.length > FEW_LINES);

  const controls = html`<h2>${title}</h2>
      ${
        stepwise &&
        html`<span class="label">${t("time.cell.step")}</span>
        <${Counter} value=${step + 1} max=${stepsOf(document)} label=${t("time.cell.step")} onChange=${turnTo} />`
      }
      ${
        units > 1 &&
        html`<span class="label">${t("time.cell.unit")}</span>
        <${Counter} value=${unit + 1} max=${units} label=${t("time.cell.unit")} onChange=${(/** @type {number} */ number) => setUnit(number - 1)} />`
      }
      ${
        own &&
        html`<button type="button" class="button small value" onClick=${() => play("forward")}><${Icon} name="play" />${t("time.cell.forward")}</button>
      <button type="button" class="button small grad" disabled=${!document.targets} onClick=${() => play("backward")}><${Icon} name="play" />${t("time.cell.backward")}</button>`
      }`;
  const closing = html`<button type="button" class="button small square quiet" aria-label=${t("time.cell.close")} title=${t("time.cell.close")} onClick=${close}><${Icon} name="close" /></button>`;
  const graph = { layer: own ? layer : "loss", sample: sample.value, step };
  if (alone)
    return html`<section class="cell-view alone" aria-label=${title}><${GraphView} ...${graph} before=${controls} after=${closing} /></section>`;

  return html`<section class="cell-view ${whole ? "whole" : ""}" aria-label=${title}>
    <header>
      ${controls}
      <span class="note colours"><b class="value">${t("time.cell.value")}</b>${document.targets && html` · <b class="grad">${whose}</b>`}</span>
      <button type="button" class="button small square quiet resize" aria-pressed=${whole} aria-label=${t("time.enlarge")} title=${t("time.enlarge")}
        onClick=${() => setWhole(!whole)}><${Icon} name="fit" /></button>
      ${closing}
    </header>
    ${
      drawing
        ? html`<div class="cell-picture"><div data-figure="cell" role="group" aria-label=${title}><${CellDiagram} drawing=${drawing} place=${place} parts=${parts} /></div></div>
          <${Equations} place=${place} parts=${parts} />`
        : html`<div class="cell-graph"><${GraphView} ...${graph} /></div>`
    }
  </section>`;
}
