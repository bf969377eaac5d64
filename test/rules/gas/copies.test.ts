import { describe, expect, test } from 'vitest';
import { copiedCheck } from '../../../src/rules/gas/calls/copied-check.ts';
import { copiedExternalCall } from '../../../src/rules/gas/calls/copied-external-call.ts';
import { expectRewrite, observationsOf } from './support.ts';

const TOKEN = `interface T { function held(address who) external view returns (uint); function pay(address to, uint amount) external returns (bool); }\n`;

describe('copies of an external call', () => {
  test('what is the same everywhere moves with the call, and the rest is passed', () => {
    expectRewrite(
      copiedExternalCall,
      `${TOKEN}contract C {
    T token;
    function f(T a, T b) external {
        «a.pay(¦_callPay(a, »msg.sender, «token.held(address(this))¦_tokenHeld()»);
        «b.pay(¦_callPay(b, »msg.sender, «token.held(address(this))¦_tokenHeld()»);
        require(«b.pay(¦_callPay(b, »address(1), «token.held(address(this))¦_tokenHeld()»));
    }«¦

    function _callPay(T target, address to, uint256 amount) private returns (bool) {
        return target.pay(to, amount);
    }

    function _tokenHeld() private view returns (uint256) {
        return token.held(address(this));
    }»
}`,
    );
  });

  test('a receiver that an argument may change is read first, as before', () => {
    expectRewrite(
      copiedExternalCall,
      `${TOKEN}contract C {
    T token;
    function swap() private returns (uint) { token = T(address(1)); return 1; }
    function f(address a) external { «token.pay(¦_callPay(token, »a, swap()); «token.pay(¦_callPay(token, »a, 1); «token.pay(¦_callPay(token, »a, 2); }«¦

    function _callPay(T target, address to, uint256 amount) private {
        target.pay(to, amount);
    }»
}`,
    );
  });

  test('calls in a try, a loop or a constructor, or with a gas limit, stay', () => {
    const thrice = (text) => text.repeat(3);
    expectRewrite(
      copiedExternalCall,
      `${TOKEN}contract C {
        constructor(T t) { ${thrice('t.pay(msg.sender, 1);')} }
        function f(T t) external { ${thrice('try t.pay(msg.sender, 1) {} catch {} t.pay{gas: 9}(msg.sender, 1); while (msg.sender != address(t)) t.pay(msg.sender, 1);')} }
      }`,
    );
  });

  test('ether is passed before the arguments, which stay where they lie, and line breaks are kept', () => {
    expectRewrite(
      copiedExternalCall,
      `interface R { function buy(address[] memory path) external payable; }
contract C {
    function f(R r, address[] calldata path) external {
        «r.buy{value: 1}(¦_callBuy(r, 1, »path);
        «r.buy{value: 2}(¦_callBuy(r, 2, »path);
        «r.buy{value: 3}(¦_callBuy(
            r,
            3,»
            path
        );
    }«¦

    function _callBuy(R target, uint256 payment, address[] calldata path) private {
        target.buy{value: payment}(path);
    }»
}`,
    );
  });

  test('a getter is called like a function', () => {
    expectRewrite(
      copiedExternalCall,
      `contract R { mapping(uint => bool) public seen; }
contract C {
    function f(R r) external view returns (bool) { return «r.seen(¦_callSeen(r, »1) && «r.seen(¦_callSeen(r, »2); }«¦

    function _callSeen(R target, uint256 key) private view returns (bool) {
        return target.seen(key);
    }»
}`,
    );
  });

  test('a copy that no call ran is left as it is', () => {
    const source = `${TOKEN}contract C { function f(T t) external view { ${'t.held(msg.sender); '.repeat(3)}} }`;
    const [{ rewrite }] = observationsOf(copiedExternalCall, source);
    const last = source.lastIndexOf('t.held');
    expect(rewrite(({ span }) => span.start < last).summary).toBe('Make 2 calls of held through _callHeld');
    expect(rewrite(({ span }) => span.start === last)).toBe('generated calls ran too few of the copies');
  });
});

describe('copies of a check', () => {
  test('locals become parameters, whatever their names', () => {
    expectRewrite(
      copiedCheck,
      `contract C {
    error Banned(address who);
    mapping(address => bool) banned;
    function f(address a, address b, address c) external view {
        «if (banned[a]) {
            revert Banned(a);
        }¦_checkBanned(a);»
        «if (banned[b]) { revert Banned(b); }¦_checkBanned(b);»
        «if (banned[c]) { revert Banned(c); }¦_checkBanned(c);»
        if (banned[c]) { revert Banned(a); }
    }«¦

    function _checkBanned(address a) private view {
        if (banned[a]) {
            revert Banned(a);
        }
    }»
}`,
    );
  });

  test('checks that differ in a message or a type, wrap, or change something are not copies', () => {
    expectRewrite(
      copiedCheck,
      `contract C { mapping(uint => uint) m;
        function f(uint a, uint8 b) external view {
          require(m[a + 1] > 0, "a b"); require(m[a + 1] > 0, "a  b"); require(m[b + 1] > 0, "a b");
          unchecked { require(m[a + 1] > 0, "a b"); }
        }
        function g(uint a) external { ${'require(m[a++] > 0, "x"); '.repeat(5)}}
      }`,
    );
  });
});
