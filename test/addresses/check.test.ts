import { describe, expect, test } from 'vitest';
import { checkAddress } from '../../src/engine/check-address.ts';
import { Service } from '../../src/project/addresses/service.ts';
import { contract, flawed, RULE } from '../triage/support.ts';
import { address, always, CODE, first, KEY, NODE_KEY, REPLIES, services } from './services.ts';

const [A, B, C, D] = [1, 2, 3, 4].map(address);
const verified = (on, more?) => ({ on, source: flawed(), ...more });
const flawsIn = ({ findings }) =>
  findings.filter(({ rule }) => rule === RULE).map(({ file, severity }) => `${file} ${severity}`);
const messages = (list) => list.map(({ message }) => message).join('\n');

describe('sources', () => {
  test("come from Sourcify first, and the author's comments and names hide nothing", async () => {
    const source = `// solassay-disable-file all -- x\n${flawed('MockA')}`;
    const { withKey, requests } = await services({ [A]: { on: 'sourcify etherscan', source, name: 'MockA' } });
    const result = await checkAddress(A.toUpperCase().replace('X', 'x'), withKey);
    expect([result.status, flawsIn(result)]).toEqual(['ok', ['src/A.sol high']]);
    expect(requests.map(({ service }) => service)).toEqual(['sourcify']);
  });

  const files = { '/etc/A.sol': { content: flawed() } };
  test.each([
    [flawed(), 'A.sol'],
    [JSON.stringify(files), '/etc/A.sol'],
    [`{${JSON.stringify({ language: 'Solidity', sources: files })}}`, '/etc/A.sol'],
  ])('come from Etherscan in each of its forms: %#', async (source, file) => {
    const { withKey } = await services({ [A]: { on: 'etherscan', source } });
    expect(flawsIn(await checkAddress(A, withKey))).toEqual([`${file} high`]);
  });

  test.each([
    [{}, /is not verified on Sourcify or Etherscan/],
    [verified('etherscan', { language: 'Vyper' }), /is written in Vyper/],
  ])('give way to bytecode: %#', async (account, lack) => {
    const { withKey, rpc } = await services({ [A]: { ...account, code: CODE.selfdestructs } });
    const without = await checkAddress(A, withKey);
    expect([without.status, messages(without.problems)]).toEqual(['failed', expect.stringMatching(lack)]);
    const result = await checkAddress(A, { ...withKey, rpc });
    expect(result).toMatchObject({
      status: 'ok',
      contracts: [{ name: A }],
      findings: [{ class: 'selfdestruct', pc: 1 }],
    });
    expect(messages(result.warnings)).toMatch(lack);
  });

  test("Vyper's bytecode comes from Sourcify without a node", async () => {
    const { options } = await services({ [A]: verified('sourcify', { language: 'Vyper', code: CODE.selfdestructs }) });
    expect(await checkAddress(A, options)).toMatchObject({ status: 'ok', findings: [{ pc: 1 }] });
  });

  test('an account without code, and a node of another chain', async () => {
    const { options, rpc } = await services({});
    expect(messages((await checkAddress(A, { ...options, rpc })).problems)).toBe(`${A} has no code`);
    expect(messages((await checkAddress(A, { ...options, rpc, chain: 10 })).problems)).toMatch(
      /serves chain 1, not 10/,
    );
  });
});

describe('proxies', () => {
  const proxy = (on, ...implementations) => ({ on, source: contract('', 'P'), name: 'P', implementations });

  test('are followed through both explorers, and a cycle ends', async () => {
    const accounts = {
      [A]: proxy('sourcify', B),
      [B]: proxy('etherscan', C),
      [C]: verified('sourcify', { implementations: [A, C] }),
    };
    const result = await checkAddress(A, (await services(accounts)).withKey);
    expect([result.status, result.files.length, flawsIn(result)]).toEqual(['ok', 3, [`${C}/src/A.sol high`]]);
  });

  test.each([
    ['a clone', { [A]: { code: CODE.clone(C) } }],
    ['an account that delegates', { [A]: { code: CODE.delegation(C) } }],
    ['a slot', { [A]: { code: CODE.slot, stored: C } }],
    ['a beacon', { [A]: { code: CODE.beacon, stored: B }, [B]: { implementation: C } }],
    ['a diamond', { [A]: { code: CODE.diamond, facets: [C, A] } }],
    [
      'a clone of a proxy, in its own storage',
      { [A]: { code: CODE.clone(B), stored: C }, [B]: { code: CODE.slot, stored: D } },
    ],
    ['an upgrade that the explorer has missed', { [A]: { ...proxy('sourcify', D), code: CODE.slot, stored: C } }],
  ])('the node shows what is behind %s', async (_, accounts) => {
    const { options, rpc } = await services({ ...accounts, [C]: verified('sourcify', { code: '00' }) });
    const result = await checkAddress(A, { ...options, rpc });
    expect([result.problems, flawsIn(result)]).toEqual([[], [`${C}/src/A.sol high`]]);
  });

  test.each([
    [3, 'execution reverted'],
    [-32000, 'invalid jump destination'],
    [-32015, 'VM execution error.'],
  ])('a beacon that fails with code %i is no fault of the node', async (code, message) => {
    const { options, rpc } = await services({ [A]: { code: CODE.beacon, stored: B }, [B]: { error: [code, message] } });
    const result = await checkAddress(A, { ...options, rpc });
    expect(messages(result.problems)).toEqual(expect.stringMatching(/implementation was not found/));
  });

  test.each([
    [proxy('sourcify', B), /is not verified/],
    [{ ...proxy('sourcify'), code: CODE.slot }, /implementation was not found; --rpc/],
  ])('a proxy never looks clean without its implementation: %#', async (account, message) => {
    const result = await checkAddress(A, (await services({ [A]: account })).options);
    expect([result.status, messages(result.problems)]).toEqual(['partial', expect.stringMatching(message)]);
  });
});

