// Arrays as nested lists, and their shapes.

/** The shape of a number or of nested lists, some of whose rows may be null. @param {any} array @returns {number[]} */
export const shapeOfArray = (array) =>
  Array.isArray(array) ? [array.length, ...shapeOfArray(array.find((entry) => entry !== null))] : [];

/** @param {number[]} shape */
export const sizeOf = (shape) => shape.reduce((product, size) => product * size, 1);

/** The index of the entry at a position, counted along the last axis first. @param {number} position @param {number[]} shape */
export const unravel = (position, shape) =>
  shape.map((size, axis) => Math.floor(position / sizeOf(shape.slice(axis + 1))) % size);

/** A flat list as an array of a shape. @param {number[]} numbers @param {number[]} shape @returns {any} */
export const nested = (numbers, [length, ...rest]) =>
  length === undefined
    ? numbers[0]
    : Array.from({ length }, (_, at) => nested(numbers.slice(at * sizeOf(rest), (at + 1) * sizeOf(rest)), rest));

/** A vector stands as a column, and the matrices of a deeper array one below the other. @param {any} array @returns {number[][]} */
export function asMatrix(array) {
  const axes = shapeOfArray(array).length;
  return axes < 2 ? [array].flat().map((value) => [value]) : array.flat(axes - 2);
}

/**
 * @param {any} array Nested lists.
 * @param {number[]} index
 */
export const entryAt = (array, index) => index.reduce((entry, at) => entry?.[at], array) ?? undefined;

/** @template T @param {number} length @param {(at: number) => T} make */
export const listOf = (length, make) => Array.from({ length }, (_, at) => make(at));

/** @param {number[] | undefined} list @param {number} length @param {() => number} fresh */
export const resized = (list, length, fresh = () => 0) => listOf(length, (at) => list?.[at] ?? fresh());

/** An array of another shape, with every number that still has a place. @param {any} array @param {number[]} shape @returns {any} */
export function reshaped(array, [length, ...rest], fresh = 0) {
  if (length === undefined) return Array.isArray(array) ? reshaped(array[0], [], fresh) : (array ?? fresh);
  const rows = shapeOfArray(array).length > rest.length ? array : [array];
  return listOf(length, (at) => reshaped(rows[at], rest, fresh));
}

/**
 * @param {any} array
 * @param {number[]} index
 * @param {any} value
 * @returns {any}
 */
export function withEntry(array, [at, ...rest], value) {
  return at === undefined ? value : array.with(at, withEntry(array[at], rest, value));
}
