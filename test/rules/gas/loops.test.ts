import { describe, expect, test } from 'vitest';
import { arrayScan } from '../../../src/rules/gas/loops/array-scan.ts';
import { checkedCounter } from '../../../src/rules/gas/loops/checked-counter.ts';
import { delegationChain } from '../../../src/rules/gas/loops/delegation-chain.ts';
import { LOOP_RULES } from '../../../src/rules/gas/loops/index.ts';
import { invariantComputation } from '../../../src/rules/gas/loops/invariant-computation.ts';
import { lengthInLoop } from '../../../src/rules/gas/loops/length-in-loop.ts';
import { narrowCounter } from '../../../src/rules/gas/loops/narrow-counter.ts';
import { readInLoop } from '../../../src/rules/gas/loops/read-in-loop.ts';
import { repeatedElement } from '../../../src/rules/gas/loops/repeated-element.ts';
import { writeInLoop } from '../../../src/rules/gas/loops/write-in-loop.ts';
import { expectFindings, findingsOf } from '../../support/program.ts';
import { expectRewrite, observationsOf, refusalsOf } from './support.ts';

const contract = (members) => `interface T { function run() external; function look() external view returns (uint); }
contract C {
    event E(uint value);
    uint total; uint rate; uint[] list; mapping(address => uint) m;
    function set(uint n) external { rate = n; list.push(n); }
    ${members}
}`;

const inLoop = (code, more = '') =>
  contract(
    `function f(T t, address a, address[] memory to, uint n) external returns (uint r) { for (uint i; i < n; i++) { ${code} } } ${more}`,
  );

describe('a write in a loop', () => {
  test('is kept in a local and stored once', () => {
    expectRewrite(
      writeInLoop,
      contract(`function f(uint[] calldata amounts) external {
        «¦uint256 newTotal = total;
        uint256 newM = m[msg.sender];
        »for (uint i; i < amounts.length; i++) {
            «total¦newTotal» += amounts[i];
            if («total¦newTotal» > 9) break;
            «m[msg.sender]¦newM»++;
        }«¦
        if (total != newTotal) total = newTotal;
        if (m[msg.sender] != newM) m[msg.sender] = newM;»
    }`),
    );
  });

  test('is brought up from a chain of callees, which stay for their other callers', () => {
    expectRewrite(
      delegationChain,
      contract(`function f(uint[] calldata amounts) external {
        «¦uint256 newTotal = total;
        »for (uint i; i < amounts.length; i++)« record(amounts[i]);¦ {
            uint amount = amounts[i];
            // Nothing is not worth a log.
            require(amount > 0);
            newTotal += amount;
            emit E(amount);
        }
        if (amounts.length > 0) total = newTotal;»
    }

    function record(uint amount) public {
        // Nothing is not worth a log.
        require(amount > 0);
        add(amount);
        emit E(amount);
    }

    function add(uint n) private {
        total += n;
    }`),
    );
  });

  test('takes a private callee with it if nothing else calls that', () => {
    expectRewrite(
      writeInLoop,
      contract(`function f(uint n) external {
        «¦uint256 newTotal = total;
        »for (uint i; i < n; i++) {
            «add(i);¦uint n2 = i;
            n2 *= 2;
            newTotal += n2;»
        }«¦
        if (n > 0) total = newTotal;»
    }«

    function add(uint n) private {
        n *= 2;
        total += n;
    }¦»`),
    );
  });

  test.each([
    ['it watches the gas left', 'if (gasleft() < 5000) break; total += i;'],
    ['a query can see it', 'total += t.look();'],
    ['a payee can see it', 'total += i; payable(a).transfer(1);'],
    ['the loop may return', 'total += i; if (i > 5) return 1;'],
    ['another key may be the same', 'm[a] -= 1; m[to[i]] += 1;'],
    ['a getter reads it', 'total += i; r = h();', 'function h() internal view returns (uint) { return total; }'],
    ['its slot may be out of bounds', 'list[n] += i;'],
    ['assembly reads storage', 'total += i; assembly { r := sload(0) }'],
    ['the callee has a modifier', 'h();', 'modifier w() { _; } function h() internal w { total++; }'],
    ['the callee may return early', 'h(i);', 'function h(uint k) internal { if (k > 1) return; total++; }'],
    ['the call is unchecked', 'unchecked { h(); }', 'function h() internal { total++; }'],
    ["a local hides the callee's variable", 'uint rate = i; h();', 'function h() internal { total += rate; }'],
    [
      'an heir overrides the callee',
      'h();',
      'function h() internal virtual { total++; } } contract D is C { function h() internal override { total--; }',
    ],
  ])('stays when %s', (_, code, more) => {
    expect(refusalsOf(writeInLoop, inLoop(code, more))).not.toEqual([]);
    expectRewrite(writeInLoop, inLoop(code, more));
  });
});

