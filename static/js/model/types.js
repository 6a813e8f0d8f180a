// The shapes of the data that the page shares with the API.

/**
 * @typedef {object} Address One number of a trace, counted from 0.
 * @property {number} [layer]
 * @property {string} name
 * @property {number[]} index
 * @property {boolean} [grad]
 * @property {boolean} [updated]
 * @property {number[]} [term]
 */

/** @typedef {{type: string, bias?: boolean, frozen?: string[], [key: string]: any}} Layer */
/** @typedef {{mode: "chunks" | "window", steps: number}} Truncation */

/**
 * A document, always written out in full, and never changed in place: an edit makes a new one that shares the rest.
 * @typedef {object} Network
 * @property {number} version
 * @property {string} [title]
 * @property {string} [source]
 * @property {number} [seed]
 * @property {Layer[]} layers
 * @property {any[]} inputs
 * @property {any[]} [targets]
 * @property {string} loss
 * @property {string} reduction
 * @property {Truncation} [truncation]
 * @property {any} [test]
 * @property {any} [training]
 * @property {any} [data]
 */

/**
 * @typedef {object} Trace
 * @property {number | null} loss
 * @property {any[] | null} losses
 * @property {any[] | null} input_grads
 * @property {{values: Record<string, any>, grads: Record<string, any>}[]} layers
 * @property {Record<string, any>[]} [slopes]
 * @property {{of: Address, message: Message}} [overflow]
 */

/** @typedef {{key: string, args?: Record<string, any>}} Message A sentence before it is put into a language. */

/** @typedef {{parameter?: string, of?: string, left?: string, right?: string}} Term */
/** @typedef {{name: string, function?: string, of?: string, terms?: Term[]}} Equation */

/**
 * @typedef {object} Cell The declaration of a layer type with given options.
 * @property {string} type
 * @property {boolean} bias
 * @property {Record<string, string>} options
 * @property {Equation[]} equations
 * @property {string} output
 * @property {Record<string, "input" | "units" | "nothing">} parameters What each one multiplies.
 * @property {string[]} states
 */

/**
 * @typedef {object} Catalog
 * @property {Record<string, Record<string, string>>} types Each layer type's options, with their defaults.
 * @property {Record<string, string[]>} options
 * @property {Cell[]} cells
 * @property {Record<string, string>} functions Each function's TeX.
 * @property {Record<string, {after: string | null}>} losses
 * @property {string[]} initialisations
 * @property {Record<string, number>} limits
 * @property {{name: string, title: string, group: string}[]} examples
 */

export {};
