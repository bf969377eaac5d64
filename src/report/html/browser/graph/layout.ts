import { Graph, layout } from '@dagrejs/dagre';
import type { GraphEdgeResult } from '../../../../core/graph-result.ts';
import { fileName } from '../parts.tsx';
import type { GraphViews } from './views.ts';

interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  node: number;
  width: number;
  height: number;
  title: string;
  subtitle: string;
}

export interface Layout {
  width: number;
  height: number;
  boxes: Box[];
  /** `x` and `y` are the label's place. */
  curves: (Point & { edge: GraphEdgeResult; path: string })[];
}

const LONGEST_NAME = 24;
/** Of the fonts that the style sheet gives a node's two lines. */
const TITLE_LETTER = 7.9;
const SUBTITLE_LETTER = 6;

/** A narrow drawing is spread to about the shape of the screen, which parts its edges. */
const WANTED_SHAPE = 1.7;
const WIDEST_SPREAD = 1150;

const cut = (text: string) => (text.length > LONGEST_NAME ? `${text.slice(0, LONGEST_NAME - 1)}…` : text);

/** From causes on the left to effects on the right. */
export function layOut(views: GraphViews, shown: ReadonlySet<number>, home: string): Layout {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ rankdir: 'LR', nodesep: 12, edgesep: 6, ranksep: 36, marginx: 20, marginy: 20 });
  const boxes = [...shown].map((node): Box => {
    const { name = '', file = '', line } = views.nodes[node] ?? {};
    const [title, subtitle] = [cut(name), file === home ? `line ${line}` : `${cut(fileName(file))}:${line}`];
    const width = 24 + Math.max(title.length * TITLE_LETTER, subtitle.length * SUBTITLE_LETTER);
    return { node, title, subtitle, width, height: 42, x: 0, y: 0 };
  });
  const links = views.edges
    .filter(({ source, target }) => shown.has(source) && shown.has(target))
    .map((edge) => ({ edge, width: 26, height: 12, labelpos: 'c', x: 0, y: 0, points: [] as Point[] }));
  for (const box of boxes) graph.setNode(String(box.node), box);
  links.forEach((link, at) => {
    graph.setEdge(String(link.edge.source), String(link.edge.target), link, String(at));
  });
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  const spread = Math.max(1, Math.min(WIDEST_SPREAD, height * WANTED_SHAPE) / width);
  for (const point of new Set([...boxes, ...links, ...links.flatMap(({ points }) => points)])) point.x *= spread;
  const byNode = new Map(boxes.map((box) => [box.node, box]));
  const curves = links.map(({ edge, x, y, points }) => {
    const [from, to] = [byNode.get(edge.source), byNode.get(edge.target)] as [Box, Box];
    // Edges leave and enter at the sides that face each other.
    const side = Math.sign(to.x - from.x) / 2;
    const ends = [
      { x: from.x + side * from.width, y: from.y },
      { x: to.x - side * (to.width + 12), y: to.y },
    ];
    return { edge, x, y, path: smooth(ends.toSpliced(1, 0, ...points.slice(1, -1))) };
  });
  return { width: width * spread, height, boxes, curves };
}

function smooth(points: readonly Point[]): string {
  const pieces = points.map(({ x, y }, at) => {
    const before = points[at - 1];
    if (!before) return `M${x} ${y}`;
    const middle = (before.x + x) / 2;
    return `C${middle} ${before.y} ${middle} ${y} ${x} ${y}`;
  });
  return pieces.join('');
}
