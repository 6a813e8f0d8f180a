// Makes a picture's many numbers one Tab stop, with the arrow keys moving among them.

import * as d3 from "d3";

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** How much further a number seems for lying to the side of the way. */
const ASIDE = 4;

/** Whether the reader is moving by Tab. After a click, the arrow keys stay with playback and with nudging. */
let tabbing = false;
export const isTabbing = () => tabbing;
/** @param {Event} event */
function noteMeans(event) {
  tabbing = event instanceof KeyboardEvent && (tabbing || event.key === "Tab");
}
for (const type of ["keydown", "pointerdown"]) addEventListener(type, noteMeans, true);

/** @param {Element} element */
function centreOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

/** The nearest of the others in a direction. @param {SVGElement} from @param {SVGElement[]} all @param {number[]} way */
function neighbour(from, all, [right, down]) {
  const [x0, y0] = centreOf(from);
  const ahead = all
    .map((element) => {
      const [x, y] = centreOf(element);
      const [along, aside] = [(x - x0) * right + (y - y0) * down, Math.abs((x - x0) * down + (y - y0) * right)];
      return { element, along, aside };
    })
    .filter(({ along }) => along > 4);
  return d3.least(ahead, ({ along, aside }) => along + ASIDE * aside)?.element;
}

/**
 * Returns the way to stop.
 * @param {HTMLElement | SVGElement} picture
 * @param {string} selector Its numbers, each with a tabindex of −1.
 * @param {(centre: number[]) => void} [reveal] Scrolls to a point of the window that the arrow keys have reached.
 */
export function rove(picture, selector, reveal) {
  const numbers = () => /** @type {SVGElement[]} */ ([...picture.querySelectorAll(selector)]);
  /** @type {Element | undefined} */
  let stop;
  /** @param {Element | undefined} next */
  function moveStop(next) {
    stop?.setAttribute("tabindex", "-1");
    stop = next;
    stop?.setAttribute("tabindex", "0");
  }
  const keepStop = () => stop?.isConnected || moveStop(d3.least(numbers(), (number) => d3.sum(centreOf(number))));

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const from = /** @type {SVGElement} */ (event.target);
    const plain = !(event.ctrlKey || event.metaKey || event.altKey || event.shiftKey);
    if (!tabbing || !plain || !(event.key in ARROWS) || !from.matches(selector)) return;
    event.preventDefault();
    const next = neighbour(from, numbers(), ARROWS[event.key]) ?? from;
    next.focus({ preventScroll: !!reveal });
    reveal?.(centreOf(next));
  }

  const listening = new AbortController();
  const until = { signal: listening.signal, capture: true };
  picture.addEventListener("keydown", (event) => onKeyDown(/** @type {KeyboardEvent} */ (event)), until);
  picture.addEventListener(
    "focusin",
    ({ target }) => target instanceof Element && target.matches(selector) && moveStop(target),
    until,
  );
  const observer = new MutationObserver(keepStop);
  observer.observe(picture, { childList: true, subtree: true });
  keepStop();
  return () => {
    listening.abort();
    observer.disconnect();
  };
}
