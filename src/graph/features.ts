import type { FunctionDefinition } from '../syntax/tree.ts';
import { add, numbered, scaledCount, scaledGas } from './columns.ts';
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

export const FEATURE = numbered(NAMES);

/** Each set is the first so many columns. `rich` owes nothing to the gas rules, so their score can label it. */
export const FEATURE_SETS = { v2: PAPER.length, v1: FEATURE.loop, rich: FEATURE.saving, all: NAMES.length };
const WIDTH = FEATURE_SETS.all;

/** The weights of the paper's authors, over their largest. */
const GAS_WEIGHTS = new Map(Object.entries({ SSTORE: 1, SELFDESTRUCT: 1, DELEGATECALL: 0.8, CALL: 0.6, SLOAD: 0.4 }));
const capped = (count: number, most: number) => Math.min(count / most, 1);

/** A row for each node. The first 16 columns are those of GasGAT's section 3.3.1. */
export function nodeFeatures(
  nodes: readonly DescribedNode[],
  sources: number[],
  targets: number[],
  charges: readonly Charge[],
): Float32Array {
  const rows = new Float32Array(nodes.length * WIDTH);
  const { outDegree, inDegree } = FEATURE;
  for (let edge = 0; edge < sources.length; edge++) {
    add(rows, (sources[edge] ?? 0) * WIDTH + outDegree, 1);
    add(rows, (targets[edge] ?? 0) * WIDTH + inDegree, 1);
  }
  for (let node = 0; node < nodes.length; node++) describeNode(rows, node * WIDTH, nodes[node] as DescribedNode);
  priceNodes(rows, charges, new Uint8Array(nodes.length).fill(1));
  return rows;
}

function describeNode(rows: Float32Array, row: number, node: DescribedNode): void {
  const { type, name, definition, loopDepth, file, span, flags } = node;
  rows[row + NODE_TYPES.indexOf(type)] = 1;
  for (let flag = 0; flag < flags.length; flag++) rows[row + (flags[flag] ?? 0)] = 1;
  rows[row + FEATURE.loopDepth] = capped(loopDepth, 5);
  rows[row + FEATURE.position] = capped(file.position(span.start).line, file.lineCount);
  rows[row + FEATURE.outDegree] = capped(rows[row + FEATURE.outDegree] ?? 0, 20);
  rows[row + FEATURE.inDegree] = scaledCount(rows[row + FEATURE.inDegree] ?? 0);
  const weight = type === 'operation' ? GAS_WEIGHTS.get(name) : undefined;
  if (weight) {
    rows[row + FEATURE.gasWeight] = weight;
    rows[row + FEATURE.isIntensive] = 1;
  }
  if (type === 'function' && (definition?.form ?? name) === 'constructor') rows[row + FEATURE.isConstructor] = 1;
  if (!definition) return;
  const { visibility, mutability, parameters, body } = definition;
  rows[row + FEATURE[visibility]] = 1;
  if (mutability !== 'nonpayable') rows[row + FEATURE[mutability]] = 1;
  rows[row + FEATURE.parameters] = capped(parameters.length, 10);
  rows[row + FEATURE.length] = scaledCount(body?.statements.length ?? 0);
  rows[row + FEATURE.memoryParameters] = scaledCount(parameters.filter(({ location }) => location === 'memory').length);
}

/** Sets the columns that come from charges, for the nodes that `isChosen` marks. A function sums its operations. */
export function priceNodes(rows: Float32Array, charges: readonly Charge[], isChosen: Uint8Array): void {
  const { gas: first, warmUses: firstCount, uses: lastCount } = FEATURE;
  for (let node = 0; node < isChosen.length; node++) {
    if (isChosen[node]) for (let column = first; column < WIDTH; column++) rows[node * WIDTH + column] = 0;
  }
  for (let at = 0; at < charges.length; at++) {
    const charge = charges[at] as Charge;
    const { node, holder } = charge;
    if (isChosen[node]) addCharge(rows, node * WIDTH, charge);
    if (holder !== node && isChosen[holder]) addCharge(rows, holder * WIDTH, charge);
  }
  for (let node = 0; node < isChosen.length; node++) {
    if (!isChosen[node]) continue;
    for (let column = first; column < WIDTH; column++) {
      const at = node * WIDTH + column;
      const value = rows[at] ?? 0;
      if (value !== 0) rows[at] = column >= firstCount && column <= lastCount ? scaledCount(value) : scaledGas(value);
    }
  }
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
