import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { readHardhatSettings } from '../../src/project/hardhat.ts';
import { loadTargets } from '../../src/project/targets.ts';
import { CODE, folderWith, importing } from './folder.ts';

function loadIn(cwd, targets = ['.'], env = {}) {
  const { programs, problems } = loadTargets(targets, { cwd, env });
  const sets = programs.map(({ sources }) => sources);
  const paths = (units) => [...units].map(({ file }) => file.path);
  return {
    programs,
    files: sets.flatMap((set) => paths(set.userUnits)),
    parsed: sets.flatMap((set) => paths(set.units)),
    imports: sets.flatMap((set) => paths(set.imports.values())),
    compiler: sets[0]?.compiler,
    problems: [...problems, ...sets.flatMap((set) => set.problems)],
  };
}
const load = (files, targets?, env?) => loadIn(folderWith(files), targets, env);
const saying = (pattern) => expect.stringMatching(pattern);
const BROKEN = 'contract {';

describe('Foundry', () => {
  const project = {
    'foundry.toml': '[profile.default]\nsolc = "0.8.24"\ngas_limit = 9223372036854775807',
    'src/A.sol': importing('kit/K.sol', '../common/S.sol'),
    'src/lib/Own.sol': CODE,
    'src/A.t.sol': BROKEN,
    'src/mocks/M.sol': BROKEN,
    'common/S.sol': CODE,
    'flat/Old.sol': BROKEN,
    'test/A.t.sol': importing('src/A.sol'),
    'script/Deploy.sol': BROKEN,
    'lib/kit/src/K.sol': CODE,
    'lib/kit/src/Unused.sol': BROKEN,
  };

  test("reports on the user's code, and parses only what that imports", () => {
    expect(load(project)).toMatchObject({
      files: ['src/A.sol', 'src/lib/Own.sol', 'common/S.sol'],
      parsed: ['src/A.sol', 'src/lib/Own.sol', 'lib/kit/src/K.sol', 'common/S.sol'],
      compiler: '0.8.24',
      problems: [],
    });
  });

  test.each([
    [['src/A.sol'], ['src/A.sol']],
    [['test'], ['test/A.t.sol']],
    [['lib/kit/src/K.sol'], ['lib/kit/src/K.sol']],
    [
      ['src', 'src/A.sol', './src/'],
      ['src/A.sol', 'src/lib/Own.sol'],
    ],
  ])("what %j names is the user's", (targets, files) => {
    expect(load(project, targets)).toMatchObject({ files, problems: [] });
  });

  test('paths are shown from the working folder', () => {
    const { files, imports } = loadIn(join(folderWith(project), 'src'), ['A.sol']);
    expect([files, imports]).toEqual([['A.sol'], ['../lib/kit/src/K.sol', '../common/S.sol']]);
  });

  test('profiles, variables and another configuration file choose the sources', () => {
    const files = {
      'foundry.toml': '[profile.default]\nsrc = "a"\n[profile.ci]\nsrc = "b"',
      'other.toml': '[profile.default]\nsrc = "d"',
      ...Object.fromEntries([...'abcd'].map((name) => [`${name}/A.sol`, CODE])),
    };
    const environments = [
      {},
      { FOUNDRY_PROFILE: 'ci' },
      { FOUNDRY_PROFILE: 'ci', FOUNDRY_SRC: 'c' },
      { FOUNDRY_CONFIG: 'other.toml' },
    ];
    expect(environments.map((env) => load(files, ['.'], env).files.join())).toEqual([
      'a/A.sol',
      'b/A.sol',
      'c/A.sol',
      'd/A.sol',
    ]);
  });

  test.each([
    ['"base.toml"', ['core/A.sol']],
    ['{ path = "base.toml", strategy = "replace-arrays" }', ['core/A.sol', 'core/old/deep/B.sol']],
  ])('extends = %s, with skip', (extension, files) => {
    const loaded = load({
      'foundry.toml': `[profile.default]\nextends = ${extension}\nskip = ["Draft*.sol"]`,
      'base.toml': '[profile.default]\nsrc = "core"\nskip = ["core/old/*"]',
      'core/A.sol': CODE,
      'core/DraftA.sol': CODE,
      'core/old/deep/B.sol': CODE,
    });
    expect(loaded).toMatchObject({ files, problems: [] });
  });

  test('remappings: the environment, then remappings.txt, then foundry.toml, then detection', () => {
    const files = {
      'foundry.toml': '',
      'src/A.sol': importing('kit/K.sol'),
      ...Object.fromEntries(['kit', 'toml', 'text', 'env'].map((name) => [`lib/${name}/K.sol`, CODE])),
    };
    const toml = { ...files, 'foundry.toml': '[profile.default]\nremappings = ["kit/=lib/toml"]' };
    const text = { ...toml, 'remappings.txt': '\uFEFFkit/=lib/text/ \r\n\r\n' };
    const runs = [load(files), load(toml), load(text), load(text, ['.'], { FOUNDRY_REMAPPINGS: 'kit/=lib/env/' })];
    expect(runs.map(({ imports }) => imports[0].split('/')[1])).toEqual(['kit', 'toml', 'text', 'env']);
  });

  test('contexts, nested libraries and their remappings, and Soldeer', () => {
    const { imports, problems } = load({
      'foundry.toml': '[dependencies]\nsold = "1.2.0"',
      'remappings.txt': 'v/=lib/v2/\nsrc/old/:v/=lib/v1/',
      'src/A.sol': importing('v/V.sol', 'deep/D.sol', '@kit/K.sol', 'sold/S.sol'),
      'src/old/B.sol': importing('v/V.sol'),
      'lib/v1/V.sol': CODE,
      'lib/v2/V.sol': CODE,
      'lib/kit/remappings.txt': '@kit/=code/',
      'lib/kit/code/K.sol': importing('v1/V.sol'),
      'lib/kit/lib/v1/V.sol': CODE,
      'lib/kit/lib/deep/contracts/D.sol': CODE,
      'dependencies/sold-1.2.0/src/S.sol': CODE,
    });
    expect(problems).toEqual([]);
    expect(imports).toEqual([
      'lib/v2/V.sol',
      'lib/kit/lib/deep/contracts/D.sol',
      'lib/kit/code/K.sol',
      'dependencies/sold-1.2.0/src/S.sol',
      'lib/v1/V.sol',
      'lib/kit/lib/v1/V.sol',
    ]);
  });

  test('a source folder that does not exist is a problem', () => {
    expect(load({ 'foundry.toml': '[profile.default]\nsrc = "Core"', 'code/A.sol': CODE })).toMatchObject({
      files: ['code/A.sol'],
      problems: [{ kind: 'configuration', message: saying(/"Core" does not exist/) }],
    });
  });

  test('broken configuration is a problem, and the code is still read', () => {
    expect(load({ 'foundry.toml': '\nsrc = ', 'remappings.txt': 'oops', 'src/A.sol': CODE })).toMatchObject({
      files: ['src/A.sol'],
      problems: [
        { kind: 'configuration', file: 'foundry.toml', line: 2 },
        { kind: 'configuration', file: 'remappings.txt' },
      ],
    });
  });
});

