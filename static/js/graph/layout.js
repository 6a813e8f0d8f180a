// Lays a graph out from left to right. Dagre finds the columns and the heights; the wires are routed here.

import * as d3 from "d3";
import { t } from "../state/words.js";
import { isOrdered } from "./gates.js";
import { orderRanks } from "./order.js";
import { Pieces, STUB } from "./pieces.js";

/** @import { Detail, Piece } from "./pieces.js" */
/** @import { Picture, Point, Route, Scene } from "./types.js" */
/** @typedef {typeof import("@dagrejs/dagre")} Dagre */

/**
 * @typedef {object} Column
 * @property {number} left
 * @property {number} w
 * @property {number} climb The most that a wire rises or falls to reach it.
 * @property {number} indent The room for the longest name that stands before a box.
 */
/** @typedef {{column: Column, y: number, piece?: Piece}} Stop */
/** @typedef {{from: number, to: number, label?: Piece}} Link */

const STAIRCASE = 150;
const MARGIN = 14;
const ARROW = 9;

/** The boxes of a column line up, however long their names are. @param {Column} column @param {Piece | undefined} piece */
const shiftOf = (column, piece) => (piece?.indent ? column.indent - piece.indent : 0);

/** @param {Dagre} dagre @param {Piece[]} pieces @param {Link[]} links @param {"UL" | "UR"} [align] */
function placed(dagre, pieces, links, align) {
  const graph = new dagre.Graph({ multigraph: true });
  graph.setGraph({ rankdir: "LR", nodesep: 14, edgesep: 12, ranksep: 20, ...(align && { align }) });
  // Dagre goes through nodes in the order of their keys, and would put those that are numbers first.
  for (const [at, { half }] of pieces.entries()) graph.setNode(`n${at}`, { width: 10, height: 2 * half });
  for (const [at, { from, to, label }] of links.entries()) {
    const size = label ? { width: 10, height: 2 * label.half, labelpos: "c" } : {};
    graph.setEdge(`n${from}`, `n${to}`, size, `w${at}`);
  }
  dagre.layout(graph, { customOrder: orderRanks });
  return graph;
}

/**
 * A gate stands midway between its inputs. Along a chain that takes each new input from one side, that makes a
 * staircase, and the gates then line up with their first inputs or their last.
 * @param {Dagre} dagre
 * @param {Piece[]} pieces
 * @param {Link[]} links
 */
function straightest(dagre, pieces, links) {
  const balanced = placed(dagre, pieces, links);
  const nodes = balanced.nodes().map((node) => balanced.node(node));
  const bends = balanced.edges().flatMap((edge) => balanced.edge(edge).points.slice(1, -1));
  const spread = (/** @type {(Point & {height?: number})[]} */ column) =>
    Math.max(...column.map(({ y, height = 0 }) => y + height / 2)) -
    Math.min(...column.map(({ y, height = 0 }) => y - height / 2));
  const tallest = d3.max(d3.rollup([...nodes, ...bends], spread, ({ x }) => x).values()) ?? 0;
  const isChain = bends.length <= 2 * links.length;
  if (!isChain || spread(nodes) < tallest + STAIRCASE) return balanced;
  const tried = [balanced, placed(dagre, pieces, links, "UL"), placed(dagre, pieces, links, "UR")];
  return d3.least(tried, (graph) => graph.graph().height) ?? balanced;
}

/** Dagre sees only heights and wires, which most keystrokes leave as they are. @type {Map<string, ReturnType<typeof placed>>} */
const recent = new Map();
const MOST_RECENT = 4;

/**
 * The column and the height of every node, and of each wire in every column that it crosses.
 * @param {Dagre} dagre
 * @param {Piece[]} pieces
 * @param {Link[]} links
 */
