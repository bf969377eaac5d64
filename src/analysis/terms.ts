import { UNKNOWN_TYPE, WORD_TYPE } from '../ir/instructions.ts';
import type { Type } from '../semantics/types.ts';
import type { Declaration, VariableDeclaration } from '../syntax/tree.ts';
import { Cell } from './cell.ts';
import { Source, Term, type TermKind } from './term.ts';

const NONE: readonly Term[] = [];
/** Deeper terms are flattened, so that recursion over a term is safe however long the code is. */
const DEEPEST = 150;
const LEAVES_KEPT = 32;
const FIRST_TABLE_SIZE = 2 ** 9;

const ENVIRONMENT_SOURCES = new Map<string, number>([
  ['msg.sender', Source.Sender],
  ['tx.origin', Source.Origin],
  ['msg.value', Source.Value],
  ['msg.data', Source.Argument],
  ['msg.sig', Source.Argument],
  ['block.timestamp', Source.Time],
  ['block.number', Source.BlockNumber],
  ['block.coinbase', Source.Entropy],
  ['block.difficulty', Source.Entropy],
  ['block.prevrandao', Source.Entropy],
  ['block.gaslimit', Source.Entropy],
  ['block.chainid', Source.Chain],
  ['this', Source.This],
]);

/** Operations whose value tells nothing of their operands. */
const OPAQUE_SOURCES = new Map<string, number>([
  ['ecrecover', Source.Signer],
  ['balance', Source.Balance],
  ['blockhash', Source.Entropy],
  ['code', Source.Varying],
  ['codehash', Source.Varying],
  ['selector', 0],
]);
const HASHES = new Set(['keccak256', 'sha256', 'ripemd160']);

/** Makes the terms of one program, and keeps equal ones identical. */
export class Terms {
  /** The id of the newest term. */
  count = 0;
  /** The terms that are no `firstUser`, chained by `Term.collision`. It is grown so that chains stay short. */
  private interned: (Term | undefined)[] = new Array(FIRST_TABLE_SIZE).fill(undefined);
  private internedCount = 0;
  private readonly constants = new Map<bigint, Term>();
  private readonly environments = new Map<string, Term>();
  private readonly texts = new Map<string, Term>();
  private readonly variables = new Map<VariableDeclaration, Term>();
  private readonly slotCells = new Map<number, Cell>();
  readonly zero = this.constant(0n);
  readonly one = this.constant(1n);

  constant(value: bigint): Term {
    let term = this.constants.get(value);
    if (!term) {
      term = new Term(++this.count, 'constant', '', NONE, WORD_TYPE);
      term.value = value;
      this.constants.set(value, term);
    }
    return term;
  }

  text(text: string, type: Type): Term {
    let term = this.texts.get(text);
    if (!term) {
      term = new Term(++this.count, 'text', text, NONE, type);
      this.texts.set(text, term);
    }
    return term;
  }

  environment(name: string, type: Type): Term {
    if (name === 'msg.gas') return this.fresh('environment', name, NONE, type, Source.Varying);
    let term = this.environments.get(name);
    if (!term) {
      term = this.make('environment', name, NONE, type, ENVIRONMENT_SOURCES.get(name) ?? Source.Varying);
      this.environments.set(name, term);
    }
    return term;
  }

  /** A term that equals no other. */
  fresh(kind: TermKind, name: string, operands: readonly Term[], type: Type, sources: number): Term {
    const term = this.make(kind, name, operands, type, sources);
    if (kind === 'result') term.sources = sources;
    term.born = term.id;
    return term;
  }

  /** An unrepeatable value computed from `operands` in some way that is not followed. */
  mixed(operands: readonly Term[], type: Type = UNKNOWN_TYPE): Term {
    return this.fresh('operation', 'mixed', operands, type, Source.Varying);
  }

  unknownName(name: string): Term {
    const term = this.intern('unknown', name, NONE, UNKNOWN_TYPE, 0);
    term.sources = Source.Unknown;
    term.influences = Source.Unknown;
    return term;
  }

  function(declaration: Declaration | undefined, receiver: readonly Term[], type: Type): Term {
    const term = this.intern('function', declaration?.name ?? '', receiver, type, declaration?.start ?? 0);
    term.declaration = declaration;
    return term;
  }

  /** Without simplification: see `Algebra`. */
  operation(name: string, operands: readonly Term[], type: Type, variant = 0): Term {
    const before = this.count;
    const term = this.intern('operation', name, operands, type, variant);
    if (term.id <= before) return term;
    // Operators are most operations, and have no sources of their own.
    const isBuiltin = name.length > 2;
    const opaque = isBuiltin ? OPAQUE_SOURCES.get(name) : undefined;
    if (opaque !== undefined) term.sources = opaque;
    else if (name === 'element') term.sources = term.left.sources | Source.Varying;
    else if (isBuiltin && term.sources !== 0 && HASHES.has(name)) term.sources |= Source.Hash;
    term.influences |= term.sources;
    return term;
  }

  variable(declaration: VariableDeclaration, type: Type): Term {
    let term = this.variables.get(declaration);
    if (!term) {
      term = this.make('variable', declaration.name, NONE, type, 0);
      term.declaration = declaration;
      term.cell = new Cell(declaration.name, declaration, declaration.mutability === 'transient');
      this.variables.set(declaration, term);
    }
    return term;
  }

  missingVariable(name: string): Term {
    const term = this.intern('variable', name, NONE, UNKNOWN_TYPE, 0);
    term.cell ??= new Cell(name, undefined, false);
    term.cell.isMissing = true;
    return term;
  }

