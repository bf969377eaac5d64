import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { CallEvent, Frame, Location } from '../../../analysis/events.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { once } from '../../../core/once.ts';
import type { Span } from '../../../core/source-file.ts';
import type { Instruction } from '../../../ir/instructions.ts';

/** The functions of ERC-20 that answer whether they worked, with their numbers of arguments. */
export const ERC20_ARITIES = new Map([
  ['transfer', 2],
  ['transferFrom', 3],
  ['approve', 2],
]);

function keptIn(trace: Trace): Set<Term> {
  const kept = new Set<Term>();
  const keep = (term: Term | undefined) => {
    if (term && (term.influences & Source.Result || term.kind === 'loop')) kept.add(term);
  };
  trace.returned.forEach(keep);
  for (const { value, place } of trace.writes) {
    keep(value);
    keep(place);
  }
  for (const call of trace.calls) [call.target, call.value, call.data, ...call.arguments].forEach(keep);
  for (const event of [...trace.emits, ...trace.unknowns]) event.arguments.forEach(keep);
  for (const term of kept) {
    term.operands.forEach(keep);
    keep(term.next);
  }
  return kept;
}

/** Whether an answer is tested, returned, stored, logged or passed on. */
export function isUsed(trace: Trace, answer: Term): boolean {
  return trace.tests(answer) || once(trace, keptIn).has(answer);
}

/** Whether a frame's function returns what the call at `span` gave it. */
function handsBack({ program }: ContractAnalysis, frame: Frame, span: Span): boolean {
  const inputs = new Set<Instruction>();
  for (const code of program.lowering.of(frame.owner).parts) {
    for (const { terminator } of code.blocks)
      if (terminator?.kind === 'return') for (const value of terminator.values) inputs.add(value);
  }
  for (const input of inputs) {
    if (input.opcode !== 'call' && input.opcode !== 'invoke') for (const operand of input.operands) inputs.add(operand);
    else if (input.span === span) return true;
  }
  return false;
}

/** Where an answer is thrown away: at the call, or at the call of a helper that hands it back. */
export function dropSite(contract: ContractAnalysis, call: CallEvent): Location {
  let { frame, span } = call;
  while (frame.parent && handsBack(contract, frame, span)) {
    span = frame.site;
    frame = frame.parent;
  }
  return { unit: frame.owner.unit, span };
}

/** Whether a known callee can only answer `true`. */
export function alwaysAgrees(callee: Trace | undefined): boolean {
  return callee?.returned[0]?.equals(1n) ?? false;
}

/** Whether a token balance is read afterwards, which tells what the call really moved. */
export function isMeasured(trace: Trace, call: CallEvent): boolean {
  return trace.calls.some(
    (later) => later.name === 'balanceOf' && later.frame === call.frame && later.index > call.index,
  );
}
