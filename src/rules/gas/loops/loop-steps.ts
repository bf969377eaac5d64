import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Event } from '../../../analysis/events.ts';
import type { LoopEffects } from '../../../analysis/loop-effects.ts';
import { isReadOnly } from '../../../analysis/reentry.ts';
import { callsTo, locate, quote } from '../../evidence.ts';
import type { Step } from '../../rule.ts';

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
