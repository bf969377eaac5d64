import { describe, expect, test } from 'vitest';
import { Measurement } from '../../src/optimize/measurement.ts';
import { setUp } from '../../src/optimize/set-up.ts';
import { Draft, draftWith, programFrom } from './support.ts';

const SOURCE = `pragma solidity ^0.8.20;
interface Token {
    function transfer(address to, uint256 amount) external returns (bool);
}
contract Bank {
    address owner = msg.sender;
    uint256 fee = 3;
    uint256 public total;
    uint8 public small;
    uint256 hidden;
    mapping(address => uint256) balances;
    Token token;
    event Moved(address indexed from, uint256 amount);
    event Done();
    constructor(Token chosen) { token = chosen; balances[msg.sender] = 1e24; }
    function move(address to, uint256 amount) external {
        require(amount <= balances[msg.sender], "too much");
        balances[msg.sender] -= amount; balances[to] += amount;
        emit Moved(msg.sender, amount); emit Done();
    }
    function add(uint256 amount) external { total += amount * 2; }
    function addSmall(uint8 amount) external { small = amount + 100; }
    function half(int256 value) external pure returns (int256) { return value / 2; }
    function hide(uint256 value) external { require(msg.sender == owner); hidden = value; }
    function sum(uint256[] calldata values) external {
        for (uint256 i; i < values.length; ++i) { total += values[i] % 1000; }
    }
    function notify(address[] calldata receivers) external {
        for (uint256 j; j < receivers.length; ++j) { total += 1; (bool sent, ) = receivers[j].call(""); require(sent); }
    }
    function pay(address to, uint256 amount) external { token.transfer(to, amount + fee); }
    function forward(address payable to) external payable { to.transfer(msg.value); }
    function ratio(uint256 a, uint256 b) external pure returns (bool) { return b != 0 && a / b > 1; }
    receive() external payable { emit Done(/* paid */); }
    function capped(uint256 value) external pure returns (uint256) { require(value <= 500); return value; }
}`;

