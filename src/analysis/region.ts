import { locationOf, typeToString } from '../semantics/semantics.ts';
import type { Type } from '../semantics/types.ts';
import type { VariableDeclaration } from '../syntax/tree.ts';

/** `bytes(text)` names the same storage as `text`. */
export const layoutName = (type: Type) => (type.kind === 'string' ? 'bytes' : typeToString(type));

/**
 * The storage that an expression may name, with its keys left out, so that `a[from]` and `a[to]` are the same.
 * Unlike a `Cell` it is found from syntax alone: behind a pointer of unknown origin lies anything of the pointer's type.
 */
export class Region {
  private readonly children = new Map<string, Region>();
  private readonly layout: string;
  /** From the root to itself. */
  private readonly chain: Region[];

  /** `isForged`: assembly may have aimed the pointer at any slot. `step` is a field's name, `[]` or `length`. */
  constructor(
    readonly type: Type,
    readonly variable: VariableDeclaration | undefined,
    private readonly isForged = false,
    private readonly step = '',
    parent?: Region,
  ) {
    this.layout = layoutName(type);
    this.chain = [...(parent?.chain ?? []), this];
  }

  child(step: string, type: Type): Region {
    const child = this.children.get(step) ?? new Region(type, this.variable, this.isForged, step, this);
    this.children.set(step, child);
    return child;
  }

  overlaps(other: Region): boolean {
    if (this.variable && other.variable) return this.variable === other.variable && this.follows(other, 0);
    if ((this.isForged || other.isForged) && this.chain[0] !== other.chain[0]) return true;
    return (!this.variable && this.mayLieIn(other)) || (!other.variable && other.mayLieIn(this));
  }

  /** Whether its pointer may aim at something on the way to `other`, or inside it. */
  private mayLieIn(other: Region): boolean {
    const layout = this.chain[0]?.layout;
    const isOnTheWay = other.chain.some((link, depth) => link.layout === layout && this.follows(other, depth));
    return isOnTheWay || (other.type.kind !== 'bytes' && other.type.kind !== 'string' && !!locationOf(other.type));
  }

  /** Whether the two take the same steps as far as both go, when its root is `other`'s link at `depth`. */
  private follows(other: Region, depth: number): boolean {
    return this.chain.every(({ step }, at) => at === 0 || (other.chain[depth + at]?.step ?? step) === step);
  }
}
