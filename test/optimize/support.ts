import { programOf } from '../../src/engine/program.ts';
import { Draft } from '../../src/optimize/draft.ts';
import { loadRecordSources } from '../../src/project/record.ts';

export const programFrom = (text) => programOf(loadRecordSources({ sources: { 'Main.sol': text } }));

/** The edit that puts `text` in place of `old`, which has to be there exactly once. */
function editOf(unit, old, text) {
  const start = unit.file.text.indexOf(old);
  if (start < 0 || unit.file.text.includes(old, start + 1)) throw new Error(`not there once: ${old}`);
  return { unit, start, end: start + old.length, text };
}

export function draftWith(draft: Draft, ...replacements) {
  const [unit] = draft.sources.units;
  return draft.with(replacements.map(([old, text]) => editOf(unit, old, text)));
}

/** A rule that offers one replacement wherever it finds the text, whether or not that is right. */
export function replacingRule(id, old, text, level = 'safe') {
  return {
    id,
    scope: 'unit',
    check(unit, report) {
      if (!unit.file.text.includes(old)) return;
      const edit = editOf(unit, old, text);
      report({ at: { unit, span: edit }, message: id, rewrite: () => ({ level, summary: id, edits: [edit] }) });
    },
  };
}

export { Draft };
