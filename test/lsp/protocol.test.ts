import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { Range } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { check } from '../../src/engine/check.ts';
import { folderWith } from '../project/folder.ts';
import { startEditor } from './client.ts';
import { BASE, GUARD, heir, TALLY, VAULT } from './sources.ts';

const capabilities = {
  textDocument: { hover: { contentFormat: ['markdown'] }, codeAction: { disabledSupport: true } },
  workspace: {
    workspaceFolders: true,
    workspaceEdit: { documentChanges: true },
    codeLens: { refreshSupport: true },
    didChangeWatchedFiles: { dynamicRegistration: true },
  },
  window: { workDoneProgress: true },
};

// One server serves all tests, each in a workspace folder of its own.
const editor = await startEditor('/', { capabilities, hasFolder: false });
const requests = [];
const handlers = { onProgress: (_token) => {} };
editor.connection.onRequest((method, params) => {
  requests.push({ method, params });
  return method === 'workspace/applyEdit' ? { applied: true } : null;
});
editor.connection.onUnhandledProgress(({ token, value }) => value.kind === 'report' && handlers.onProgress(token));
await editor.connection.sendNotification('initialized', {});
afterAll(async () => expect(await editor.stop()).toBe(0));

const notify = (method, params) => editor.connection.sendNotification(method, params);
const codes = (diagnostics) => diagnostics.map(({ code }) => code);
const asked = (method) => requests.filter((request) => request.method === method).map(({ params }) => params);
const edited = (text, edits) => TextDocument.applyEdits(TextDocument.create('', '', 0, text), edits);

async function project(files) {
  const root = folderWith(files);
  const folder = [{ uri: editor.uri(root), name: 'project' }];
  await notify('workspace/didChangeWorkspaceFolders', { event: { added: folder, removed: [] } });
  const opened = [];
  onTestFinished(async () => {
    for (const file of opened) await editor.close(file);
    await notify('workspace/didChangeWorkspaceFolders', { event: { added: [], removed: folder } });
    handlers.onProgress = () => {};
  });
  const open = async (name, text?) => {
    opened.push(join(root, name));
    await editor.open(join(root, name), text);
    await editor.settled(join(root, name));
    return join(root, name);
  };
  return { root, open };
}

