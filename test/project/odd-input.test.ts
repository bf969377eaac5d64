import { expect, test } from 'vitest';
import { check } from '../../src/engine/check.ts';
import { loadTargets } from '../../src/project/targets.ts';
import { CODE, folderWith, importing } from './folder.ts';

const checked = (files, target = '.', options = {}) =>
  check(target, { cwd: folderWith({ 'A.sol': CODE, ...files }), env: {}, models: false, ...options });
const problem = (file, text) => [{ file, message: expect.stringContaining(text) }];

test('a source is found and imported whatever the case of its ending', () => {
  expect(checked({ 'B.SOL': importing('./C.Sol'), 'C.Sol': 'contract E {}', 'B.t.SOL': CODE })).toMatchObject({
    status: 'ok',
    files: ['A.sol', 'B.SOL', 'C.Sol'],
  });
});

test.each(['B.sol', 'remappings.txt', 'foundry.toml', 'hardhat.config.js', 'solassay.toml'])(
  '%s in UTF-16 is named as that',
  (name) => {
    expect(checked({ [name]: Buffer.from('\uFEFFa/=b/\r\n', 'utf16le') }).problems).toMatchObject(
      problem(name, 'UTF-16'),
    );
  },
);

test.each([
  ['optimizer = { toString = 1 }', '"optimizer" must be true or false'],
  [`skip = ["${'*a'.repeat(40_000)}"]`, '"skip" takes globs'],
  ['compilation_restrictions = [{ paths = { toString = 1 } }]', '"paths" takes globs'],
])('a setting of the wrong shape is named: %#', (line, message) => {
  expect(checked({ 'foundry.toml': `[profile.default]\n${line}` })).toMatchObject({
    files: ['A.sol'],
    problems: problem('foundry.toml', message),
  });
});

test.each(['// exported\n{}', '```json\n{}\n```'])('%j in a .json file is not taken for Solidity', (text) => {
  expect(checked({ 'a.JSON': text }, 'a.JSON').problems).toMatchObject(problem('a.JSON', 'not valid JSON'));
});

const deep = (open, close) => `${open.repeat(50_000)}1${close.repeat(50_000)}`;

test('JSON of any depth is refused in words', () => {
  expect(checked({ 'a.json': deep('{"result":[', ']}') }, 'a.json').problems).toMatchObject(
    problem('a.json', 'is not'),
  );
  const files = { 'b.json': `{"solassayBaseline": ${deep('[', ']')}}` };
  expect(checked(files, '.', { baseline: 'b.json' }).problems).toMatchObject(problem('b.json', 'not a baseline'));
});

test("the optimizer's details are cut to what solc takes", () => {
  const details = `{"yul": true, "yulDetails": {"optimizerSteps": "u", "more": ${deep('{"a":', '}')}}}`;
  const input = `{"sources": {"A.sol": {"content": "${CODE}"}}, "settings": {"optimizer": {"details": ${details}}}}`;
  const [{ sources }] = loadTargets(['a.json'], { cwd: folderWith({ 'a.json': input }) }).programs;
  expect(sources.settings.optimizer.details).toEqual({ yul: true, yulDetails: { optimizerSteps: 'u' } });
});

test.each([
  ['a very long string', `const a = "${'a'.repeat(15e6)}";`],
  ['a string that is never closed', `"${'\\"'.repeat(200_000)}`],
])("Hardhat's settings are read beside %s", (_, line) => {
  const script = `${line}\nmodule.exports = { paths: { sources: "code" } };`;
  expect(checked({ 'hardhat.config.js': script, 'code/B.sol': CODE }).files).toEqual(['code/B.sol']);
});