  /** Storage at a slot number. Slots with the same `identity` share a cell. */
  slot(number: Term, identity: Term, name: string, transient: boolean, type: Type): Term {
    const term = this.intern('slot', '', [number], type, Number(transient));
    const key = identity.id * 2 + Number(transient);
    term.cell ??= this.slotCells.get(key) ?? new Cell(name, undefined, transient);
    this.slotCells.set(key, term.cell);
    return term;
  }

  field(base: Term, name: string, type: Type): Term {
    return this.part(this.intern('field', name, [base], type, 0), base, name);
  }

  length(base: Term): Term {
    return this.part(this.intern('length', '', [base], WORD_TYPE, 0), base, 'length');
  }

  index(base: Term, key: Term, type: Type): Term {
    const term = this.part(this.intern('index', '', [base, key], type, 0), base, '[]');
    if (!term.cell) term.sources = base.sources | (key.sources === 0 ? 0 : Source.Varying);
    return term;
  }

  /** `after` numbers the last write that may have changed the place. */
  load(place: Term, type: Type, after = 0): Term {
    const term = this.intern('load', '', [place], type, after);
    term.cell = place.cell;
    term.sources = Source.State;
    term.influences |= Source.State;
    return term;
  }

  aggregate(parts: readonly Term[], type: Type): Term {
    return this.intern('aggregate', '', parts, type, type.kind === 'struct' ? type.definition.start : 0);
  }

  private part(term: Term, base: Term, step: string): Term {
    if (!term.cell && base.isPlace && term.left === base) term.cell = base.cell?.child(step);
    return term;
  }

  private intern(kind: TermKind, name: string, operands: readonly Term[], type: Type, variant: number): Term {
    // Most terms are the only one built on their newest operand, which is at hand while the table is not in any cache.
    const newest = newestOf(operands);
    const firstUser = newest?.firstUser;
    if (firstUser && matches(firstUser, kind, name, operands, variant)) return firstUser;
    if (!newest || firstUser) return this.internInTable(kind, name, operands, type, variant);
    const term = this.make(kind, name, operands, type, 0);
    term.variant = variant;
    newest.firstUser = term;
    return term;
  }

  private internInTable(kind: TermKind, name: string, operands: readonly Term[], type: Type, variant: number): Term {
    if (this.internedCount > this.interned.length) this.grow();
    const bucket = hashOf(kind, name, operands, variant) & (this.interned.length - 1);
    const first = this.interned[bucket];
    for (let term = first; term; term = term.collision) if (matches(term, kind, name, operands, variant)) return term;
    const term = this.make(kind, name, operands, type, 0);
    term.variant = variant;
    term.collision = first;
    this.interned[bucket] = term;
    this.internedCount++;
    return term;
  }

  private grow(): void {
    const table: (Term | undefined)[] = new Array(this.interned.length * 4).fill(undefined);
    for (let term of this.interned) {
      while (term) {
        const following: Term | undefined = term.collision;
        const bucket = hashOf(term.kind, term.name, term.operands, term.variant) & (table.length - 1);
        term.collision = table[bucket];
        table[bucket] = term;
        term = following;
      }
    }
    this.interned = table;
  }

  private make(kind: TermKind, name: string, given: readonly Term[], type: Type, own: number): Term {
    let sources = own;
    let influences = own;
    let depth = 0;
    let born = 0;
    for (let at = 0; at < given.length; at++) {
      const operand = given[at] as Term;
      sources |= operand.sources;
      influences |= operand.influences;
      if (operand.depth >= depth) depth = operand.depth + 1;
      if (operand.born > born) born = operand.born;
    }
    if (depth > DEEPEST) return this.make(kind, name, given.map(this.flatten, this), type, own);
    const term = new Term(++this.count, kind, name, given, type);
    term.sources = sources;
    term.influences = influences;
    term.depth = depth;
    term.born = born;
    return term;
  }

  private flatten(deep: Term): Term {
    if (deep.depth < DEEPEST) return deep;
    const leaves = deep.parts().filter((part) => part.depth < 8 && part.sources !== 0 && part.kind !== 'operation');
    const term = this.mixed(leaves.slice(0, LEAVES_KEPT), deep.type);
    term.sources |= deep.sources;
    term.influences |= deep.influences;
    return term;
  }
}

function hashOf(kind: TermKind, name: string, operands: readonly Term[], variant: number): number {
  let hash = (variant + kind.length) & 0xffff;
  if (name !== '') hash += ((name.charCodeAt(0) * 31 + name.charCodeAt(name.length - 1)) * 31 + name.length) * 257;
  for (let at = 0; at < operands.length; at++)
    hash = (Math.imul(hash ^ (operands[at] as Term).id, 0x1e3779b1) + (hash >>> 15)) | 0;
  return hash ^ (hash >> 16);
}

function newestOf(operands: readonly Term[]): Term | undefined {
  let newest: Term | undefined;
  for (let at = 0; at < operands.length; at++) {
    const operand = operands[at] as Term;
    if (!newest || operand.id > newest.id) newest = operand;
  }
  return newest;
}

function matches(term: Term, kind: TermKind, name: string, operands: readonly Term[], variant: number): boolean {
  if (term.kind !== kind || term.name !== name || term.variant !== variant || term.operands.length !== operands.length)
    return false;
  for (let at = 0; at < operands.length; at++) if (term.operands[at] !== operands[at]) return false;
  return true;
}