describe('diagnostics', () => {
  test('a finding has its span, in UTF-16 units, and its trace as related places', async () => {
    const text = VAULT.replace('(bool ok', '/* é😀 */ (bool ok').replaceAll('\n', '\r\n');
    const file = await (await project({ 'Vault é.sol': text })).open('Vault é.sol');
    const found = (await editor.settled(file)).find(({ code }) => code === 'reentrancy');
    const document = TextDocument.create('', '', 0, text);
    expect(found.severity).toBe(1);
    expect(document.getText(found.range)).toBe('msg.sender.call{value: balances[msg.sender]}("")');
    expect(
      found.relatedInformation.map(({ location }) => [location.uri, document.getText(location.range)]),
    ).toContainEqual([editor.uri(file), 'balances[msg.sender] = 0;']);
  });

  test('they follow unsaved edits, survive half-typed code, and go when the file is closed', async () => {
    const file = await (await project({ 'Vault.sol': VAULT })).open('Vault.sol');
    await editor.edit(file, '    function half(uint a) external { if (a > \n', Range.create(3, 0, 3, 0));
    const broken = await editor.first(file);
    expect(codes(broken)).toContain('syntax');
    expect(broken.find(({ code }) => code === 'reentrancy').range.start.line).toBe(6);
    await editor.edit(file, VAULT.replace('balances[msg.sender]}("")', '0, gas: 0}("")').replace(/.*= 0;\n/, ''));
    expect(codes(await editor.first(file))).not.toContain('reentrancy');
    await editor.edit(file, VAULT);
    expect(codes(await editor.first(file))).toContain('reentrancy');
    await editor.close(file);
    expect(await editor.settled(file)).toEqual([]);
  });

  test('an heir decides a finding in its base, which then stays put while the base is edited', async () => {
    const { open } = await project({ 'Base.sol': BASE, 'Heir.sol': heir(GUARD) });
    const [base, child] = [await open('Base.sol'), await open('Heir.sol')];
    const high = (diagnostics) => diagnostics.filter(({ severity }) => severity === 1);
    expect(high(await editor.settled(base))).toEqual([]);
    const from = editor.published.length;
    await editor.edit(child, heir(''));
    expect(high(await editor.settled(base))).toHaveLength(1);
    expect(editor.published[from].uri).toBe(editor.uri(child));

    await editor.edit(base, '\n\n', Range.create(1, 0, 1, 0));
    const first = await editor.first(base);
    expect(high(first)[0].range.start).toEqual({ line: 6, character: 8 });
    expect(await editor.settled(base)).toEqual(first);
  });

  test('a file that is not saved yet is checked and can be imported', async () => {
    const { open } = await project({ 'Heir.sol': heir('') });
    const child = await open('Heir.sol');
    expect(codes(await editor.settled(child))).toContain('import');
    const base = await open('Base.sol', BASE);
    expect(codes(await editor.settled(child))).not.toContain('import');
    expect(codes(await editor.settled(base))).toContain('unprotected-selfdestruct');
  });

  test('a change on disk counts once the editor tells of it', async () => {
    const { root, open } = await project({ 'Base.sol': BASE, 'Heir.sol': heir('') });
    const base = await open('Base.sol');
    rmSync(join(root, 'Heir.sol'));
    await notify('workspace/didChangeWatchedFiles', {
      changes: [{ uri: editor.uri(join(root, 'Heir.sol')), type: 3 }],
    });
    expect(codes(await editor.settled(base))).not.toContain('unprotected-selfdestruct');
    expect(asked('client/registerCapability').flatMap(({ registrations }) => registrations)).toContainEqual(
      expect.objectContaining({ method: 'workspace/didChangeWatchedFiles' }),
    );
  });

  test('the configuration applies, its faults are shown, and tests are not reported on', async () => {
    const files = { 'Vault.sol': VAULT, 'test/Vault.sol': VAULT, 'solassay.toml': '[rules]\nreentrancy = "medium"' };
    const { root, open } = await project(files);
    const file = await open('Vault.sol');
    expect(await editor.settled(file)).toContainEqual(expect.objectContaining({ code: 'reentrancy', severity: 2 }));
    expect(await editor.settled(await open('test/Vault.sol'))).toEqual([]);
    writeFileSync(join(root, 'solassay.toml'), 'rulez = 1');
    await notify('textDocument/didSave', editor.about(file));
    expect((await editor.settled(file))[0].message).toMatch(/^solassay.toml: unknown key "rulez"/);
  });

  test('a file outside every folder is checked alone, and a document that is no file is left alone', async () => {
    const file = join(folderWith({ 'Vault.sol': VAULT }), 'Vault.sol');
    const textDocument = { uri: 'git:/Vault.sol', languageId: 'solidity', version: 1, text: VAULT };
    await notify('textDocument/didOpen', { textDocument });
    await editor.open(file);
    expect(codes(await editor.settled(file))).toContain('reentrancy');
    expect(editor.published.map(({ uri }) => uri)).not.toContain(textDocument.uri);
    await editor.close(file);
  });
});

