import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkRecord } from '../../src/engine/check-record.ts';
import { fetchCorpus } from '../../src/engine/fetch/fetch.ts';
import { BIN } from '../cli/run.ts';
import { folderWith } from '../project/folder.ts';
import { flawed, linesOf } from '../triage/support.ts';
import { address, KEY, NODE_KEY, REPLIES, services } from './services.ts';

const [A, B, OLD, IDLE, VYPER, UNVERIFIED, LOGIC] = [1, 2, 3, 4, 5, 6, 7].map(address);
const account = (more) => ({ on: 'sourcify', source: flawed(), transactions: 50, ...more });
const ACCOUNTS = {
  [A]: account({ implementations: [LOGIC] }),
  [B]: account({ on: 'etherscan', implementations: [LOGIC] }),
  [OLD]: account({ solc: '0.7.6' }),
  [IDLE]: account({ transactions: 49 }),
  [VYPER]: account({ language: 'Vyper', code: '00' }),
  [LOGIC]: account({ transactions: 0 }),
};
const FILTERS = { solcRange: '>=0.8.0', minTransactions: 50 };
const LIST = `\uFEFF"Txhash","ContractAddress"\r\n"0x${'1'.repeat(64)}","${A}"\r\n\r\n# ${LOGIC}\r\n${[OLD, IDLE, VYPER, UNVERIFIED, B, A].join('\r\n')}`;

