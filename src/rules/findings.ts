import { hash } from 'node:crypto';
import { bySeverity, type Finding, type SourceFinding } from '../core/result.ts';
import { identityOf } from './identity.ts';
import type { RuleObservation } from './run.ts';

const compareText = (first: string, second: string) => (first < second ? -1 : Number(first > second));

/** What each finding was made from, by `findingKey`. */
export type Origins = Map<string, RuleObservation>;

export const findingKey = ({ file, fingerprint }: Pick<Finding, 'file' | 'fingerprint'>) => `${file} ${fingerprint}`;

/** Findings in the order that results list them: by severity, then by place. Each is added to `origins`. */
export function toFindings(
  observations: RuleObservation[],
  callGas?: ReadonlyMap<object, number>,
  origins?: Origins,
): SourceFinding[] {
  const repeats = new Map<string, number>();
  return observations
    .toSorted(
      (first, second) =>
        compareText(first.at.unit.file.path, second.at.unit.file.path) ||
        first.at.span.start - second.at.span.start ||
        compareText(first.rule.id, second.rule.id),
    )
    .map((observation): SourceFinding => {
      const { rule, at, message, severity = rule.severity, confidence = 'likely', steps = [], saving } = observation;
      const { file } = at.unit;
      const start = file.position(at.span.start);
      const end = file.position(at.span.end);
      // Notes are counted apart, so that showing them renumbers no other finding.
      const identity = `${rule.id}${severity === 'info' ? ' info' : ''}\n${identityOf(at)}`;
      const repeat = repeats.get(identity) ?? 0;
      repeats.set(identity, repeat + 1);
      const fingerprint = hash('sha256', `${identity}\n${repeat}`).slice(0, 32);
      origins?.set(findingKey({ file: file.path, fingerprint }), observation);
      const finding: SourceFinding = {
        rule: rule.id,
        class: rule.class,
        severity,
        confidence,
        file: file.path,
        line: start.line,
        column: start.column,
        endLine: end.line,
        endColumn: end.column,
        message,
        fingerprint,
        trace: steps.map((step) => ({
          file: step.at.unit.file.path,
          line: step.at.unit.file.position(step.at.span.start).line,
          message: step.message,
        })),
      };
      if (saving) finding.saving = saving;
      if (callGas?.has(observation)) finding.callGas = callGas.get(observation);
      return finding;
    })
    .sort(bySeverity);
}
