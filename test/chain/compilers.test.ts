import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { createTar } from 'nanotar';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { chooseSettings } from '../../src/chain/compile.ts';
import { cached } from '../../src/chain/solc/cache.ts';
import { download } from '../../src/chain/solc/download.ts';
import { bundledCompiler, downloadPath } from '../../src/chain/solc/installed.ts';
import { runCompiler } from '../../src/chain/solc/run.ts';
import { optimize } from '../../src/engine/lazy.ts';
import { profileWithSources } from '../../src/engine/profile.ts';
import { loadTargets } from '../../src/project/targets.ts';
import { folderWith } from '../project/folder.ts';

afterEach(() => vi.unstubAllEnvs());

/** A home folder and a cache with only these files. */
function machineWith(files = {}) {
  const home = folderWith(files);
  for (const name of ['HOME', 'XDG_CACHE_HOME', 'XDG_DATA_HOME', 'SOLASSAY_CACHE']) vi.stubEnv(name, home);
  return home;
}

const contract = (range = '^0.8.0') => `pragma solidity ${range}; contract A {}`;
const optimizer = (enabled, runs = 200) => ({ enabled, runs });

function settingsOf(files, { target = '.', env = {}, ...options } = {}) {
  const [{ sources }] = loadTargets([target], { cwd: folderWith(files), env }).programs;
  return chooseSettings(sources, [sources.units[0]], options);
}

