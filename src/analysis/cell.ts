import type { VariableDeclaration } from '../syntax/tree.ts';

/** A part of storage with its keys left out, such as `users[].debt`. Equal parts are the same object. */
export class Cell {
  readonly root: Cell;
  /** Whether it lies in a mapping or an array, and so stands for many slots. */
  readonly keyed: boolean;
  /** On a root: its declaration, and so perhaps some of its writers, are in a missing import. */
  isMissing = false;
  private children: Map<string, Cell> | undefined;

  /**
   * `variable` is undefined for storage that is addressed by slot number or declared in a missing base.
   * `step` is a field's name, `[]` or `length`; for a root, its name.
   */
  constructor(
    readonly step: string,
    readonly variable: VariableDeclaration | undefined,
    readonly transient: boolean,
    readonly parent?: Cell,
  ) {
    this.root = parent?.root ?? this;
    this.keyed = step === '[]' || (parent?.keyed ?? false);
  }

  get name(): string {
    if (!this.parent) return this.step;
    return this.step === '[]' ? `${this.parent.name}[]` : `${this.parent.name}.${this.step}`;
  }

  get immutable(): boolean {
    return this.variable?.mutability === 'immutable';
  }

  child(step: string): Cell {
    this.children ??= new Map();
    let child = this.children.get(step);
    if (!child) {
      child = new Cell(step, this.variable, this.transient, this);
      this.children.set(step, child);
    }
    return child;
  }

  contains(other: Cell): boolean {
    for (let cell: Cell | undefined = other; cell; cell = cell.parent) if (cell === this) return true;
    return false;
  }

  overlaps(other: Cell): boolean {
    return this.root === other.root && (this.contains(other) || other.contains(this));
  }
}
