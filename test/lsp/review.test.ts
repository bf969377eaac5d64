import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { check } from '../../src/engine/check.ts';
import { diagnosticsOf } from '../../src/lsp/diagnostics.ts';
import { Review } from '../../src/lsp/review.ts';
import { Workspace } from '../../src/lsp/workspace.ts';
import { ALL_RULES } from '../../src/rules/index.ts';
import { folderWith } from '../project/folder.ts';
import { baselineOf, contract, linesOf } from '../triage/support.ts';
import { BASE, heir, TALLY, VAULT } from './sources.ts';

function reviewer(root, info = false) {
  const workspace = new Workspace(ALL_RULES);
  workspace.changeFolders([{ uri: pathToFileURL(root).href }]);
  const review = new Review({ info, rules: [] });
  /** Each call is an edit, so nothing that was analysed before is used again. */
  const type = (name, text = readFileSync(join(root, name), 'utf8')) => {
    workspace.edit(join(root, name), name, text);
    return workspace.subjectAt(join(root, name));
  };
  const settle = (subject) => {
    for (const steps = review.settle(subject); ; ) {
      const { done, value } = steps.next();
      if (done) return value;
    }
  };
  return { workspace, review, type, settle };
}

function expectSameAsCheck(root, step) {
  const whole = check('.', { cwd: root, info: true, models: false });
  const { type, settle } = reviewer(root, true);
  const files = whole.files.filter((_, at) => at % step === 0);
  const expected = files.map((name) => whole.findings.filter(({ file }) => file === name));
  expect(files.map((name) => settle(type(name)).findings)).toEqual(expected);
  return expected.flat();
}

test.each([
  ['@openzeppelin/contracts/token', 6],
  ['solady/src/auth', 1],
])('findings are those of a check of all of %s', (library, step) => {
  const root = folderWith({});
  cpSync(join('node_modules', library), root, { recursive: true });
  expect(expectSameAsCheck(root, step).length).toBeGreaterThan(0);
});

test('so are those that rest on files which neither imports', () => {
  const findings = expectSameAsCheck(folderWith({ 'A.sol': VAULT, 'B.sol': TALLY.replace('Tally', 'Vault') }), 1);
  expect(findings.map(({ rule }) => rule)).toContain('contract-name-clash');
});

test('a flaw that two heirs of one base show is still one finding', () => {
  const base = `pragma solidity ^0.8.20;
    abstract contract Base { uint256 public parts; function set(uint256 value) external { parts = value; } }`;
  const user = (name) => `pragma solidity ^0.8.20; import "./Base.sol";
    contract ${name} is Base { uint256 public share; function split(uint256 value) external { share = value / parts; } }`;
  const findings = expectSameAsCheck(folderWith({ 'Base.sol': base, 'A.sol': user('A'), 'B.sol': user('B') }), 1);
  expect(findings.filter(({ rule }) => rule === 'division-by-zero')).toHaveLength(1);
});

test('a baseline holds in both passes, and hides nothing that is typed beside what it accepts', () => {
  const casts = (more) =>
    contract(`uint64 a; uint32 b; function f(uint x, uint y) external {\na = uint64(x);\n${more} }`);
  const files = { 'solassay.toml': 'baseline = "base.json"', 'A.sol': casts('') };
  const { review, type, settle } = reviewer(
    folderWith({ ...files, 'base.json': baselineOf(files, { baseline: false }) }),
  );
  const typed = () => type('A.sol', casts('b = uint32(y);'));
  const verdicts = [settle(type('A.sol')), review.glance(type('A.sol')), review.glance(typed()), settle(typed())];
  expect(verdicts.map((verdict) => linesOf(verdict, 'lossy-cast'))).toEqual([[], [], [5], [5]]);
});

test('each prefix of a new function leaves the findings of the others', () => {
  const { review, type, settle } = reviewer(folderWith({ 'Vault.sol': VAULT }));
  settle(type('Vault.sol'));
  const typed = 'function pay(address to, uint[] memory a) external {\n if (a[0] > 1) { require(to != to, "no"); }\n }';
  for (let length = 0; length <= typed.length; length++) {
    const text = VAULT.replace('    function deposit', `    ${typed.slice(0, length)}\n$&`);
    const { findings } = review.glance(type('Vault.sol', text));
    expect(
      findings.map(({ rule }) => rule),
      text,
    ).toContain('reentrancy');
  }
});

test('no edit makes the analysis fail, or gives a range outside the text', () => {
  const { workspace, review, type, settle } = reviewer(folderWith({ 'Base.sol': BASE, 'Heir.sol': heir('') }), true);
  const pieces = fc.constantFrom('', '{', '}', '(', '"', '/*', '\n', ' is ', 'import ', 'assembly {', '😀', '.', ';');
  settle(type('Base.sol'));
  const property = fc.property(fc.nat(BASE.length), fc.nat(30), pieces, (start, length, piece) => {
    const text = BASE.slice(0, start) + piece + BASE.slice(start + length);
    const subject = type('Base.sol', text);
    const lines = text.split('\n');
    for (const verdict of [review.glance(subject), settle(subject)]) {
      for (const { code, range } of diagnosticsOf(verdict, workspace)) {
        expect(code).not.toBe('internal');
        for (const { line, character } of [range.start, range.end])
          expect(character).toBeLessThanOrEqual(lines[line].length);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('nothing of an earlier version is kept', async () => {
  setFlagsFromString('--expose-gc');
  const { review, type, settle } = reviewer(folderWith({ 'Base.sol': BASE, 'Heir.sol': heir('') }));
  const versions = [1, 2, 3, 4].map((count) => {
    const subject = type('Base.sol', BASE + '\n'.repeat(count));
    review.glance(subject);
    settle(subject);
    return [subject.unit, subject.program()].map((held) => new WeakRef(held));
  });
  await new Promise(setImmediate);
  runInNewContext('gc')();
  const isKept = versions.map((held) => held.some((reference) => reference.deref() !== undefined));
  expect([isKept, settle(type('Base.sol')).findings.length > 0]).toEqual([[false, false, false, true], true]);
});
