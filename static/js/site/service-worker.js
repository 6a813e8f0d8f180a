// Keeps the static site for use offline. The build writes it beside index.html, after a line that gives `BUILD`.
//
// A file's address names its content, so two builds can share the cache. The page is stored last, which switches from
// one build to the next in a single step. Old files stay until this takes over, when no tab of the old build is left.

{
  /** @type {{name: string, files: Record<string, string>}} Each file's checksum, by its address. */
  // @ts-expect-error The build declares it.
  const build = BUILD;
  /** @type {any} */
  const worker = self;
  /** @type {string} */
  const root = worker.registration.scope;
  const openCache = () => caches.open(`backpath ${root}`);

  /** The host has this long to say whether there is a new build. */
  const PATIENCE_MS = 3000;

  async function install() {
    const cache = await openCache();
    const page = await fetch(root, { cache: "no-cache" }).then((reply) =>
      reply.ok ? reply : fetch(`${root}index.html`, { cache: "no-cache" }),
    );
    const html = await page.text();
    if (!html.includes(build.name)) throw new Error("The host has the page of another build.");
    const keep = async (/** @type {[string, string]} */ [address, integrity]) =>
      (await cache.match(root + address)) ?? cache.add(new Request(root + address, { integrity }));
    await Promise.all(Object.entries(build.files).map(keep));
    await cache.put(root, new Response(html, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
  }

  async function takeOver() {
    await worker.clients.claim();
    const cache = await openCache();
    const own = new Set(["", ...Object.keys(build.files)].map((address) => new URL(address, root).href));
    for (const { url } of await cache.keys()) {
      const newer = worker.registration.installing ?? worker.registration.waiting;
      if (!own.has(url) && !newer) await cache.delete(url);
    }
  }

  /** The host's page if it comes in time, so that a link to something new works at the first try. @param {Request} request */
  async function newestPage(request) {
    const kept = await (await openCache()).match(root);
    const asked = fetch(request.url, { cache: "no-cache", redirect: "manual" });
    if (!kept) return asked;
    const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
    const reply = await Promise.race([asked.catch(() => null), late]);
    return reply && reply.status < 500 ? reply : kept;
  }

  /** @param {Request} request */
  const keptFile = async (request) => (await (await openCache()).match(request.url)) ?? fetch(request);

  worker.addEventListener("install", (/** @type {any} */ event) => event.waitUntil(install()));
  worker.addEventListener("activate", (/** @type {any} */ event) => event.waitUntil(takeOver()));
  worker.addEventListener("fetch", (/** @type {any} */ event) => {
    const address = event.request.url.split(/[?#]/)[0];
    if (address === root || address === `${root}index.html`) event.respondWith(newestPage(event.request));
    else if (address.startsWith(`${root}files/`)) event.respondWith(keptFile(event.request));
  });
}
