import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { checkWithSources } from '../../src/engine/check.ts';
import { RULES } from '../../src/rules/index.ts';
import { folderWith } from '../project/folder.ts';
import { checked, flawed, linesOf, RULE } from './support.ts';

const PROJECT = { 'foundry.toml': '', 'src/A.sol': flawed('A'), 'src/old/B.sol': flawed('B') };
const found = ({ findings }) =>
  findings.filter(({ rule }) => rule === RULE).map(({ file, severity }) => `${file} ${severity}`);
const BOTH = ['src/A.sol high', 'src/old/B.sol high'];

test.each([
  ['exclude = ["src/old/"]', ['src/A.sol high'], { files: 1 }],
  ['include = ["**/B.sol"]', ['src/old/B.sol high'], { files: 1 }],
  [`rules.${RULE} = "off"`, [], { rules: 2 }],
  [`rules.${RULE} = "info"`, [], { rules: 2 }],
  [`rules = { "acme/absent" = "off" }`, BOTH, { rules: 0 }],
  [
    `rules.${RULE} = "low"\n[[overrides]]\npaths = ["src/old"]\nrules.${RULE} = "high"`,
    ['src/old/B.sol high', 'src/A.sol low'],
    { lowered: 1 },
  ],
])('%s', (toml, findings, suppressed) => {
  const result = checked({ ...PROJECT, 'solassay.toml': `\uFEFF${toml}\r\n` });
  expect([result.problems, found(result)]).toEqual([[], findings]);
  expect(result.suppressed).toMatchObject(suppressed);
});

test('an excluded file is not read, unless it is named', () => {
  const files = { ...PROJECT, 'src/old/C.sol': 'contract {', 'solassay.json': '{"exclude":["src/old"]}' };
  expect(checked(files)).toMatchObject({ status: 'ok', files: ['src/A.sol'] });
  expect(found(checked(files, {}, 'src/old/B.sol'))).toEqual(['src/old/B.sol high']);
});

test('a note can be raised', () => {
  const { id, bad } = RULES.find(({ severity }) => severity === 'info');
  expect(linesOf(checked({ 'A.sol': bad }), id)).toEqual([]);
  expect(linesOf(checked({ 'A.sol': bad, 'solassay.toml': `rules.${id} = "low"` }), id)).not.toEqual([]);
});

test('the options of a run', () => {
  expect(found(checked(PROJECT, { exclude: ['src/old'] }))).toEqual(['src/A.sol high']);
  expect(checked(PROJECT, { skip: [RULE] }).suppressed.rules).toBe(2);
  expect(checked(PROJECT, { only: ['tx-origin'] }).findings).toEqual([]);
  expect(checked(PROJECT, { only: ['txorigin'] })).toMatchObject({
    status: 'partial',
    problems: [{ message: /txorigin/ }],
  });
  const files = { ...PROJECT, 'solassay.toml': `rules.${RULE} = "off"`, 'ci.json': '{}' };
  expect(found(checked(files, { config: 'ci.json' }))).toEqual(BOTH);
});

test('each project has its own file, from any working folder, and the strictest threshold holds', () => {
  const cwd = folderWith({
    'a/solassay.toml': `failOn = "none"\nrules.${RULE} = "off"`,
    'a/src/A.sol': flawed('A'),
    'b/solassay.toml': 'failOn = "low"',
    'b/B.sol': flawed('B'),
  });
  const run = (folder) => checkWithSources('.', { cwd: `${cwd}/${folder}`, models: false });
  expect(['.', 'a/src'].map(run).map(({ result, failOn }) => [found(result), failOn])).toEqual([
    [['b/B.sol high'], 'low'],
    [[], 'none'],
  ]);
});

test.each([
  [{ 'solassay.toml': 'exlude = []' }, /unknown key "exlude"; the keys are failOn, baseline/],
  [{ 'solassay.toml': `exclude = ["src/old"]\nrules.reentrncy = "off"` }, /"rules.reentrncy" is no rule/],
  [{ 'solassay.toml': 'rules.reentrancy = "severe"' }, /"rules.reentrancy": .*"high"/],
  [{ 'solassay.toml': '[[overrides]]\npaths = []\nrules = {}\nrule = 1' }, /unknown key "overrides.0.rule"/],
  [{ 'solassay.toml': 'exclude = "src"' }, /"exclude": .*expected array/],
  [{ 'solassay.toml': 'exclude = [' }, /TOML/],
  [{ 'solassay.json': '{' }, /not valid JSON/],
  [{ 'solassay.json': '{}', 'solassay.toml': '' }, /keep one/],
  [{ '.git/HEAD': '', 'solassay.toml': 'baseline = "../base.json"' }, /outside the project/],
  [{ 'solassay.toml': 'baseline = "gone.json"' }, /baseline is not used: .*no such file/],
])('a fault in %j is named, and hides nothing', (files, message) => {
  const result = checked({ ...PROJECT, ...files });
  expect([result.status, found(result)]).toEqual(['partial', BOTH]);
  expect(result.problems).toEqual([
    expect.objectContaining({ kind: 'configuration', message: expect.stringMatching(message) }),
  ]);
});

test('the published schema takes what the command takes', () => {
  const accepts = new Ajv().compile(JSON.parse(readFileSync('dist/configuration.schema.json', 'utf8')));
  const rules = { [RULE]: 'off', 'acme/mine': 'low' };
  expect(accepts({ $schema: 'x', failOn: 'none', rules, overrides: [{ paths: ['a'], rules }] })).toBe(true);
  for (const wrong of [{ exlude: [] }, { rules: { reentrncy: 'off' } }, { rules: { [RULE]: 'severe' } }])
    expect(accepts(wrong)).toBe(false);
});
