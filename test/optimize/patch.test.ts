import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SourceFile } from '../../src/core/source-file.ts';
import { revise, unrevised } from '../../src/optimize/draft.ts';
import { diffOf, inStyleOf, readSaved, writeChanges } from '../../src/optimize/patch.ts';

const folder = () => mkdtempSync(join(tmpdir(), 'patch-'));
const line = fc.constantFrom('a', '', '  x += 1;', '\t// é 合约 😀', '-- b', '+ c', '\\ d');
const savedText = fc
  .tuple(fc.constantFrom('', '\uFEFF'), fc.array(fc.tuple(line, fc.constantFrom('\n', '\r\n')), { minLength: 1 }), line)
  .map(([mark, lines, last]) => mark + lines.flat().join('') + last);
const plans = fc.array(fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom('', 'new', 'one\ntwo')), { maxLength: 4 });

/** Edits that do not overlap, and split no character. */
function editsFor(text, plan) {
  const whole = (offset) => (/[\udc00-\udfff]/.test(text[offset] ?? '') ? offset + 1 : offset);
  let free = 0;
  return plan
    .map(([at, length, inserted]) => ({ start: whole(at % (text.length + 1)), length, text: inserted }))
    .sort((first, second) => first.start - second.start)
    .flatMap(({ start, length, text: inserted }) => {
      if (start < free) return [];
      free = whole(Math.min(text.length, start + length));
      return { start, end: free, text: inserted };
    });
}

test('through two revisions, origins never go back and what is kept is where they say', () => {
  fc.assert(
    fc.property(savedText, plans, plans, (saved, first, second) => {
      const { text } = new SourceFile('', saved);
      const marked = (plan) => plan.map(([at, length, inserted]) => [at, length, '§'.repeat(inserted.length)]);
      const once = revise(unrevised(text), editsFor(text, marked(first)));
      const twice = revise(once, editsFor(once.text, marked(second)));
      expect([...twice.origins]).toEqual([...twice.origins].sort((one, other) => one - other));
      for (let at = 0; at < twice.text.length; at++)
        if (twice.text[at] !== '§') expect(text[twice.origins[at]]).toBe(twice.text[at]);
    }),
    { seed: 1 },
  );
});

test('git applies the diff from a subfolder, and gets the bytes that would be written', () => {
  const root = folder();
  execFileSync('git', ['init', '--quiet', root]);
  const cwd = join(root, 'package');
  mkdirSync(cwd);
  fc.assert(
    fc.property(savedText, plans, fc.constantFrom('A.sol', 'my token.sol', '合约.sol'), (before, plan, path) => {
      const { text } = new SourceFile('', before);
      expect(inStyleOf(before, unrevised(text))).toBe(before);
      const revision = revise(unrevised(text), editsFor(text, plan));
      const after = inStyleOf(before, revision);
      fc.pre(after !== before && after !== '');
      expect(new SourceFile('', after).text).toBe(revision.text);
      writeFileSync(join(cwd, path), before);
      execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd, input: diffOf([{ path, before, after }]) });
      expect(readFileSync(join(cwd, path), 'utf8')).toBe(after);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a new line ends as its neighbours do', () => {
  const revision = revise(unrevised('a\nb\n'), [{ start: 2, end: 2, text: 'new\n' }]);
  expect(inStyleOf('a\nb\r\n', revision)).toBe('a\nnew\r\nb\r\n');
});

test('a file that is not UTF-8 is refused', () => {
  const location = join(folder(), 'A.sol');
  writeFileSync(location, Buffer.from('// é', 'latin1'));
  expect(() => readSaved(location, new SourceFile('', readFileSync(location, 'utf8')), true)).toThrow(/UTF-8/);
});

function twoChanges() {
  const root = folder();
  const changes = ['A.sol', 'B.sol'].map((path) => ({ path, location: join(root, path), before: 'old', after: 'new' }));
  for (const { location } of changes) writeFileSync(location, 'old');
  return { root, changes, texts: () => changes.map(({ location }) => readFileSync(location, 'utf8')) };
}

test('writing keeps the mode and leaves no other file', () => {
  const { root, changes, texts } = twoChanges();
  chmodSync(changes[0].location, 0o640);
  expect(writeChanges(changes)).toEqual(['A.sol', 'B.sol']);
  expect(texts()).toEqual(['new', 'new']);
  expect(statSync(changes[0].location).mode & 0o777).toBe(0o640);
  expect(readdirSync(root)).toEqual(['A.sol', 'B.sol']);
});

test('nothing is written if one file changed meanwhile', () => {
  const { changes, texts } = twoChanges();
  writeFileSync(changes[1].location, 'edited');
  expect(() => writeChanges(changes)).toThrow('B.sol changed while it was being optimized');
  expect(texts()).toEqual(['old', 'edited']);
});
