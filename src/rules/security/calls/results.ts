import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { CallEvent, Frame, Location } from '../../../analysis/events.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import type { Span } from '../../../core/source-file.ts';
import type { Instruction } from '../../../ir/instructions.ts';

const KEPT = new WeakMap<Trace, Set<Term>>();

function keptIn(trace: Trace): Set<Term> {
  const kept = new Set<Term>();
  const keep = (term: Term | undefined) => {
    if (term && (term.influences & Source.Result || term.kind === 'loop')) kept.add(term);
  };
  trace.returned.forEach(keep);
  for (const event of trace.events) {
    if (event.kind === 'write') [event.value, event.place].forEach(keep);
    else if (event.kind === 'call') [event.target, event.value, event.data, ...event.arguments].forEach(keep);
    else if (event.kind === 'emit' || event.kind === 'unknown') event.arguments.forEach(keep);
  }
  for (const term of kept) {
    term.operands.forEach(keep);
    keep(term.next);
  }
  return kept;
}

/** Whether an answer is tested, returned, stored, logged or passed on. */
export function isUsed(trace: Trace, answer: Term): boolean {
  if (trace.tests(answer)) return true;
  let kept = KEPT.get(trace);
  if (!kept) {
    kept = keptIn(trace);
    KEPT.set(trace, kept);
  }
  return kept.has(answer);
}

/** The instructions of a frame's function that other instructions, branches or returns take as input. */
function flowsOut({ program }: ContractAnalysis, frame: Frame, span: Span, into: 'return' | 'anything'): boolean {
  const inputs = new Set<Instruction>();
  for (const code of program.lowering.of(frame.owner).parts) {
    for (const { terminator, instructions } of code.blocks) {
      if (terminator?.kind === 'return') for (const value of terminator.values) inputs.add(value);
      if (into === 'return') continue;
      if (terminator?.kind === 'branch') inputs.add(terminator.condition);
      for (const { opcode, operands } of instructions)
        if (opcode !== 'extract' && opcode !== 'phi' && opcode !== 'tuple')
          for (const operand of operands) inputs.add(operand);
    }
  }
  for (const input of inputs) {
    if (input.span === span && (input.opcode === 'call' || input.opcode === 'invoke')) return true;
    if (input.opcode !== 'call' && input.opcode !== 'invoke') for (const operand of input.operands) inputs.add(operand);
  }
  return false;
}

/** Whether the function that makes the call does anything with what it gives, even if that comes to nothing. */
export function isRead(contract: ContractAnalysis, call: CallEvent): boolean {
  return flowsOut(contract, call.frame, call.span, 'anything');
}

/** Where an answer is thrown away: at the call, or at the call of a helper that hands it back. */
export function dropSite(contract: ContractAnalysis, call: CallEvent): Location {
  let { frame, span } = call;
  while (frame.parent && flowsOut(contract, frame, span, 'return')) {
    span = frame.site;
    frame = frame.parent;
  }
  return { unit: frame.owner.unit, span };
}
