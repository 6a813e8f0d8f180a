// A document as it travels in a link: its JSON, deflated, in base64url.

import { catalog } from "../boot.js";

/** Longer links are cut off or refused by mail programs, chat tools and some browsers. */
export const LONGEST_LINK = 32_000;

/** @param {string} json @returns {Promise<string | null>} Null if it is too long for a link. */
export async function pack(json) {
  // Deflate shrinks nothing more than about a thousandfold, and digits far less: do not try what cannot fit.
  if (json.length > LONGEST_LINK * 50) return null;
  const stream = new Blob([json]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  if ((bytes.length * 4) / 3 > LONGEST_LINK) return null;
  return btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}

/** Rejects if the link is damaged, or unpacks to more than the server would take. @param {string} packed */
export async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
  let size = 0;
  const bounded = new TransformStream({
    transform(chunk, output) {
      size += chunk.length;
      if (size > catalog.limits.body) output.error(new RangeError("The link unpacks to too much."));
      else output.enqueue(chunk);
    },
  });
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded);
  return new Response(stream).text();
}
