import { bitsOf, isSigned } from '../../../analysis/algebra.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { OperationEvent } from '../../../analysis/events.ts';
import { destinationsOf, type Sink } from '../../../analysis/sinks.ts';
import type { Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import type { Type } from '../../../semantics/types.ts';
import { stepAt } from '../../evidence.ts';
import type { Step } from '../../rule.ts';

/** In a wider type only extraordinary values overflow. */
const WIDEST_CRAMPED = 64;

export const integerName = (type: Type) => `${isSigned(type) ? 'int' : 'uint'}${bitsOf(type) || 256}`;

/** Whether the call can change anything. A wrong number in one that cannot is only a wrong answer. */
export const hasEffects = (trace: Trace) => trace.writes.length > 0 || trace.calls.some((call) => !call.isQuery);

/** What the sink does with a value, to follow "the result". */
export function describe(sink: Sink): string {
  if (sink.kind === 'write') return `is stored in \`${sink.cell.name}\``;
  if (sink.kind === 'condition') return 'decides a check';
  return sink.kind === 'call' && sink.value ? 'goes into a payment' : `is passed to \`${sink.name || 'a call'}\``;
}

export function sinkStep(contract: ContractAnalysis, sink: Sink | undefined): Step[] {
  return sink ? [stepAt(contract, sink, `the result ${describe(sink)}`)] : [];
}

/** Whether the operation steps a loop's counter that the loop's condition compares. */
export function stepsCounter({ term, loop }: OperationEvent): boolean {
  const counter = term.left;
  return (
    counter.kind === 'loop' &&
    counter.next === term &&
    term.right.kind === 'constant' &&
    loop?.condition?.contains(counter) === true
  );
}

/** The wider type into which a product or power of a narrow type goes straight away. */
export function widenedTo(trace: Trace, { name, term, type }: OperationEvent): Type | undefined {
  if ((name !== '*' && name !== '**') || type.kind !== 'integer' || type.bits > WIDEST_CRAMPED) return undefined;
  const uses = destinationsOf(trace);
  const takers: Term[] = [
    ...uses.usersOf(term).map((user) => (user.isComparison ? (user.left === term ? user.right : user.left) : user)),
    ...uses.sinksOf(term).flatMap((sink) => (sink.kind === 'write' ? sink.place : [])),
  ];
  return takers.find(
    (taker) => taker.kind !== 'constant' && taker.type.kind === 'integer' && taker.type.bits > type.bits,
  )?.type;
}
