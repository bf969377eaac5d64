import type { FunctionDefinition } from '../syntax/tree.ts';
import { scaledCount, scaledGas } from './entry-features.ts';
import { KIND } from './prices.ts';
import { type Charge, type GraphNode, NODE_TYPES } from './types.ts';

export interface DescribedNode extends GraphNode {
  /** Loops around it in its own function; a loop counts itself. */
  loopDepth: number;
  definition: FunctionDefinition | undefined;
  /** Columns that are 1. */
  flags: number[];
}

const PAPER = [
  ...NODE_TYPES,
  ...(['public', 'external', 'internal', 'private', 'payable', 'view', 'pure'] as const),
  ...(['loopDepth', 'parameters', 'position', 'isConstructor', 'outDegree'] as const),
] as const;
/** What the paper's first features had besides, and removed because the labels count the same things. */
const LABEL_LIKE = ['gasWeight', 'isIntensive'] as const;
const STRUCTURE = [
  ...(['loop', 'modifier', 'SLOAD', 'SSTORE', 'CALL', 'LOG', 'query', 'keyed', 'growing'] as const),
  ...(['setAtDeployment', 'setLater', 'read', 'inDegree', 'length', 'memoryParameters'] as const),
] as const;
/** From the charges, as are the `ADVICE` columns. */
const COSTS = ['gas', 'perItem', 'warmUses', 'warmUsesInLoops', 'usesInLoops', 'callsInLoops', 'uses'] as const;
const ADVICE = ['saving', 'savingPerItem'] as const;
const NAMES = [...PAPER, ...LABEL_LIKE, ...STRUCTURE, ...COSTS, ...ADVICE] as const;

export const FEATURE = Object.fromEntries(NAMES.map((name, at) => [name, at])) as Record<
  (typeof NAMES)[number],
  number
>;

/** Each set is the first so many columns. `rich` owes nothing to the gas rules, so their score can label it. */
export const FEATURE_SETS = { v2: PAPER.length, v1: FEATURE.loop, rich: FEATURE.saving, all: NAMES.length };
const WIDTH = FEATURE_SETS.all;

/** The weights of the paper's authors, over their largest. */
const GAS_WEIGHTS: Record<string, number> = { SSTORE: 1, SELFDESTRUCT: 1, DELEGATECALL: 0.8, CALL: 0.6, SLOAD: 0.4 };
const capped = (count: number, most: number) => Math.min(count / most, 1);

/** The columns that do not depend on charges. The first 16 are those of GasGAT's section 3.3.1. */
export function structureFeatures(nodes: readonly DescribedNode[], sources: number[], targets: number[]): Float32Array {
  const rows = new Float32Array(nodes.length * WIDTH);
  for (let edge = 0; edge < sources.length; edge++) {
    add(rows, (sources[edge] ?? 0) * WIDTH + FEATURE.outDegree, 1);
    add(rows, (targets[edge] ?? 0) * WIDTH + FEATURE.inDegree, 1);
  }
  nodes.forEach(({ type, name, definition, loopDepth, file, span, flags }, at) => {
    const row = at * WIDTH;
    rows[row + FEATURE[type]] = 1;
    for (let flag = 0; flag < flags.length; flag++) rows[row + (flags[flag] ?? 0)] = 1;
    rows[row + FEATURE.loopDepth] = capped(loopDepth, 5);
    rows[row + FEATURE.position] = capped(file.position(span.start).line, file.lineCount);
    rows[row + FEATURE.outDegree] = capped(rows[row + FEATURE.outDegree] ?? 0, 20);
    rows[row + FEATURE.inDegree] = scaledCount(rows[row + FEATURE.inDegree] ?? 0);
    if (type === 'operation') {
      rows[row + FEATURE.gasWeight] = GAS_WEIGHTS[name] ?? 0;
      rows[row + FEATURE.isIntensive] = Number(name in GAS_WEIGHTS);
    }
    if (type === 'function' && (definition?.form ?? name) === 'constructor') rows[row + FEATURE.isConstructor] = 1;
    if (!definition) return;
    const { visibility, mutability, parameters, body } = definition;
    rows[row + FEATURE[visibility]] = 1;
    if (mutability !== 'nonpayable') rows[row + FEATURE[mutability]] = 1;
    rows[row + FEATURE.parameters] = capped(parameters.length, 10);
    rows[row + FEATURE.length] = scaledCount(body?.statements.length ?? 0);
    rows[row + FEATURE.memoryParameters] = scaledCount(
      parameters.filter(({ location }) => location === 'memory').length,
    );
  });
  return rows;
}

/** A copy of `features` with the columns that come from charges. A function sums those of its operations. */
export function withCharges(features: Float32Array, charges: readonly Charge[]): Float32Array {
  const rows = features.slice();
  for (let row = 0; row < rows.length; row += WIDTH) rows.fill(0, row + FEATURE.gas, row + WIDTH);
  for (let at = 0; at < charges.length; at++) {
    const charge = charges[at] as Charge;
    addCharge(rows, charge.node * WIDTH, charge);
    if (charge.holder !== charge.node) addCharge(rows, charge.holder * WIDTH, charge);
  }
  for (let row = 0; row < rows.length; row += WIDTH) {
    for (let column = FEATURE.gas; column < WIDTH; column++) {
      const value = rows[row + column] ?? 0;
      const isCount = column >= FEATURE.warmUses && column <= FEATURE.uses;
      if (value !== 0) rows[row + column] = isCount ? scaledCount(value) : scaledGas(value);
    }
  }
  return rows;
}

function addCharge(rows: Float32Array, row: number, { kind, gas, perItem, loop }: Charge): void {
  const isAdvice = kind >= KIND.layoutAdvice;
  add(rows, row + (isAdvice ? FEATURE.saving : FEATURE.gas), gas);
  add(rows, row + (isAdvice ? FEATURE.savingPerItem : FEATURE.perItem), perItem);
  if (isAdvice) return;
  const isWarm = kind === KIND.warmSlot || kind === KIND.rewritten;
  add(rows, row + (isWarm ? FEATURE.warmUses : FEATURE.uses), 1);
  if (!loop) return;
  const isCall = kind >= KIND.tokenMove && kind <= KIND.creation;
  add(rows, row + (isWarm ? FEATURE.warmUsesInLoops : isCall ? FEATURE.callsInLoops : FEATURE.usesInLoops), 1);
}

function add(rows: Float32Array, at: number, value: number): void {
  rows[at] = (rows[at] ?? 0) + value;
}
