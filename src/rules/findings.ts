import { hash } from 'node:crypto';
import type { Location } from '../analysis/events.ts';
import { SEVERITIES, type SourceFinding } from '../core/result.ts';
import type { ContractDefinition, Member } from '../syntax/tree.ts';
import { codeAt } from './evidence.ts';
import type { RuleObservation } from './run.ts';

const LONGEST_FINGERPRINTED = 2000;

const compareText = (first: string, second: string) => (first < second ? -1 : Number(first > second));

function memberAt<Kind extends ContractDefinition | Member>(members: Kind[], offset: number): Kind | undefined {
  let low = 0;
  for (let high = members.length; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if ((members[middle]?.start ?? 0) <= offset) low = middle;
    else high = middle;
  }
  return members[low];
}

/** What the code says and which declaration it is in, so that moving or reformatting it changes nothing. */
function identityOf({ unit, span }: Location): string {
  const outer = memberAt(unit.members, span.start);
  const inner = outer?.kind === 'ContractDefinition' ? memberAt(outer.members, span.start) : undefined;
  const names = [outer, inner].map((member) =>
    member && 'name' in member && member.start <= span.start ? member.name : '',
  );
  return [unit.file.path, ...names, codeAt({ unit, span }).slice(0, LONGEST_FINGERPRINTED)].join('\n');
}

/** Findings in the order that results list them: by severity, then by place. */
export function toFindings(observations: RuleObservation[]): SourceFinding[] {
  const repeats = new Map<string, number>();
  return observations
    .toSorted(
      (first, second) =>
        compareText(first.at.unit.file.path, second.at.unit.file.path) ||
        first.at.span.start - second.at.span.start ||
        compareText(first.rule.id, second.rule.id),
    )
    .map(
      ({ rule, at, message, severity = rule.severity, confidence = 'likely', steps = [], saving }): SourceFinding => {
        const { file } = at.unit;
        const end = file.position(at.span.end);
        const identity = `${rule.id}\n${identityOf(at)}`;
        const repeat = repeats.get(identity) ?? 0;
        repeats.set(identity, repeat + 1);
        return {
          rule: rule.id,
          class: rule.class,
          severity,
          confidence,
          file: file.path,
          ...file.position(at.span.start),
          endLine: end.line,
          endColumn: end.column,
          message,
          fingerprint: hash('sha256', `${identity}\n${repeat}`).slice(0, 32),
          trace: steps.map((step) => ({
            file: step.at.unit.file.path,
            line: step.at.unit.file.position(step.at.span.start).line,
            message: step.message,
          })),
          ...(saving && { saving }),
        };
      },
    )
    .sort((first, second) => SEVERITIES.indexOf(first.severity) - SEVERITIES.indexOf(second.severity));
}
