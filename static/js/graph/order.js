// The order from top to bottom within each column. That of the text comes first, so that a new line moves little.

import * as d3 from "d3";

/** @typedef {import("@dagrejs/dagre").Graph} Graph Each of its edges joins two neighbouring ranks. */

const SWEEPS = 4;
/** Dagre's own order, which any edit may turn over, must have no more than this share of the crossings. */
const CLEARLY_FEWER = 0.75;

/** Past this many nodes and bends it takes too long to try between two keystrokes. */
const MOST_TRIED = 200;

/** @param {string[][]} ranks */
const placesIn = (ranks) => new Map(ranks.flatMap((rank) => rank.map((node, at) => [node, at])));

/** @param {Graph} graph @param {string[][]} ranks */
function crossings(graph, ranks) {
  const places = placesIn(ranks);
  return d3.sum(ranks, (rank) => {
    const ends = rank.flatMap((node) => d3.sort((graph.successors(node) ?? []).map((to) => places.get(to) ?? 0)));
    return d3.sum(ends, (end, at) => d3.sum(ends.slice(0, at), (earlier) => Number(earlier > end)));
  });
}

/** Walks back from the output, each gate's first operand first. @param {Graph} graph */
function asWritten(graph) {
  const seen = new Set();
  /** @param {string} node */
  function visit(node) {
    if (seen.has(node)) return;
    seen.add(node);
    for (const before of graph.predecessors(node) ?? []) visit(before);
  }
  for (const sink of d3.sort(graph.sinks(), (node) => -graph.node(node).rank)) visit(sink);
  return byRank(graph, [...seen]);
}

/** @param {Graph} graph @param {string[]} nodes */
const byRank = (graph, nodes) =>
  d3
    .sort(
      d3.group(nodes, (node) => graph.node(node).rank),
      ([rank]) => rank,
    )
    .map(([, rank]) => rank);

/** Moves each node to the mean place of its neighbours on one side. Ties keep their order. @param {Graph} graph @param {string[][]} ranks @param {boolean} back */
function swept(graph, ranks, back) {
  const places = placesIn(ranks);
  const mean = (/** @type {string} */ node) =>
    d3.mean((back ? graph.successors(node) : graph.predecessors(node)) ?? [], (other) => places.get(other));
  const sorted = (back ? ranks.toReversed() : ranks).map((rank) => {
    const movable = d3.sort(
      rank.filter((node) => mean(node) !== undefined),
      mean,
    );
    const next = rank.map((node) => (mean(node) === undefined ? node : (movable.shift() ?? node)));
    for (const [at, node] of next.entries()) places.set(node, at);
    return next;
  });
  return back ? sorted.reverse() : sorted;
}

/** Dagre's `customOrder`. @param {Graph} graph @param {(graph: Graph) => void} ownOrder */
export function orderRanks(graph, ownOrder) {
  let ranks = asWritten(graph);
  let best = { ranks, count: crossings(graph, ranks) };
  for (let sweep = 0; best.count && sweep < SWEEPS; sweep++) {
    ranks = swept(graph, ranks, sweep % 2 === 1);
    const count = crossings(graph, ranks);
    if (count < best.count) best = { ranks, count };
  }
  if (best.count && graph.nodeCount() <= MOST_TRIED) {
    ownOrder(graph);
    ranks = byRank(
      graph,
      d3.sort(graph.nodes(), (node) => graph.node(node).order),
    );
    const places = placesIn(best.ranks);
    const likeness = (/** @type {string[][]} */ other) =>
      d3.sum(placesIn(other), ([node, at]) => at * (places.get(node) ?? 0));
    const upright = d3.greatest([ranks, ranks.map((rank) => rank.toReversed())], likeness) ?? ranks;
    if (crossings(graph, upright) <= CLEARLY_FEWER * best.count) best.ranks = upright;
  }
  for (const [node, at] of placesIn(best.ranks)) graph.node(node).order = at;
}
