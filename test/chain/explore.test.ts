import { describe, expect, test } from 'vitest';
import { ACCOUNTS, OWNER } from '../../src/chain/evm/accounts.ts';
import { HARDFORKS } from '../../src/chain/evm/hardforks.ts';
import { DeploymentError, explore } from '../../src/chain/explore.ts';
import { replay } from '../../src/chain/replay.ts';
import { readScenario } from '../../src/chain/scenario.ts';
import { callsOf, fixture, prepare } from './running.ts';

const prepared = await prepare(fixture('Guarded.sol'));

const run = (name, options) => explore(prepared.named(name), prepared.build, options);
const measured = (exploration, name) =>
  callsOf(exploration).filter(({ purpose, signature }) => purpose === 'measure' && signature.startsWith(`${name}(`));

describe('the search', () => {
  test('passes checks on arguments, sender, value, state and time, and says what it cannot pass', async () => {
    const sale = await run('Sale');
    expect(sale.unreached).toEqual([{ signature: 'never()', reason: 'reverts with "total is even" at A.sol:69' }]);
    const [claim] = measured(sale, 'claim');
    expect(claim.before.toSorted()).toEqual(['buy(uint256)', 'list(address[])', 'start()']);
    expect(claim.wait).toBeGreaterThan(89 * 86_400);
    expect(claim.outcome.calls.map(({ kind }) => kind)).toEqual(['DELEGATECALL']);
    expect(measured(sale, 'buy').some(({ from }) => from !== OWNER)).toBe(true);
    expect(ACCOUNTS).not.toContain(measured(sale, 'rescue')[0].from);
  });

  test('signs a digest, and stores the root of a proof', async () => {
    expect((await run('Voucher')).unreached).toEqual([]);
  });

  test('puts working stand-ins at given, fixed, returned and later addresses', async () => {
    const connected = await run('Connected');
    expect(connected.unreached).toEqual([]);
    // Tokens arrive because they move, not because an answer was changed.
    for (const name of ['stake', 'lock']) expect(measured(connected, name)[0].install).toBeUndefined();
  });

  test('initializes code that is meant for a proxy', async () => {
    const upgradeable = await run('Upgradeable');
    expect(upgradeable.workload.deployment.isProxied).toBe(true);
    expect(upgradeable.unreached).toEqual([]);
  });

  test('names the check that a constructor fails', async () => {
    const failure = await run('Secret').catch((error) => error);
    expect(failure).toBeInstanceOf(DeploymentError);
    expect(failure.message).toMatch(/^Secret could not be deployed: .*"wrong word" at A\.sol:138/);
  });

  test('grows lists, counts and stored lists', async () => {
    const { growth } = await run('Growing', { sizes: [2, 4, 8] });
    expect(growth.map(({ input }) => input).toSorted()).toEqual(['accounts.length', 'members.length', 'rounds']);
    for (const { points } of growth) {
      const [two, four, eight] = points.map(({ outcome }) => outcome.executionGas);
      expect(four - two).toBeGreaterThan(10_000);
      expect((eight - four) / (four - two)).toBeCloseTo(2, 1);
    }
  });

  test('repeats for a seed, and makes more calls with more effort', async () => {
    const [first, again] = await Promise.all([1, 1].map((seed) => run('Upgradeable', { seed, probes: true })));
    expect(again).toEqual(first);
    const more = await run('Upgradeable', { seed: 2, probes: true, steps: false, effort: 3 });
    const distinct = ({ replay }) => new Set(replay.sequences.flat()).size;
    expect(distinct(more)).toBeGreaterThan(2 * distinct(first));
  });
});

describe('a replay', () => {
  test('gives what the search saw, and steps whose costs add up to the gas', async () => {
    const connected = await run('Connected', { steps: true });
    const again = await replay(prepared.build, 'A.sol:Connected', connected.workload, { steps: true });
    expect(again).toEqual(connected.replay);
    const [{ outcome }] = measured(connected, 'stake');
    const costs = outcome.frames.flatMap(({ costs }) => costs);
    expect(costs.reduce((sum, cost) => sum + cost)).toBe(outcome.executionGas);
    expect(outcome.frames.map(({ artifact }) => artifact)).toEqual([
      'A.sol:Connected',
      undefined,
      undefined,
      undefined,
    ]);
    expect(outcome.logs).toHaveLength(1);
    expect(outcome.changes.filter(({ address }) => address === again.address)).toMatchObject([{ before: 0n }]);
  });

  test('follows the hardfork, and runs old code', async () => {
    const { build, named } = await prepare(
      `pragma solidity ^0.4.24;
      contract Old {
        uint stage; uint value;
        function advance(uint key) public { assert(key == 77123); stage = 1; }
        function set() public { if (stage != 1) throw; value = 1; }
      }`,
    );
    const gas = {};
    for (const hardfork of HARDFORKS) {
      const old = await explore(named('Old'), build, { hardfork });
      expect(old.unreached).toEqual([]);
      gas[hardfork] = measured(old, 'set')[0].outcome.executionGas;
    }
    // Reading a slot cost 200, then 800, then 2,100; and writing a cold one 2,100 more.
    expect([gas.istanbul - gas.petersburg, gas.berlin - gas.istanbul, gas.osaka - gas.berlin]).toEqual([600, 3400, 0]);
    await expect(run('Growing', { hardfork: 'london' })).rejects.toThrow('an instruction that london does not have');
  });
});

describe('a scenario', () => {
  const scenario = (Secret, others = {}) => readScenario({ version: 1, contracts: { Secret, ...others } });
  const deploy = { arguments: ['sesame'] };

  test('gives constructor arguments and calls', async () => {
    const sequences = [[{ function: 'open', arguments: ['please', `${2n ** 200n}`], from: 'alice', wait: 60 }]];
    const secret = await run('Secret', { scenario: scenario({ deploy, sequences }) });
    expect(secret.unreached).toEqual([]);
    expect(measured(secret, 'open')[0].outcome.changes).toMatchObject([{ after: 2n ** 200n }]);
  });

  test.each([
    [{ deploy: { arguments: [] } }, 'contracts.Secret.deploy.arguments: expected the values (string)'],
    [{ deploy: { arguments: ['no'] } }, /"wrong word".*the scenario's arguments/],
    [{ deploy, setup: [{ function: 'shut' }] }, 'contracts.Secret.setup[0]: Secret has no function shut'],
    [{ deploy, setup: [{ function: 'open', arguments: ['a', 1e30] }] }, /arguments\[1\]: .*as a string/],
    [{ deploy, setup: [{ function: 'open', arguments: ['a', -1] }] }, /setup\[0\]\.arguments: .*range/],
    [{ deploy, setup: [{ function: 'open', arguments: ['a', 1] }] }, /Set-up call 1 .*"wrong word"/],
    [{ deploy, setup: [{ function: 'open', from: 'eve' }] }, /from: expected an address/],
    [{ deploy, calls: [] }, /contracts\.Secret: .*"calls"/],
  ])('is refused with the place and the cause: %j', async (given, message) => {
    await expect(async () => run('Secret', { scenario: scenario(given) })).rejects.toThrow(message);
  });

  test('is refused for an unknown version or contract', async () => {
    expect(() => readScenario({ version: 2, contracts: {} })).toThrow('version 1');
    await expect(run('Secret', { scenario: scenario({ deploy }, { Secrte: {} }) })).rejects.toThrow('contracts.Secrte');
  });
});
