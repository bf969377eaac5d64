import type { Random } from '../../src/core/random.ts';
import type { CheckResult } from '../../src/core/result.ts';
import { checkProgram } from '../../src/engine/check-record.ts';
import { loadRecordSources, type RecordSources } from '../../src/project/record.ts';
import type { SourceSet } from '../../src/project/source-set.ts';
import type { SourceUnit } from '../../src/syntax/tree.ts';
import { type Change, membersOf, tokensOf } from './changes.ts';

/** What a result says, in terms that no change touches: a place is a declaration's label and a count of tokens in it. */
function verdictsOf(set: SourceSet, labels: string[]): string[] {
  const result: CheckResult = checkProgram({ sources: set }, {});
  const members = set.units.flatMap((unit) => unit.members.map((member) => ({ unit, member })));
  const tokens = new Map(set.units.map((unit) => [unit, tokensOf(unit)]));
  const findings = result.findings.map((finding) => {
    const unit = set.units.find(({ file }) => file.path === finding.file);
    const offset = unit.file.offset(finding);
    const at = members.findIndex(
      ({ unit: own, member }) => own === unit && member.start <= offset && offset < member.end,
    );
    const count = tokens.get(unit).filter(({ start }) => start >= members[at]?.member.start && start < offset).length;
    return `${finding.rule} ${finding.severity} ${finding.confidence} in ${labels[at]} at token ${count}`;
  });
  const scores = result.contracts.flatMap(({ name, file, risk, gas }) => {
    const label = labels[members.findIndex(({ unit, member }) => unit.file.path === file && member.name === name)];
    return [`risk ${risk?.score} in ${label}`, `gas ${gas?.grade} ${gas?.score} in ${label}`];
  });
  return [`status ${result.status}`, ...findings, ...scores];
}

const labelsOf = (members: SourceUnit['members']) =>
  members.map((member) => ('name' in member ? `${member.name}@${member.start}` : `using@${member.start}`));

/** Gives a function that lists what a change takes from the record's result (-) and adds to it (+). */
export function comparerFor(record: RecordSources): (change: Change, random: Random) => string[] | undefined {
  const set = loadRecordSources(record);
  const before = verdictsOf(set, labelsOf(membersOf(set.units)));
  return (change, random) => {
    const changed = change(set, random);
    if (!changed) return undefined;
    const after = verdictsOf(loadRecordSources({ ...record, sources: changed.sources }), labelsOf(changed.order));
    const lacking = (list: string[], other: string[]) => list.filter((verdict) => !other.includes(verdict));
    return [...lacking(before, after).map((lost) => `- ${lost}`), ...lacking(after, before).map((won) => `+ ${won}`)];
  };
}
