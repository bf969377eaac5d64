import { describe, expect, test } from 'vitest';
import { buildEach } from '../../src/chain/runnable.ts';
import { examine } from '../../src/confirm/examine.ts';
import { checkRecord, checkRecordDeep } from '../../src/index.ts';
import { formatText } from '../../src/report/text.ts';
import { programOf } from '../support/program.ts';
import { FLAWED, HARMLESS, OLD } from './contracts.ts';

const record = (text) => ({ sources: { 'Test.sol': text } });
const deep = (text, options) => checkRecordDeep(record(text), { models: false, ...options });
const contractAt = (text, line) =>
  text
    .split('\n')
    .slice(0, line)
    .join('\n')
    .match(/(?<=^contract )\w+/gm)
    .at(-1);
const inContract = (text, findings, name) =>
  findings.filter((finding) => finding.class !== 'gas' && contractAt(text, finding.line) === name);

describe('confirming', async () => {
  const result = await deep(FLAWED);

  test.each([
    ['Ledger', 'reentrancy', /into give, the stranger gets 2 ether more/],
    ['Guild', 'reentrancy', /into collect, the stranger gets 5 ether more/],
    ['Lender', 'reentrancy-balance', /into deposit, the stranger gets 2 ether more/],
    ['Shares', 'read-only-reentrancy', /price show a state that exists neither/],
    ['Tap', 'unprotected-withdrawal', /2 ether more than it began with/],
    ['Mortal', 'unprotected-selfdestruct', /loses 5 ether/],
    ['Runner', 'controlled-delegatecall', /runs a stranger's code/],
    ['Wallet', 'tx-origin', /deployer merely calls/],
    ['Vault', 'unchecked-token-result', /answers `false`/],
    ['Auction', 'blocking-recipient', /call to bid reverts/],
    ['Goal', 'strict-balance-equality', /one wei/],
    ['Cheques', 'signature-replay', /works a second time/],
    ['Bounty', 'order-dependent-reward', /less from claim if a call to offer/],
  ])('%s: %s', (name, rule, harm) => {
    const finding = inContract(FLAWED, result.findings, name).find((one) => one.rule === rule);
    expect(finding).toMatchObject({
      confidence: 'confirmed',
      evidence: { contract: name, harm: expect.stringMatching(harm) },
    });
  });

  test('the calls are only those that the harm needs, with the state before and after', () => {
    const [{ evidence }] = inContract(FLAWED, result.findings, 'Tap');
    expect(evidence.calls.map(({ from, call }) => `${from} ${call}`)).toEqual([
      'deployer new Tap()',
      'alice deposit()',
      'stranger deposit()',
      'stranger refund()',
      'stranger refund()',
    ]);
    expect(evidence.changes).toEqual([{ name: 'net ether of stranger', before: '0 ether', after: '+2 ether' }]);
    expect(formatText(result, new Map(), false)).toContain(
      '5. stranger: refund()\n    net ether of stranger: 0 ether → +2 ether',
    );
  });

  test('nothing is left undone', () => {
    expect(result).toMatchObject({ status: 'ok', deep: { refuted: [], skipped: [] } });
  });
});

describe('a finding that does no harm stays as it was', async () => {
  const { findings } = await deep(HARMLESS);
  const plain = checkRecord(record(HARMLESS), { models: false }).findings;

  test.each(['Subtracts', 'FixedPayee', 'NoContracts', 'Forwarder', 'Appointed'])('%s', (name) => {
    expect(inContract(HARMLESS, plain, name)).not.toEqual([]);
    expect(inContract(HARMLESS, findings, name)).toEqual(inContract(HARMLESS, plain, name));
  });
});

describe('arithmetic before 0.8', async () => {
  const result = await deep(OLD, { models: true });
  const wrapIn = (findings, name) => inContract(OLD, findings, name).find(({ rule }) => rule === 'integer-overflow');

  test('a wrap is shown beside the exact result', () => {
    expect(wrapIn(result.findings, 'Batch').evidence.harm).toContain(
      `gives 0 where exact arithmetic gives ${2n ** 256n}`,
    );
    expect(wrapIn(result.findings, 'Narrow').evidence.changes).toEqual([{ name: 'level', before: '200', after: '72' }]);
  });

  test('a wrap that is undone is not confirmed', () => {
    expect(wrapIn(result.findings, 'Undone').confidence).not.toBe('confirmed');
  });

  test('an impossible wrap is removed, with the reason', () => {
    expect(wrapIn(result.findings, 'Bounded')).toBeUndefined();
    expect(result.deep.refuted).toMatchObject([
      { rule: 'integer-overflow', reason: expect.stringContaining('`a + b`') },
    ]);
  });

  test('assertions are proved, or made to fail', () => {
    expect(result.deep.assertions.map(({ verdict }) => verdict)).toEqual(['holds', 'fails']);
    expect(result.deep.assertions[1].evidence.calls.at(-1).call).toMatch(/^fails\(86419\d\)$/);
  });

  test('the same seed gives the same result', async () => {
    expect(await deep(OLD, { models: true })).toEqual(result);
  });

  test('the risk model gets the compiled code', () => {
    expect(new Set(result.contracts.map(({ risk }) => risk.inputs.join()))).toEqual(new Set(['source,bytecode']));
  });

  test('without Z3 it still confirms, and says what it skipped', async () => {
    const program = programOf(OLD);
    const { findings } = checkRecord(record(OLD), { models: false });
    const options = {
      seed: 1,
      hardfork: 'osaka',
      wantsTests: false,
      isCompiled: true,
      loadSolver: async () => undefined,
    };
    const builds = new Map();
    for await (const built of buildEach(program.contracts, {}, [])) builds.set(...built);
    const { confirmed, refuted, skipped } = await examine(program, findings, builds, options);
    expect([...confirmed.values()].map(({ evidence }) => evidence.contract)).toEqual(['Batch', 'Narrow']);
    expect(refuted.size).toBe(0);
    expect(skipped).toEqual([expect.stringContaining('z3-solver) is not installed')]);
  });
});

test('code that does not compile keeps its findings, and the run is partial', async () => {
  const broken = OLD.replace('uint256 public sum;', 'uint256 public sum; bool wrong = 1;');
  const { status, problems, findings, deep: notes } = await deep(broken);
  expect(status).toBe('partial');
  expect(problems).toMatchObject([{ kind: 'compile' }]);
  expect(findings).toEqual(checkRecord(record(broken), { models: false }).findings);
  expect(notes.skipped).toEqual([expect.stringContaining('could not be compiled')]);
});
