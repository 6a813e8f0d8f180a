// A worker that runs the package under Pyodide. Its first message starts it, and each later one is a call.

/**
 * @typedef {object} Engine What `app/site/build.py` lists. Addresses are from the site's root.
 * @property {string} runtime Pyodide's folder.
 * @property {object} lock
 * @property {string} stdlib
 * @property {string[]} start The packs that every call needs.
 * @property {Record<string, string[]>} later The other packs, with their modules.
 * @property {number} size Of what is fetched at the start, in bytes.
 */

const PACKAGES = "/packages";
/** The share of the progress bar that fetching takes. */
const FETCHING = 0.7;

const fetchPlainly = fetch.bind(self);

/** @param {unknown} why */
function die(why) {
  console.warn(why);
  postMessage({ died: true });
}

/** @param {string} url */
async function fetchWhole(url) {
  const reply = await fetchPlainly(url);
  if (!reply.ok || !reply.body) throw new Error(`${url}: status ${reply.status}`);
  return /** @type {Response & {body: ReadableStream}} */ (reply);
}

/** A way to fetch that reports how much of `size` bytes has come. @param {number} size */
function fetchingOf(size) {
  let [loaded, told] = [0, 0];
  /** @type {Transformer<Uint8Array, Uint8Array>} */
  const counter = {
    transform(chunk, output) {
      loaded += chunk.length;
      output.enqueue(chunk);
      if (loaded - told < size / 50) return;
      told = loaded;
      postMessage({ progress: (FETCHING * loaded) / size });
    },
  };
  return async (/** @type {string} */ url) => {
    const body = (await fetchWhole(url)).body.pipeThrough(new TransformStream(counter));
    // A browser compiles it as it comes only under this type, which not every host knows.
    return new Response(body, { headers: url.endsWith(".wasm") ? { "Content-Type": "application/wasm" } : {} });
  };
}

/** Python is in the middle of an import, so this cannot wait for a promise. @param {string} url */
function fetchAtOnce(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return null;
  }
  return request.status === 200 ? /** @type {ArrayBuffer} */ (request.response) : null;
}

/** Pyodide logs these failures and then waits for ever. @param {Promise<any>} step */
const watched = (step) => step.catch((why) => new Promise(() => die(why)));

/** @param {string} list */
async function start(list) {
  /** @type {Engine} */
  const engine = await (await fetchWhole(list)).json();
  const at = (/** @type {string} */ address) => new URL(`../${address}`, list).href;
  const fetchCounted = fetchingOf(engine.size);
  const fetchBytes = async (/** @type {string} */ address) => (await fetchCounted(at(address))).arrayBuffer();
  const wasm = watched(fetchCounted(at(`${engine.runtime}pyodide.asm.wasm`)));
  const [stdlib, ...packs] = [engine.stdlib, ...engine.start].map((address) => watched(fetchBytes(address)));
  self.fetch = async (url) => (String(url).endsWith(".wasm") ? wasm : new Response(await stdlib));
  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = (source, imports) => watched(instantiateStreaming(source, imports));

  const [{ loadPyodide }, compiled] = await Promise.all(
    ["pyodide.js", "pyodide.asm.js"].map((name) => import(at(engine.runtime + name))),
  );
  const python = await loadPyodide({
    indexURL: at(engine.runtime),
    createPyodideModule: compiled.default,
    lockFileContents: engine.lock,
    env: { PYTHONPATH: PACKAGES, PYDANTIC_DISABLE_PLUGINS: "1", PYTHONDONTWRITEBYTECODE: "1" },
  });
  const unpack = (/** @type {ArrayBuffer} */ pack) => python.unpackArchive(pack, "zip", { extractDir: PACKAGES });
  for (const pack of packs) unpack(await pack);
  postMessage({ progress: 0.85 });

  const unpacked = new Set();
  python.pyimport("on_demand").install(PACKAGES, python.toPy(engine.later), (/** @type {string} */ address) => {
    const pack = !unpacked.has(address) && fetchAtOnce(at(address));
    if (pack) unpack(pack);
    if (pack) unpacked.add(address);
    return unpacked.has(address);
  });
  python.pyimport("importlib").invalidate_caches();
  python.runPython("from backpath.site.in_worker import answer");
  return python.runPython("lambda path, body, quick: answer(path, body.to_bytes(), quick)");
}

/** @type {any} */
let answer;

/** @param {{path: string, body: string | Blob | undefined, quick: boolean}} call */
async function reply({ path, body, quick }) {
  // A file may have been changed or moved since the reader chose it.
  const bytes = body instanceof Blob ? await body.arrayBuffer().catch(() => null) : new TextEncoder().encode(body);
  if (!bytes) return { status: 400, bytes: new ArrayBuffer() };
  try {
    const found = answer(path, bytes, quick);
    const [status, content] = found.toJs();
    found.destroy();
    return { status, bytes: content.buffer };
  } catch (error) {
    // After anything but an exception in Python, such as a lack of memory or of stack, Pyodide is of no more use.
    if (/** @type {Error} */ (error).name !== "PythonError") throw error;
    console.error(/** @type {Error} */ (error).message);
    return { status: 500, bytes: new ArrayBuffer() };
  }
}

addEventListener("message", async ({ data }) => {
  try {
    if (!data.engine) return postMessage({ reply: await reply(data) });
    const lock = `backpath-worker-${Math.random()}`;
    navigator.locks?.request(lock, () => new Promise(() => postMessage({ lock }))).catch(console.warn);
    answer = await start(data.engine);
    postMessage({ ready: true });
  } catch (error) {
    die(error);
  }
});
