import type { GraphEdgeResult } from '../../../../core/graph-result.ts';
import type { AttentionStep } from '../../../../core/result.ts';
import type { PageGraph, PageNode } from '../../data.ts';

/** How much one drawing may hold and still be read. */
interface Budget {
  nodes: number;
  edges: number;
}

export const READABLE: Budget = { nodes: 40, edges: 70 };
const WHOLE: Budget = { nodes: 120, edges: 200 };
/** How many lesser neighbours a node brings along. */
const SIDE_NODES = 3;

/**
 * Chooses which nodes to draw. A view always holds all the edges between its nodes and no made-up one, so each
 * attention that is shown is the model's own.
 */
export class GraphViews {
  readonly nodes: readonly PageNode[];
  readonly edges: readonly GraphEdgeResult[];
  /** For each node, its edges in either direction, with the most attention first. */
  private readonly incident: GraphEdgeResult[][];
  private readonly owners = new Map<number, number>();

  constructor({ nodes, edges }: PageGraph) {
    this.nodes = nodes;
    this.edges = edges;
    this.incident = nodes.map(() => []);
    for (const edge of edges.toSorted((one, other) => (other.attention ?? 0) - (one.attention ?? 0))) {
      this.incident[edge.source]?.push(edge);
      this.incident[edge.target]?.push(edge);
    }
  }

  edgesOf(node: number): readonly GraphEdgeResult[] {
    return this.incident[node] ?? [];
  }

  neighboursOf(node: number): number[] {
    return this.edgesOf(node).map(({ source, target }) => (source === node ? target : source));
  }

  /** The function that holds a loop, a branch or an operation. Any other node stands for itself. */
  ownerOf(node: number): number {
    if (this.isDeclaration(node)) return node;
    if (!this.owners.has(node)) {
      this.owners.set(node, node);
      const governing = this.edgesOf(node).find(({ target }) => target === node);
      if (governing) this.owners.set(node, this.ownerOf(governing.source));
    }
    return this.owners.get(node) ?? node;
  }

  /** The edges that a path runs along. It names no branches, so those between its steps are filled in. */
  route(steps: readonly AttentionStep[]): { nodes: number[]; edges: GraphEdgeResult[] } {
    const stops = steps.map((step) => this.nodeAt(step)).filter((node) => node >= 0);
    const edges = stops.slice(1).flatMap((stop, at) => this.between(stops[at] ?? stop, stop));
    return { nodes: [...new Set([...stops, ...edges.map(({ target }) => target)])], edges };
  }

  /** Undefined if it would be too large to read. */
  whole(): Set<number> | undefined {
    return this.nodes.length <= WHOLE.nodes && this.edges.length <= WHOLE.edges
      ? new Set(this.nodes.keys())
      : undefined;
  }

  /** The nodes of the paths, with a little of what else they lead to. */
  aroundPaths(onPaths: readonly number[]): Set<number> {
    const sides = onPaths.flatMap((node) =>
      this.successorsOf(node)
        .filter((target) => !onPaths.includes(target))
        .slice(0, SIDE_NODES),
    );
    return this.fill(onPaths, sides);
  }

  /** Functions and state variables: `first` and what they reach, and then the best connected. */
  byFunction(first: readonly number[]): Set<number> {
    const declarations = [...this.nodes.keys()].filter((node) => this.isDeclaration(node));
    const order = new Set<number>();
    for (const root of [
      ...first,
      ...declarations.sort((one, other) => this.edgesOf(other).length - this.edgesOf(one).length),
    ]) {
      if (order.has(root)) continue;
      const reached = new Set([this.ownerOf(root)]);
      for (const node of reached) {
        order.add(node);
        const next = this.successorsOf(node).filter((target) => !order.has(target));
        const ofType = (type: string) => next.filter((target) => this.nodes[target]?.type === type);
        // One function's many variables must not crowd out the other functions.
        for (const target of [...ofType('function'), ...ofType('state-variable').slice(0, SIDE_NODES)])
          reached.add(target);
      }
    }
    return this.fill([], order);
  }

  /** A node's function opened up, with its callers, callees and variables, nearest first. */
  around(centre: number): Set<number> {
    const owner = this.ownerOf(centre);
    const order = new Set([centre, owner]);
    for (const node of order) {
      if (this.ownerOf(node) === owner) for (const neighbour of this.neighboursOf(node)) order.add(neighbour);
    }
    return this.fill([centre, owner], order);
  }

  nodeAt({ kind, name, file, line }: AttentionStep): number {
    const isThere = (node: PageNode) => node.line === line && node.kind === kind && node.file === file;
    const named = this.nodes.findIndex((node) => isThere(node) && node.name === name);
    return named >= 0 ? named : this.nodes.findIndex(isThere);
  }

  private successorsOf(node: number): number[] {
    return this.edgesOf(node).flatMap(({ source, target }) => (source === node ? target : []));
  }

  private isDeclaration(node: number): boolean {
    const type = this.nodes[node]?.type;
    return type === 'function' || type === 'state-variable';
  }

  private between(from: number, to: number): GraphEdgeResult[] {
    const routes = new Map<number, GraphEdgeResult[]>([[from, []]]);
    for (const [node, route] of routes) {
      for (const edge of this.edgesOf(node)) {
        if (edge.source !== node || routes.has(edge.target)) continue;
        if (edge.target === to) return [...route, edge];
        if (this.nodes[edge.target]?.kind === 'branch') routes.set(edge.target, [...route, edge]);
      }
    }
    return [];
  }

  private fill(required: readonly number[], wanted: Iterable<number>): Set<number> {
    const shown = new Set<number>();
    let edges = 0;
    const cost = (node: number) => this.neighboursOf(node).filter((other) => shown.has(other)).length;
    for (const node of new Set([...required, ...wanted])) {
      const isRequired = required.includes(node);
      if (!isRequired && (shown.size >= READABLE.nodes || edges + cost(node) > READABLE.edges)) break;
      edges += cost(node);
      shown.add(node);
    }
    return shown;
  }
}
