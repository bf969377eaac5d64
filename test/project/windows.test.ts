import { afterAll, expect, test, vi } from 'vitest';
import { check } from '../../src/engine/check.ts';
import { writeTests } from '../../src/engine/deep-tests.ts';
import { pathOf, Workspace } from '../../src/lsp/workspace.ts';
import { ALL_RULES } from '../../src/rules/index.ts';
import { flawed } from '../triage/support.ts';

/** A temporary folder plays Windows: it has a folder for each drive and host, and its names ignore case. */
const windows = vi.hoisted(() => {
  const fs = process.getBuiltinModule('node:fs');
  const { join, win32 } = process.getBuiltinModule('node:path');
  const root = fs.realpathSync(fs.mkdtempSync(join(process.getBuiltinModule('node:os').tmpdir(), 'solassay-')));
  const asked = [];
  const isOwn = (path) => typeof path === 'string' && /^(?:\w:|\\\\\w+\\)/.test(path);
  const stored = (path) => {
    asked.push(path);
    const names = win32.resolve(path).replace(/^\\\\/, '%').split('\\').filter(Boolean);
    return names.reduce((folder, name) => {
      const present = fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder) : [];
      return join(folder, present.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name);
    }, root);
  };
  const shown = (path) => win32.resolve(`${path.slice(root.length + 1).replace('%', '//')}/`);
  const translating =
    (call) =>
    (path, ...rest) =>
      call(isOwn(path) ? stored(path) : path, ...rest);
  const calls = Object.entries(fs).flatMap(([name, call]) =>
    name.endsWith('Sync') ? [[name, translating(call)]] : [],
  );
  const realpathSync = (path) => (isOwn(path) ? shown(fs.realpathSync(stored(path))) : fs.realpathSync(path));
  realpathSync.native = realpathSync;
  return { root, asked, fs: { ...fs, ...Object.fromEntries(calls), realpathSync }, path: win32 };
});

vi.mock('node:fs', () => windows.fs);
vi.mock('node:path', () => ({ ...windows.path }));
vi.mock('node:url', async (original) => {
  const url = await original();
  return {
    ...url,
    fileURLToPath: (href) => url.fileURLToPath(href, { windows: true }),
    pathToFileURL: (path) => url.pathToFileURL(path, { windows: true }),
  };
});

const FILES = {
  'C:\\Work\\My App\\.git\\HEAD': '',
  'C:\\Work\\My App\\foundry.toml': '[profile.default]\r\nsrc = "src"\r\n',
  'C:\\Work\\My App\\remappings.txt': 'base/=lib/base/src/\r\nother/=lib\\base\\src/\r\n',
  'C:\\Work\\My App\\solassay.toml': 'exclude = ["src/vendor"]\r\n',
  'C:\\Work\\My App\\lib\\base\\src\\Base.sol': 'contract Base {}',
  'C:\\Work\\My App\\node_modules\\@scope\\kit\\Kit.sol': 'contract Kit {}',
  'C:\\Work\\My App\\src\\Main.sol':
    'import "base/Base.sol"; import "other/BASE.sol"; import "@scope/kit/Kit.sol"; import "./deep/Flawed.sol"; contract Main is Base, Kit {}',
  'C:\\Work\\My App\\src\\deep\\Flawed.sol': flawed().replaceAll('\n', '\r\n'),
  'C:\\Work\\My App\\src\\vendor\\Vendor.sol': 'contract Vendor {}',
  'C:\\Work\\My App\\test\\Main.t.sol': 'contract MainTest {}',
  'D:\\Loose\\A.sol': 'contract A {}',
  'D:\\Reaching\\foundry.toml': `[profile.default]
    extends = '//host/share/base.toml'
    libs = ['\\\\host\\share']
    remappings = ['far/=//host/share/']`,
  'D:\\Reaching\\solassay.toml': "baseline = '//host/share/baseline.json'",
  'D:\\Reaching\\src\\A.sol': 'import "//host/share/B.sol"; import "far/B.sol"; contract A {}',
  '\\\\host\\share\\B.sol': 'import "./C.sol"; contract B is C {}',
  '\\\\host\\share\\C.sol': 'contract C {}',
};
for (const [path, text] of Object.entries(FILES)) {
  windows.fs.mkdirSync(windows.path.dirname(path), { recursive: true });
  windows.fs.writeFileSync(path, text);
}
afterAll(() => windows.fs.rmSync(windows.root, { recursive: true }));

const APP = 'C:\\Work\\My App';
const OWN = ['src/Main.sol', 'src/deep/Flawed.sol'];
const run = (targets, options = {}) => check(targets, { cwd: APP, env: {}, models: false, ...options });

test('a project is read with its imports and configuration, and shown with forward slashes', () => {
  const { status, problems, files, findings, suppressed } = run('.');
  expect({ status, problems, files }).toEqual({ status: 'ok', problems: [], files: OWN });
  expect(findings[0].file).toBe('src/deep/Flawed.sol');
  expect(suppressed.files).toBe(1);
});

test('case and separators in a target or the working folder change nothing', () => {
  const expected = run('src');
  expect(run('.\\SRC\\', { cwd: 'c:/work/my app/' })).toEqual(expected);
  expect(run(['c:\\WORK\\My App\\src', 'src/MAIN.sol'])).toEqual(expected);
});

test('a glob on the command line may have backslashes', () => {
  expect(run('.', { exclude: ['.\\src\\deep\\'] }).files).toEqual(['src/Main.sol']);
});

test('a target on another drive keeps its drive, its configuration and its fingerprints', () => {
  expect(run('D:\\Loose')).toMatchObject({ status: 'ok', files: ['D:/Loose/A.sol'] });
  const far = run(APP, { cwd: 'D:\\Loose' });
  expect(far.files).toEqual(OWN.map((file) => `C:/Work/My App/${file}`));
  expect(far.findings.map(({ fingerprint }) => fingerprint)).toEqual(run('.').findings.map((one) => one.fingerprint));
});

test('a network share is read when the user names it, and never because a project does', () => {
  expect(run('\\\\host\\share\\B.sol')).toMatchObject({ status: 'ok', files: ['//host/share/B.sol'] });
  windows.asked.length = 0;
  expect(run('.', { cwd: 'D:\\Reaching' })).toMatchObject({ status: 'partial', files: ['src/A.sol'] });
  expect(windows.asked.filter((path) => path.startsWith('\\\\'))).toEqual([]);
});

test("the language server finds a file by VS Code's spelling of its URI", () => {
  const workspace = new Workspace(ALL_RULES);
  workspace.changeFolders([{ uri: 'file:///c%3A/work/My%20App' }]);
  const path = pathOf('file:///c%3A/work/My%20App/src/main.sol');
  expect(workspace.subjectAt(path)).toMatchObject({ cwd: APP, name: 'src/Main.sol' });
  expect(workspace.uriOf(path)).toBe('file:///C:/Work/My%20App/src/Main.sol');
});

test('an emitted test is named with forward slashes, and is still its own after Git has changed its line ends', () => {
  const result = { findings: [{ fingerprint: 'f', evidence: {} }], deep: { skipped: [] }, problems: [] };
  const emit = () =>
    writeTests(result, new Map([['f', { file: 'A.t.sol', text: 'a\nb\n' }]]), { emitTests: 'out\\tests', cwd: APP });
  expect(emit().findings[0].evidence.test).toBe('out/tests/A.t.sol');
  windows.fs.writeFileSync(`${APP}\\out\\tests\\A.t.sol`, 'a\r\nb\r\n');
  expect(emit().deep.skipped).toEqual([]);
});
