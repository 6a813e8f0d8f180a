// Hooks that tie a component to the server and to its own size.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { live, unanswered } from "../state/api.js";

/**
 * The answer to a live query, for as long as the component is shown. `ask` runs again when a signal that it reads
 * changes, or one of `inputs` does.
 * @param {() => import("../state/api.js").Query | null | undefined} ask
 * @param {unknown[]} inputs
 */
export function useLive(ask, inputs = []) {
  const answer = useMemo(unanswered, []);
  useLayoutEffect(() => live(ask, answer).stop, inputs);
  return answer.value;
}

/**
 * Reports an element's size, and each new one. Returns the way to stop.
 * @param {Element} element
 * @param {(size: DOMRectReadOnly) => void} report Runs in the next frame, since what it draws may resize the element
 *   again, which within the same frame is an error.
 */
export function watchSize(element, report) {
  let frame = 0;
  const observer = new ResizeObserver(([{ contentRect }]) => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => report(contentRect));
  });
  observer.observe(element);
  return () => {
    observer.disconnect();
    cancelAnimationFrame(frame);
  };
}

/**
 * A ref for an element, and that element's size, which is 0 until it has been measured.
 * @template {Element} [T=HTMLDivElement]
 */
export function useSize() {
  const ref = useRef(/** @type {T | null} */ (null));
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    if (!ref.current) return undefined;
    return watchSize(ref.current, ({ width, height }) =>
      setSize({ width: Math.floor(width), height: Math.floor(height) }),
    );
  }, []);
  return { ref, ...size };
}

/** Within so many pixels of the view, scrolling may show an element before the page can answer. */
const NEAR = 300;

/** Null if it is the page that scrolls. @param {Element} element @returns {Element | null} */
const scrollerOf = ({ parentElement: parent }) =>
  parent && (getComputedStyle(parent).overflowY === "auto" ? parent : scrollerOf(parent));

/** Whether an element is in view, or near it. @param {{current: Element | null}} ref */
export function useNearView(ref) {
  const [near, setNear] = useState(false);
  useLayoutEffect(() => {
    if (!ref.current) return undefined;
    // The observer's first report would come a frame too late.
    const { top, bottom } = ref.current.getBoundingClientRect();
    setNear(bottom > 0 && top < innerHeight);
    const options = { root: scrollerOf(ref.current), rootMargin: `${NEAR}px` };
    const observer = new IntersectionObserver((all) => setNear(all[all.length - 1].isIntersecting), options);
    observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return near;
}
