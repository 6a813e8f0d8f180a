// The widget's side of the kernel's channel; app/notebook/channel.py is the other. A notebook may save this file with
// each widget, so it holds only what is needed to fetch the rest.

/** Jupyter's server closes the connection at a message of 10 MB. */
const PIECE = 1 << 20;

/** @param {any} model @param {AbortSignal} closed */
function connect(model, closed) {
  /** @type {Map<string, {pieces: BlobPart[], resolve: (reply: {status: number, body: Blob}) => void}>} */
  const asked = new Map();
  const kernel = {
    /** Called when Python has another network. @type {(version: number) => void} */
    onNewer() {},
    /** @param {string} path @param {string | Blob} body @param {AbortSignal} [signal] */
    async request(path, body = "", signal = undefined) {
      // Every view of the widget hears every answer.
      const backpath = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
      const bytes = typeof body === "string" ? new TextEncoder().encode(body).buffer : await body.arrayBuffer();
      signal?.throwIfAborted();
      /** @type {Promise<{status: number, body: Blob}>} */
      const reply = new Promise((resolve, reject) => {
        asked.set(backpath, { pieces: [], resolve });
        signal?.addEventListener("abort", () => {
          reject(signal.reason);
          if (asked.delete(backpath)) model.send({ backpath });
        });
      });
      const pieces = Array.from({ length: Math.ceil(bytes.byteLength / PIECE) || 1 }, (_, at) =>
        new Uint8Array(bytes, at * PIECE).slice(0, PIECE),
      ).map(({ buffer }) => buffer);
      for (const piece of pieces) model.send({ backpath, path, last: piece === pieces.at(-1) }, undefined, [piece]);
      // The notebook holds on to what it has sent until the running cell ends.
      return reply.finally(() => !signal?.aborted && pieces.map((piece) => piece.transfer?.(0)));
    },
  };
  /** @param {any} content @param {BlobPart[]} buffers */
  function hear(content, buffers) {
    if ("newest" in content) kernel.onNewer(content.newest);
    const call = asked.get(content.backpath);
    call?.pieces.push(...(buffers ?? []));
    if (!call || !content.last) return;
    asked.delete(content.backpath);
    call.resolve({ status: content.status, body: new Blob(call.pieces) });
  }
  model.on("msg:custom", hear);
  closed.addEventListener("abort", () => model.off("msg:custom", hear));
  return kernel;
}

/** @typedef {ReturnType<typeof connect>} Kernel */

/** Widgets in one window share the page's files. @param {Kernel} kernel @param {string} version */
async function fetchPage(kernel, version) {
  const [shared, key] = [/** @type {any} */ (globalThis), Symbol.for(`backpath ${version}`)];
  if (shared[key]) return shared[key];
  const { body } = await kernel.request("notebook/page");
  const bundle = await new Response(body.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const source = new Blob([bundle.scripts["static/js/notebook/frame.js"]], { type: "text/javascript" });
  const { assemble } = await import(URL.createObjectURL(source));
  shared[key] ??= assemble(bundle);
  return shared[key];
}

export default {
  /** @param {{model: any, el: HTMLElement}} view */
  render({ model, el }) {
    const closing = new AbortController();
    const kernel = connect(model, closing.signal);
    const resize = () => el.style.setProperty("height", `${model.get("height")}px`);
    el.textContent = model.get("_waiting")[navigator.language.split("-")[0]] ?? model.get("_waiting").en;
    fetchPage(kernel, model.get("_bundle")).then((makeFrame) => {
      if (closing.signal.aborted) return;
      resize();
      model.on("change:height", resize);
      el.replaceChildren(makeFrame(kernel));
    });
    return () => closing.abort();
  },
};
