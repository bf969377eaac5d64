import { expect, test } from 'vitest';
import { optimizeContracts } from '../../src/optimize/program.ts';
import { programFrom, replacingRule } from './support.ts';

const SOURCE = `pragma solidity ^0.8.20;
contract Counter {
    uint256 public total;
    uint256 public other;
    uint256 rate = 7;
    function sum(uint256[] calldata values) external {
        for (uint256 i; i < values.length; ++i) total += values[i] % 1000;
    }
    function twice(uint256 value) external {
        other = value; other = value / 2;
    }
    function bump() external {
        total += rate;
    }
    function same(uint256 value) external {
        other = value | 1;
    }
    function locked(bytes32 word) external {
        require(keccak256(abi.encode(word)) == bytes32(uint256(1)));
        total = 1; total = 2;
    }
}`;

const RULES = [
  replacingRule(
    'hoist',
    'for (uint256 i; i < values.length; ++i) total += values[i] % 1000;',
    'uint256 kept = total; for (uint256 i; i < values.length; ++i) kept += values[i] % 1000; total = kept;',
  ),
  replacingRule('after-hoist', 'kept += values[i] % 1000;', 'unchecked { kept += values[i] % 1000; }'),
  replacingRule('wrong', 'total += rate;', 'total = rate;'),
  replacingRule('broken', 'value / 2;', 'value / two;'),
  replacingRule('dearer', 'other = value | 1;', 'other = rate; other = 1 | value;'),
  replacingRule('unreached', 'total = 1; ', ''),
  replacingRule('constant', 'uint256 rate', 'uint256 constant rate', 'layout'),
];

const [result] = await optimizeContracts(programFrom(SOURCE), {
  rules: RULES,
  allowed: new Set(['safe']),
  kept: new Map(),
});
const verdictOf = (rule) => result.rewrites.find((rewrite) => rewrite.rule === rule);

test('the sound rewrite is kept from among faulty ones, and each other has its reason', () => {
  expect(verdictOf('hoist')).toMatchObject({ accepted: true, line: 7 });
  expect(verdictOf('wrong').reason).toMatch(/^a call of bump\(\)/);
  expect(verdictOf('broken').reason).toMatch(/does not compile/);
  expect(verdictOf('dearer').reason).toMatch(/does not measurably save/);
  expect(verdictOf('unreached').reason).toMatch(/no generated call ran/);
  const { text } = result.revisions.get('Main.sol');
  expect(text.split('\n').filter((line) => !SOURCE.includes(line))).toEqual([expect.stringContaining('total = kept;')]);
});

test('a later pass sees the new text, and reports the place in the old', () => {
  expect(verdictOf('after-hoist')).toMatchObject({ line: 7, column: 9 });
});

test('a level that is not allowed is only counted', () => {
  expect(verdictOf('constant')).toBeUndefined();
  expect(result.withheld.map(({ rule }) => rule)).toEqual(['constant']);
});

test('the savings of the rewrites add up to those of the functions', () => {
  const [{ functions, unreached }] = result.contracts;
  const saved = functions.reduce((sum, { before, after }) => sum + before - after, 0);
  const claimed = result.rewrites.reduce((sum, { saving }) => sum + (saving?.calls ?? 0), 0);
  expect(saved).toBeGreaterThan(100);
  expect(Math.abs(saved - claimed)).toBeLessThan(25);
  expect(unreached.map(({ signature }) => signature)).toEqual(['locked(bytes32)']);
});

test.each([
  ['uint256 start = gasleft(); step(); if (total > 1e30) emit Spent(start - gasleft());', false],
  ['step(); uint256 left; assembly { left := gas() } if (total > 1e30) emit Spent(left);', false],
  ['step(); (bool sent, ) = msg.sender.call{gas: gasleft()}(""); require(sent);', true],
])('a rewrite under `%s` is accepted: %s', async (body, accepted) => {
  const program = programFrom(`pragma solidity ^0.8.20; contract Meter { uint256 total; event Spent(uint256 gas);
    function run() external { ${body} }
    function step() private { total += 1; total += 2; } }`);
  const rules = [replacingRule('merge', 'total += 1; total += 2;', 'total += 3;')];
  const [{ rewrites }] = await optimizeContracts(program, { rules, allowed: new Set(['safe']), kept: new Map() });
  expect(rewrites).toMatchObject([accepted ? { accepted } : { reason: expect.stringMatching(/how much gas/) }]);
});
