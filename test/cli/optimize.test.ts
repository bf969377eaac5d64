import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../project/folder.ts';
import { solassay } from './run.ts';

const TALLY = `// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Tally {
    uint256 public total;
    uint256 internal step = 2;

    function addAll(uint256[] calldata amounts) external {
        require(amounts.length < 100, "Tally: too many amounts");
        // Größe: each amount counts twice.
        for (uint256 i; i < amounts.length; ++i) {
            add(amounts[i] * step);
        }
    }

    function add(uint256 amount) private {
        total += amount;
    }
}
`;
const SAVED = `\uFEFF${TALLY.replaceAll('\n', '\r\n')}`;

function optimize(files, ...flags) {
  const cwd = folderWith(files);
  const run = solassay(['optimize', '--format', 'json', ...flags], cwd);
  return { ...JSON.parse(run.stdout), exit: run.status, read: (name) => readFileSync(join(cwd, name), 'utf8') };
}

test('the printed diff and --write give the same file, with its own line ends', () => {
  const cwd = folderWith({ 'Tally.sol': SAVED });
  const { stdout, status } = solassay(['optimize'], cwd);
  expect(status).toBe(0);
  expect(readFileSync(join(cwd, 'Tally.sol'), 'utf8')).toBe(SAVED);
  expect(stdout).toMatch(/--allow layout .* 1 more rewrite/);
  expect(stdout).toMatch(/--allow errors .* 1 more rewrite/);
  execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd, input: stdout });

  const result = optimize({ 'Tally.sol': SAVED }, '--write');
  const written = result.read('Tally.sol');
  expect(written).toBe(readFileSync(join(cwd, 'Tally.sol'), 'utf8'));
  expect(written).toMatch(/^\uFEFF(.*\r\n)*$/);
  expect(written).toContain('// Größe: each amount counts twice.');
  expect(result.written).toEqual(['Tally.sol']);
  expect(result.rewrites).toContainEqual(
    expect.objectContaining({ rule: 'storage-write-in-loop', line: 11, level: 'safe', accepted: true }),
  );
  const [{ before, after }] = result.contracts[0].functions;
  expect(after).toBeLessThan(before - 100);
});

test('--allow widens the rewrites', () => {
  const result = optimize({ 'Tally.sol': TALLY }, '--write', '--allow', 'layout,errors');
  expect(result.read('Tally.sol')).toMatch(/constant step[\s\S]*revert \w+\(\);/);
  expect(result.levels).toEqual([]);
  const { before, after } = result.contracts[0].deploy;
  expect(after).toBeLessThan(before - 20_000);
});

test('an heir in a file that was not named keeps a variable from becoming constant', () => {
  const heir =
    'import "./Tally.sol"; contract Heir is Tally { function set(uint256 value) external { step = value; } }';
  const result = optimize({ 'Tally.sol': TALLY, 'Heir.sol': heir }, 'Tally.sol', '--write', '--allow', 'layout');
  expect(result.status).toBe('ok');
  expect(result.contracts.map(({ name }) => name)).toEqual(['Heir']);
  expect(result.read('Tally.sol')).toContain('uint256 internal step = 2;');
  expect(result.read('Heir.sol')).toBe(heir);
});

test('code whose bytecode decides an address is left alone', () => {
  const factory = `${TALLY}contract Factory { function make(bytes32 salt) external returns (Tally) { return new Tally{salt: salt}(); } }`;
  const result = optimize({ 'Tally.sol': factory }, '--write', '--contract', 'Tally');
  expect(result.read('Tally.sol')).toBe(factory);
  expect(result.rewrites.map(({ reason }) => reason)).toContainEqual(expect.stringMatching(/decides an address/));
});

test("a compile error shows solc's message, and an independent file is still optimized", () => {
  const broken = 'pragma solidity ^0.8.20;\ncontract Broken { function f() external { uint8 x = 300; } }';
  const result = optimize({ 'Broken.sol': broken, 'Tally.sol': TALLY }, '--write');
  expect(result).toMatchObject({ exit: 2, status: 'partial', written: ['Tally.sol'] });
  expect(result.problems).toMatchObject([
    { file: 'Broken.sol', line: 2, message: expect.stringContaining('TypeError') },
  ]);
});

test('a contract that cannot be deployed is named with the cause, and its file is left alone', () => {
  const text = `${TALLY}contract Stuck { constructor() { revert("never"); } }`;
  const result = optimize({ 'Tally.sol': text }, '--write');
  expect(result).toMatchObject({ exit: 2, status: 'partial', diff: '' });
  expect(result.problems).toMatchObject([{ kind: 'deploy', message: expect.stringMatching(/Stuck.*never/) }]);
  expect(result.read('Tally.sol')).toBe(text);
});

test('a missing compiler is named', () => {
  const result = optimize({ 'Tally.sol': TALLY }, '--write', '--offline', '--solc', '0.8.99');
  expect(result).toMatchObject({ exit: 2, status: 'failed', written: [] });
  expect(result.problems[0].message).toMatch(/Tally.*0\.8\.99/);
});

test('turning the optimizer on is advised apart from the savings', () => {
  const result = optimize({ 'foundry.toml': '[profile.default]\noptimizer = false', 'src/Tally.sol': TALLY });
  const [{ change, deploy }] = result.settings;
  expect(change).toMatch(/optimizer on/);
  expect(deploy.before).toBe(result.contracts[0].deploy.after);
  expect(deploy.after).toBeLessThan(deploy.before * 0.9);
});

test('excluded files and suppressed rules are left alone', () => {
  const suppressed = `${TALLY}// solassay-disable-file all -- audited as it stands\n`;
  const files = { 'solassay.toml': 'exclude = ["vendor"]', 'vendor/Tally.sol': TALLY, 'Tally.sol': suppressed };
  const result = optimize(files, '--write');
  expect(result).toMatchObject({ status: 'ok', written: [], contracts: [{ file: 'Tally.sol' }] });
  expect(result.rewrites.map(({ reason }) => reason)).toContainEqual(expect.stringMatching(/turns the rule off/));
});

test.each([
  ['absent/report.txt', /cannot write absent.report.txt: no such file/],
  ['.', /it is a folder/],
  ['Report.sol', /named like a source file/],
])('with --out %s, which cannot take the report, --write changes nothing', (out, message) => {
  const cwd = folderWith({ 'Tally.sol': TALLY });
  const run = solassay(['optimize', '--write', '--out', out], cwd);
  expect(run).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(readFileSync(join(cwd, 'Tally.sol'), 'utf8')).toBe(TALLY);
});