test('hover gives the page of the rule at a finding, and nothing elsewhere', async () => {
  const file = await (await project({ 'Vault.sol': VAULT })).open('Vault.sol');
  const hover = (line) =>
    editor.connection.sendRequest('textDocument/hover', { ...editor.about(file), position: { line, character: 30 } });
  expect((await hover(5)).contents.value).toMatch(/\(reentrancy, SWC-107.*Remedy: .*```solidity/s);
  expect(await hover(0)).toBeNull();
});

test("lenses give check's predictions, and are refreshed when another file changes them", async () => {
  const base = 'pragma solidity ^0.8.20;\ncontract Base { uint a; uint b; function _f() internal { } }';
  const user = 'import "./Base.sol";\ncontract User is Base {\n  function f() external { _f(); }\n}';
  const { root, open } = await project({ 'Tally.sol': TALLY, 'Base.sol': base, 'User.sol': user });
  const { functions } = check('.', { cwd: root }).contracts.find(({ name }) => name === 'Tally').gas;
  const lenses = await editor.lenses(await open('Tally.sol'));
  expect(lenses.map(({ range, command }) => [range.start.line + 1, command.title])).toEqual(
    functions
      .toSorted((first, second) => first.line - second.line)
      .map(({ line, gas }) => [line, expect.stringContaining(`about ${gas.toLocaleString('en')} gas, and `)]),
  );

  const [userFile, baseFile] = [await open('User.sol'), await open('Base.sol')];
  const [before, refreshes] = [await editor.lenses(userFile), asked('workspace/codeLens/refresh').length];
  await editor.edit(baseFile, base.replace('{ }', '{ a++; b++; }'));
  expect(await editor.lenses(userFile)).not.toEqual(before);
  expect(asked('workspace/codeLens/refresh')).toHaveLength(refreshes + 1);
});

test.each(['here', 'in this file'])('the action that suppresses a finding %s hides it', async (where) => {
  const text = VAULT.replaceAll('\n', '\r\n');
  const file = await (await project({ 'Vault.sol': text })).open('Vault.sol');
  const action = (await editor.actions(file, 5)).find(({ title }) => title === `Suppress reentrancy ${where}`);
  const after = edited(text, action.edit.changes[editor.uri(file)]);
  expect(after).not.toMatch(/[^\r]\n/);
  await editor.edit(file, after);
  expect(codes(await editor.settled(file)).filter((code) => /reentrancy|suppression/.test(code))).toEqual([]);
});

describe('verify and apply', () => {
  async function start(text) {
    const { open } = await project({ 'Tally.sol': 'pragma solidity ^0.8.20; contract Saved {}' });
    const file = await open('Tally.sol', text);
    const { range } = (await editor.settled(file)).find(({ message }) => message.includes('total'));
    const { command } = (await editor.actions(file, range.start.line)).find(({ command }) => command);
    const before = asked('workspace/applyEdit').length;
    const run = async () => ({
      applied: await editor.connection.sendRequest('workspace/executeCommand', command),
      edits: asked('workspace/applyEdit').slice(before),
      message: editor.messages.at(-1),
    });
    return { file, run };
  }

  test("tests that finding's rewrite on the unsaved text, and sends it for that version", async () => {
    const text = TALLY.replaceAll('\n', '\r\n');
    const { file, run } = await start(text);
    const { applied, edits, message } = await run();
    expect(message).toMatch(
      /^Applied, and tested against the old code on \d+ transactions. It saves [1-9][\d,]* gas on/,
    );
    const [{ textDocument, edits: changes }] = edits[0].edit.documentChanges;
    expect([applied, textDocument]).toEqual([true, { uri: editor.uri(file), version: 1 }]);
    const after = edited(text, changes);
    expect(after).not.toMatch(/total \+= |[^\r]\n/);
    expect(after).toContain('count += values[i] % 7;');
    expect(readFileSync(file, 'utf8')).toContain('Saved');
  });

  test('makes no edit if the text changed meanwhile, and typing is answered during the test', async () => {
    const { file, run } = await start(TALLY);
    let wasAnswered = false;
    handlers.onProgress = async () => {
      handlers.onProgress = () => {};
      await editor.edit(file, `\n${TALLY}`);
      wasAnswered = (await editor.first(file)).length > 0;
    };
    const message = 'Not applied: Tally.sol changed while the rewrite was being tested.';
    expect(await run()).toEqual({ applied: false, edits: [], message });
    expect(wasAnswered).toBe(true);
  });

  test('gives the reason for a refusal', async () => {
    const { run } = await start(TALLY.replace('uint256 public count;', 'uint256 public count = "text";'));
    expect(await run()).toEqual({
      applied: false,
      edits: [],
      message: expect.stringMatching(/Tally.sol:4.*convertible/),
    });
  });

  test('can be cancelled', async () => {
    const { run } = await start(TALLY);
    handlers.onProgress = (token) => notify('window/workDoneProgress/cancel', { token });
    expect(await run()).toEqual({ applied: false, edits: [], message: 'Not applied: it was cancelled.' });
  });
});
