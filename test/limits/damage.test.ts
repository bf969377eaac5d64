import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { solassay } from '../cli/run.ts';
import { folderWith } from '../project/folder.ts';
import { contentsOf, FLAWED, inShell, isLinux } from './run.ts';

const DAMAGE = {
  'cut short': (bytes: Buffer) => bytes.subarray(0, bytes.length >> 1),
  'overwritten in the middle': (bytes: Buffer) => bytes.fill(0x55, bytes.length >> 1, (bytes.length >> 1) + 64),
};

/** Checks the example with a copy of the package in which the files that match are damaged. */
function checkWithDamaged(folder: string, pattern: RegExp, damage) {
  const root = folderWith({
    'package.json': readFileSync('package.json'),
    node_modules: { link: resolve('node_modules') },
  });
  const isNeeded = (path: string) => !/dist.(types|report)|\.cache/.test(path);
  for (const name of ['dist', 'weights', 'build'])
    cpSync(name, join(root, name), { recursive: true, filter: isNeeded });
  const paths = readdirSync(join(root, folder)).flatMap((name) => (pattern.test(name) ? join(root, folder, name) : []));
  expect(paths).not.toEqual([]);
  for (const path of paths) writeFileSync(path, damage(readFileSync(path)));
  const args = [join(root, 'dist/solassay.cjs'), 'examples/staking', '--format', 'json'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  return { status, stderr, result: JSON.parse(stdout) };
}

const whole = JSON.parse(solassay(['examples/staking', '--format', 'json']).stdout);
const rulesOf = ({ findings }) => findings.map(({ rule, fingerprint }) => [rule, fingerprint]);

describe.each(Object.entries(DAMAGE))('%s', (_, damage) => {
  test("V8's bytecode costs only time", () => {
    expect(checkWithDamaged('dist', /\.bytecode$/, damage)).toEqual({ status: 1, stderr: '', result: whole });
  });

  test.each(['gasgat', 'gdsan'])('the weights of %s are named, and the findings are kept', (model) => {
    const { status, result } = checkWithDamaged('weights', new RegExp(`^${model}.weights$`), damage);
    expect([status, rulesOf(result)]).toEqual([2, rulesOf(whole)]);
    expect(result.problems).toMatchObject([
      { kind: 'input', message: expect.stringContaining(`${model}.weights is damaged`) },
    ]);
  });

  test('a baseline accepts nothing, and is left as it is', () => {
    const cwd = folderWith({ 'A.sol': FLAWED });
    solassay(['--no-models', '--write-baseline', 'base.json'], cwd);
    const text = readFileSync(join(cwd, 'base.json'));
    writeFileSync(join(cwd, 'base.json'), damage(text));
    const before = contentsOf(cwd);
    const { status, stdout } = solassay(['--no-models', '--baseline', 'base.json', '--format', 'json'], cwd);
    const { problems, findings } = JSON.parse(stdout);
    expect([status, problems]).toMatchObject([
      2,
      [{ file: 'base.json', message: expect.stringContaining('baseline') }],
    ]);
    expect(findings.length).toBeGreaterThanOrEqual(40);
    expect(contentsOf(cwd)).toEqual(before);
  });
});

test.runIf(isLinux)('a cached compiler that is cut short is named, with the remedy', () => {
  const script = readFileSync(createRequire(import.meta.url).resolve('solc/soljson.js'));
  const cache = folderWith({ 'compilers/soljson-v0.8.28.cjs': DAMAGE['cut short'](script) });
  const args = ['profile', '--offline', '--contract', 'C0', '--format', 'json'];
  const { status, stdout } = inShell('"$@"', args, folderWith({ 'A.sol': FLAWED }), {
    SOLASSAY_CACHE: cache,
    HOME: cache,
  });
  expect([status, JSON.parse(stdout).problems]).toMatchObject([
    2,
    [{ message: expect.stringMatching(/soljson-v0.8.28.cjs.{0,200}delete it/) }],
  ]);
});
