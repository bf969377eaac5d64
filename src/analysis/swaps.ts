import type { CallEvent } from './events.ts';
import type { Term } from './term.ts';

/** A trade or a change of liquidity at an exchange, read from the exchange's public ABI. */
export interface Swap {
  call: CallEvent;
  kind: 'trade' | 'deposit' | 'withdrawal';
  /** The least amounts that the caller accepts. */
  minimums: Term[];
  deadline: Term | undefined;
}

interface Layout {
  name: RegExp;
  kind: Swap['kind'];
  count: number;
  minimums: number[];
  deadline?: number;
}

/** Uniswap V2's router with its forks, which rename the native coin, and Curve's pools. */
const LAYOUTS: Layout[] = [
  { name: /^swapExactTokensFor/, kind: 'trade', count: 5, minimums: [1], deadline: 4 },
  { name: /^swapExactTokensFor/, kind: 'trade', count: 6, minimums: [1], deadline: 5 },
  { name: /^swapExact[A-Z]+ForTokens/, kind: 'trade', count: 4, minimums: [0], deadline: 3 },
  { name: /^swapTokensForExact/, kind: 'trade', count: 5, minimums: [], deadline: 4 },
  { name: /^addLiquidity$/, kind: 'deposit', count: 8, minimums: [4, 5], deadline: 7 },
  { name: /^addLiquidity[A-Z]+$/, kind: 'deposit', count: 6, minimums: [2, 3], deadline: 5 },
  { name: /^removeLiquidity$/, kind: 'withdrawal', count: 7, minimums: [3, 4], deadline: 6 },
  { name: /^removeLiquidity[A-Z]{3}/, kind: 'withdrawal', count: 6, minimums: [2, 3], deadline: 5 },
  { name: /^exchange(_underlying)?$/, kind: 'trade', count: 4, minimums: [3] },
  { name: /^add_liquidity$/, kind: 'trade', count: 2, minimums: [1] },
  { name: /^remove_liquidity_one_coin$/, kind: 'trade', count: 3, minimums: [2] },
];
const V3_KINDS = new Map<string, Swap['kind']>([
  ['exactInput', 'trade'],
  ['exactInputSingle', 'trade'],
  ['mint', 'deposit'],
  ['increaseLiquidity', 'deposit'],
  ['decreaseLiquidity', 'withdrawal'],
]);
const V3_MINIMUM = /^amount(OutMinimum|[01]Min)$/;
const EXCHANGE_NAME = /^(swap|exchange|exact)|liquidity/i;
const DECLARED_MINIMUM = /^_?(min_?(amount_?)?(out|return|dy|received)|amount_?out_?min)/i;

function fromStruct(call: CallEvent): Swap | undefined {
  const kind = V3_KINDS.get(call.name);
  const [parameters] = call.arguments;
  if (!kind || parameters?.kind !== 'aggregate' || parameters.type.kind !== 'struct') return undefined;
  const { fields } = parameters.type.definition;
  const named = (name: RegExp) => parameters.operands.filter((_, at) => name.test(fields[at]?.name ?? ''));
  const minimums = named(V3_MINIMUM);
  // A price limit bounds the loss as a minimum does.
  const limits = named(/^sqrtPriceLimitX96$/);
  return minimums.length > 0
    ? { call, kind, minimums: [...minimums, ...limits], deadline: named(/^deadline$/)[0] }
    : undefined;
}

function fromDeclaration(call: CallEvent): Swap | undefined {
  if (call.declaration?.kind !== 'FunctionDefinition') return undefined;
  const { parameters } = call.declaration;
  const minimums = call.arguments.filter((_, at) => DECLARED_MINIMUM.test(parameters[at]?.name ?? ''));
  return minimums.length > 0 ? { call, kind: 'trade', minimums, deadline: undefined } : undefined;
}

export function swapBy(call: CallEvent): Swap | undefined {
  const values = call.arguments;
  if (values.length === 1) return fromStruct(call);
  if (!EXCHANGE_NAME.test(call.name)) return undefined;
  const layout = LAYOUTS.find(({ name, count }) => count === values.length && name.test(call.name));
  if (!layout) return fromDeclaration(call);
  const minimums = values.filter((_, at) => layout.minimums.includes(at));
  return { call, kind: layout.kind, minimums, deadline: values[layout.deadline ?? -1] };
}

const SPOT_QUOTES = new Set([
  'getReserves',
  'slot0',
  'getAmountsOut',
  'getAmountsIn',
  'get_dy',
  'get_dy_underlying',
  'calc_withdraw_one_coin',
  'quoteExactInput',
  'quoteExactInputSingle',
]);

/** Whether it asks a pool for its price at this instant. */
export function isSpotQuote(call: CallEvent): boolean {
  return SPOT_QUOTES.has(call.name);
}
