// The frame of the page: the header, one tab, the transport and the inspector.

import { useComputed } from "@preact/signals";
import { SkipLinks } from "../controls/focus.js";
import { html } from "../controls/html.js";
import { setting, takesPage } from "../state/homework.js";
import { progress } from "../state/lesson.js";
import { described } from "../state/structure.js";
import { running } from "../state/training.js";
import { embedded, formulas, presenting, selection, tab } from "../state/view.js";
import { t } from "../state/words.js";
import { Notices, Overflow, Trouble } from "./banners.js";
import { CheckTab } from "./check/check-tab.js";
import { HiddenAnswers } from "./check/hidden-answers.js";
import { DataTab } from "./data/data-tab.js";
import { Header } from "./header.js";
import { Homework } from "./homework/entry.js";
import { Inspector } from "./inspector/inspector.js";
import { Lesson } from "./lessons/lesson.js";

import { TraceTab } from "./trace-tab.js";
import { TrainingBadge } from "./train/run-bar.js";
import { TrainTab } from "./train/train-tab.js";
import { Transport } from "./transport.js";
import { WeightsTab } from "./weights/weights-tab.js";

/** @type {Record<string, () => any>} */
const PANELS = { trace: TraceTab, weights: WeightsTab, data: DataTab, train: TrainTab, check: CheckTab };

export function Page() {
  const bare = presenting.value || embedded.value;
  const inspecting = useComputed(
    () => !!selection.value || (presenting.value || embedded.value ? formulas.value : tab.value !== "train"),
  ).value;
  const teaching = useComputed(() => !!progress.value).value;
  if (takesPage.value) return html`<${Homework} view="HomeworkPage" />`;
  const drafting = setting.value && !bare;
  const panel =
    drafting && tab.value === "check" ? html`<${Homework} view="Picker" />` : html`<${PANELS[tab.value]} />`;
  return html`<${SkipLinks} />
    ${!bare && html`<${Header} />`}
    <main class="stage" tabindex="-1" aria-label=${t(`tab.${tab.value}`)}>
      <${Trouble} />
      ${tab.value !== "train" && !running.value && html`<${Overflow} />`}
      <${HiddenAnswers} />
      <div class="tab ${tab.value}-tab" key=${tab.value}>${described.value && panel}</div>
    </main>
    ${described.value ? html`<${Transport} />` : html`<section class="transport"></section>`}
    <aside class="side" hidden=${bare && !inspecting && !teaching} aria-label=${t("page.side")}>
      ${drafting ? html`<${Homework} view="SetPanel" />` : html`<${Lesson} />`}
      <div class="side-inspector" hidden=${drafting}>${!drafting && inspecting && described.value && html`<${Inspector} />`}</div>
      </aside>
    <${TrainingBadge} />
    <${Notices} />`;
}