const NO_LEVEL = [];
/** The kind, the replacements, the levels that are allowed, and what the reason says. */
const WRONG = [
  [
    'a payment that outgrows the stipend',
    [['emit Done(/* paid */);', 'if (fee > 0) emit Done();']],
    NO_LEVEL,
    /2300 gas/,
  ],
  [
    'an addition that wraps',
    [['small = amount + 100;', 'unchecked { small = amount + 100; }']],
    NO_LEVEL,
    /no longer fails/,
  ],
  ['a shift that loses the overflow check', [['amount * 2', 'amount << 1']], NO_LEVEL, /add\(uint256\)/],
  ['a shift of a signed value', [['value / 2', 'value >> 1']], NO_LEVEL, /returns other data/],
  ['a dropped owner check', [['require(msg.sender == owner);', '']], NO_LEVEL, /no longer fails/],
  ['a dropped store that no getter shows', [['hidden = value;', '']], NO_LEVEL, /leaves another state/],
  ['a dropped event', [[' emit Done();', '']], NO_LEVEL, /logs something else/],
  [
    'events in another order',
    [['emit Moved(msg.sender, amount); emit Done();', 'emit Done(); emit Moved(msg.sender, amount);']],
    NO_LEVEL,
    /logs something else/,
  ],
  ['another topic', [['Moved(msg.sender, amount)', 'Moved(to, amount)']], NO_LEVEL, /logs something else/],
  ['a shorter message', [['"too much"', '"much"']], NO_LEVEL, /fails with other data/],
  [
    'a panic for a message',
    [['require(amount <= balances[msg.sender], "too much");', '']],
    NO_LEVEL,
    /fails with other data/,
  ],
  [
    'a cached balance that is the same account',
    [
      [
        'balances[msg.sender] -= amount; balances[to] += amount;',
        'uint256 held = balances[to]; balances[msg.sender] -= amount; balances[to] = held + amount;',
      ],
    ],
    NO_LEVEL,
    /leaves another state/,
  ],
  ['a loop that skips its first pass', [['uint256 i;', 'uint256 i = 1;']], NO_LEVEL, /sum\(uint256\[\]\)/],
  [
    'a do-while for a loop that may be empty',
    [
      [
        'for (uint256 i; i < values.length; ++i) { total += values[i] % 1000; }',
        'uint256 i; do { total += values[i] % 1000; } while (++i < values.length);',
      ],
    ],
    NO_LEVEL,
    /now fails/,
  ],
  [
    'a write hoisted past a call that can re-enter',
    [
      [
        '{ total += 1; (bool sent, ) = receivers[j].call(""); require(sent); }',
        '{ (bool sent, ) = receivers[j].call(""); require(sent); } total += receivers.length;',
      ],
    ],
    NO_LEVEL,
    /notify\(address\[\]\)/,
  ],
  ['a dropped check of a call', [[' require(sent);', '']], NO_LEVEL, /no longer fails/],
  ['another amount in a call', [['amount + fee)', 'amount + fee - 1)']], NO_LEVEL, /pay\(address,uint256\)/],
  ['ether that stays', [['to.transfer(msg.value)', 'to.transfer(0)']], NO_LEVEL, /makes other calls/],
  ['operands out of order', [['b != 0 && a / b > 1', 'a / b > 1 && b != 0']], NO_LEVEL, /now fails/],
  ['a bound off by one', [['value <= 500', 'value < 500']], NO_LEVEL, /now fails/],
  ['a payable function', [['add(uint256 amount) external', 'add(uint256 amount) external payable']], NO_LEVEL, /ABI/],
  ['a dropped getter', [['uint8 public small', 'uint8 small']], ['layout'], /ABI/],
  ['a constant without leave', [['uint256 fee', 'uint256 constant fee']], ['errors'], /storage layout/],
  [
    'a constant with another value',
    [['uint256 fee = 3', 'uint256 constant fee = 2']],
    ['layout'],
    /pay\(address,uint256\)/,
  ],
  [
    'another entry under a new layout',
    [
      ['uint256 fee', 'uint256 constant fee'],
      ['= 1e24', '= 1e24 + 1'],
    ],
    ['layout'],
    /deployment leaves another state/,
  ],
  [
    'a custom error with the wrong condition',
    [['require(amount <= balances[msg.sender], "too much");', 'if (amount >= balances[msg.sender]) revert();']],
    ['errors'],
    /now fails/,
  ],
  [
    'code that does not compile',
    [['total += amount * 2', 'totals += amount * 2']],
    NO_LEVEL,
    /does not compile: Undeclared/,
  ],
];

const RIGHT = [
  [
    'a subtraction behind its guard',
    [['balances[msg.sender] -= amount;', 'unchecked { balances[msg.sender] -= amount; }']],
    NO_LEVEL,
  ],
  [
    'a constant that moves every slot',
    [
      ['uint256 fee', 'uint256 constant fee'],
      ['address owner', 'address immutable owner'],
    ],
    ['layout'],
  ],
  ['other revert data', [['"too much"', '"much"']], ['errors']],
];

describe('comparing old and new', async () => {
  const draft = Draft.of(programFrom(SOURCE));
  const group = { contracts: draft.program.contracts, units: new Set(draft.sources.units) };
  const { rig } = await setUp(draft, group, {});

  test.each(WRONG)('rejects %s', async (_, replacements, levels, reason) => {
    const result = await rig.test(draftWith(draft, ...replacements), new Set(levels));
    expect(result.reason).toMatch(reason);
  });

  test.each(RIGHT)('passes %s', async (_, replacements, levels) => {
    const result = await rig.test(draftWith(draft, ...replacements), new Set(levels));
    expect(result.reason).toBeUndefined();
    expect(result).toBeInstanceOf(Measurement);
  });
});
