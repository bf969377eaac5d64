import { hash } from 'node:crypto';
import { LIMITS } from '../../core/limits.ts';
import { bySeverity, type Problem, SEVERITIES, type Severity } from '../../core/result.ts';
import type { Disk } from '../../project/disk.ts';
import { textAt, valueAt } from '../../project/json.ts';
import { identityOf, neighboursOf, ownersOf } from '../../rules/identity.ts';
import { append } from '../../semantics/collections.ts';
import { entryOf, type Site } from './sites.ts';

const BASELINE_VERSION = 1;

/** One accepted site. */
export interface BaselineEntry {
  /** The file, or for bytecode the contract. It only tells apart copies in two projects. */
  file: string;
  rule: string;
  id: string;
  severity: Severity;
  /** Hashes of the code before and after it. They only tell apart identical statements in one function. */
  near: string[];
}

const digest = (text: string, length: number) => hash('sha256', text).slice(0, length);

function describe({ finding, origin }: Site): BaselineEntry {
  const { rule, severity, fingerprint } = finding;
  const file = finding.pc === undefined ? finding.file : finding.contract;
  if (!origin) return { file, rule, id: fingerprint, severity, near: [] };
  const entry = entryOf(origin);
  const id = digest([rule, identityOf(origin.at), ...(entry ? ownersOf(entry) : [])].join('\n'), 32);
  return { file, rule, id, severity, near: neighboursOf(origin.at).map((code) => digest(code, 4)) };
}

/** One site a line, in an order that edits do not change, so that its diffs are small and merge. */
export function formatBaseline(sites: readonly Site[]): string {
  const lines = sites.map((site) => `    ${JSON.stringify(describe(site))}`);
  const list = lines.length > 0 ? `\n${lines.sort().join(',\n')}\n  ` : '';
  return `{\n  "solassayBaseline": ${BASELINE_VERSION},\n  "findings": [${list}]\n}\n`;
}

/** Whether a file may be replaced by a new baseline. One with merge conflicts may. */
export function isBaseline(text: string): boolean {
  return text.trim() === '' || text.includes('"solassayBaseline"');
}

function isEntry(value: unknown): value is BaselineEntry {
  const severity = textAt(value, 'severity');
  const isKnown = textAt(value, 'id') !== undefined && Array.isArray(valueAt(value, 'near'));
  return isKnown && SEVERITIES.some((known) => known === severity);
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
  if (typeof version !== 'number') return refusal('not a baseline; --write-baseline makes one');
  if (version !== BASELINE_VERSION)
    return refusal(`the baseline has version ${version}, and only ${BASELINE_VERSION} can be read`);
  if (!Array.isArray(entries)) return refusal('the baseline is damaged: it lists no "findings"');
  const faulty = entries.findIndex((entry) => !isEntry(entry));
  return faulty < 0
    ? entries
    : refusal(`the baseline is damaged: entry ${faulty + 1} is not as --write-baseline makes it`);
}

/**
 * The sites that the entries accept. An entry accepts one, and not after that has grown more severe. It follows its file
 * to another path, as from another working folder, unless `analysed` shows that the file is still where it was.
 */
export function acceptedSites(
  sites: readonly Site[],
  entries: readonly BaselineEntry[],
  analysed: readonly string[],
): Site[] {
  const present = new Set(analysed);
  const unspent = new Map<string, BaselineEntry[]>();
  // The mildest entry that will do is spent first, and on the worst site.
  for (const entry of entries.toSorted((first, second) => bySeverity(second, first))) append(unspent, entry.id, entry);
  const open = new Map(
    sites.map((site) => [site, describe(site)] as const).sort(([, first], [, second]) => bySeverity(first, second)),
  );
  const likeness = (entry: BaselineEntry, now: BaselineEntry) =>
    (entry.file === now.file ? 3 : 0) + now.near.filter((code, side) => code === entry.near[side]).length;
  for (let least = 5; least >= 0; least--) {
    for (const [site, now] of open) {
      const twins = unspent.get(now.id) ?? [];
      const at = twins.findIndex(
        (entry) =>
          bySeverity(entry, now) <= 0 &&
          (entry.file === now.file || !present.has(entry.file)) &&
          likeness(entry, now) >= least,
      );
      if (at < 0) continue;
      twins.splice(at, 1);
      open.delete(site);
    }
  }
  return sites.filter((site) => !open.has(site));
}
