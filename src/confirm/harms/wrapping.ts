import type { OperationEvent } from '../../analysis/events.ts';
import { rangeOfType } from '../../analysis/ranges-interval.ts';
import type { Call } from '../../chain/inputs/call.ts';
import type { Field } from '../../chain/inputs/shape.ts';
import { quote } from '../../rules/evidence.ts';
import { effectsOf, SUCCESS } from '../gauges.ts';
import type { Proof } from '../proof.ts';
import type { Attempt, Start } from '../pursuit.ts';
import { liesIn, type Moment, momentsOf } from '../run.ts';
import { STRANGER } from '../stranger.ts';
import { addressFields, namings, numberFields, withAmounts, withFields } from '../variations.ts';
import { followWraps, type WrapEffects } from '../wraps.ts';
import { type Case, combine, type Harm, type Prefixes } from './harm.ts';

const OPCODES: Record<string, RegExp> = {
  '+': /ADD/,
  '-': /SUB/,
  '*': /MUL|SHL/,
  '**': /EXP|SHL/,
  cast: /AND|SIGNEXTEND/,
};
const MOST_FIELDS = 3;

/** The largest value of a field, and the least that doubles to nothing. */
function extremesOf({ shape }: Field): [bigint, bigint] {
  const bits = BigInt('bits' in shape ? shape.bits : 256) - (shape.kind === 'int' ? 1n : 0n);
  return [(1n << bits) - 1n, 1n << (bits - 1n)];
}

/** The call with the numbers that the operation depends on at the edges of their types, all at once and one by one. */
function atEdges(call: Call, { term, type, operands }: OperationEvent): Pick<Start, 'call' | 'pinned'>[] {
  const parts = term.parts('data');
  const fields = numberFields(call).filter(({ path: [position = 0] }) => {
    const parameter = call.entry.trace?.parameters[position];
    return parameter !== undefined && parts.includes(parameter);
  });
  const beyond = rangeOfType(type).high + 1n;
  // Just past the edge, a product is small enough to pay for.
  const factors = term.is('*')
    ? operands.flatMap(({ kind, value }) => (kind === 'constant' && value > 1n ? value : []))
    : [];
  const groups = [fields, ...(fields.length > 1 ? fields.slice(0, MOST_FIELDS).map((field) => [field]) : [])];
  return groups.flatMap((group) => {
    if (!group[0]) return [];
    const [largest, half] = extremesOf(group[0]);
    const others = fields.filter((field) => !group.includes(field));
    const values = [
      ...factors.map((factor) => beyond / factor + 1n),
      half,
      largest,
      half + 1n,
      ...(beyond <= largest ? [beyond] : []),
    ];
    return values.map((value) => ({
      call: withFields(withFields(call, others, value === largest ? 1n : 2n), group, value),
      pinned: group.map(({ path }) => path),
    }));
  });
}

async function* starts({ hunt, entry, event, limits }: Case): AsyncGenerator<Start> {
  if (event?.kind !== 'operation') return;
  // Other accounts come first, since moving something from an account to itself would undo the wrap.
  const drawn = hunt.search.draw.call(entry, STRANGER);
  const calls = addressFields(drawn).length > 0 ? [drawn, ...namings(drawn, STRANGER).slice(0, 2)] : [drawn];
  const edges = calls.flatMap((call) => atEdges(call, event));
  async function* after(prefixes: Prefixes, most: number) {
    for await (const prefix of prefixes) {
      yield* edges.slice(0, most).map((edge) => ({ prefix, ...edge }));
      yield* combine([prefix], [withAmounts(hunt.guess(entry, STRANGER), 2n), drawn]);
    }
  }
  yield* after([await hunt.background()], 10);
  const swollen = (call: Call) => [1n << 255n, (1n << 256n) - 1n].map((amount) => withAmounts(call, amount));

  yield* after(hunt.levers([event.term, ...event.point.knownFacts()], swollen, STRANGER, limits), 2);
  yield* after([...(await hunt.holdings(STRANGER)), ...(await hunt.stakes(STRANGER))], 6);
}

/** The operands' own arithmetic lies inside an operation's span, and is not it. */
function computes({ step, span }: Moment, event: OperationEvent): boolean {
  const isWhole = span.end - span.start === event.span.end - event.span.start;
  return isWhole && OPCODES[event.name]?.test(step.op) === true && liesIn(span, event);
}

/** Each frame of the run is followed alone. */
async function wrapIn(
  { stage, trace }: Case,
  { setup, act }: Attempt,
  event: OperationEvent,
): Promise<WrapEffects | undefined> {
  const parts = event.term.parts('data');
  const operands = trace.operations.filter(({ term }) => term.variant === event.term.variant && parts.includes(term));
  const moments = await momentsOf(stage.session, ...stage.split([...setup, act]), true);
  for (const frame of new Set(moments.map((moment) => moment.frame))) {
    const own = moments.filter((moment) => moment.frame === frame);
    const roleOf = (at: number) => {
      const moment = own[at];
      if (!moment) return undefined;
      return computes(moment, event)
        ? 'suspect'
        : operands.some((other) => computes(moment, other))
          ? 'operand'
          : undefined;
    };
    const effects = followWraps(
      own.map(({ step }) => step),
      roleOf,
      rangeOfType(event.type),
    );
    if (effects.first) return effects;
  }
  return undefined;
}

async function judge(item: Case, attempt: Attempt): Promise<Proof | undefined> {
  const { stage, event } = item;
  const { setup, act } = attempt;
  if (event?.kind !== 'operation') return undefined;
  const wrap = await wrapIn(item, attempt, event);
  if (!wrap?.first) return undefined;
  const { slots, isPaid, decidedBranch, first } = wrap;
  const moves = [...setup, act];
  const stored = await effectsOf(stage, moves, ({ slot }) => slots.has(slot));
  const gauges = stored.length > 0 ? stored : await effectsOf(stage, moves);
  // A check that sees the wrap and turns the call away leaves no effects.
  if (gauges.length === 0 || (slots.size === 0 && !isPaid && !decidedBranch)) return undefined;
  const values = await stage.measure(moves, gauges);
  const outcome = slots.size > 0 ? 'is stored' : isPaid ? 'goes into a transfer' : 'gets the call past a check';
  return {
    setup,
    attack: [act],
    controls: [],
    checks: [
      { gauge: SUCCESS, relation: '==', value: 1n },
      ...gauges.map((gauge, at) => ({ gauge, relation: '==' as const, value: values[at] })),
    ],
    differs: false,
    harm: `${quote(event)} gives ${first.actual} where exact arithmetic gives ${first.exact}, and the result ${outcome}.`,
  };
}

/** A wrapped value reaches storage or a transfer. The control is exact arithmetic on the same run. */
export const wrapping: Harm = { takesEchoes: true, goal: { allowsGifts: true }, starts, judge };
