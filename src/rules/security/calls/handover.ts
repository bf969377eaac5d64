import { type Callee, isReceiverHook } from '../../../analysis/callees.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Event, Frame, Location } from '../../../analysis/events.ts';
import type { Opening } from '../../../analysis/reentry.ts';
import { locate, locateUse, pathTo, quote } from '../../evidence.ts';
import type { Observation, Step } from '../../rule.ts';

const EFFECTS: Record<Callee, string> = {
  outsider: 'runs code that an outsider chooses',
  hook: 'calls back an account that an outsider chooses',
  token: "can run an outsider's code, if the token has hooks,",
  fixed: 'hands control to another contract',
};

/** The step toward `call` that is taken in the innermost function which also leads to `other`. */
function forkOf(contract: ContractAnalysis, call: Event, other: Event): Location {
  const shared = new Set<Frame>();
  for (let frame: Frame | undefined = other.frame; frame; frame = frame.parent) shared.add(frame);
  let { frame, span } = call;
  while (frame.parent && !(shared.has(frame) && contract.program.isUsers(frame.owner.unit))) {
    span = frame.site;
    frame = frame.parent;
  }
  return { unit: frame.owner.unit, span };
}

interface Verdict extends Pick<Observation, 'severity' | 'confidence' | 'cause'> {
  /** Ends the sentence that says what the call does. */
  consequence: string;
  steps: Step[];
}

/** The parts that all reentrancy findings share. `other` is the event that is on the wrong side of the call. */
export function describeHandover(
  contract: ContractAnalysis,
  opening: Opening,
  other: Event,
  verdict: Verdict,
): Observation {
  const { consequence, steps, severity, confidence = opening.isExposed ? 'likely' : 'possible', cause } = verdict;
  const { trace, call, callee } = opening;
  const fork = forkOf(contract, call, other);
  // A receiver hook is as its standard wants it; the flaw is where the mint or transfer is asked for.
  const at = isReceiverHook(call) && contract.program.isUsers(fork.unit) ? fork : locateUse(contract, call);
  const inner = locate(contract, call);
  return {
    at,
    severity,
    confidence,
    cause,
    message: `${quote(at)} ${EFFECTS[callee]} ${consequence}.`,
    steps: [
      ...pathTo(contract, trace, call).slice(0, 1),
      ...(fork.span === inner.span ? [] : [{ at: fork, message: 'this leads to the call' }]),
      ...(inner.span === at.span ? [] : [{ at: inner, message: 'control leaves the contract here' }]),
      ...steps,
    ],
  };
}