describe('a read in a loop', () => {
  test('is made before it', () => {
    expectRewrite(
      readInLoop,
      contract(`function f(T t) external view returns (uint r) {
        «¦uint256 listLength = list.length;
        uint256 currentRate = rate;
        »for (uint i; i < «list.length¦listLength»; i++) r += «rate¦currentRate» * t.look();
    }`),
    );
    expectRewrite(
      lengthInLoop,
      contract(
        'function f() external { «¦uint256 listLength = list.length; »for (uint i; i < «list.length¦listLength»; i++) list[i] = 0; }',
      ),
    );
  });

  test('is passed down to the callee that makes it', () => {
    expectRewrite(
      readInLoop,
      contract(`function f(uint n) external returns (uint r) {
        «¦uint256 currentRate = rate;
        »for (uint i; i < n; i++) r += price(i«¦, currentRate»);
    }
    function one() external view returns (uint) { return scale(1«¦, rate»); }
    function price(uint size«¦, uint256 currentRate») private view returns (uint) { return scale(size«¦, currentRate») + block.number; }
    function scale(uint size«¦, uint256 currentRate») private «view¦pure» returns (uint) { return size * «rate¦currentRate»; }`),
    );
  });

  test.each([
    ['a call may come back', 'r += rate; t.run();'],
    ['it may be out of bounds and the loop may not run', 'r += list[n];'],
    ['most iterations skip it', 'if (i == 9) r += rate;'],
    ['the callee is public', 'r += h(i);', 'function h(uint k) public view returns (uint) { return k * rate; }'],
    [
      'the callee is used as a value',
      'r += h(i);',
      'function h(uint k) private view returns (uint) { return k * rate; } function g() external pure { h; }',
    ],
    [
      'another caller changes it in an argument',
      'r += h(i);',
      'function h(uint k) private view returns (uint) { return k * rate; } function g() external { h(rate++); }',
    ],
  ])('stays when %s', (_, code, more) => expectRewrite(readInLoop, inLoop(code, more)));

  test('is not reported where via-IR moves it', () => {
    const settings = { optimizer: { enabled: true, runs: 200 }, viaIR: true };
    expect(observationsOf(lengthInLoop, lengthInLoop.bad, settings)).toEqual([]);
  });
});

describe('a counter', () => {
  const loop = (header, body = 'r ^= i;') => `pragma solidity >=0.8.0;
    contract C { function f(uint n, uint8 k) external pure returns (uint r) { for (${header}) { ${body} } } }`;
  const before22 = (source) => source.replace('>=0.8.0', '0.8.19');

  test('steps unchecked where the compiler would check it', () => {
    expectRewrite(
      checkedCounter,
      `contract C {
    function f(uint n) external pure returns (uint r) {
        for (uint i = 1; i <= n; «i++¦») {
            r ^= i;
        «¦    unchecked {
                ++i;
            }
        »}
        for (uint i = n; i > 0; «i -= 1¦»)« r ^= i;¦ {
            r ^= i;
            unchecked {
                --i;
            }
        }»
        for (uint i; i < n; i++) r ^= i;
    }
}`,
    );
    expect(observationsOf(checkedCounter, before22(loop('uint i; i < n; i++')))).toHaveLength(1);
  });

  test.each([
    ['its bound is wider', 'uint8 i; i < n; i++'],
    ['it can reach its largest value', 'uint8 i; i <= k; i++'],
    ['it can go below zero', 'uint i = n; i >= 0; i--'],
    ['it starts anywhere', 'uint i = n; i <= n; i++'],
    ['the test can be bypassed', 'uint8 i; i < k || n > 0; i++'],
    ['the body changes it', 'uint i; i < n; i++', 'i = n * 2;'],
    ['assembly changes it', 'uint i; i < n; i++', 'assembly { i := not(0) }'],
    ['the body continues', 'uint i; i < n; i++', 'if (i == 1) continue;'],
    ['the body hides it', 'uint i; i < n; i++', 'uint i = 1; r += i;'],
  ])('stays checked when %s', (_, header, body) => expectRewrite(checkedCounter, before22(loop(header, body))));

  test('is widened only if nothing depends on its width', () => {
    expectRewrite(narrowCounter, loop('«uint8¦uint256» i; i < k; i++', 'if (i == 3) r++;'));
    expectRewrite(narrowCounter, loop('uint8 i; i < n; i++', 'r++;'));
    expectRewrite(narrowCounter, loop('uint8 i; i < k; i++', 'r += i * 2;'));
  });

  test('has its bound computed once, unlike what the body may never reach', () => {
    expectRewrite(
      invariantComputation,
      loop('uint i; i < «n - 1¦end»; i++', 'r += n * n;').replace('for', '«¦uint256 end = n - 1; »for'),
    );
    expectRewrite(invariantComputation, loop('uint i = 1 / n; i < n - 1; i++'));
    expectRewrite(invariantComputation, loop('uint i; i < n - 1; i++', 'n--;'));
    expectRewrite(invariantComputation, loop('uint i; i < n; i++', 'unchecked { r += (n - 9) / 2; }'));
  });
});

test('an element is fetched once, unless memory may change', () => {
  expectRewrite(
    repeatedElement,
    inLoop('«¦address currentTo = to[i]; »m[«to[i]¦currentTo»] = 1; r += m[«to[i]¦currentTo»];'),
  );
  expectRewrite(
    repeatedElement,
    inLoop('m[to[i]] = 1; h(to); r += m[to[i]];', 'function h(address[] memory all) private pure { delete all[0]; }'),
  );
});

test('a loop that goes through all elements is no search', () => {
  expectFindings(arrayScan, inLoop('if (list[i] == n) total++;'));
});

test('one cause is one finding', () => {
  const rulesOn = (source) =>
    LOOP_RULES.filter((rule) => rule.severity === 'gas' && findingsOf(rule, source).length > 0).map(({ id }) => id);
  expect([writeInLoop, delegationChain, lengthInLoop, readInLoop].map(({ bad }) => rulesOn(bad))).toEqual(
    [writeInLoop, delegationChain, lengthInLoop, readInLoop].map(({ id }) => [id]),
  );
});