describe('the choice of compiler and settings', () => {
  test('prefers the bundled compiler, then one at hand, then the newest allowed', () => {
    machineWith({ '.svm/0.6.6/solc-0.6.6': '' });
    const versions = ['^0.8.0', '^0.6.0', '^0.7.0', '0.8.9'].map(
      (range) => settingsOf({ 'A.sol': contract(range) }).version,
    );
    expect(versions).toEqual([bundledCompiler().version, '0.6.6', '0.7.6', '0.8.9']);
  });

  test("follows Foundry's profiles, variables and restrictions, and the flags over them", () => {
    const toml = `[profile.default]\nsolc = "0.8.20"\n[profile.ci]\noptimizer_runs = 9\nvia_ir = true
      [profile.ruled]\ncompilation_restrictions = [{ paths = "src/A*", min_optimizer_runs = 5000 }]`;
    const read = (options) => settingsOf({ 'foundry.toml': toml, 'src/A.sol': contract() }, options);
    expect(read({})).toEqual({ version: '0.8.20', optimizer: optimizer(false), viaIR: false, evmVersion: 'shanghai' });
    expect(read({ env: { FOUNDRY_PROFILE: 'ci' } })).toMatchObject({ optimizer: optimizer(true, 9), viaIR: true });
    expect(read({ env: { FOUNDRY_PROFILE: 'ci', FOUNDRY_OPTIMIZER: 'false' } }).optimizer.enabled).toBe(false);
    expect(read({ env: { FOUNDRY_PROFILE: 'ruled' } }).optimizer).toEqual(optimizer(true, 5000));
    expect(read({ solc: '0.8.30', optimizerRuns: 1, hardfork: 'merge' })).toEqual({
      version: '0.8.30',
      optimizer: optimizer(true, 1),
      viaIR: false,
      evmVersion: 'paris',
    });
  });

  test("reads Hardhat's compilers, constants and overrides", () => {
    const config = `const settings: Settings = { optimizer: { enabled: true, runs: 1_000 } }; // solidity: "0.4.11"
      export default { solidity: { compilers: [{ version: '0.6.12' }, { version: "0.8.24", settings }],
        overrides: { "contracts/Big.sol": { version: "0.8.9", settings: { ...settings, viaIR: true } } } } };`;
    const read = (name, range) =>
      settingsOf({ 'hardhat.config.ts': config, [`contracts/${name}.sol`]: contract(range) });
    expect(read('A', '>=0.6.0')).toEqual({
      version: '0.8.24',
      optimizer: optimizer(true, 1000),
      viaIR: false,
      evmVersion: 'paris',
    });
    expect(read('A', '^0.6.0')).toMatchObject({ version: '0.6.12', optimizer: optimizer(false) });
    expect(read('Big', '^0.8.0')).toMatchObject({ version: '0.8.9', optimizer: optimizer(true, 1000), viaIR: true });
  });

  test('takes what Hardhat computes from the last build', () => {
    const input = { sources: { 'contracts/A.sol': {} }, settings: { optimizer: optimizer(true, 77) } };
    const files = {
      'hardhat.config.js': 'module.exports = { solidity: { version: "0.8.19", settings: { optimizer: pick() } } }',
      'artifacts/build-info/1.json': JSON.stringify({ solcVersion: '0.8.19', input }),
      'contracts/A.sol': contract(),
    };
    expect(settingsOf(files)).toMatchObject({ version: '0.8.19', optimizer: optimizer(true, 77) });
  });

  test.each([
    ['settings: { optimizer: pick() }', optimizer(true)],
    ['settings: { optimizer: { enabled: !process.env.COVERAGE, runs: 9 } }', optimizer(true, 9)],
    ['settings: { optimizer: { enabled: true, runs: 10 ** 6 } }', optimizer(true)],
    ['...require("./shared")', optimizer(true)],
  ])('says that it guessed, given %s and no build', async (settings, guess) => {
    const config = `module.exports = { solidity: { version: "${bundledCompiler().version}", ${settings} } }`;
    const cwd = folderWith({ 'hardhat.config.js': config, 'contracts/A.sol': contract() });
    expect((await profileWithSources('.', { cwd, offline: true })).result).toMatchObject({
      status: 'partial',
      problems: [{ kind: 'configuration', message: expect.stringContaining('--optimizer-runs') }],
      contracts: [{ compiler: { optimizer: guess } }],
    });
    expect((await profileWithSources('.', { cwd, offline: true, optimizerRuns: 200 })).result.status).toBe('ok');
  });

  test("keeps Hardhat's literal settings beside a computed version", () => {
    const config =
      'export default { solidity: { version: pick(), settings: { optimizer: { enabled: true, runs: 7 } } } }';
    expect(settingsOf({ 'hardhat.config.js': config, 'contracts/A.sol': contract() }).optimizer.runs).toBe(7);
  });

  test('leaves out the metadata and revert strings that the project leaves out', async () => {
    const bytes = async (toml) => {
      const code = 'contract A { function f() external pure { revert("no"); } }';
      const cwd = folderWith({ 'foundry.toml': `[profile.default]\n${toml}`, 'src/A.sol': code });
      return (await profileWithSources('.', { cwd, env: {}, offline: true })).result.contracts[0].deployment.bytes;
    };
    const full = await bytes('');
    expect(full - (await bytes('bytecode_hash = "none"'))).toBe(41);
    expect(full - (await bytes('cbor_metadata = false'))).toBeGreaterThanOrEqual(53);
    expect(await bytes('revert_strings = "strip"')).toBeLessThan(full);
  });

  test('takes 0.8.1, which npm lacks, only where nothing else will do, and then says how to get it', async () => {
    machineWith();
    expect(['>=0.8.0 <0.8.2', '0.8.1'].map((range) => settingsOf({ 'A.sol': contract(range) }).version)).toEqual([
      '0.8.0',
      '0.8.1',
    ]);
    await expect(runCompiler('0.8.1', '{}', true)).rejects.toThrow(/Foundry or Hardhat.*--solc/);
  });

  test('optimize names --contract when contracts that share code need different compilers', async () => {
    const heir = (name, range) => `pragma solidity ${range}; import "./Base.sol"; contract ${name} is Base {}`;
    const cwd = folderWith({
      'Base.sol': 'contract Base {}',
      'A.sol': heir('A', '^0.8.0'),
      'B.sol': heir('B', '0.5.17'),
    });
    const { problems } = await optimize('.', { cwd, offline: true });
    expect(problems.at(-1).message).toMatch(/^A \(solc 0\.8\.\d+\) and B \(solc 0\.5\.17\).*--contract$/);
  });

  test.each([
    {
      SourceCode: contract(),
      CompilerVersion: 'v0.8.9+commit.e5',
      OptimizationUsed: '1',
      Runs: '5',
      EVMVersion: 'Default',
    },
    { sources: { 'A.sol': { content: contract('0.8.9') } }, settings: { optimizer: optimizer(true, 5) } },
    { sources: { 'A.sol': contract() }, solc: '0.8.9', settings: null, optimizer: optimizer(true, 5) },
  ])('reads the document %j', (document) => {
    const settings = settingsOf({ 'a.json': JSON.stringify(document) }, { target: 'a.json' });
    expect(settings).toEqual({ version: '0.8.9', optimizer: optimizer(true, 5), viaIR: false });
  });
});

