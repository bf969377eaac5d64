import { isReadOnly } from '../analysis/reentry.ts';
import { Source } from '../analysis/term.ts';
import type { Trace } from '../analysis/trace.ts';
import { COST_KINDS, KIND } from './prices.ts';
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
const COLUMN = Object.fromEntries(NAMES.map((name, at) => [name, at])) as Record<(typeof NAMES)[number], number>;

export const ENTRY_FEATURES = NAMES.length;
/** No call costs less, whatever it earns back. */
const LEAST_GAS = 200;

/** From 0 to about 1.5, and flat below 100 gas. */
export const scaledGas = (gas: number) => Math.log1p(Math.max(gas, 0) / 100) / 6;
const unscaledGas = (feature = 0) => Math.expm1(feature * 6) * 100;
export const scaledCount = (count: number) => Math.log1p(count) / 3;

/** What the price list and the gas rules say of one call. */
export interface Estimate {
  gas: number;
  perItem: number;
  /** The part of `perItem` that is storage and calls in the user's own loops. */
  avoidablePerItem: number;
  /** The share of `gas` that the findings with a rewrite would save. */
  recoverable: number;
  /** Queries are mostly made off chain. */
  isPaid: boolean;
}

export function estimatesOf({ entryNodes, entryFeatures }: GraphTensors): Estimate[] {
  return Array.from(entryNodes, (_, entry) => {
    const at = (name: keyof typeof COLUMN) => entryFeatures[entry * ENTRY_FEATURES + COLUMN[name]] ?? 0;
    return {
      gas: unscaledGas(at('gas')),
      perItem: unscaledGas(at('perItem')),
      avoidablePerItem: unscaledGas(at('avoidablePerItem')),
      recoverable: Math.min(at('layoutAdvice') ** 2 + at('rewriteAdvice') ** 2, 0.9),
      isPaid: at('isPaid') === 1,
    };
  });
}

export function entryFeatures(entries: readonly { trace: Trace }[], charges: readonly Charge[]): Float32Array {
  const rows = new Float32Array(entries.length * ENTRY_FEATURES);
  const add = (at: number, value: number) => {
    rows[at] = (rows[at] ?? 0) + value;
  };
  for (let at = 0; at < charges.length; at++) {
    const { entry, kind, gas, perItem, chance, loop, cause } = charges[at] as Charge;
    if (entry < 0 || chance === 0) continue;
    const row = entry * ENTRY_FEATURES;
    add(row + kind, Math.abs(gas));
    if (kind >= KIND.layoutAdvice) continue;
    add(row + COLUMN.gas, gas);
    add(row + COLUMN.perItem, perItem);
    add(row + COLUMN.most, gas / chance);
    if (cause >= 0) add(row + COLUMN.avoidablePerItem, perItem);
    if (chance < 0.4) add(row + COLUMN.unlikely, gas);
    if (loop)
      add(row + ((loop.bound?.sources ?? 0) & Source.Argument ? COLUMN.inGivenLoops : COLUMN.inOtherLoops), gas);
    else if (chance > 0.999) add(row + COLUMN.certain, gas);
  }
  entries.forEach(({ trace }, entry) => {
    const row = entry * ENTRY_FEATURES;
    const gas = Math.max(rows[row + COLUMN.gas] ?? 0, LEAST_GAS);
    rows[row + COLUMN.gas] = gas;
    for (let column = 0; column < COLUMN.isPaid; column++) {
      const value = rows[row + column] ?? 0;
      const isAmount = column >= COLUMN.gas && column < COLUMN.gas + AMOUNTS;
      // The root keeps small shares apart.
      if (value !== 0) rows[row + column] = isAmount ? scaledGas(value) : Math.sqrt(Math.min(Math.abs(value) / gas, 1));
    }
    rows.set(factsOf(trace), row + COLUMN.isPaid);
  });
  return rows;
}

/** In the order of `FACTS`. */
function factsOf(trace: Trace): number[] {
  const { parameters, conditions } = trace;
  const checks = conditions.filter(({ required }) => required);
  return [
    Number(!isReadOnly(trace)),
    Number(trace.payable),
    scaledCount(parameters.length),
    scaledCount(parameters.filter(({ type }) => type.kind === 'array').length),
    scaledCount(parameters.filter(({ type }) => type.kind === 'string' || type.kind === 'bytes').length),
    scaledCount(checks.length),
    scaledCount(conditions.length - checks.length),
    scaledCount(checks.filter(({ term }) => term.influences & Source.Sender).length),
  ];
}
