// The optimizers that the page offers, and the one that a document trains with.

/** What choosing each gives. The rates are ones at which small networks learn briskly. */
export const OPTIMIZERS = {
  sgd: { name: "sgd", lr: 0.1 },
  momentum: { name: "sgd", lr: 0.03, momentum: 0.9 },
  nesterov: { name: "sgd", lr: 0.03, momentum: 0.9, nesterov: true },
  rmsprop: { name: "rmsprop", lr: 0.01 },
  adam: { name: "adam", lr: 0.01 },
  adamw: { name: "adamw", lr: 0.01, weight_decay: 0.01 },
};

/** What the server takes for a setting that a document leaves out. */
export const LEFT_OUT = {
  lr: { sgd: 0.001, rmsprop: 0.01, adam: 0.001, adamw: 0.001 },
  alpha: 0.99,
  betas: [0.9, 0.999],
  adamwDecay: 0.01,
};

/**
 * @param {any} training A document's.
 * @returns {{optimizer: any, kind: keyof typeof OPTIMIZERS, lr: number}}
 */
export function optimizerIn(training) {
  const optimizer = training?.optimizer ?? OPTIMIZERS.sgd;
  const name = /** @type {keyof typeof LEFT_OUT.lr} */ (optimizer.name ?? "sgd");
  const withMomentum = optimizer.nesterov ? "nesterov" : "momentum";
  return { optimizer, kind: optimizer.momentum ? withMomentum : name, lr: optimizer.lr ?? LEFT_OUT.lr[name] };
}
