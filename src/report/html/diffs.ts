import { diffWordsWithSpace, parsePatch, type StructuredPatchHunk } from 'diff';
import type { OptimizeResult } from '../../core/optimize-result.ts';
import type { AcceptedRewrite, DiffRow, FileDiff, Hunk } from './data.ts';

/** In words. Lines that differ by more are not versions of each other. */
const MOST_EDITS = 12;

/** The diff by file, with each accepted rewrite on the hunk that is nearest to it. */
export function fileDiffs({ diff, rewrites }: Pick<OptimizeResult, 'diff' | 'rewrites'>): FileDiff[] {
  const files = new Map<string, Hunk[]>();
  for (const { oldFileName, hunks } of diff === '' ? [] : parsePatch(diff)) {
    files.set(
      oldFileName?.replace(/^a\//, '') ?? '',
      hunks.map((hunk) => ({ rows: rowsOf(hunk), rewrites: [] })),
    );
  }
  for (const rewrite of rewrites.filter((each) => each.accepted)) {
    // A rewrite may be found in one file and change only another.
    const hunks = files.get(rewrite.file) ?? [{ rows: [], rewrites: [] }];
    files.set(rewrite.file, hunks);
    const distances = hunks.map((hunk) => distance(rewrite, hunk));
    hunks[distances.indexOf(Math.min(...distances))]?.rewrites.push(rewrite);
  }
  return [...files].map(([file, hunks]) => ({ file, hunks }));
}

function distance({ line }: AcceptedRewrite, { rows }: Hunk): number {
  const first = rows.find(({ before }) => before)?.before ?? line;
  const last = rows.findLast(({ before }) => before)?.before ?? line;
  return Math.max(0, first - line, line - last);
}

function rowsOf({ lines, oldStart, newStart }: StructuredPatchHunk): DiffRow[] {
  let [before, after] = [oldStart, newStart];
  const rows = lines.flatMap((line): DiffRow[] => {
    const sign = line[0];
    if (sign !== ' ' && sign !== '-' && sign !== '+') return [];
    const text = line.slice(1).replace(/^\ufeff|\r$/g, '');
    return [
      { sign, text, changed: [], ...(sign !== '+' && { before: before++ }), ...(sign !== '-' && { after: after++ }) },
    ];
  });
  const signs = rows.map(({ sign }) => sign).join('');
  for (const { index, 1: removed = '', 2: added = '' } of signs.matchAll(/(-+)(\+*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + removed.length; at++) {
      markChanges(rows[at] as DiffRow, rows[at + removed.length] as DiffRow);
    }
  }
  return rows;
}

function markChanges(old: DiffRow, revised: DiffRow): void {
  let [inOld, inNew] = [0, 0];
  for (const { value, added, removed } of diffWordsWithSpace(old.text, revised.text, { maxEditLength: MOST_EDITS }) ??
    []) {
    if (removed) old.changed.push({ start: inOld, end: inOld + value.length });
    if (added) revised.changed.push({ start: inNew, end: inNew + value.length });
    if (!added) inOld += value.length;
    if (!removed) inNew += value.length;
  }
}
