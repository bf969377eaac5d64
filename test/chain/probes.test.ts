import { expect, test } from 'vitest';
import { executedSpans } from '../../src/chain/attribution.ts';
import { explore } from '../../src/chain/explore.ts';
import { replay } from '../../src/chain/replay.ts';
import { fixture, prepare } from './running.ts';

const LEDGER = fixture('Ledger.sol');

/** Each behaves as the original does on ordinary calls. */
const WRONG = {
  Boundary: ['amount <= limit', 'amount < limit'],
  SameAccount: [
    'balanceOf[msg.sender] -= amount; balanceOf[to] += amount;',
    'uint256 held = balanceOf[to]; balanceOf[msg.sender] -= amount; balanceOf[to] = held + amount;',
  ],
  DeepBranch: ['amount / 50', 'amount / 51'],
  Underflow: ['balanceOf[msg.sender] -= amount;', 'unchecked { balanceOf[msg.sender] -= amount; }'],
  Duplicates: [
    'for (uint256 i; i < accounts.length; i++) balanceOf[accounts[i]] += 1;',
    `uint256[] memory held = new uint256[](accounts.length);
    for (uint256 i; i < accounts.length; i++) held[i] = balanceOf[accounts[i]];
    for (uint256 i; i < accounts.length; i++) balanceOf[accounts[i]] = held[i] + 1;`,
  ],
  NoPasses: [
    'for (uint256 i; i < accounts.length; i++) balanceOf[accounts[i]] += 1;',
    'uint256 i; do { balanceOf[accounts[i]] += 1; } while (++i < accounts.length);',
  ],
  DirtyElement: ['uint8[] memory', 'uint8[] calldata'],
  HoistedWrite: [
    'for (uint256 i; i < count; i++) { rounds++; hook.notify(i); }',
    'uint256 done = rounds; for (uint256 i; i < count; i++) { done++; hook.notify(i); } rounds = done;',
  ],
  FailingCallee: ['require(sent, "refused");', 'sent;'],
  SilentCallee: ['if (!success && answer.length == 0) revert("silent");', ''],
  FalseAnswer: [' && (answer.length == 0 || abi.decode(answer, (bool)))', ''],
  Stranger: ['require(msg.sender == owner, "owner");', ''],
};
const RIGHT = { Same: ['i++) balanceOf', '++i) balanceOf'] };

const body = LEDGER.slice(LEDGER.indexOf('contract Ledger'));
const variants = Object.entries({ ...WRONG, ...RIGHT }).map(([name, [old, revised]]) => {
  expect(body).toContain(old);
  return body.replace('Ledger', name).replace(old, revised);
});
const { build, named } = await prepare([LEDGER, ...variants].join('\n'));
const original = await explore(named('Ledger'), build, { probes: true });

/** What can be seen of the calls that `accepts` takes, apart from gas. */
const behaviour = ({ sequences }, accepts = (_transaction) => true) =>
  sequences.flatMap((outcomes, index) =>
    outcomes
      .filter((_, position) => accepts(original.workload.sequences[index][position]))
      .map(({ succeeded, output, logs, calls, changes }) => ({ succeeded, output, logs, calls, changes })),
  );

test.each(Object.keys(WRONG))('probes show what ordinary calls miss: %s', async (name) => {
  const revised = await replay(build, `A.sol:${name}`, original.workload);
  const isOrdinary = ({ purpose }) => purpose === 'measure';
  expect(behaviour(revised, isOrdinary)).toEqual(behaviour(original.replay, isOrdinary));
  expect(behaviour(revised)).not.toEqual(behaviour(original.replay));
});

test('an equivalent build agrees on every call', async () => {
  expect(behaviour(await replay(build, 'A.sol:Same', original.workload))).toEqual(behaviour(original.replay));
});

test('probes run all of the code', () => {
  const { runtime } = build.artifacts.get('A.sol:Ledger');
  const executed = executedSpans(
    build,
    original.replay.sequences.flat().flatMap(({ frames }) => frames),
  );
  const missed = [...runtime.bytes.keys()]
    .flatMap((pc) => runtime.spanAt(pc) ?? [])
    .filter((span) => !executed.has(span));
  expect(missed.map((span) => span.file.slice(span))).toEqual([]);
});
