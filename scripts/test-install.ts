// Installs the built package outside the checkout, from its tarball and from its last commit, and uses it as a user would.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import manifest from '../package.json' with { type: 'json' };

const NODE_VERSIONS = [20, 24];
const MOST_BYTES = { packed: 5e6, unpacked: 16e6 };
const SHIPPED =
  /^(?:dist\/|docs\/|examples\/|editors\/neovim\/|weights\/\w+\.(?:json|weights)$|build\/kernels\.wasm$|(?:README|CHANGELOG)\.md$|LICENSE$|package\.json$)/;

const LIBRARY_USER = `import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { check, optimize, type OptimizeResult, scan, type Severity } from 'solassay';

const { findings, contracts } = check('staking');
const worst: Severity | undefined = findings[0]?.severity;
assert.equal(worst, 'high');
assert.ok(contracts.every(({ gas, risk }) => gas && risk));
// @ts-expect-error: the types are real ones
check('staking').absent;

const result: OptimizeResult = await optimize('absent', { offline: true });
assert.equal(result.status, 'failed');

writeFileSync('in.jsonl', JSON.stringify({ id: 'a', sources: { 'A.sol': 'contract A {}' } }));
assert.equal((await scan(['in.jsonl'], { out: process.stdout, threads: 1 })).statuses.ok, 1);
`;

const scratch = mkdtempSync(join(tmpdir(), 'solassay install '));

async function run(program: string, args: string[], cwd: string, { status = 0, env = {} } = {}) {
  const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 26 };
  const done = await promisify(execFile)(program, args, options).catch((error) => error);
  const { code = 0, stdout, stderr }: { code?: number; stdout: string; stderr: string } = done;
  assert.equal(code, status, `${args.join(' ')} in ${cwd}\n${stdout}${stderr}`);
  return { stdout, stderr };
}

function npm(args: string[], cwd: string) {
  assert.ok(process.env.npm_execpath, 'start this with `npm run test:install`');
  return run(process.execPath, [process.env.npm_execpath, ...args], cwd);
}

async function projectWith(name: string, ...install: string[]): Promise<string> {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "private": true }');
  await npm(['install', '--prefer-offline', '--no-audit', '--no-fund', ...install], folder);
  return folder;
}

async function nodeOf(major: number): Promise<string> {
  if (process.versions.node.startsWith(`${major}.`)) return process.execPath;
  const installed = join(await projectWith(`node ${major}`, `node@${major}`), 'node_modules/node');
  return join(installed, JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8')).bin.node);
}

async function pack(): Promise<string> {
  const [{ filename, size, unpackedSize, files }] = JSON.parse(
    (await npm(['pack', '--json', '--ignore-scripts', '--pack-destination', scratch], '.')).stdout,
  );
  const paths: string[] = files.map(({ path }: { path: string }) => path);
  console.log(`The tarball has ${paths.length} files: ${size} bytes, and ${unpackedSize} unpacked.`);
  assert.deepEqual(
    paths.filter((path) => !SHIPPED.test(path)),
    [],
  );
  assert.ok(size < MOST_BYTES.packed && unpackedSize < MOST_BYTES.unpacked, 'the package has grown past its limit');

  const code = paths.filter((path) => /^dist\/.*\.c?js$/.test(path)).map((path) => readFileSync(path, 'utf8'));
  assert.ok(!code.some((text) => text.includes(resolve('.'))), 'the build holds the path of this checkout');
  const isLoaded = (name: string) => code.some((text) => new RegExp(`(?:from ?|\\()"${name}["/]`).test(text));
  const dependencies = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies });
  assert.deepEqual(
    dependencies.filter((name) => !isLoaded(name)),
    [],
    'dependencies that nothing loads',
  );
  return join(scratch, filename);
}

async function use(project: string, node: string, hasOptional: boolean): Promise<void> {
  // A cache of its own makes each run start the compiler. The path is how the installed command finds Node.
  const env = {
    SOLASSAY_CACHE: mkdtempSync(join(scratch, 'cache-')),
    PATH: [join(project, 'node_modules/.bin'), dirname(node), process.env.PATH].join(delimiter),
  };
  const solassay = async (args: string, status: number) => {
    const { stdout, stderr } = await run('solassay', args.split(' '), project, { status, env });
    assert.equal(stderr, '');
    return stdout;
  };
  assert.match(await solassay('check staking', 1), /high reentrancy \(likely\)/);
  assert.match(await solassay('check staking --format html', 1), /^<!doctype html>/);
  assert.match(await solassay('optimize staking --offline', 0), /^Accepted \d+ rewrite/m);
  const { findings, deep } = JSON.parse(await solassay('check staking Proved.sol --deep --offline --format json', 1));
  assert.equal(findings[0].confidence, 'confirmed');
  assert.equal(deep.assertions[0].verdict, hasOptional ? 'holds' : 'unknown');
  await run(node, ['use.mjs'], project, { env });
}

async function install(name: string, hasOptional: boolean, source: string): Promise<string[]> {
  const types = `@types/node@${manifest.devDependencies['@types/node']}`;
  const project = await projectWith(name, source, types, ...(hasOptional ? [] : ['--omit=optional']));
  assert.equal(existsSync(join(project, 'node_modules/z3-solver')), hasOptional);

  cpSync('examples/staking', join(project, 'staking'), { recursive: true });
  writeFileSync(join(project, 'staking/solassay.toml'), 'failOn = "high"');
  writeFileSync(
    join(project, 'Proved.sol'),
    'pragma solidity ^0.8.0; contract P { function f(uint a) public pure { require(a > 5); assert(a > 4); } }',
  );
  writeFileSync(join(project, 'use.mts'), LIBRARY_USER);
  const strict = '--strict --module nodenext --target es2023 --lib es2023 --types node use.mts';
  await run(process.execPath, [resolve('node_modules/typescript/bin/tsc'), ...strict.split(' ')], project);

  for (const [at, node] of (await nodes).entries()) {
    await use(project, node, hasOptional);
    console.log(
      `From ${name}, ${hasOptional ? 'with' : 'without'} optional packages, it runs on Node ${NODE_VERSIONS[at]}.`,
    );
  }
  return readdirSync(join(project, 'node_modules/solassay'));
}

process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const tarball = await pack();
const nodes = Promise.all(NODE_VERSIONS.map(nodeOf));
const [packed, cloned] = await Promise.all([
  install('the tarball', false, tarball),
  install('git', true, `git+${pathToFileURL('.').href}`),
]);
assert.deepEqual(cloned, packed);