function arrange(dagre, pieces, links) {
  const key = JSON.stringify([
    pieces.map(({ half }) => half),
    links.map(({ from, to, label }) => [from, to, label?.half]),
  ]);
  const graph = recent.get(key) ?? straightest(dagre, pieces, links);
  recent.set(key, graph);
  if (recent.size > MOST_RECENT) recent.delete([...recent.keys()][0]);
  /** @type {Map<number, Column>} */
  const columns = new Map();
  /** @param {Point} point @param {Piece} piece @returns {Stop} */
  function occupy({ x, y }, piece) {
    const column = columns.get(x) ?? { left: 0, w: 0, climb: 0, indent: 0 };
    column.indent = Math.max(column.indent, piece.indent ?? 0);
    columns.set(x, column);
    return { column, y, piece };
  }
  const nodes = pieces.map((piece, at) => occupy(graph.node(`n${at}`), piece));
  const edges = links.map(({ from, to }, at) => graph.edge(`n${from}`, `n${to}`, `w${at}`));
  const labels = links.map(({ label }, at) => label && occupy(edges[at], label));
  const paths = links.map(({ from, to }, at) => {
    /** @type {Point[]} */
    const inner = edges[at].points.slice(1, -1);
    const stops = inner.flatMap(({ x, y }) => {
      const column = columns.get(x);
      return column ? [labels[at]?.column === column ? labels[at] : { column, y }] : [];
    });
    return [nodes[from], ...stops, nodes[to]];
  });
  for (const { column, piece } of [...nodes, ...labels.filter((label) => !!label)])
    column.w = Math.max(column.w, (piece?.w ?? 0) + shiftOf(column, piece));
  for (const path of paths) {
    for (const [before, { column, y }] of d3.pairs(path)) column.climb = Math.max(column.climb, Math.abs(y - before.y));
  }
  let right = MARGIN;
  for (const [at, [, column]] of d3.sort(columns, ([x]) => x).entries()) {
    column.left = right + (at ? Math.min(14 + 0.22 * column.climb + (column.climb > 1 ? 12 : 0), 90) : 0);
    right = column.left + column.w;
  }
  return { nodes, paths, width: right + MARGIN };
}

/**
 * Where each of a gate's wires meets its rim: spread around the left, in the order of their heights.
 * @param {Stop} gate
 * @param {number[]} heights Of the wires in the column before.
 */
function portsOf({ column, y, piece }, heights) {
  const radius = (piece?.body?.h ?? 0) / 2;
  const order = d3.sort(d3.range(heights.length), (at) => heights[at]);
  const wanted = order.map((at) => (radius ? Math.max(-0.7, Math.min(0.7, (heights[at] - y) / 60)) : 0));
  const apart = Math.min(0.6, 2.2 / heights.length);
  const crowded = d3.pairs(wanted).some(([upper, lower]) => lower - upper < apart);
  return heights.map((_, at) => {
    const place = order.indexOf(at);
    const turn = crowded ? (place - (heights.length - 1) / 2) * apart : wanted[place];
    return { x: column.left + radius * (1 - Math.cos(turn)), y: y + radius * Math.sin(turn), angle: -turn, place };
  });
}

/**
 * A wire runs level through a column, and changes height only in the gaps between them, where nothing is written.
 * @param {number} start
 * @param {Stop[]} path
 * @param {Route["head"]} head
 */
function routeOf(start, path, head) {
  const line = d3.pathRound(1);
  line.moveTo(start, path[0].y);
  let tag = { x: 0, y: 0 };
  for (const [before, stop] of d3.pairs(path)) {
    const x = before.column.left + before.column.w;
    const { angle } = stop === path.at(-1) ? head : { angle: 0 };
    const [along, across] = [Math.cos(angle), Math.sin(angle)];
    const end =
      stop === path.at(-1)
        ? { x: head.x - ARROW * along, y: head.y - ARROW * across }
        : { x: stop.column.left, y: stop.y };
    const reach = (end.x - x) * 0.55;
    line.lineTo(x, before.y);
    line.bezierCurveTo(x + reach, before.y, end.x - reach * along, end.y - reach * across, end.x, end.y);
    tag = { x: (x + end.x) / 2, y: (before.y + end.y) / 2 };
  }
  return { d: String(line), tag };
}

