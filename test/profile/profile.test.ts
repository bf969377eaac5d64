import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { CONTRACT } from '../../src/chain/evm/accounts.ts';
import { withChain } from '../../src/chain/evm/chain.ts';
import { Session } from '../../src/chain/evm/session.ts';
import { explore } from '../../src/chain/explore.ts';
import { readScenario } from '../../src/chain/scenario.ts';
import type { ProfileResult } from '../../src/core/profile-result.ts';
import { profileProgram } from '../../src/engine/profile.ts';
import { feeOf } from '../../src/profile/contract.ts';
import { fitGrowth } from '../../src/profile/growth.ts';
import { loadRecordSources } from '../../src/project/record.ts';
import { formatProfile } from '../../src/report/profile.ts';
import { callsOf, prepare } from '../chain/running.ts';

const AIRDROP = `contract Base {
  mapping(address => uint) balance;
  uint total = 1;
  event Paid(address to);
  function drop(address[] calldata to) external {
    for (uint i; i < to.length; i++) {
      balance[to[i]] += 1;
      emit Paid(to[i]);
    }
  }
}
contract Airdrop is Base {
  function clear() external { total = 0; }
  function never() external { require(total > total, "closed"); total = 2; }
}`;

const run = (sources, options = {}) =>
  profileProgram({ sources: loadRecordSources({ sources }) }, { effort: 0.3, offline: true, ...options });
const named = ({ contracts }, signature) => contracts[0].functions.find((entry) => entry.signature === signature);
const sum = (figures) => figures.reduce((total, figure) => total + figure, 0);

describe('profile', () => {
  let result: ProfileResult;
  beforeAll(async () => {
    result = await run({ 'A.sol': AIRDROP }, { gasPrice: 80 });
  });

  test('runs the heir alone, and says why a function was not reached', () => {
    expect(result).toMatchObject({ status: 'ok', contracts: [{ name: 'Airdrop', line: 12 }] });
    expect(result.contracts[0].unreached).toEqual([
      { signature: 'never()', reason: expect.stringContaining('closed') },
    ]);
  });

  test("splits gas by kind and line, at the EVM's prices", () => {
    const { kinds, mean, transaction, lines } = named(result, 'clear()');
    expect(kinds).toMatchObject({ storage: 5000, refund: -4800, calls: 0, logs: 0 });
    expect(sum(Object.values(kinds))).toBe(mean);
    expect(sum(lines.map(({ gas }) => gas))).toBe(mean + 4800);
    expect(transaction).toBe(21_000 + 4 * 16 + mean);
    expect(named(result, 'drop(address[])')).toMatchObject({ file: 'A.sol', line: 5 });
    expect(
      named(result, 'drop(address[])')
        .lines.map(({ line }) => line)
        .slice(0, 2),
    ).toEqual([7, 8]);
  });

  test('predicts the size at which a real call runs out of gas', async () => {
    const [{ shape, limitAt }] = named(result, 'drop(address[])').growth;
    expect(shape).toBe('linear');
    const sizes = [1, 2, Math.floor(limitAt * 0.98), Math.ceil(limitAt * 1.02)];
    const [growth] = named(await run({ 'A.sol': AIRDROP }, { sizes }), 'drop(address[])').growth;
    expect([growth.points.at(-1).size, growth.failedAt]).toEqual(sizes.slice(2));
  });

  test('prints the tables', () => {
    const text = formatProfile(result, { sources: new Map(), colour: false, lines: 3 });
    expect(text).toMatch(/clear\(\) +5,000 .* -4,800/);
    expect(text).toMatch(/ether at 80 gwei[\s\S]*passes the transaction limit at about \d+/);
  });

  test('compares on the earlier calls, whatever the generator does now', async () => {
    const against = JSON.parse(JSON.stringify(result));
    const same = await run({ 'moved/A.sol': `// a comment\n${AIRDROP}` }, { against, seed: 99, effort: 1 });
    expect(same.comparison.changes).toEqual([]);
    const worse = await run({ 'A.sol': AIRDROP.replace('total = 0;', 'total = 5;') }, { against });
    expect(worse.comparison.changes.filter(({ regressed }) => regressed)).toMatchObject([
      { subject: 'clear()', sameCalls: true },
    ]);
    await expect(run({}, { against: { ...against, version: 2 } })).rejects.toThrow('version 1');
    await expect(run({}, { against, hardfork: 'london' })).rejects.toThrow('under osaka');
  });

  test('a comparison pairs no strangers, and is never clean with nothing compared', async () => {
    const against = JSON.parse(JSON.stringify(result));
    const namesake = 'contract Airdrop { uint a; uint b; function clear() external { a = b = 1; } }';
    const { comparison } = await run({ 'A.sol': AIRDROP, 'B.sol': namesake }, { against });
    expect(comparison.changes.map(({ file, before }) => [file, before])).toEqual([
      ['B.sol', undefined],
      ['B.sol', undefined],
    ]);
    expect((await run({ 'A.sol': 'contract Other {}' }, { against })).status).toBe('partial');
  });

  test("names a scenario's call that fails", async () => {
    const sequences = [[{ function: 'clear' }, { function: 'never' }]];
    const scenario = { version: 1, contracts: { Airdrop: { sequences } } };
    expect((await run({ 'A.sol': AIRDROP }, { scenario })).problems).toMatchObject([
      { message: expect.stringMatching(/call 2 of sequence 1 .*never\(\).*"closed"/) },
    ]);
  });

  test('a broken file or constructor costs only its own contract', async () => {
    const { status, contracts, problems } = await run({
      'A.sol': 'contract A { uint x; function f() external { x++; } }',
      'B.sol': 'contract B { function f() external { y = 1; } }',
      'C.sol': 'contract C { constructor() { revert("never"); } }',
    });
    expect([status, contracts.map(({ name }) => name)]).toEqual(['partial', ['A']]);
    expect(problems).toMatchObject([
      { kind: 'compile', file: 'B.sol', message: expect.stringContaining('Undeclared identifier') },
      { kind: 'deploy', file: 'C.sol', message: expect.stringContaining('never') },
    ]);
  });

  test('an unknown name, in the options or the scenario, is never a clean run', async () => {
    expect((await run({ 'A.sol': AIRDROP }, { contract: 'Typo' })).status).toBe('failed');
    const scenario = { version: 1, contracts: { Typo: {} } };
    expect((await run({ 'A.sol': AIRDROP }, { scenario })).problems).toMatchObject([
      { message: expect.stringContaining('Typo') },
    ]);
  });
});

