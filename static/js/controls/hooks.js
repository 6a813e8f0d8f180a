// Hooks that tie a component to the server and to its own size.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { live, unanswered } from "../state/live.js";

/**
 * The answer to a live query, for as long as the component is shown. `ask` runs again when a signal that it reads
 * changes, or one of `inputs` does.
 * @param {() => import("../state/live.js").Query | null | undefined} ask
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
    // The observer's first report would come a frame too late. Once the render is over, one layout serves all who ask.
    queueMicrotask(() => {
      const box = ref.current?.getBoundingClientRect();
      if (box) setNear(box.bottom > 0 && box.top < innerHeight);
    });
    const options = { root: scrollerOf(ref.current), rootMargin: `${NEAR}px` };
    const observer = new IntersectionObserver((all) => setNear(all[all.length - 1].isIntersecting), options);
    observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return near;
}

/**
 * For one part of a long list: a ref, and whether to fill the part in, which is so from when it first comes near the
 * view. Until then `style` has the browser pass over it, and keep about its height free.
 * @param {boolean} lazy
 * @param {number} height In rem.
 */
export function useOnceSeen(lazy, height) {
  const [ref, seen] = [useRef(null), useRef(false)];
  const near = useNearView(ref);
  seen.current ||= near || !lazy;
  const style = seen.current ? {} : { contentVisibility: "auto", minHeight: `${height}rem` };
  return { ref, seen: seen.current, style };
}

/** While the component shows, Ctrl+S does this in place of saving the network. @param {() => unknown} save */
export function useSaveKey(save) {
  useLayoutEffect(() => {
    function onKeyDown(/** @type {KeyboardEvent} */ event) {
      if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "s") return;
      event.preventDefault();
      save();
    }
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, [save]);
}
