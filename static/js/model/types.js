// The shapes of the data that the page shares with the API.

/**
 * @typedef {object} Address One number of a trace, counted from 0.
 * @property {any} [layer] A layer's position, or "loss" for the results of a typed loss.
 * @property {string} name
 * @property {number[]} index
 * @property {boolean} [grad]
 * @property {boolean} [updated]
 * @property {number[]} [term]
 */

/** @typedef {{type: string, bias?: boolean | "pair", frozen?: string[], [key: string]: any}} Layer */
/** @typedef {{mode: "chunks" | "window", steps: number}} Truncation */

/**
 * A document, always written out in full, and never changed in place: an edit makes a new one that shares the rest.
 * A graph has `equations`, `values`, `upstream` and `frozen` in place of `layers` and the keys of the samples.
 * @typedef {object} Network
 * @property {number} version
 * @property {string} [title]
 * @property {string} [source]
 * @property {number} [seed]
 * @property {Layer[]} layers
 * @property {any[]} inputs
 * @property {number[]} [input_shape]
 * @property {"train" | "eval"} [mode]
 * @property {any[]} [targets]
 * @property {any} loss A built-in loss's name, or `{equations}`.
 * @property {string} reduction
 * @property {Truncation} [truncation]
 * @property {any} [test]
 * @property {any} [training]
 * @property {any} [data]
 * @property {string} [equations]
 * @property {Record<string, any>} [values]
 * @property {any} [upstream]
 * @property {Record<string, string[]>} [tokens] Names for the rows of a graph's givens.
 * @property {string[]} [frozen]
 */

/**
 * @typedef {object} Trace
 * @property {number | null} loss
 * @property {any[] | null} losses
 * @property {any[] | null} input_grads
 * @property {{values: Record<string, any>, grads: Record<string, any>}[]} layers
 * @property {{values: Record<string, any>, grads: Record<string, any>}} [loss_layer]
 * @property {Record<string, any>[]} [slopes]
 * @property {Record<string, any>[]} [jacobians]
 * @property {Record<string, {above: any, later: any}>[]} [arriving]
 * @property {{of: Address, message: Message}} [domain_error]
 * @property {{of: Address, message: Message}} [overflow]
 */

/** @typedef {{key: string, args?: Record<string, any>}} Message A sentence before it is put into a language. */

/** @typedef {{parameter?: string, of?: string, left?: string, right?: string}} Term */
/** @typedef {{name: string, function?: string, of?: string, terms?: Term[]}} Equation */

/** @typedef {"shared" | "sample" | "step"} Rows What an array has a row for. */

/**
 * @typedef {object} GraphNode
 * @property {string} name
 * @property {string | null} op
 * @property {{kind: string, name?: string, state?: string, value?: any, shape?: number[]}[]} args
 * @property {number[]} shape Of one row.
 * @property {Rows} rows
 * @property {"parameter" | "state" | "constant" | "buffer" | "mask" | null} role
 * @property {string | null} line
 * @property {boolean} named
 * @property {[number, number] | null} span In code points.
 * @property {string} tex
 * @property {boolean} [whole]
 * @property {{size: number[], stride: number[], padding: number[][], dilation: number[]}} [window] Along its last axes.
 */

/** @typedef {{text: string, nodes: GraphNode[], output: string, states: string[], reads_sequence: boolean}} Described */

/**
 * @typedef {object} Structure An answer of /api/graph.
 * @property {boolean} has_loss
 * @property {{shape: number[], rows: Rows}} output
 * @property {Described[]} layers
 * @property {Described | null} loss
 */

/**
 * @typedef {object} Cell The declaration of a layer type with given options, or of a typed layer.
 * @property {string} text
 * @property {Map<string, GraphNode>} [nodes] A typed layer's, by name. Empty until its structure has come.
 * @property {boolean} [readsSequence]
 * @property {string} type
 * @property {boolean | "pair"} bias
 * @property {Record<string, string>} options
 * @property {Equation[]} equations
 * @property {string} output
 * @property {Record<string, "input" | "units" | "nothing">} parameters What each one multiplies. Of a typed layer only the names count.
 * @property {string[]} states
 */

/**
 * @typedef {object} Catalog
 * @property {Record<string, Record<string, string>>} types Each layer type's options, with their defaults.
 * @property {Record<string, string[]>} options
 * @property {Cell[]} cells
 * @property {Record<string, Record<string, any>>} blocks Each block's options, with their defaults.
 * @property {Record<string, string>} functions Each function's TeX.
 * @property {Record<string, {after: string | null, text: string}>} losses
 * @property {Record<string, Record<string, string>>} notations
 * @property {string[]} initialisations
 * @property {Record<string, number>} limits
 * @property {{name: string, title: string, group: string, week: number | null, train: boolean, keywords: string}[]} examples
 * @property {{name: string, title: import("./lesson.js").Words}[]} lessons
 */

export {};