describe('refunds', () => {
  const CLEARING = `contract Clearing {
    uint flag = 1;
    function clear(bytes32, bytes32) external { flag = 0; }
    function toggle(uint count) external {
      for (uint i; i < count; i++) assembly { sstore(add(i, 9), 1) pop(gas()) sstore(add(i, 9), sub(sload(add(i, 9)), 1)) }
    }
  }`;

  test('count for nothing towards the transaction limit', async () => {
    const [{ limitAt }] = named(await run({ 'A.sol': CLEARING }), 'toggle(uint256)').growth;
    const sizes = [1, limitAt - 2, limitAt + 1];
    const [{ points, failedAt }] = named(await run({ 'A.sol': CLEARING }, { sizes }), 'toggle(uint256)').growth;
    expect([points.at(-1).size, failedAt]).toEqual(sizes.slice(1));
  });

  test('are taken off as in receipts, also where the floor on calldata hides them', async () => {
    const { build, named } = await prepare(CLEARING, { hardfork: 'cancun' });
    const words = [`0x${'11'.repeat(32)}`, `0x${'22'.repeat(32)}`];
    const sequences = [[{ function: 'clear', arguments: words }]];
    const scenario = readScenario({ version: 1, contracts: { Clearing: { sequences } } });
    const exploration = await explore(named('Clearing'), build, { scenario, effort: 0.1 });
    const [{ outcome, ...call }] = callsOf(exploration);
    const receiptUnder = (hardfork) =>
      withChain(hardfork, async (chain) => {
        const session = await Session.open(chain, build, [...build.artifacts.values()][0]);
        await session.moveTo([exploration.workload.deployment]);
        await chain.send({ ...call, to: CONTRACT });
        const { transactions } = await chain.rpc('eth_getBlockByNumber', 'latest', false);
        return Number((await chain.rpc('eth_getTransactionReceipt', transactions[0])).gasUsed);
      });
    expect(await receiptUnder('osaka')).toBe(outcome.gasUsed);
    // One of the 68 bytes, in the selector, is zero.
    expect(await receiptUnder('cancun')).toBe(21_000 + 67 * 16 + 4 + outcome.executionGas);
  });
});

test('the fee', () => expect([feeOf(45_000, 80), feeOf(45_000, 0.1)]).toEqual([0.0036, 0.0000045]));

test('the limit is the first size past it, on lines and parabolas', () => {
  const [sizes, limit] = [[1, 4, 16, 64], 2 ** 24];
  const holds = (perItem, perPair) => {
    const gas = (size) => 30_000 + perItem * size + perPair * size * size;
    const points = sizes.map((size) => ({
      size,
      outcome: { gasUsed: gas(size), executionGas: gas(size) },
      gasNeeded: gas(size),
    }));
    const { shape, limitAt } = fitGrowth({ points }, sizes, limit);
    expect(shape).toBe(perPair > 0 ? 'quadratic' : 'linear');
    expect([gas(limitAt - 1) <= limit, gas(limitAt) > limit]).toEqual([true, true]);
  };
  const pairs = fc.oneof(fc.constant(0), fc.integer({ min: 200, max: 2000 }));
  fc.assert(fc.property(fc.integer({ min: 1, max: 25_000 }), pairs, holds), { seed: 1 });
});
