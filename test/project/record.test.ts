import fc from 'fast-check';
import solc from 'solc';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { validateRecord } from '../../src/project/corpus.ts';
import { loadRecordSources } from '../../src/project/record.ts';
import { applyRemappings, parseRemappings, sourceUnitName } from '../../src/project/remappings.ts';
import { CODE, importing } from './folder.ts';

function load(sources, remappings?) {
  const set = loadRecordSources({ sources, remappings });
  return { ...set, targets: [...set.imports.values()].map((unit) => unit.file.path) };
}

test('an import gets the name that solc gives it', () => {
  const path = (...parts) =>
    fc.array(fc.constantFrom(...parts), { maxLength: 3 }).map((p) => p.map((s) => `${s}/`).join(''));
  const folder = path('a', 'b');
  const remapping = fc
    .tuple(folder, path('a', 'b').filter(Boolean), path('x', 'y'))
    .map(([c, p, t]) => `${c}:${p}=${t}`);
  const property = fc.property(
    folder,
    path('a', 'b', '.', '..'),
    fc.array(remapping, { maxLength: 5 }),
    (from, to, remappings) => {
      const [importer, imported] = [`${from}Main.sol`, `${to}Other.sol`];
      const asked = [];
      const input = {
        language: 'Solidity',
        sources: { [importer]: { content: importing(imported) } },
        settings: { remappings, outputSelection: { '*': { '': ['ast'] } } },
      };
      solc.compile(JSON.stringify(input), { import: (name) => asked.push(name) && { contents: '' } });
      expect(applyRemappings(parseRemappings(remappings, []), importer, sourceUnitName(importer, imported))).toBe(
        asked[0],
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 150 });
});

describe('imports in a record', () => {
  test.each(['./Old.sol', 'https://example.org/Old.sol', 'Old.sol'])('a remapping may map all of %s', (path) => {
    expect(load({ 'a/A.sol': importing(path), 'New.sol': CODE }, [`${path}=New.sol`]).targets).toEqual(['New.sol']);
  });

  test('the longest common suffix stands in for a lost folder', () => {
    const sources = { 'A.sol': importing('@kit/token/T.sol'), 'lib/kit/token/T.sol': CODE, 'other/T.sol': CODE };
    expect(load(sources).targets).toEqual(['lib/kit/token/T.sol']);
  });

  test('a tie is a problem, not a guess', () => {
    const { problems } = load({ 'A.sol': importing('T.sol'), 'x/T.sol': CODE, 'y/T.sol': CODE });
    expect(problems[0].message).toBe('cannot import "T.sol": it could be "x/T.sol" or "y/T.sol"');
  });

  test('a missing import has its place, even when the importer has its name', () => {
    const { problems } = load({
      'Token.sol': '\n  import {Token as Base} from "kit/Token.sol"; contract Token is Base {}',
    });
    expect(problems).toMatchObject([{ kind: 'import', file: 'Token.sol', line: 2, column: 3 }]);
  });

  test.each(['constructor', '__proto__'])('%s is not a source', (name) => {
    expect(load({ 'A.sol': importing(name) }).problems).toMatchObject([{ kind: 'import' }]);
  });

  test('cycles and sources without code are legal', () => {
    const set = load({
      'A.sol': importing('./B.sol', 'E.sol'),
      'B.sol': 'import "./A.sol";',
      'E.sol': '',
      'F.sol': '// x',
    });
    expect(set.problems).toEqual([]);
    expect(set.userUnits.size).toBe(4);
  });

  test('a concatenated file leads back to itself', () => {
    const text =
      'import "./Base.sol"; import {L as M} from "x/L.sol"; import "./All.sol"; contract A is Base {} contract Base {} library L {}';
    expect(load({ 'M.sol': text })).toMatchObject({ problems: [], targets: ['M.sol', 'M.sol', 'M.sol'] });
  });

  test('one pragma after a declaration makes no concatenated file', () => {
    const { problems } = load({ 'M.sol': 'import "./Gone.sol"; contract A {} pragma solidity ^0.8.0;' });
    expect(problems).toMatchObject([{ kind: 'import', line: 1 }]);
  });

  test.each([
    'contract B is Gone {}',
    'contract B { using Gone for uint; }',
    'contract B { function f() public { Gone.g(); } }',
  ])('what a concatenated file lacks is still missing: %s', (use) => {
    const { problems } = load({ 'M.sol': `import "./Base.sol";\nimport "./Gone.sol"; contract Base {} ${use}` });
    expect(problems).toMatchObject([{ kind: 'import', line: 2 }]);
  });
});

test.each([
  ['', 'input', /no code/],
  ['\x7fELF\0\0\x01', 'input', /binary/],
  [' '.repeat(LIMITS.sourceBytes + 1), 'limit', /16 MiB/],
])('unusable source %#', (text, kind, message) => {
  expect(load({ 'A.sol': text })).toMatchObject({
    units: [],
    problems: [{ kind, file: 'A.sol', message: expect.stringMatching(message) }],
  });
});

describe('record validation', () => {
  test('accepts name, nulls and other fields', () => {
    const record = validateRecord({ sources: null, name: 'A', solc: null, runtime: '0x60FF\n', labels: [] });
    expect(record).toEqual({ sources: {}, remappings: [], contract: 'A', runtime: '60ff' });
  });

  test.each([
    [[], /JSON object/],
    [{ runtime: '0x' }, /neither/],
    [{ sources: ['x'] }, /"sources"/],
    [{ sources: { 'A.sol': 1 } }, /"A.sol"/],
    [{ runtime: '60zz' }, /not hex/],
    [{ runtime: '608' }, /odd/],
    [{ runtime: '60', contract: 1 }, /"contract"/],
    [{ runtime: '60', remappings: 'a=b' }, /"remappings"/],
  ])('rejects %j', (record, message) => expect(() => validateRecord(record)).toThrow(message));
});
