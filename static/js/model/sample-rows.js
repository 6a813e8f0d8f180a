// A document's samples as the rows of one table: its inputs, then its targets.

import { nested, sizeOf, withEntry } from "./arrays.js";
import { withCopiedSample } from "./edits.js";
import { featuresOf, inputShape, isStepped, scoresSteps, stepsOf, targetShape } from "./network.js";
import { Unreadable } from "./numerals.js";

/** @import { Network } from "./types.js" */

/** The rows are the samples, or in a recurrent network the steps of one sample. @param {Network} network */
export const rowCount = (network) => (isStepped(network) ? stepsOf(network) : network.inputs.length);

/** Whether each row of inputs has one row of targets. @param {Network} network */
export const inOneTable = (network) => isStepped(network) === scoresSteps(network) && targetShape(network).length === 1;

/** @typedef {(network: Network, steps: number) => Network} Lengthen */

/** @param {Network} network @param {number} rows The least that it is to have. @param {Lengthen} withSteps */
function withRows(network, rows, withSteps) {
  if (isStepped(network)) return rows > stepsOf(network) ? withSteps(network, rows) : network;
  let grown = network;
  while (grown.inputs.length < rows) grown = withCopiedSample(grown, grown.inputs.length - 1);
  return grown;
}

/**
 * Pastes a block with its first cell at a row and column, adding rows as needed. Throws `Unreadable`.
 * @param {Network} network
 * @param {number[][]} block
 * @param {{sample: number, row: number, column: number}} at
 * @param {number} mostRows
 * @param {Lengthen} withSteps
 * @returns {Network}
 */
export function withBlock(network, block, { sample, row, column }, mostRows, withSteps) {
  const [features, outputs] = [featuresOf(network), inOneTable(network) ? targetShape(network)[0] : 0];
  const end = column + block[0].length;
  if (end > features + outputs) {
    throw new Unreadable("data.paste_too_wide", { found: block[0].length, room: features + outputs - column });
  }
  if (row + block.length > mostRows) throw new Unreadable("data.paste_too_long", { most: mostRows });
  const grown = withRows(network, row + block.length, withSteps);
  const recurrent = isStepped(network);

  /** @param {any[]} samples @param {number} start The table's column of their first entry. @param {number[]} shape Of one row. */
  function pasted(samples, start, shape) {
    const width = sizeOf(shape);
    if (end <= start || column >= start + width) return samples;
    const rows = (recurrent ? samples[sample] : samples).map(
      (/** @type {number[] | null} */ old, /** @type {number} */ at) =>
        block[at - row]
          ? nested(
              [old ?? Array(width).fill(0)]
                .flat(Infinity)
                .map((kept, entry) => block[at - row][start + entry - column] ?? kept),
              shape,
            )
          : old,
    );
    return recurrent ? withEntry(samples, [sample], rows) : rows;
  }
  const none = () => grown.inputs.map((steps) => (recurrent ? steps.map(() => null) : null));
  const targets = end > features ? pasted(grown.targets ?? none(), features, [outputs]) : grown.targets;
  return { ...grown, inputs: pasted(grown.inputs, 0, inputShape(network)), targets };
}
