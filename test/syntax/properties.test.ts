import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tokenize } from '../../src/syntax/tokenize.ts';
import { NEW_SYNTAX, nodesOf, OLD_SYNTAX, parseText } from './support.ts';

const SAMPLES = [OLD_SYNTAX, NEW_SYNTAX];
const PLACES_AND_LINKS = new Set(['start', 'end', 'nameStart', 'unit', 'container', 'file']);
const shape = (text) =>
  JSON.stringify(parseText(text), (key, value) => (PLACES_AND_LINKS.has(key) ? undefined : value));

function tokensOf(text) {
  const { starts, ends, count } = tokenize(text);
  return Array.from({ length: count }, (_, index) => ({
    text: text.slice(starts[index], ends[index]),
    gap: text.slice(ends[index - 1] ?? 0, starts[index]),
  }));
}

function expectSound(text) {
  const unit = parseText(text);
  expect(unit.problems.filter(({ kind, line }) => kind === 'internal' || !(line >= 1))).toEqual([]);
  const nodes = nodesOf(unit).slice(1);
  const misplaced = nodes.filter(({ start, end }) => !(start >= 0 && start < end && end <= unit.file.text.length));
  expect(misplaced.map(({ kind }) => kind)).toEqual([]);
  if (nodes.some((node) => node.damaged)) expect(unit.problems).not.toEqual([]);
}

test('white space, comments, a byte order mark and line ends change no tree', () => {
  const gap = fc.constantFrom(' ', '\t', '\n', '\r\n', '\r', ' /* } " é😀 */ ', ' // /* { \r\n', ' /**/', ' /***/');
  fc.assert(
    fc.property(fc.constantFrom(...SAMPLES), fc.array(gap, { minLength: 1 }), (text, gaps) => {
      const spaced = tokensOf(text).map((token, index) => {
        const separable = token.gap || /^[(){}[\],;]$/.test(token.text);
        return (separable ? gaps[index % gaps.length] : '') + token.text;
      });
      expect(shape(`\ufeff${spaced.join('')}`)).toBe(shape(text));
    }),
    { seed: 1, numRuns: 100 },
  );
});

test('any edit of valid code gives a sound tree', () => {
  const words = [...new Set(SAMPLES.flatMap(tokensOf).map((token) => token.text)), '"', '/*', '\\', ''];
  const edit = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom(...words));
  fc.assert(
    fc.property(fc.constantFrom(...SAMPLES), fc.array(edit, { maxLength: 8 }), (text, edits) => {
      const parts = tokensOf(text).map((token) => token.gap + token.text);
      for (const [place, removed, word] of edits) parts.splice(place % parts.length, removed, ` ${word}`);
      expectSound(parts.join(''));
    }),
    { seed: 2, numRuns: 2000 },
  );
});

test('a file cut off anywhere gives a sound tree and at most one problem', () => {
  for (const text of SAMPLES) {
    for (let length = 0; length < text.length; length++) {
      expectSound(text.slice(0, length));
      expect(parseText(text.slice(0, length)).problems.length, text.slice(0, length)).toBeLessThan(2);
    }
  }
});

test('arbitrary text gives a sound tree', () => {
  const text = fc.oneof(fc.string({ size: 'medium' }), fc.string({ unit: 'binary' }));
  fc.assert(fc.property(text, expectSound), { seed: 3, numRuns: 1000 });
});
