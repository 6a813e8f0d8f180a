// The widget's side of the kernel's channel; app/notebook/channel.py is the other. A notebook may save this file with
// each widget, so it holds only what is needed to fetch the rest.

/** Jupyter's server closes the connection at a message of 10 MB. */
const PIECE = 1 << 20;

/** @param {Blob} blob @returns {Promise<string>} */
const toBase64 = (blob) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.readAsDataURL(blob);
  });

/** @param {string} base64 */
function fromBase64(base64) {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
}

/** @param {any} model */
function connect(model) {
  /** @type {Map<string, {pieces: BlobPart[], resolve: (reply: {status: number, body: Blob}) => void}>} */
  const asked = new Map();
  const kernel = {
    /** Called when Python has another network. @type {(version: number) => void} */
    onNewer() {},
    /** @param {string} path @param {string | Blob} body @param {AbortSignal} [signal] */
    async request(path, body = "", signal = undefined) {
      // Every view of the widget hears every answer.
      const backpath = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
      const text = body && (await toBase64(new Blob([body])));
      signal?.throwIfAborted();
      /** @type {Record<string, unknown>[]} */
      const sent = [];
      for (let at = 0; at === 0 || at < text.length; at += PIECE) {
        sent.push({ backpath, path, last: at + PIECE >= text.length, piece: text.slice(at, at + PIECE) });
      }
      /** @type {Promise<{status: number, body: Blob}>} */
      const reply = new Promise((resolve, reject) => {
        asked.set(backpath, { pieces: [], resolve });
        signal?.addEventListener("abort", () => {
          reject(signal.reason);
          if (asked.has(backpath)) model.send({ backpath });
        });
        for (const content of sent) model.send(content);
      });
      await reply.finally(() => asked.delete(backpath));
      // The notebook holds on to what it has sent until the running cell ends.
      for (const content of sent) content.piece = "";
      return reply;
    },
    /** @param {any} content */
    hear(content) {
      if ("newest" in content) kernel.onNewer(content.newest);
      const call = asked.get(content.backpath);
      call?.pieces.push(fromBase64(content.piece));
      if (content.last) call?.resolve({ status: content.status, body: new Blob(call.pieces) });
    },
  };
  model.on("msg:custom", kernel.hear);
  return kernel;
}

/** @typedef {ReturnType<typeof connect>} Kernel */

/** Widgets in one window share the page's files. @param {Kernel} kernel @param {string} version */
async function fetchPage(kernel, version) {
  const [shared, key] = [/** @type {any} */ (globalThis), Symbol.for(`backpath ${version}`)];
  if (shared[key]) return shared[key];
  const { body } = await kernel.request("notebook/page");
  const bundle = await new Response(body.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const source = new Blob([bundle.frame], { type: "text/javascript" });
  const { assemble } = await import(URL.createObjectURL(source));
  shared[key] ??= assemble(bundle);
  return shared[key];
}

export default {
  /** @param {{model: any, el: HTMLElement}} view */
  render({ model, el }) {
    const kernel = connect(model);
    const resize = () => el.querySelector("iframe")?.style.setProperty("height", `${model.get("height")}px`);
    el.textContent = model.get("_waiting")[navigator.language.split("-")[0]] ?? model.get("_waiting").en;
    model.on("change:height", resize);
    fetchPage(kernel, model.get("_bundle")).then((makeFrame) => {
      el.replaceChildren(makeFrame(kernel));
      resize();
    });
    return () => {
      model.off("msg:custom", kernel.hear);
      model.off("change:height", resize);
    };
  },
};
