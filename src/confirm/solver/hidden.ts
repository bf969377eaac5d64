import { bitsOf } from '../../analysis/algebra.ts';
import type { Event, Frame } from '../../analysis/events.ts';
import type { Program } from '../../analysis/program.ts';
import type { Term } from '../../analysis/term.ts';
import type { Trace } from '../../analysis/trace.ts';
import { once } from '../../core/once.ts';
import type { Span } from '../../core/source-file.ts';
import type { IrFunction, Owner } from '../../ir/instructions.ts';
import { append } from '../../semantics/collections.ts';
import { isIrregularModifier, Trust } from './trust.ts';

const callsPointer = ({ instructions }: IrFunction) =>
  instructions.some(({ opcode, callee }) => opcode === 'invoke' && (!callee || callee.lookup === 'pointer'));

/** A term does not show the widths at which values are packed, so two encodings can pass for one. */
function packsAlike({ operations }: Trace): boolean {
  const widths = new Map<Term, string>();
  return operations.some(({ name, term, instruction }) => {
    if (name !== 'abi.encodePacked') return false;
    const own = instruction.operands.map(({ type }) => bitsOf(type)).join();
    if (!widths.has(term)) widths.set(term, own);
    return widths.get(term) !== own;
  });
}

/** Whether any code at all could have a caller that no trace tells of. */
function mayLackCallers({ subjects, lowering }: Program): boolean {
  return subjects.some(({ traces }) =>
    traces.some(
      (trace) =>
        trace.isCut ||
        packsAlike(trace) ||
        trace.frames.some(({ owner }) => lowering.of(owner).parts.some((code) => once(code, callsPointer))),
    ),
  );
}

/** The internal calls and the modifiers in some code. A name stands for all its overloads and overrides. */
function callsIn({ lowering }: Program, owner: Owner): { site: Span; name: string }[] {
  const { parts, invocations } = lowering.of(owner);
  const calls = parts
    .flatMap(({ instructions }) => instructions)
    .flatMap(({ callee, span }) =>
      callee && 'definition' in callee ? { site: span, name: callee.definition.name } : [],
    );
  const modifiers = invocations.flatMap(({ invocation, target }) =>
    target?.kind === 'FunctionDefinition' ? { site: invocation, name: target.name } : [],
  );
  return [...calls, ...modifiers];
}

function callersByName(program: Program): Map<string, string[]> {
  const callers = new Map<string, string[]>();
  const members = program.semantics.sources.units
    .flatMap((unit) => unit.members)
    .flatMap((member) => (member.kind === 'ContractDefinition' ? member.members : [member]));
  for (const member of members.filter((member) => member.kind === 'FunctionDefinition'))
    for (const { name } of callsIn(program, member)) append(callers, name, member.name);
  return callers;
}

/** Whether the trace leaves out `event`, or a call of one of `leads`, in code that it runs. */
function skips(program: Program, trace: Trace, event: Event, leads: ReadonlySet<string>): boolean {
  const made = new Map<Frame | undefined, Span[]>();
  for (const { parent, site } of [...trace.frames, ...trace.calculations]) append(made, parent, site);
  const showing = new Set(
    trace.events.flatMap(({ kind, span, frame }) => (kind === event.kind && span === event.span ? frame : [])),
  );
  // Where a function's body runs twice, one run can show what the other leaves out.
  const mayRepeat = trace.frames.some(({ owner }) =>
    program.lowering.of(owner).parts.some((code) => once(code, isIrregularModifier)),
  );
  return trace.frames.some(
    (frame) =>
      (frame.owner === event.frame.owner && (mayRepeat || !showing.has(frame))) ||
      callsIn(program, frame.owner).some(
        ({ site, name }) => leads.has(name) && (mayRepeat || !made.get(frame)?.includes(site)),
      ),
  );
}

/**
 * Whether a run may get to `event` by a way that no trace shows. A trace drops a branch that it takes to be decided,
 * as when it takes an account's code or a variable to be the same after a call as before it.
 */
export function mayHaveHiddenPath(program: Program, event: Event): boolean {
  if (once(program, mayLackCallers)) return true;
  const leads = new Set([event.frame.owner.name]);
  for (const name of leads) for (const caller of once(program, callersByName).get(name) ?? []) leads.add(caller);
  return program.subjects.some(({ traces }) =>
    traces.some((trace) => skips(program, trace, event, leads) && !new Trust(trace, program).isWhole),
  );
}
