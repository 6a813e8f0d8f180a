// How an array's entries map to the cells that it is drawn in.

import { sizeOf } from "./arrays.js";

/** @import { Address } from "./types.js" */
/** @import { FlowNode } from "../graph/types.js" */

/** The rows and columns that are drawn. A vector is a column. @param {FlowNode} node */
export function gridOf({ shape, every, sheet = [] }) {
  const [rows = 1, columns = 1] = shape.slice(sheet.length).slice(-2);
  return { rows: Math.ceil(rows / every[0]), columns: Math.ceil(columns / every[1]) };
}

/** The cell that shows or stands for an entry of the drawn matrix, counted row by row. @param {FlowNode} node @param {number} place */
export function cellOfPlace(node, place) {
  const [, columns = 1] = node.shape.slice(-2);
  const [down, across] = node.every;
  return Math.floor(place / columns / down) * gridOf(node).columns + Math.floor((place % columns) / across);
}

/** The address of one of the cells. @param {FlowNode} node @param {number} cell @returns {Address | undefined} */
export function entryOf(node, cell = 0) {
  const { address, shape, every, sheet = [] } = node;
  if (!address || sizeOf(shape) === 1) return address;
  const { columns } = gridOf(node);
  const within = [Math.floor(cell / columns) * every[0], (cell % columns) * every[1]].slice(
    0,
    shape.length - sheet.length,
  );
  return { ...address, index: [...address.index.slice(0, -shape.length), ...sheet, ...within] };
}

/** The cell that holds an address, or stands for it where not all are drawn. @param {FlowNode} node @param {Address} address */
export function cellAt(node, { layer, name, index }) {
  const { address, shape, every, sheet = [] } = node;
  if (!address || address.name !== name || address.layer !== layer) return undefined;
  const lead = [...address.index.slice(0, address.index.length - (sizeOf(shape) > 1 ? shape.length : 0)), ...sheet];
  if (lead.some((at, axis) => at !== index[axis])) return undefined;
  const [row = 0, column = 0] = index.slice(lead.length);
  return Math.floor(row / every[0]) * gridOf(node).columns + Math.floor(column / every[1]);
}
