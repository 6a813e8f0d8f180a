// Hooks that tie a component to the server and to its own size.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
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
 * A ref for an element, and that element's size, which is 0 until it has been measured.
 * @template {Element} [T=HTMLDivElement]
 */
export function useSize() {
  const ref = useRef(/** @type {T | null} */ (null));
  const [size, setSize] = useState({ width: 0, height: 0 });
  useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => {
      setSize({ width: Math.floor(contentRect.width), height: Math.floor(contentRect.height) });
    });
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return { ref, ...size };
}
