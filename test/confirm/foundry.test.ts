import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commentText, stringLiteral } from '../../src/confirm/foundry/spelling.ts';
import { solassay } from '../cli/run.ts';
import { folderWith } from '../project/folder.ts';
import { TWINS } from './contracts.ts';

/** The status and the reason of each test, by the contract that it is about. */
function forgeTest(root) {
  const forge = resolve('node_modules/@foundry-rs/forge/bin.mjs');
  const flags = ['test', '--json', '--offline', '--use', resolve('test/confirm/solc-shim.cjs')];
  const run = spawnSync(process.execPath, [forge, ...flags], {
    cwd: root,
    encoding: 'utf8',
    env: { PATH: process.env.PATH, HOME: root },
  });
  expect(run.stdout, run.stderr).toMatch(/^{/);
  return Object.entries(JSON.parse(run.stdout)).flatMap(([suite, { test_results }]) =>
    Object.values(test_results).map(({ status, reason }) => ({
      contract: /:([A-Za-z]+)_/.exec(suite)[1],
      status,
      reason,
    })),
  );
}

test('each emitted test fails under forge, and passes once the flaw is fixed', () => {
  const root = folderWith({ 'foundry.toml': '[profile.default]\nsrc = "src"', 'src/Twins.sol': TWINS.flawed });
  const run = solassay(['check', '--emit-tests', 'test', '--format', 'json', '--no-models'], root);
  const evidence = JSON.parse(run.stdout).findings.flatMap((finding) => finding.evidence ?? []);
  evidence.sort((first, second) => first.contract.localeCompare(second.contract));
  expect(run.status).toBe(1);
  expect(evidence.map(({ contract }) => contract)).toEqual(['Bank', 'Coin', 'Pool', 'Refunds', 'Safe']);
  expect(evidence.map(({ test }) => test)).toEqual(readdirSync(join(root, 'test')).map((file) => join('test', file)));

  expect(forgeTest(root)).toEqual(
    evidence.map(({ contract, harm }) => ({ contract, status: 'Failure', reason: harm })),
  );
  writeFileSync(join(root, 'src/Twins.sol'), TWINS.fixed);
  expect(forgeTest(root)).toEqual(evidence.map(({ contract }) => ({ contract, status: 'Success', reason: null })));
});

test('a scan keeps each record’s tests inside the folder, and never replaces a file', () => {
  const sources = { 'Twins.sol': TWINS.flawed.slice(0, TWINS.flawed.indexOf('contract Safe')) };
  const root = folderWith({ 'in.jsonl': JSON.stringify({ id: '../outside', sources }) });
  const scan = () =>
    JSON.parse(solassay(['scan', 'in.jsonl', '--emit-tests', 'tests', '--threads', '1', '--no-models'], root).stdout);
  const { test: path } = scan().findings[0].evidence;
  expect(path).toMatch(/^tests\/[\da-f]{16}\/Bank_reentrancy_\w+\.t\.sol$/);
  writeFileSync(join(root, path), 'edited');
  expect(scan().deep.skipped).toEqual([`${path} holds another test, and was left as it is.`]);
  expect(readFileSync(join(root, path), 'utf8')).toBe('edited');
});

test('no text can leave its literal or comment', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom('"', '\\', '\n', '\r', '*', '/', 'a', 'é', '\u202e', '😀') }),
      (text) => {
        const literal = stringLiteral(text);
        expect(literal).toMatch(/^"([^"\\\n\r]|\\x[\da-f]{2})*"$/);
        expect(decodeURIComponent(literal.slice(1, -1).replaceAll('\\x', '%'))).toBe(text);
        expect(commentText(text)).not.toMatch(/[^ -~]|\*\//);
      },
    ),
    { seed: 7 },
  );
});
