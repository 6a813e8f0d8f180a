// Reads what format 1 kept in a history entry: one undo history through every network that was opened.

/** @import { Contents } from "../state/work.js" */

/**
 * The contents of a work for each stretch of documents with one title, and which of them was open.
 * @param {{documents: Contents["documents"], kept: Contents["pieces"]}} entry
 */
export function worksOfEntry({ documents: { past, present, future }, kept }) {
  const all = [...past, present, ...future];
  const starts = [...all.keys()].filter((at) => !at || all[at].title !== all[at - 1].title);
  const open = starts.findLastIndex((start) => start <= past.length);
  const contents = starts.map((start, which) => {
    const own = all.slice(start, starts[which + 1]);
    const at = Math.max(0, Math.min(past.length - start, own.length - 1));
    const documents = { past: own.slice(0, at), present: own[at], future: own.slice(at + 1) };
    return { documents, pieces: which === open ? kept : { worksheets: kept.worksheets ?? {} } };
  });
  return { contents, open };
}