/** @param {Dagre} dagre @param {Picture} picture @param {Detail} detail @returns {Scene} */
export function layOut(dagre, picture, detail) {
  const make = new Pieces(picture, detail);
  const drawn = d3.range(picture.nodes.length).filter((at) => !make.isWrittenIn(at));
  const pieces = drawn.map((at) => make.node(at));
  const pieceOf = new Map(drawn.map((node, at) => [node, at]));
  const links = picture.wires.flatMap((wire, at) => {
    if (!pieceOf.has(wire.from)) return [];
    const apart = make.isRepeated(wire.from) && !wire.exit;
    const exit = wire.exit && make.exit(wire);
    const from = apart ? pieces.push(make.repeat(at)) - 1 : pieceOf.get(wire.from);
    const to = exit ? pieces.push(exit) - 1 : pieceOf.get(wire.to ?? -1);
    return from === undefined || to === undefined
      ? []
      : [{ from, to, wire: at, label: apart ? undefined : make.branch(at) }];
  });
  const { nodes, paths, width } = arrange(dagre, pieces, links);
  const stops = [...nodes, ...paths.flatMap((path) => path.slice(1, -1))];
  const top = (d3.min(stops, ({ y, piece }) => y - (piece?.half ?? 4)) ?? 0) - MARGIN / 2;
  for (const stop of stops) stop.y -= top;
  const height = (d3.max(stops, ({ y, piece }) => y + (piece?.half ?? 4)) ?? 0) + MARGIN / 2;

  /** @type {Scene} */
  const scene = {
    width,
    height,
    blocks: [],
    bodies: [],
    labels: [],
    knobs: [],
    routes: [],
    forks: [],
    stubs: [],
    places: [],
  };
  /** Gates line up at the left of their column, and the arrays that they read at the right. @param {Stop} stop @param {boolean} entered */
  function put({ column, y, piece }, entered) {
    const x = column.left + (entered || !piece || piece.indent ? shiftOf(column, piece) : column.w - piece.w);
    /** @template {Point} T @param {T} part */
    const moved = (part) => ({ ...part, x: part.x + x, y: part.y + y });
    scene.blocks.push(...(piece?.blocks ?? []).map(moved));
    scene.labels.push(...(piece?.labels ?? []).map(moved));
    if (piece?.body) scene.bodies.push(moved(piece.body));
    if (piece?.knob) scene.knobs.push(moved(piece.knob));
    if (piece?.body && piece.out > piece.body.w) scene.stubs.push(moved({ ...piece.body, x: piece.body.w, w: STUB }));
    return { x, y, w: piece?.w ?? 0, h: 2 * (piece?.half ?? 0) };
  }
  const targets = new Set(links.map(({ to }) => to));
  const places = nodes.map((stop, at) => put(stop, targets.has(at) || !!stop.piece?.body));
  scene.places = picture.nodes.map(
    (_, at) => places[pieceOf.get(at) ?? pieceOf.get(make.leaving[at][0].to ?? -1) ?? 0],
  );
  for (const stop of stops.slice(nodes.length)) put(stop, false);

  for (const [to, entering] of d3.group(d3.range(links.length), (at) => links[at].to)) {
    const ports = portsOf(
      nodes[to],
      entering.map((at) => paths[at][paths[at].length - 2].y),
    );
    const distinct = new Set(entering.map((at) => links[at].from)).size > 1;
    const shuffled = distinct && isOrdered(picture.nodes[drawn[to]]) && ports.some(({ place }, at) => place !== at);
    for (const [port, at] of entering.entries()) {
      const [{ from, wire }, head] = [links[at], ports[port]];
      const route = routeOf(places[from].x + pieces[from].out, paths[at], head);
      // One wire has its slope under the gate. Several have theirs on the last bend.
      const tag =
        entering.length > 1 ? route.tag : { x: places[to].x + 8, y: nodes[to].y + (pieces[to].knob ? 53 : 36) };
      scene.routes.push({ wire, head, d: route.d, tag });
      const text = t(`graph.operand.${Math.min(port + 1, 4)}`, { number: port + 1 });
      if (shuffled) scene.labels.push({ ...route.tag, text, style: "port" });
    }
  }
  for (const [from, leaving] of d3.group(links, ({ from }) => from)) {
    const { column, y } = nodes[from];
    if (leaving.length > 1) scene.forks.push({ node: drawn[from], x: column.left + column.w, y });
  }
  return scene;
}
