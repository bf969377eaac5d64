import { expect, test } from 'vitest';
import { integerOverflow } from '../../../src/rules/security/arithmetic/integer-overflow.ts';
import { expectFindings, findingsOf } from '../../support/program.ts';

const token = (body, version = '^0.5.0') => `pragma solidity ${version};
contract Token {
  address owner = msg.sender;
  uint total;
  uint last;
  mapping(address => uint) balances;
  mapping(address => mapping(address => uint)) allowed;
  function issue(address to, uint v) external { require(total + v >= total); total += v; balances[to] += v; }
  ${body}
}`;

test.each(
  Object.entries({
    'a product that passes a balance check': `function batch(address[] calldata to, uint v) external {
      uint sum = to.length * v; // finding high
      require(v > 0 && balances[msg.sender] >= sum);
      balances[msg.sender] -= sum;
      for (uint i = 0; i < to.length; i++) balances[to[i]] += v; }`,
    'a sum gathered in a loop': `function batch(uint[] calldata v) external { uint sum;
      for (uint i = 0; i < v.length; i++) sum += v[i]; // finding high
      require(balances[msg.sender] >= sum); balances[msg.sender] -= sum; }`,
    'a helper without a check': `function minus(uint a, uint b) internal pure returns (uint) {
      return a - b; } // finding high
      function spend(uint v) external { balances[msg.sender] = minus(balances[msg.sender], v); }
      function use() external { require(balances[msg.sender] > 5); last = 1; }`,
    'an allowance that is never checked': `function take(address from, uint v) external {
      require(balances[from] >= v); balances[from] -= v;
      allowed[from][msg.sender] -= v; } // finding medium`,
    'an owner who mints': `function mint(address to, uint v) external { require(msg.sender == owner);
      balances[to] += v; // finding low
      total += v; }`,
    'a check that covers only the first round': `function batch(uint n, uint v) external {
      require(balances[msg.sender] >= v);
      for (uint i = 0; i < n; i++) balances[msg.sender] -= v; } // finding low`,
    'a check the wrong way round': `function add(uint v) external { require(msg.sender == owner);
      if (last + v < last) last = last + v; } // finding low`,
    'a check on one branch only': `function spend(uint v, bool careful) external {
      if (careful) require(v <= last);
      last -= v; } // finding`,
  }),
)('reports %s', (_, body) => expectFindings(integerOverflow, token(body)));

test.each(
  Object.entries({
    'a transfer, by conservation': `function send(address to, uint v) external {
      require(balances[msg.sender] >= v); balances[msg.sender] -= v; balances[to] += v; }`,
    'a burn from the total': `function burn(uint v) external {
      if (balances[msg.sender] < v) revert(); balances[msg.sender] -= v; total -= v; }`,
    'a check after the write': 'function f(uint v) external { uint old = last; last -= v; require(v <= old); }',
    'a product divided back':
      'function f(uint a, uint b) external { uint c = a * b; assert(a == 0 || c / a == b); last = c; }',
    'room left below a limit': 'function f(uint v) external { require(v <= uint(-1) - last); last += v; }',
    'a helper that answers with a flag': `function add(uint a, uint b) internal pure returns (bool, uint) {
      uint c = a + b; if (c < a) return (false, 0); return (true, c); }
      function f(uint v) external { (, last) = add(last, v); }`,
    'a clamped amount': 'function f(uint v) external { if (v > last) v = last; last -= v; }',
    'a fee that is a fraction': 'function f(uint128 v) external { uint w = v; last = w - w * 3 / 100; }',
    'time since a stored time': 'function f() external { total = now - last; last = now; }',
    'counters and ether': 'uint n; uint paid; function f() external payable { n++; paid += msg.value * 1000; }',
    'gas used': 'function f() external { uint start = gasleft(); last = start - gasleft(); }',
    'a seed for a hash': 'function f(uint v) external { last = uint(keccak256(abi.encode(v + now))); }',
  }),
)('clears %s', (_, body) => expectFindings(integerOverflow, token(body)));

test('in 0.8 only unchecked arithmetic that a caller can force is reported', () => {
  const body = `function safe(uint v) external { balances[msg.sender] -= v; unchecked { balances[owner] += v; last++; } }
    function buy(uint n) external payable { unchecked {
      require(msg.value == n * 1 ether); } // finding high
      last = n; }
    function mint(uint n) external { unchecked { uint end = last + n; for (uint i = last; i != end; i++) total = i; last = end; } }`;
  expectFindings(integerOverflow, token(body, '^0.8.0'));
});

test('a credit that wraps only after an unchecked mint is a step of that finding', () => {
  const findings = findingsOf(
    integerOverflow,
    token(`function mint(uint v) external { require(msg.sender == owner); balances[owner] += v; }
      function send(address to, uint w) external { require(balances[msg.sender] >= w); balances[msg.sender] -= w; balances[to] += w; }`),
  );
  expect(findings).toHaveLength(1);
  expect(findings[0].trace.map((step) => step.message)).toContain('`balances[to] += w` can then wrap too');
});

test('one check on the union of several values bounds each, and one on their intersection none', () => {
  const spend = (operator, mark) => `function spend(uint a, uint b, uint c) external {
    require(a ${operator} b ${operator} c < 2 ** 64);
    uint sum = a * b + c; ${mark}
    require(balances[msg.sender] >= sum); balances[msg.sender] -= sum; }`;
  expectFindings(integerOverflow, token(spend('|', '')));
  expectFindings(integerOverflow, token(spend('&', '// finding low')));
});
