import type { BytecodeAnalysis } from './analysis.ts';
import { hasOnlyStipend, isDelegation } from './effects.ts';
import { type BytecodeFunction, handsOver, isChosenTarget, isFlagging, sourcesDeciding } from './functions.ts';
import { NOTES, type Note, Noter, STEP_NOTES, WRAPPING_NOTES } from './notes.ts';
import { BLOCK_DATA, From, union } from './value.ts';

/** The columns of one step of the sequence. */
export const STEP_FEATURES: readonly string[] = [...STEP_NOTES, 'open to anyone', 'start of a function'];
const [OPEN_COLUMN, START_COLUMN] = [STEP_NOTES.length, STEP_NOTES.length + 1];
const COLUMNS = Object.fromEntries(NOTES.map((name, at) => [name, at])) as Record<Note, number>;

/** These are also counted where no guard stands before them. */
const OPEN_NOTES: readonly Note[] = [
  ...(['SSTORE', 'SSTORE to a fixed slot', 'SSTORE of an argument', 'SSTORE to a chosen key'] as const),
  ...(['CALL', 'CALL with ether', 'CALL of the balance', 'DELEGATECALL', 'SELFDESTRUCT'] as const),
  ...WRAPPING_NOTES,
];

const FACTS = [
  'functions',
  'payable functions',
  'a payable fallback',
  'functions that anyone can use to change state',
  'functions behind a guard',
  'guards whose storage anyone can set',
  'ether can come in and not go out',
  'ether can go out only through delegated code',
  'SSTORE after a CALL',
  'SSTORE after a CALL with the stipend',
  'payments whose amount or payee another function changes',
  'checked payments to another account',
  'payments in a function that tests TIMESTAMP',
  'payments in a function that tests NUMBER or BLOCKHASH',
  'queries that test block data',
  'unguarded functions that run once',
  'unguarded functions that ignore the caller',
  'unguarded functions that ignore the caller and test nothing that they write',
  'unguarded functions that ignore the caller and set a fixed slot',
  'unguarded functions that ignore the caller and pay or call',
  'unguarded SSTORE to an entry after a CALL',
  'unguarded SSTORE to an entry after a CALL to a chosen account',
  'unguarded SSTORE to an entry after a CALL with ether',
  "the compiler's checks of overflow",
] as const;
type Fact = (typeof FACTS)[number];
type Count = (name: Fact, pc?: number) => void;

export const BYTECODE_METRICS: readonly string[] = [
  ...NOTES,
  ...OPEN_NOTES.map((name) => `unguarded ${name}`),
  ...FACTS,
];

export const WRAPPING_METRICS: readonly string[] = [
  ...WRAPPING_NOTES.flatMap((name) => [name, `unguarded ${name}`]),
  "the compiler's checks of overflow" satisfies Fact,
];

/** It stores the code of `Panic(0x11)`. Where the compiler checks, arithmetic is untested only by its author's choice. */
const OVERFLOW_PANIC = Buffer.from('6011600452', 'hex');

export interface OpcodeFeatures {
  /** Counts, in the order of `BYTECODE_METRICS`. */
  metrics: Float32Array;
  /** Rows of `STEP_FEATURES` counts. At least one. */
  steps: Float32Array;
}

/** For each count, the offset of the first instruction that was counted, or zero. */
export type OpcodePlaces = Record<keyof OpcodeFeatures, Int32Array>;

/** Counts with the place of the first of each. */
class Tally {
  readonly counts: Float32Array;
  readonly places: Int32Array;

  constructor(width: number) {
    this.counts = new Float32Array(width);
    this.places = new Int32Array(width);
  }

  add(column: number, pc = 0, amount = 1): void {
    this.counts[column] = (this.counts[column] ?? 0) + amount;
    this.places[column] ||= pc;
  }
}

/**
 * The sequence has the functions that can change state, each in the order of execution. Each call is a step, and the
 * blocks between two calls are pooled into one. Past `maxSteps`, neighbours are pooled too, so nothing is cut off.
 */
export function opcodeFeatures(
  contract: BytecodeAnalysis,
  maxSteps: number,
): OpcodeFeatures & { places: OpcodePlaces } {
  const metrics = new Tally(BYTECODE_METRICS.length);
  const fact = (name: Fact, pc?: number) => metrics.add(NOTES.length + OPEN_NOTES.length + FACTS.indexOf(name), pc);
  const rows: Tally[] = [];
  for (const code of contract.functions) {
    if (code.selector !== undefined) fact('functions');
    if (contract.isPayable(code)) fact(code.selector === undefined ? 'a payable fallback' : 'payable functions');
    if (code.actions.length > 0) {
      readFunction(code, contract, metrics, rows);
      const others = contract.functions.reduce(
        (marks, other) => (other === code ? marks : union(marks, other.written)),
        0n,
      );
      countFacts(code, contract, others, fact);
      countOpenFacts(code, contract, others, fact);
    } else if (sourcesTested(code) & BLOCK_DATA) fact('queries that test block data');
  }
  if (Buffer.from(contract.bytes).includes(OVERFLOW_PANIC)) fact("the compiler's checks of overflow");
  const has = (name: Note) => (metrics.counts[COLUMNS[name]] ?? 0) > 0;
  if (contract.functions.some((code) => contract.isPayable(code)) && !has('CALL with ether') && !has('SELFDESTRUCT')) {
    fact(has('DELEGATECALL') ? 'ether can go out only through delegated code' : 'ether can come in and not go out');
  }

  const width = STEP_FEATURES.length;
  const stepCount = Math.max(1, Math.min(maxSteps, rows.length));
  const steps = new Tally(stepCount * width);
  for (const [index, { counts, places }] of rows.entries()) {
    const start = Math.floor((index * stepCount) / rows.length) * width;
    for (let column = 0; column < width; column++) steps.add(start + column, places[column], counts[column]);
  }
  return { metrics: metrics.counts, steps: steps.counts, places: { metrics: metrics.places, steps: steps.places } };
}

