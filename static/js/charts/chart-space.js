// The room that a chart of steps has, and places in it.

import * as d3 from "d3";
import { useMemo } from "preact/hooks";
import { useSize } from "../controls/hooks.js";

/** As `useSize`, with the size of a chart's text in pixels, which grows on a large screen and in presenter mode. */
export function useChartSize() {
  const size = useSize();
  const element = size.ref.current;
  const em = useMemo(
    () => (element ? Number.parseFloat(getComputedStyle(element).fontSize) : 12),
    [size.width, size.height],
  );
  return { ...size, em };
}

/** Where a pointer is within the element that listens to it. @param {MouseEvent} event */
export function pointerIn(event) {
  const { left, top } = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

/**
 * The steps of a run to put a label at, counted from 0, so that people see round numbers.
 * @param {number} start
 * @param {number} stop
 * @param {number} most
 */
export function stepTicks(start, stop, most) {
  if (stop - start <= most) return d3.range(start, stop);
  const every = Math.max(2, d3.tickStep(0, stop - start, Math.max(1, most / 1.5)));
  return d3.range(Math.ceil((start + 1) / every) * every - 1, stop, every);
}

/** The rows down and the steps on that each arrow key moves by. @type {Record<string, number[]>} */
export const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
