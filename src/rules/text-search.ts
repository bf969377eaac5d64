import type { Span } from '../core/source-file.ts';
import { firstFrom } from '../semantics/collections.ts';
import type { SourceUnit } from '../syntax/tree.ts';
import { type Node, walk } from '../syntax/walk.ts';

/** Where `text` stands in a file, comments and strings included. */
export function offsetsOf({ file }: SourceUnit, text: string): number[] {
  const offsets: number[] = [];
  for (let at = file.text.indexOf(text); at >= 0; at = file.text.indexOf(text, at + 1)) offsets.push(at);
  return offsets;
}

function holdsAny({ start, end }: Span, sorted: readonly number[]): boolean {
  return (sorted[firstFrom(sorted, Number, start)] ?? end) < end;
}

/** As `walk`, but only over the nodes that hold one of the offsets. Searching the text first spares most of the tree. */
export function walkAround(unit: SourceUnit, offsets: readonly number[], visit: (node: Node) => unknown): void {
  if (offsets.length === 0) return;
  const sorted = offsets.toSorted((first, second) => first - second);
  for (const member of unit.members) walk(member, (node) => holdsAny(node as Span, sorted) && visit(node));
}