describe('Hardhat', () => {
  test.each([
    ['module.exports = { solidity: "0.8.9" }', ['contracts'], '0.8.9'],
    ['// paths: { sources: "no" }\n({ url: "http://x", paths: { sources: \'./src\' } })', ['./src'], undefined],
    ['({ paths: { sources: { solidity: ["a", "b"] } }, solidity: { version: "0.8.28" } })', ['a', 'b'], '0.8.28'],
    ['({ solidity: { compilers: [{ version: "0.8.9" }, { version: "0.6.12" }] } })', ['contracts'], undefined],
  ])('reads %s', (text, sources, solc) => {
    const { sources: read, compilers } = readHardhatSettings(text);
    expect([read, compilers.length === 1 ? compilers[0].version : undefined]).toEqual([sources, solc]);
  });

  test('never runs the configuration, and finds sources whose folder it computes', () => {
    const root = folderWith({
      'hardhat.config.js': 'require("fs").writeFileSync(__dirname + "/ran", ""); module.exports = { paths };',
      'core/A.sol': CODE,
    });
    expect(loadIn(root).files).toEqual(['core/A.sol']);
    expect(existsSync(join(root, 'ran'))).toBe(false);
  });

  test('packages up the tree, through pnpm links and exports', () => {
    const store = 'node_modules/.pnpm/kit@1/node_modules';
    const root = folderWith({
      'app/hardhat.config.ts': '',
      'app/contracts/A.sol': importing('kit/K.sol', 'kit/hidden/H.sol'),
      'node_modules/kit': { link: '.pnpm/kit@1/node_modules/kit' },
      [`${store}/kit/package.json`]: '{ "name": "kit", "exports": { "./K.sol": "./src/K.sol" } }',
      [`${store}/kit/src/K.sol`]: importing('@a/inner/I.sol'),
      [`${store}/kit/hidden/H.sol`]: CODE,
      [`${store}/@a/inner/I.sol`]: CODE,
    });
    expect(loadIn(root, ['app'])).toMatchObject({
      files: ['app/contracts/A.sol'],
      imports: [`${store}/kit/src/K.sol`, `${store}/kit/hidden/H.sol`, `${store}/@a/inner/I.sol`],
      problems: [],
    });
  });
});