function workplace(files = {}) {
  const cwd = folderWith({ list: LIST, ...files });
  const [list, out] = [join(cwd, 'list'), join(cwd, 'out.jsonl')];
  const lines = (suffix = '') =>
    readFileSync(out + suffix, 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { cwd, out, lines, run: (options) => fetchCorpus(list, { out, ...FILTERS, ...options }) };
}

test('the filters keep what they should, and the records can be checked', async () => {
  const { withKey, requests } = await services(ACCOUNTS);
  const { run, lines } = workplace();
  expect(await run(withKey)).toEqual({ listed: 6, earlier: 0, fetched: 2, skipped: 4, failed: 0 });
  expect(lines()).toMatchObject([
    { id: `1:${LOGIC}`, origin: 'Sourcify', contract: 'A', settings: { optimizer: { runs: 7 } } },
    { address: A, implementations: [LOGIC] },
    { address: B, origin: 'Etherscan' },
  ]);
  expect(
    lines('.skipped')
      .map(({ reason }) => reason)
      .join(),
  ).toMatch(/0\.7\.6.*fewer than 50.*Vyper.*not verified/);
  expect(lines().map((record) => linesOf(checkRecord(record, { models: false })))).toEqual([[3], [3], [3]]);
  expect(requests.filter(({ url }) => url.pathname.endsWith(LOGIC))).toHaveLength(1);
});

test('an implementation that was listed and filtered out still gets its record, or a reason', async () => {
  const { withKey } = await services({ ...ACCOUNTS, [B]: account({ implementations: [OLD] }) });
  const { run, lines } = workplace({ list: [LOGIC, A, B].join('\n') });
  await run(withKey);
  expect(lines().map((record) => record.address)).toEqual([LOGIC, A, B]);
  expect(lines('.skipped').at(-1)).toMatchObject({ id: `1:${OLD}`, reason: expect.stringContaining('0.7.6') });
});

test('a run goes on after any cut, asks for nothing twice, and takes up what other filters skipped', async () => {
  const { withKey, requests } = await services(ACCOUNTS);
  const { run, out } = workplace();
  await run(withKey);
  const whole = readFileSync(out, 'utf8');
  for (const length of [0, 3, 200, whole.indexOf('\n'), whole.indexOf('\n') + 1, whole.length - 9, whole.length - 1]) {
    writeFileSync(out, whole.slice(0, length));
    await run(withKey);
    expect(readFileSync(out, 'utf8')).toBe(whole);
  }
  requests.length = 0;
  expect([await run(withKey), requests]).toMatchObject([{ earlier: 6 }, []]);
  expect(await run({ ...withKey, minTransactions: 1 })).toMatchObject({ earlier: 2, fetched: 1, skipped: 3 });
});

test('a spent allowance stops the run, and the next one loses nothing', async () => {
  let allowance = 2;
  const limited = (service) =>
    service === 'etherscan' && allowance-- <= 0 ? REPLIES.notOk('Max daily rate limit reached') : undefined;
  const { withKey } = await services(ACCOUNTS, limited);
  const { run, lines } = workplace();
  expect(await run(withKey)).toMatchObject({ fetched: 1, skipped: 3, failed: 1 });
  allowance = 100;
  expect(await run(withKey)).toMatchObject({ earlier: 4, fetched: 1, skipped: 1, failed: 0 });
  expect(lines().map((record) => record.address)).toEqual([LOGIC, A, B]);
});

test('requests keep to the rate', async () => {
  const { options, requests } = await services(ACCOUNTS);
  const start = performance.now();
  await workplace().run({ ...options, minTransactions: 0, rate: 10 });
  expect(requests).toHaveLength(7);
  for (const [count, { at }] of requests.entries()) expect(at - start).toBeGreaterThanOrEqual(100 * count);
});

test.each([
  [{ 'out.jsonl': '{"id":"mine","sources":{}}\n' }, {}, /line 1 .* not written by fetch/],
  [{ 'out.jsonl': 'my notes' }, {}, /not written by fetch/],
  [{ 'out.jsonl': '{"id":"1:a","fetchVersion":2}\n' }, {}, /version 2/],
  [{ list: `${A}\n0x12\n` }, {}, /list:2 holds no address/],
  [{}, { solcRange: 'new' }, /no range/],
  [{}, { etherscanKey: '' }, /needs a key/],
])('%j with %j is refused before any request', async (files, options, message) => {
  const { withKey, requests } = await services(ACCOUNTS);
  const { run, cwd } = workplace(files);
  await expect(run({ ...withKey, ...options })).rejects.toThrow(message);
  expect(requests).toEqual([]);
  for (const [name, text] of Object.entries(files)) expect(readFileSync(join(cwd, name), 'utf8')).toBe(text);
});

test('the commands', async () => {
  const { options, requests } = await services(ACCOUNTS);
  const { cwd, lines } = workplace();
  const env = {
    SOLASSAY_SOURCIFY_URL: options.sourcify,
    SOLASSAY_ETHERSCAN_URL: options.etherscan,
    ETHERSCAN_API_KEY: KEY,
  };
  const solassay = (...args) =>
    new Promise((resolve) =>
      execFile(process.execPath, [BIN, ...args, '--rate', '1000'], { cwd, env }, (error, stdout, stderr) =>
        resolve(`${error?.code ?? 0} ${stdout}${stderr}`),
      ),
    );
  expect(await solassay(B, '--chain', '1', '--offline')).toMatch(/^2 .*--offline forbids/);
  expect(await solassay(B)).toMatch(/^2 .*needs its chain/);
  expect(await solassay(B.slice(0, -2), '--chain', '1')).toMatch(/^2 .*is no address/);
  for (const flag of ['--rcp=http://127.0.0.1/', '--rpc=127.0.0.1/'])
    expect(await solassay(B, '--chain', '1', flag + NODE_KEY)).toMatch(new RegExp(`^2 error(?![^]*${NODE_KEY})`));
  expect(requests).toEqual([]);
  expect(await solassay(B, '--chain', '1')).toMatch(new RegExp(`^1 [^]*${LOGIC}/src/A.sol:3[^]*is a proxy for`));
  expect(await solassay('fetch', 'list', '--chain', '1', '--out', 'out.jsonl')).toBe(
    '0 Of 6 listed: 5 fetched, 1 skipped, 0 done earlier.\n',
  );
  expect(lines()).toHaveLength(6);
});