test.skipIf(process.platform === 'win32')('runs a native compiler from svm', async () => {
  const home = machineWith({ '.svm/0.8.1/solc-0.8.1': '#!/bin/sh\necho "$1"; cat' });
  chmodSync(join(home, '.svm/0.8.1/solc-0.8.1'), 0o755);
  expect(await runCompiler('0.8.1', '{}', true)).toBe('--standard-json\n{}');
});

describe('the cache', () => {
  const entriesIn = (home) =>
    readdirSync(home, { recursive: true })
      .map((name) => join(home, name))
      .filter((path) => statSync(path).isFile());

  test('answers again, unless the entry is damaged', async () => {
    const home = machineWith();
    expect([await cached('key', async () => 1), await cached('key', async () => 2)]).toEqual([1, 1]);
    const [entry] = entriesIn(home);
    writeFileSync(entry, readFileSync(entry).subarray(0, -3));
    expect([await cached('key', async () => 3), await cached('key', async () => 4)]).toEqual([3, 3]);
  });

  test('stays within its size', async () => {
    const home = machineWith();
    vi.stubEnv('SOLASSAY_CACHE_MB', String(1000 / 2 ** 20));
    for (let key = 0; key < 100; key++) await cached(`${key}`, async () => key);
    const sizes = entriesIn(home).map((path) => statSync(path).size);
    expect(sizes.length).toBeGreaterThan(16);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(1000);
  });
});

describe('fetching', () => {
  /** A registry on this machine that the user's own .npmrc names. `served` may differ from what it vouches for. */
  async function registry(served) {
    const pack = (data) =>
      gzipSync(
        createTar(
          [
            { name: 'package/package.json', data: '{"name":"solc","version":"0.8.2"}' },
            { name: 'package/soljson.js', data },
          ],
          { attrs: { mtime: 0 } },
        ),
      );
    const paths = [];
    const server = createServer((request, response) => {
      paths.push(request.url);
      const integrity = `sha512-${createHash('sha512').update(pack('genuine')).digest('base64')}`;
      const versions = { '0.8.2': { name: 'solc', version: '0.8.2', dist: { tarball: `${url}/solc.tgz`, integrity } } };
      response.end(request.url.endsWith('.tgz') ? pack(served) : JSON.stringify({ name: 'solc', versions }));
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => server.close());
    const url = `http://127.0.0.1:${server.address().port}`;
    for (const name of Object.keys(process.env)) if (/^npm_config_|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
    machineWith({ '.npmrc': `registry=${url}/\nfetch-retries=0` });
    return { url, paths };
  }

  test("obeys the user's npm settings, and not those that npx passes on from the project", async () => {
    const { url, paths } = await registry('genuine');
    vi.stubEnv('npm_config_local_prefix', folderWith({ '.npmrc': `registry=${url}/project/` }));
    vi.stubEnv('npm_config_registry', `${url}/project/`);
    expect(readFileSync((await download('0.8.2')).path, 'utf8')).toBe('genuine');
    expect(new Set(paths)).toEqual(new Set(['/solc', '/solc.tgz']));
  });

  test('keeps nothing that fails the integrity check', async () => {
    await registry('altered');
    await expect(download('0.8.2')).rejects.toThrow(/solc 0\.8\.2 is not installed.*EINTEGRITY/);
    expect(existsSync(downloadPath('0.8.2'))).toBe(false);
  });
});