describe('other layouts', () => {
  test('a mixed repository has both source folders', () => {
    const { files } = load({ 'foundry.toml': '', 'hardhat.config.js': '', 'src/A.sol': CODE, 'contracts/B.sol': CODE });
    expect(files).toEqual(['contracts/B.sol', 'src/A.sol']);
  });

  test("each of a monorepo's projects has its own rules", () => {
    const member = (name) => ({
      [`${name}/foundry.toml`]: `[profile.default]\nremappings = ["kit/=../node_modules/${name}-kit/"]`,
      [`${name}/src/A.sol`]: importing('kit/K.sol'),
      [`node_modules/${name}-kit/K.sol`]: CODE,
    });
    expect(load({ ...member('a'), ...member('b') })).toMatchObject({
      files: ['a/src/A.sol', 'b/src/A.sol'],
      imports: ['node_modules/a-kit/K.sol', 'node_modules/b-kit/K.sol'],
    });
  });

  test("in a bare folder, lib may hold the user's libraries or dependencies", () => {
    const { files, imports } = load({
      'A.sol': importing('kit/K.sol'),
      'lib/math/M.sol': CODE,
      'lib/kit/src/K.sol': CODE,
    });
    expect([files, imports]).toEqual([['A.sol', 'lib/math/M.sol'], ['lib/kit/src/K.sol']]);
  });

  test.each(['@openzeppelin/contracts', 'solady/src', '@uniswap/v4-core/src'])(
    "inside %s, its files are the user's",
    (name) => {
      const folder = resolve('node_modules', name);
      const files = readdirSync(folder, { recursive: true }).filter(
        (file) => file.endsWith('.sol') && !file.startsWith('test/'),
      );
      const loaded = loadIn(folder);
      expect([loaded.files, loaded.problems]).toEqual([files.sort(), []]);
    },
  );
});

describe('bad input', () => {
  test.each([
    ['', /empty/],
    [Buffer.from('\uFEFFcontract A {}', 'utf16le'), /not saved as UTF-8/],
    [Buffer.alloc(LIMITS.sourceBytes + 1, ' '), /16 MiB/],
    [{ link: 'Bad.sol' }, /too many symbolic links/],
    [{ link: 'Gone.sol' }, /no such file/],
    [{ link: '.' }, /loops back/],
  ])('file %# is a problem, and the rest is read', (content, message) => {
    expect(load({ 'A.sol': CODE, 'Bad.sol': content })).toMatchObject({
      files: ['A.sol'],
      problems: [{ file: 'Bad.sol', message: saying(message) }],
    });
  });

  test('nothing outside the project is read, nor any other kind of file', () => {
    const root = folderWith({
      'outside/S.sol': CODE,
      'outside/base.toml': '',
      'app/foundry.toml': '[profile.default]\nextends = "../outside/base.toml"\nremappings = ["up/=../outside/"]',
      'app/.env': 'KEY=1',
      'app/node_modules/fake': { link: '../../outside' },
      'app/src/Link.sol': { link: '../../outside/S.sol' },
      'app/src/A.sol': importing('../../outside/S.sol', 'up/S.sol', './Link.sol', 'fake/S.sol', '../.env'),
    });
    const { parsed, problems } = loadIn(root, ['app']);
    expect(parsed).toEqual(['app/src/A.sol']);
    expect(problems.map(({ message }) => /outside the project|not a .sol/.exec(message)?.[0])).toEqual([
      ...Array(6).fill('outside the project'),
      'not a .sol',
    ]);
  });

  test.each([
    ['absent', /no such file/],
    ['.', /no .sol file/],
    [`0x${'11'.repeat(20)}`, /is an address/],
  ])('the target %s', (target, message) => {
    expect(load({ 'test/A.sol': CODE }, [target]).problems).toMatchObject([
      { kind: 'input', message: saying(message) },
    ]);
  });
});