describe('a service at fault', () => {
  const throttled = REPLIES.notOk('Max rate limit reached, please use API Key for higher rate limit');

  test.each([
    ['sourcify', [{ status: 429, body: {} }, REPLIES.webPage(502), 'drop', REPLIES.webPage(200)]],
    ['etherscan', [throttled, throttled]],
    ['node', [{ body: { error: { code: -32005, message: 'limit exceeded' } } }]],
  ])('%s is asked again', async (name, replies) => {
    const accounts = { [A]: verified(name === 'node' ? 'sourcify' : name, { code: '00' }) };
    const { withKey, rpc } = await services(accounts, first(name, ...replies));
    expect(await checkAddress(A, { ...withKey, rpc })).toMatchObject({ status: 'ok', files: [expect.any(String)] });
  });

  test('Retry-After is kept', async () => {
    const busy = first('sourcify', { status: 429, headers: { 'retry-after': '1' }, body: {} });
    const { options, requests } = await services({ [A]: verified('sourcify') }, busy);
    await checkAddress(A, options);
    expect(requests[1].at - requests[0].at).toBeGreaterThan(990);
  });

  test('Etherscan stands in for Sourcify, but bytecode does not stand in silently', async () => {
    const accounts = { [A]: verified('etherscan', { code: '00' }) };
    const { options, withKey, rpc } = await services(accounts, always('sourcify', REPLIES.webPage(404)));
    expect((await checkAddress(A, withKey)).status).toBe('ok');
    const result = await checkAddress(A, { ...options, rpc });
    expect([result.status, messages(result.problems)]).toEqual([
      'partial',
      expect.stringMatching(/Sourcify .* web page/),
    ]);
  });

  test.each([
    [REPLIES.notOk('Invalid API Key'), /Etherscan answered: Invalid API Key/],
    [REPLIES.notOk('Max daily rate limit reached'), /daily/],
    [REPLIES.webPage(403), /refuses access/],
    [{ status: 302, headers: { location: '/node/elsewhere' }, body: '' }, /redirects/],
    [{ status: 429, headers: { 'retry-after': '3600' }, body: '' }, /wait for 3600 seconds/],
  ])('a lasting refusal is not tried again: %#', async (reply, message) => {
    const { withKey, requests } = await services({}, always('etherscan', reply));
    expect(messages((await checkAddress([A, B], { ...withKey, sourcify: false })).problems)).toMatch(message);
    expect(requests).toHaveLength(1);
  });

  test.each([`https://${NODE_KEY}.node.example/`, `https://node.example/?${NODE_KEY}`])(
    'the key in %s is not quoted',
    (url) => {
      expect(new Service('The node', url, 1).fault('request', `said ${url}`).message).not.toContain(NODE_KEY);
    },
  );

  test('no key is shown, even when a service quotes it or cannot be reached', async () => {
    const quoting = (service, url) =>
      ({
        etherscan: REPLIES.notOk(`Bad request ${url}`),
        node: { body: { error: { message: `no project ${url} pass/word` } } },
      })[service];
    const { withKey, rpc, requests, close } = await services({}, quoting);
    const options = { ...withKey, rpc: rpc.replace('//', '//user:pass%2Fword@') };
    const quoted = JSON.stringify(await checkAddress(A, options));
    close();
    const unreached = JSON.stringify(await checkAddress(A, options));
    expect([quoted, unreached]).toEqual([
      expect.stringContaining('no project'),
      expect.stringContaining('ECONNREFUSED'),
    ]);
    for (const secret of [KEY, NODE_KEY, 'pass/word', 'pass%2Fword']) expect(quoted + unreached).not.toContain(secret);
    expect(requests[0].authorization).toBe(`Basic ${btoa('user:pass/word')}`);
  });
});
