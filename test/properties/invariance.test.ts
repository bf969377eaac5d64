import { describe, expect, test } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { loadRecordSources } from '../../src/project/record.ts';
import { RULES } from '../../src/rules/index.ts';
import { sourcesOf } from '../syntax/support.ts';
import { CHANGES } from './changes.ts';
import { comparerFor } from './compare.ts';

/** One file of a library, with all that it imports. */
function library(folder, name) {
  const all = Object.fromEntries(sourcesOf(folder));
  const sources = Object.fromEntries(Object.entries(all).map(([path, text]) => [path.replaceAll('\\', '/'), text]));
  const { units } = loadRecordSources({ sources }, { isUsers: (path) => path === name });
  return [name, Object.fromEntries(units.map(({ file }) => [file.path, file.text]))];
}

/** Each is found by a pattern over the text. */
const MATCHED = `pragma solidity 0.8.28;
contract A {
  struct S { uint a; uint b; uint c; }
  mapping(uint => S) items;
  uint total;
  function same(uint x) external view returns (bool) { return x == x || total > total; }
  function one(uint x) external view returns (uint) { S memory item = items[x + 1]; return item.a; }
}
contract B {
  struct S { uint a; }
  uint total;
  function at() internal pure returns (S storage s) { assembly { s.slot := 0 } }
  function f() external returns (uint) { uint x = total; at().a = 2; return x + total; }
}`;

const SUBJECTS = {
  "the rules' examples": [...RULES, { id: 'matched', bad: MATCHED }].map(({ id, bad }) => [id, { 'A.sol': bad }]),
  libraries: [
    library('@openzeppelin/contracts', 'finance/VestingWallet.sol'),
    library('@openzeppelin/contracts', 'proxy/transparent/ProxyAdmin.sol'),
    library('solady/src', 'tokens/WETH.sol'),
    library('@uniswap/v4-core/src', 'libraries/Position.sol'),
  ],
};

describe.each(Object.entries(SUBJECTS))('in %s', (_, subjects) => {
  const comparers = subjects.map(([name, sources]) => [name, comparerFor({ sources })]);
  const changes = Object.entries(CHANGES).filter(([, change]) =>
    subjects.some(([, sources]) => change(loadRecordSources({ sources }), new Random(1))),
  );

  test.each(changes)('no finding or score moves with %s', (_, change) => {
    const random = new Random(1);
    const moved = comparers.flatMap(
      ([name, compare]) => compare(change, random)?.map((line) => `${name}: ${line}`) ?? [],
    );
    expect(moved).toEqual([]);
  });
});

test.each([
  [
    'two heirs show one cause',
    `contract Base { uint public total; }
     contract A is Base { uint a; function f() external { a = this.total(); } }
     contract B is Base { uint a; uint b; function f() external { b = this.total(); } }`,
  ],
  [
    'two contracts share the operands of a comparison',
    `contract Base { bool paused; uint since; }
     contract A is Base { function f() external view returns (bool) { return paused; } }
     contract B is Base { function set(bool next) external { if (next != paused) since = block.timestamp; } }`,
  ],
  [
    'only a library calls another',
    `library Pay { function send(address to, bool isSent) internal { if (isSent) payable(to).send(1); } }
     library Use { function skip(address to) internal { Pay.send(to, false); } }
     library Loop { function run(uint[] storage list, uint count) internal { for (uint i; i < count; i++) list.push(i); } }
     library Few { function run(uint[] storage list) internal { Loop.run(list, 2); } }`,
  ],
])('where %s, no order of files changes a finding', (_, text) => {
  const compare = comparerFor({ sources: { 'A.sol': `pragma solidity 0.8.28;\n${text}` } });
  const split = CHANGES['a file for each declaration, in any order'];
  expect([1, 2, 3, 4, 5, 6].flatMap((seed) => compare(split, new Random(seed)))).toEqual([]);
});

test('a change that matters is seen', () => {
  const open = 'pragma solidity 0.8.28; contract A { function f() external { selfdestruct(payable(msg.sender)); } }';
  const hidden = ({ units }) => ({
    sources: { 'A.sol': open.replace('external', 'private') },
    order: units[0].members,
  });
  expect(comparerFor({ sources: { 'A.sol': open } })(hidden, new Random(1))).toContainEqual(
    expect.stringMatching(/^- \S*selfdestruct high/),
  );
});
