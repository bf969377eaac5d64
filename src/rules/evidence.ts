import type { Reach } from '../analysis/access.ts';
import type { ContractAnalysis } from '../analysis/contract.ts';
import type { Event, Frame, Location } from '../analysis/events.ts';
import type { Trace } from '../analysis/trace.ts';
import { withoutComments } from '../syntax/comments.ts';
import type { Named } from '../syntax/tree.ts';
import type { Step } from './rule.ts';

const LONGEST_QUOTE = 60;

const CALLERS: Record<Reach, (name: string) => string> = {
  anyone: (name) => `anyone can call ${name}`,
  holder: (name) => `any user who passes its checks can call ${name}`,
  unknown: (name) => `${name} may be restricted by code that could not be read`,
  privileged: (name) => `a privileged account can call ${name}`,
  deployer: () => 'runs at deployment',
  internal: (name) => `starts in ${name}`,
};

/** The name of a declaration, or the keyword in its place. */
export function nameLocation({ unit, nameStart, name }: Named): Location {
  const length = name.length || (/^\w*/.exec(unit.file.text.slice(nameStart, nameStart + 12))?.[0].length ?? 0);
  return { unit, span: { start: nameStart, end: nameStart + length } };
}

function innermost(event: Event, accepts: (frame: Frame) => boolean): Location | undefined {
  let span = event.span;
  for (let frame: Frame | undefined = event.frame; frame; frame = frame.parent) {
    if (accepts(frame)) return { unit: frame.owner.unit, span };
    span = frame.site;
  }
  return undefined;
}

/** The event itself, or if that is in a dependency, the user's call that leads to it. */
export function locate({ program }: ContractAnalysis, event: Event): Location {
  return innermost(event, (frame) => program.isUsers(frame.owner.unit)) ?? event;
}

/** As `locate`, but outside libraries too: for flaws that lie in how a library is used, such as `token.safeTransfer(...)`. */
export function locateUse(contract: ContractAnalysis, event: Event): Location {
  const isUse = ({ owner }: Frame) =>
    contract.program.isUsers(owner.unit) &&
    (owner.kind === 'ContractDefinition' || owner.container?.form === 'contract');
  return innermost(event, isUse) ?? locate(contract, event);
}

export function stepAt(contract: ContractAnalysis, event: Event, message: string): Step {
  return { at: locateUse(contract, event), message, event };
}

/** The user's calls and modifiers that lead to `frame`, from below `outer` or else from the root. */
export function callsTo(contract: ContractAnalysis, frame: Frame, outer?: Frame): Step[] {
  const steps: Step[] = [];
  for (let inner = frame; inner.parent && inner !== outer; inner = inner.parent) {
    const { owner, name, parent, site } = inner;
    if (!contract.program.isUsers(parent.owner.unit) || site.start === site.end) continue;
    const isModifier = owner.kind === 'FunctionDefinition' && owner.form === 'modifier';
    steps.push({
      at: { unit: parent.owner.unit, span: site },
      message: isModifier ? `modifier ${name} runs` : `${parent.name} calls ${name}`,
    });
  }
  return steps.reverse();
}

/** Who can start the trace, and the calls from there to the event. */
export function pathTo(contract: ContractAnalysis, trace: Trace, event: Event): Step[] {
  const message = CALLERS[contract.access.reach(trace, event)](trace.name);
  return [{ at: nameLocation(trace.root.owner), message, event }, ...callsTo(contract, event.frame)];
}

/** Source text without comments and white space. */
export function codeAt({ unit, span }: Location): string {
  return withoutComments(unit.file.slice(span)).replace(/\s+/g, '');
}

/** Source text on one line, short enough for a message. */
export function quote({ unit, span }: Location): string {
  const text = withoutComments(
    unit.file.text.slice(span.start, Math.min(span.end, span.start + 10 * LONGEST_QUOTE)),
  ).replace(/\s+/g, ' ');
  return `\`${text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE - 1)}…` : text}\``;
}

/** `a`, `a and b`, or `a, b and 3 more`. */
export function listOf(items: Iterable<string>): string {
  const names = [...new Set(items)];
  const shown = names.length > 3 ? [...names.slice(0, 2), `${names.length - 2} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : (shown[0] ?? '');
}