function readFunction(code: BytecodeFunction, contract: BytecodeAnalysis, metrics: Tally, rows: Tally[]): void {
  const noter = new Noter(code, contract);
  const first = rows.length;
  let row: Tally | undefined;
  for (const occurrence of code.effects) {
    const { effect } = occurrence;
    const isOpen = contract.isOpen(occurrence);
    if (effect.kind === 'call' && effect.name !== 'STATICCALL') row = undefined;
    noter.describe(occurrence, (note) => {
      const isCountedOpen = isOpen && OPEN_NOTES.includes(note);
      metrics.add(COLUMNS[note], effect.pc);
      if (isCountedOpen) metrics.add(NOTES.length + OPEN_NOTES.indexOf(note), effect.pc);
      if (COLUMNS[note] >= STEP_NOTES.length) return;
      if (!row) {
        row = new Tally(STEP_FEATURES.length);
        rows.push(row);
      }
      row.add(COLUMNS[note], effect.pc);
      if (isCountedOpen) row.counts[OPEN_COLUMN] = 1;
    });
    if (effect.kind === 'call' && effect.name !== 'STATICCALL') row = undefined;
  }
  rows[first]?.add(START_COLUMN);
}

function sourcesTested({ effects }: BytecodeFunction): number {
  return effects.reduce(
    (sources, { effect }) => (effect.kind === 'branch' ? sources | effect.value.sources : sources),
    0,
  );
}

/** `others` has the marks of what the other functions write. */
function countOpenFacts(code: BytecodeFunction, contract: BytecodeAnalysis, others: bigint, fact: Count): void {
  const open = code.actions.filter((action) => contract.isOpen(action)).map(({ effect }) => effect);
  const [first] = open;
  if (!first) return;
  // A function for everyone books, tests or charges its caller. One that does not was often meant to have a guard.
  const mindsCaller = code.effects.some(
    ({ effect }) =>
      (effect.kind === 'call' ? effect.data.sources : sourcesDeciding(effect)) & (From.Caller | From.Origin),
  );
  const latch = code.writes.find(({ effect }) => isFlagging(effect) && effect.mark & code.tested & ~others);
  if (latch) fact('unguarded functions that run once', latch.effect.pc);
  else if (!mindsCaller && !code.checksSignature && !contract.isPayable(code)) {
    const write = open.find(({ kind }) => kind === 'write');
    const setting = open.find((effect) => effect.kind === 'write' && effect.slot.sources === 0);
    const call = open.find(({ kind }) => kind === 'call');
    fact('unguarded functions that ignore the caller', first.pc);
    if (write && (code.written & code.tested) === 0n)
      fact('unguarded functions that ignore the caller and test nothing that they write', write.pc);
    if (setting && !call) fact('unguarded functions that ignore the caller and set a fixed slot', setting.pc);
    if (call && !setting) fact('unguarded functions that ignore the caller and pay or call', call.pc);
  }
  let [isAfterCall, isAfterChosen, isAfterPayment] = [false, false, false];
  for (const effect of open) {
    if (effect.kind === 'call' && handsOver(effect)) {
      isAfterCall = true;
      isAfterChosen ||= isChosenTarget(effect);
      isAfterPayment ||= effect.ether !== undefined;
    } else if (effect.kind === 'write' && effect.slot.sources !== 0) {
      if (isAfterCall) fact('unguarded SSTORE to an entry after a CALL', effect.pc);
      if (isAfterChosen) fact('unguarded SSTORE to an entry after a CALL to a chosen account', effect.pc);
      if (isAfterPayment) fact('unguarded SSTORE to an entry after a CALL with ether', effect.pc);
    }
  }
}

function countFacts(code: BytecodeFunction, contract: BytecodeAnalysis, others: bigint, fact: Count): void {
  const open = code.actions.find((action) => contract.isOpen(action));
  fact(open ? 'functions that anyone can use to change state' : 'functions behind a guard', open?.effect.pc);
  const weak = code.nodes.find(({ gate }) => gate?.guard.kind === 'identity' && gate.guard.trusts & contract.seizable);
  if (weak) fact('guards whose storage anyone can set', weak.gate?.guard.pc);

  const tested = sourcesTested(code);
  const lastWrite = code.actions.findLastIndex(({ effect }) => effect.kind === 'write');
  for (const [at, { effect }] of code.actions.entries()) {
    if (effect.kind !== 'call' || isDelegation(effect)) continue;
    const { pc, ether, target, mark } = effect;
    if (at < lastWrite)
      fact(hasOnlyStipend(effect) ? 'SSTORE after a CALL with the stipend' : 'SSTORE after a CALL', pc);
    if (!ether) continue;
    if ((ether.marks | target.marks) & others) fact('payments whose amount or payee another function changes', pc);
    if (code.tested & mark && !(target.sources & From.Caller)) fact('checked payments to another account', pc);
    if ((tested | ether.sources) & From.Time) fact('payments in a function that tests TIMESTAMP', pc);
    if ((tested | ether.sources) & (From.BlockNumber | From.Entropy)) {
      fact('payments in a function that tests NUMBER or BLOCKHASH', pc);
    }
  }
}
