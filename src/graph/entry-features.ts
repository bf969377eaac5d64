import { isReadOnly } from '../analysis/reentry.ts';
import { Source } from '../analysis/term.ts';
import type { Trace } from '../analysis/trace.ts';
import { GAS } from '../core/gas.ts';
import { add, numbered, scaledCount, scaledGas, unscaledGas } from './columns.ts';
import { isGivenLoop } from './frequency.ts';
import { COST_KINDS, KIND, PRICES } from './prices.ts';
import type { Charge, GraphTensors } from './types.ts';

/** After a share of the gas for each kind of cost. The first five are amounts of gas. */
const SUMS = [
  'gas',
  'perItem',
  'avoidablePerItem',
  'certain',
  'most',
  'unlikely',
  'inGivenLoops',
  'inOtherLoops',
] as const;
const AMOUNTS = 5;
const FACTS = ['isPaid', 'isPayable', 'parameters', 'lists', 'texts', 'checks', 'branches', 'senderChecks'] as const;
const NAMES = [...COST_KINDS, ...SUMS, ...FACTS];
const COLUMN = numbered(NAMES);

export const ENTRY_FEATURES = NAMES.length;
/** No call costs less, whatever it earns back. */
const LEAST_GAS = 200;
const CERTAIN = 0.999;
const NEW_SLOTS = [KIND.pushed, KIND.newValue, KIND.itemSet];

/** What the price list and the gas rules say of one call. */
export interface Estimate {
  gas: number;
  perItem: number;
  /** The part of `perItem` that is storage and calls in the user's own loops. */
  avoidablePerItem: number;
  /** The part of `perItem` that is new slots which every item of the caller's list fills. */
  surePerItem: number;
  /** The share of `gas` that the findings with a rewrite would save. */
  recoverable: number;
  /** Queries are mostly made off chain. */
  isPaid: boolean;
}

export function estimatesOf({ entryFeatures: rows, surePerItem }: GraphTensors): Estimate[] {
  const estimates: Estimate[] = [];
  for (let row = 0; row < rows.length; row += ENTRY_FEATURES) {
    const layout = rows[row + COLUMN.layoutAdvice] ?? 0;
    const rewrite = rows[row + COLUMN.rewriteAdvice] ?? 0;
    estimates.push({
      gas: unscaledGas(rows[row + COLUMN.gas]),
      perItem: unscaledGas(rows[row + COLUMN.perItem]),
      avoidablePerItem: unscaledGas(rows[row + COLUMN.avoidablePerItem]),
      surePerItem: surePerItem[estimates.length] ?? 0,
      recoverable: Math.min(layout ** 2 + rewrite ** 2, 0.9),
      isPaid: rows[row + COLUMN.isPaid] === 1,
    });
  }
  return estimates;
}

export function entryFeatures(entries: readonly { trace: Trace }[], charges: readonly Charge[]): Float32Array {
  const rows = new Float32Array(entries.length * ENTRY_FEATURES);
  entries.forEach(({ trace }, entry) => {
    describeEntry(rows, entry * ENTRY_FEATURES, trace);
  });
  priceEntries(rows, charges, new Uint8Array(entries.length).fill(1));
  return rows;
}

export function surePerItem(entryCount: number, charges: readonly Charge[]): Float32Array {
  const sums = new Float32Array(entryCount);
  for (let at = 0; at < charges.length; at++) {
    const { entry, kind, perItem, chance, loop } = charges[at] as Charge;
    if (entry < 0 || perItem === 0 || chance <= CERTAIN || !isGivenLoop(loop) || !NEW_SLOTS.includes(kind)) continue;
    // Passes of an outer or inner loop are a guess.
    add(sums, entry, Math.min(perItem / PRICES.newValue, 1) * GAS.newSlot);
  }
  return sums;
}

/** Sets the columns that come from charges, for the entry points that `isChosen` marks. */
export function priceEntries(rows: Float32Array, charges: readonly Charge[], isChosen: Uint8Array): void {
  for (let entry = 0, row = 0; entry < isChosen.length; entry++, row += ENTRY_FEATURES) {
    if (isChosen[entry]) rows.fill(0, row, row + COLUMN.isPaid);
  }
  for (let at = 0; at < charges.length; at++) {
    const charge = charges[at] as Charge;
    const { entry, chance } = charge;
    if (entry >= 0 && isChosen[entry] && chance !== 0) addCharge(rows, entry * ENTRY_FEATURES, charge);
  }
  for (let entry = 0; entry < isChosen.length; entry++) if (isChosen[entry]) scale(rows, entry * ENTRY_FEATURES);
}

function addCharge(rows: Float32Array, row: number, { kind, gas, perItem, chance, loop, cause }: Charge): void {
  add(rows, row + kind, Math.abs(gas));
  if (kind >= KIND.layoutAdvice) return;
  add(rows, row + COLUMN.gas, gas);
  add(rows, row + COLUMN.most, gas / chance);
  if (perItem !== 0) add(rows, row + COLUMN.perItem, perItem);
  if (cause >= 0) add(rows, row + COLUMN.avoidablePerItem, perItem);
  if (chance < 0.4) add(rows, row + COLUMN.unlikely, gas);
  if (loop) add(rows, row + (isGivenLoop(loop) ? COLUMN.inGivenLoops : COLUMN.inOtherLoops), gas);
  else if (chance > CERTAIN) add(rows, row + COLUMN.certain, gas);
}

function scale(rows: Float32Array, row: number): void {
  const amounts = row + COLUMN.gas;
  const gas = Math.max(rows[amounts] ?? 0, LEAST_GAS);
  rows[amounts] = gas;
  for (let at = row, end = row + COLUMN.isPaid; at < end; at++) {
    const value = rows[at] ?? 0;
    if (value === 0) continue;
    // The root keeps small shares apart.
    rows[at] =
      at >= amounts && at < amounts + AMOUNTS ? scaledGas(value) : Math.sqrt(Math.min(Math.abs(value) / gas, 1));
  }
}

function describeEntry(rows: Float32Array, row: number, trace: Trace): void {
  const { parameters, conditions } = trace;
  let lists = 0;
  let texts = 0;
  for (const { type } of parameters) {
    if (type.kind === 'array') lists++;
    else if (type.kind === 'string' || type.kind === 'bytes') texts++;
  }
  let checks = 0;
  let senderChecks = 0;
  for (const { required, term } of conditions) {
    if (required) checks++;
    if (required && term.influences & Source.Sender) senderChecks++;
  }
  rows[row + COLUMN.isPaid] = Number(!isReadOnly(trace));
  rows[row + COLUMN.isPayable] = Number(trace.payable);
  rows[row + COLUMN.parameters] = scaledCount(parameters.length);
  rows[row + COLUMN.lists] = scaledCount(lists);
  rows[row + COLUMN.texts] = scaledCount(texts);
  rows[row + COLUMN.checks] = scaledCount(checks);
  rows[row + COLUMN.branches] = scaledCount(conditions.length - checks);
  rows[row + COLUMN.senderChecks] = scaledCount(senderChecks);
}