describe('documents', () => {
  const sources = { 'src/A.sol': { content: importing('k/B.sol') }, 'lib/k/B.sol': { content: CODE } };
  const input = { language: 'Solidity', sources, settings: { remappings: ['k/=lib/k/'] } };
  const answer = (SourceCode) => ({
    status: '1',
    result: [{ SourceCode, ContractName: 'D', CompilerVersion: 'v0.8.9+commit.e5' }],
  });
  const loadDocument = (value) =>
    load({ 'Doc.txt': typeof value === 'string' ? value : JSON.stringify(value) }, ['Doc.txt']);
  const both = ['lib/k/B.sol', 'src/A.sol'];

  test.each([
    ['standard JSON', input, both, undefined],
    ['double braces', `\uFEFF{${JSON.stringify(input)}}\r\n`, both, undefined],
    ['a map of files', sources, both, undefined],
    ['Etherscan, flat', answer(CODE), ['D.sol'], '0.8.9'],
    ['Etherscan, wrapped', answer(`{${JSON.stringify(input)}}`), both, '0.8.9'],
    ['Sourcify', { stdJsonInput: input, compilation: { compilerVersion: '0.8.9+commit.e5' } }, both, '0.8.9'],
    ['build-info', { solcVersion: '0.8.9', input, output: {} }, ['src/A.sol'], '0.8.9'],
    [
      'Hardhat 3 build-info',
      {
        userSourceNameMap: {},
        input: { sources: { 'project/A.sol': { content: CODE }, 'npm/k@1/B.sol': { content: CODE } } },
      },
      ['A.sol'],
      undefined,
    ],
  ])('%s', (_, value, files, compiler) => expect(loadDocument(value)).toMatchObject({ files, compiler, problems: [] }));

  test.each([
    ['0x60806040\n', 'Doc'],
    ['60806040', 'Doc'],
    [{ contractName: 'A', deployedBytecode: '0x60806040' }, 'A'],
    [{ abi: [], deployedBytecode: { object: '0x60806040' } }, 'Doc'],
    [{ evm: { deployedBytecode: { object: '60806040' } } }, 'Doc'],
  ])('bytecode in %j', (value, contract) =>
    expect(loadDocument(value).programs).toMatchObject([{ runtime: '60806040', contract }]),
  );

  test.each([
    ['{ "sources": ', /not valid JSON/],
    [{ name: 'package' }, /is not solc's/],
    [answer(''), /no verified source/],
    [{ status: '0', result: 'Max rate limit reached' }, /rate limit/],
    [{ ...input, language: 'Vyper' }, /Vyper/],
    [{ sources: { 'A.sol': { urls: ['A.sol'] } } }, /no "content"/],
    [{ deployedBytecode: '0x' }, /no deployed bytecode/],
    ['0x608', /odd/],
  ])('refuses %j', (value, message) =>
    expect(loadDocument(value).problems).toMatchObject([{ file: 'Doc.txt', message: saying(message) }]),
  );

  test('sources of several documents stay apart', () => {
    const text = JSON.stringify(answer(CODE));
    expect(load({ 'a.json': text, 'b.json': text }, ['a.json', 'b.json']).files).toEqual([
      'a.json/D.sol',
      'b.json/D.sol',
    ]);
  });
});
