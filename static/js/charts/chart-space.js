// The room that a chart of steps has, and places in it.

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
  const element = /** @type {Element} */ (event.currentTarget);
  const { left, top } = element.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top + element.scrollTop];
}

/** The rows down and the steps on that each arrow key moves by. @type {Record<string, number[]>} */
export const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
