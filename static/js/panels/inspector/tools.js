// The buttons under an explanation, and the tool that one of them has opened.

import { useEffect, useRef } from "preact/hooks";
import { copy } from "../../controls/handing-out.js";
import { html } from "../../controls/html.js";
import { placeKey } from "../../model/address.js";
import { kindOf } from "../../model/addressed.js";
import { network } from "../../state/document.js";
import { reducedMotion } from "../../state/preferences.js";
import { shape } from "../../state/trace.js";
import { concealed } from "../../state/view.js";
import { t } from "../../state/words.js";
import { pageStyle } from "./formula.js";
import { canNudge, Nudge } from "./nudge.js";
import { Paths } from "./paths.js";
import { latexOf } from "./spelling.js";
import { following, tool } from "./trail.js";

/** @import { Address } from "../../model/types.js" */

/** @param {Address} address @returns {("nudge" | "paths")[]} */
function toolsFor(address) {
  if (!address.grad || address.term || following.value || concealed.value || !canNudge(address)) return [];
  return kindOf(network.value, address) === "parameter" ? ["nudge", "paths"] : ["nudge"];
}

/** @param {{explanation: import("./types.js").Explanation, unfolded: boolean}} props */
export function Tools({ explanation, unfolded }) {
  const { of, steps = [] } = explanation;
  const tools = toolsFor(of);
  const open = tools.find((name) => name === tool.value);
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  const pressed = useRef(false);

  useEffect(() => {
    if (open && pressed.current) ref.current?.scrollIntoView({ behavior: reducedMotion.peek() ? "auto" : "smooth" });
    pressed.current = false;
  }, [open]);

  /** @param {"nudge" | "paths"} name */
  function toggle(name) {
    pressed.current = true;
    tool.value = open === name ? "none" : name;
  }

  const copyLatex = () => copy(latexOf([...steps, explanation], pageStyle({ unfolded, link: undefined })));
  return html`<div class="tools ${open ? "open" : ""}" ref=${ref}>
    <div class="row">
      ${tools.map(
        (name) =>
          html`<button type="button" class="button" aria-pressed=${open === name} onClick=${() => toggle(name)}>${t(`inspector.${name}`)}</button>`,
      )}
      <button type="button" class="button editing" onClick=${copyLatex}>${t("inspector.copy")}</button>
    </div>
    ${open && html`<${open === "nudge" ? Nudge : Paths} key=${placeKey(of) + shape.value} address=${of} />`}
  </div>`;
}
