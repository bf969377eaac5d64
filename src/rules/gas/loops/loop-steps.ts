import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Event, LoopEvent } from '../../../analysis/events.ts';
import type { LoopEffects } from '../../../analysis/loop-effects.ts';
import { isReadOnly } from '../../../analysis/reentry.ts';
import type { Loop } from '../../../syntax/tree.ts';
import { callsTo, locate, quote } from '../../evidence.ts';
import type { Rewrite } from '../../rewrite.ts';
import type { Step } from '../../rule.ts';
import { type Body, bodyOf } from '../body.ts';

/** The path from a loop's header to an event in it. */
export function loopSteps(contract: ContractAnalysis, { loop }: LoopEffects, event: Event, message: string): Step[] {
  return [
    { at: loop, message: `${loop.frame.name} loops with ${quote(loop)}` },
    ...callsTo(contract, event.frame, loop.frame),
    { at: locate(contract, event), message },
  ];
}

/** Names the callee when the cost is not in the loop's own text. */
export function through({ loop }: LoopEffects, event: Event): string {
  return event.frame === loop.frame ? '' : ` (in ${event.frame.name})`;
}

/** A loop of a few fixed steps costs less than one whose length the data decides. */
export function lengthFactor({ loop }: LoopEffects): number {
  return loop.bound?.sources === 0 ? 0.5 : 1;
}

/** Queries are mostly called off chain, and a constructor runs once. */
export function isPaidOften({ trace }: LoopEffects): boolean {
  return trace.exposure !== 'deployment' && !isReadOnly(trace);
}

/** Applies a rewrite to the source of a loop in a trace. */
export function rewriting(
  { program }: ContractAnalysis,
  { frame, span }: LoopEvent,
  rewrite: (body: Body, loop: Loop) => Rewrite | string,
): () => Rewrite | string {
  return () => {
    const body = bodyOf(program, frame.owner);
    const loop = body.all('Loop').find(({ header }) => header.start === span.start);
    if (!loop) return 'the loop is in assembly';
    return frame.owner.kind === 'FunctionDefinition' && frame.owner.damaged
      ? 'its function has a syntax error'
      : rewrite(body, loop);
  };
}
