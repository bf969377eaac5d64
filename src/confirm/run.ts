import type { Event } from '../analysis/events.ts';
import type { SourceSpan } from '../chain/artifact.ts';
import type { CallFrame, Step } from '../chain/evm/chain.ts';
import { startsCall } from '../chain/evm/outcome.ts';
import type { Action, Session } from '../chain/evm/session.ts';
import { contains } from '../core/source-file.ts';

/** One instruction of the user's code, as it ran. */
export interface Moment {
  step: Step;
  frame: CallFrame;
  /** A helper of the compiler's counts as the source that called it. */
  span: SourceSpan;
  /** For a call, what it did. */
  callee: CallFrame | undefined;
}

/** The instruction that shows that an event of each kind took place. */
const SIGNS: Partial<Record<Event['kind'], RegExp>> = {
  call: /CALL$|CALLCODE|CREATE/,
  write: /STORE/,
  selfdestruct: /SELFDESTRUCT/,
};

/** What the user's code did in one transaction. Frames that were undone are left out, unless all was. */
export async function momentsOf(
  session: Session,
  history: readonly Action[],
  action: Action,
  withStack = false,
): Promise<Moment[]> {
  const root = await session.attempt(history, action);
  const enter = (frame: CallFrame, isUndone: boolean) => {
    const artifact = session.artifactOf(frame);
    return { frame, artifact, span: artifact?.span, started: 0, isUndone };
  };
  const running = [enter(root, false)];
  const moments: Moment[] = [];
  for (const step of await session.steps(history, action, withStack)) {
    const current = running[step.depth - 1];
    if (!current) continue;
    const { frame, artifact, isUndone } = current;
    const callee = startsCall(step) ? frame.calls?.[current.started++] : undefined;
    if (callee) running[step.depth] = enter(callee, isUndone || (callee.error !== undefined && !root.error));
    // The IR pipeline says that its helpers come from the contract as a whole.
    const own = artifact?.runtime.spanAt(step.pc);
    if (own && own !== artifact?.span) current.span = own;
    if (current.span && !isUndone) moments.push({ step, span: current.span, frame, callee });
  }
  return moments;
}

/** The optimizer keeps one copy of equal code, under the place of either. */
export function liesIn(span: SourceSpan, { unit: { file }, span: outer }: Pick<Event, 'unit' | 'span'>): boolean {
  if (span.file.path === file.path && contains(outer, span)) return true;
  return span.end - span.start === outer.end - outer.start && span.file.slice(span) === file.slice(outer);
}

/** The moments at which `event` took place. */
export function hitsOf(moments: readonly Moment[], event: Event): Moment[] {
  const sign = SIGNS[event.kind];
  return moments.filter(({ step, span }) => (!sign || sign.test(step.op)) && liesIn(span, event));
}

/** The frame and all below it, in the order in which they began. */
export function framesUnder(frame: CallFrame): CallFrame[] {
  return [frame, ...(frame.calls ?? []).flatMap(framesUnder)];
}
