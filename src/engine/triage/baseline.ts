import { LIMITS } from '../../core/limits.ts';
import { type Finding, type Problem, SEVERITIES, type Severity } from '../../core/result.ts';
import type { Disk } from '../../project/disk.ts';
import { textAt, valueAt } from '../../project/json.ts';

const BASELINE_VERSION = 1;

export interface BaselineEntry {
  fingerprint: string;
  severity: Severity;
  rule: string;
  /** The file, or for bytecode the contract. It only tells apart copies in two projects. */
  file: string;
}

const fileOf = (finding: Finding) => (finding.pc === undefined ? finding.file : finding.contract);

/** One finding a line, in an order that edits do not change, so that its diffs are small and merge. */
export function formatBaseline(findings: readonly Finding[]): string {
  const lines = findings.map((finding) => {
    const { rule, fingerprint, severity } = finding;
    return `    ${JSON.stringify({ file: fileOf(finding), rule, fingerprint, severity } satisfies BaselineEntry)}`;
  });
  const list = lines.length > 0 ? `\n${lines.sort().join(',\n')}\n  ` : '';
  return `{\n  "solassayBaseline": ${BASELINE_VERSION},\n  "findings": [${list}]\n}\n`;
}

/** Whether a file may be replaced by a new baseline. One with merge conflicts may. */
export function isBaseline(text: string): boolean {
  return text.trim() === '' || text.includes('"solassayBaseline"');
}

function isEntry(value: unknown): value is BaselineEntry {
  const severity = textAt(value, 'severity');
  return textAt(value, 'fingerprint') !== undefined && SEVERITIES.some((known) => known === severity);
}

export function readBaseline(disk: Disk, path: string): BaselineEntry[] | Problem {
  const refusal = (message: string) => disk.problem('configuration', path, message);
  const text = disk.read(path, { bytes: LIMITS.recordBytes, of: 'a baseline' });
  if (typeof text !== 'string') return refusal(`the baseline is not used: ${text.message}`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's message would quote the file, which a project's configuration is free to choose.
    return refusal('the baseline is not valid JSON');
  }
  const [version, entries] = [valueAt(value, 'solassayBaseline'), valueAt(value, 'findings')];
  if (version === undefined) return refusal('not a baseline; --write-baseline makes one');
  if (version !== BASELINE_VERSION)
    return refusal(`the baseline has version ${JSON.stringify(version)}, and only ${BASELINE_VERSION} can be read`);
  return Array.isArray(entries) && entries.every(isEntry) ? entries : refusal('the baseline is damaged');
}

/** The findings that no entry accepts. An entry accepts one finding, and not after that has grown more severe. */
export function newFindings(findings: readonly Finding[], entries: readonly BaselineEntry[]): Finding[] {
  const unspent = new Map<string, BaselineEntry[]>();
  for (const entry of entries) unspent.set(entry.fingerprint, [...(unspent.get(entry.fingerprint) ?? []), entry]);
  const spends = (finding: Finding, mustBeSameFile: boolean) => {
    const candidates = unspent.get(finding.fingerprint) ?? [];
    const at = candidates.findIndex(
      ({ file, severity }) =>
        SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(finding.severity) &&
        (!mustBeSameFile || file === fileOf(finding)),
    );
    return at >= 0 && candidates.splice(at, 1).length > 0;
  };
  return findings.filter((finding) => !spends(finding, true)).filter((finding) => !spends(finding, false));
}
