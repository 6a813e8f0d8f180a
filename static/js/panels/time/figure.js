// The frame that the panel's figures share.

import { html } from "../../controls/html.js";
import { say } from "../../state/words.js";

/** @import { ComponentChildren } from "preact" */

/**
 * A title with its controls, over a chart or the reason why there is none.
 * @param {{name: string, title: ComponentChildren, controls?: ComponentChildren, instead?: ComponentChildren,
 *   error?: import("../../state/api.js").Refusal, children?: ComponentChildren}} props
 */
export function Figure({ name, title, controls, instead, error, children }) {
  const reason = error ? say(error.said) : instead;
  return html`<section class="time-figure ${name}">
    <header><h2>${title}</h2>${controls}</header>
    ${reason && html`<div class="time-empty note">${reason}</div>`}
    <div class="time-content" hidden=${!!reason}>${children}</div>
  </section>`;
}

/** A button that stays down. @param {{state: import("@preact/signals").Signal<boolean>, label: string, children: ComponentChildren}} props */
export function Toggle({ state, label, children }) {
  const flip = () => {
    state.value = !state.value;
  };
  return html`<button type="button" class="button small" title=${label} aria-pressed=${state.value} onClick=${flip}>${children}</button>`;
}
