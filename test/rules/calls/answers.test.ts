import { describe, test } from 'vitest';
import { callNeverMade } from '../../../src/rules/security/calls/call-never-made.ts';
import { callToEmptyAccount } from '../../../src/rules/security/calls/call-to-empty-account.ts';
import { ignoredResult } from '../../../src/rules/security/calls/ignored-result.ts';
import { lockedEther } from '../../../src/rules/security/calls/locked-ether.ts';
import { returnBomb } from '../../../src/rules/security/calls/return-bomb.ts';
import { uncheckedCall } from '../../../src/rules/security/calls/unchecked-call.ts';
import { uncheckedTokenResult } from '../../../src/rules/security/calls/unchecked-token-result.ts';
import { expectFindings } from '../../support/program.ts';

test('a low-level answer must be tested, returned, stored or logged', () => {
  expectFindings(
    uncheckedCall,
    `contract C {
    bool last;
    event Done(bool ok);
    function attempt(address to) private returns (bool ok) { (ok, ) = to.call(""); }
    function named(address to) external {
      (bool ok, ) = to.call(""); // finding low
    }
    function overwritten(address to) external {
      (bool ok, ) = to.call("a"); // finding
      (ok, ) = to.call("b");
      require(ok);
    }
    function dropped(address to) external {
      attempt(to); // finding
    }
    function popped(address to) external {
      assembly { pop(call(gas(), to, 1, 0, 0, 0, 0)) } // finding
    }
    function tested(address to) external { require(attempt(to)); }
    function returned(address to) external returns (bool) { return attempt(to); }
    function stored(address to) external { last = attempt(to); }
    function logged(address to) external { emit Done(attempt(to)); }
    function gathered(address[] calldata all) external {
      bool ok = true;
      for (uint i; i < all.length; i++) ok = attempt(all[i]) && ok;
      require(ok);
    }
  }`,
  );
});

describe('token answers', () => {
  test('count only where the token can answer false', () => {
    expectFindings(
      uncheckedTokenResult,
      `
      interface Coin { function transfer(address, uint) external returns (bool); }
      interface Deed { function transferFrom(address, address, uint) external; }
      contract Sure { function transfer(address, uint n) external returns (bool) { require(n > 0); return true; } }
      contract C {
        function coin(Coin c) external {
          c.transfer(msg.sender, 1); // finding low
        }
        function encoded(address c) external {
          (bool ok, ) = c.call(abi.encodeCall(Coin.transfer, (msg.sender, 1))); // finding low
          require(ok);
        }
        function deed(Deed d) external { d.transferFrom(msg.sender, address(this), 1); }
        function sure(Sure s) external { s.transfer(msg.sender, 1); }
      }`,
    );
  });

  test('are followed when the interface is missing', () => {
    expectFindings(
      uncheckedTokenResult,
      `import {IERC20} from "./Tokens.sol";
      contract C {
        function pay(IERC20 token) external {
          token.transfer(msg.sender, 1); // finding low
          token.safeTransfer(msg.sender, 1);
          require(token.transfer(msg.sender, 1));
        }
      }`,
    );
  });
});

test('other results matter when they tell the outcome', () => {
  expectFindings(
    ignoredResult,
    `
    interface Other {
      function settle() external returns (bool);
      function register() external returns (uint);
      function withdraw(uint) external returns (uint);
      function balanceOf(address) external view returns (uint);
    }
    contract C {
      Other other;
      uint lent;
      function flag() external {
        other.settle(); // finding
      }
      function amount() external {
        other.withdraw(1); // finding
        lent -= 1;
      }
      function neither() external { other.register(); other.withdraw(1); }
      function measured() external returns (uint) { other.withdraw(1); lent = 0; return other.balanceOf(address(this)); }
    }`,
  );
});

test('old call options need their argument list too', () => {
  expectFindings(
    callNeverMade,
    `pragma solidity ^0.4.24;
    contract Dial { function value(uint) public; function pay() public payable; }
    contract C {
      function act(address to, Dial dial) public {
        to.call.value(1); // finding
        dial.pay.value(1).gas(50000); // finding
        to.call.value(1)();
        dial.value(1);
      }
    }`,
  );
});

test('a token without code matters unless it is listed or asked something', () => {
  const deposit = (check, mark) => `
    interface Coin { function balanceOf(address) external view returns (uint); }
    library Lenient {
      function pull(address token, uint n) internal {
        (bool ok, bytes memory data) = token.call(abi.encodeWithSelector(0x23b872dd, msg.sender, address(this), n));
        require(ok && (data.length == 0 || abi.decode(data, (bool))));
      }
    }
    contract C {
      mapping(address => bool) listed;
      mapping(address => uint) held;
      function deposit(address token, uint n) external {
        ${check} held[token] += n;
        Lenient.pull(token, n); ${mark}
      }
    }`;
  expectFindings(callToEmptyAccount, deposit('', '// finding'));
  expectFindings(callToEmptyAccount, deposit('require(listed[token]);', ''));
  expectFindings(callToEmptyAccount, deposit('Coin(token).balanceOf(address(this));', ''));
});

test('return data is no threat to a call that must succeed, or has little gas', () => {
  expectFindings(
    returnBomb,
    `contract C {
    function strict(address to) external { (bool ok, ) = to.call{gas: 500000}(""); require(ok); }
    function frugal(address to) external returns (bool ok) { (ok, ) = to.call{gas: 10000}(""); }
  }`,
  );
});

describe('locked ether', () => {
  test.each([
    'function out() external { selfdestruct(payable(msg.sender)); }',
    'function out(address code) external { code.delegatecall(""); }',
    'function out() external { assembly { pop(call(gas(), caller(), selfbalance(), 0, 0, 0, 0)) } }',
  ])('can leave by %s', (exit) => expectFindings(lockedEther, `contract C { receive() external payable {} ${exit} }`));

  test.each([
    'contract C { receive() external payable { revert(); } }',
    'contract C { function f() external payable { require(msg.value == 0); } }',
    'contract A { receive() external payable {} } contract B is A { function out() external { payable(msg.sender).transfer(1); } }',
    'import "./Base.sol"; contract C is Base { receive() external payable {} }',
  ])('is not claimed of %s', (source) => expectFindings(lockedEther, source));

  test('is not freed by passing on another payment, or by code that nothing calls', () => {
    expectFindings(
      lockedEther,
      `contract C {
      receive() external payable {} // finding low
      function forward(address payable to) external payable { to.transfer(msg.value); }
      function out() private { payable(msg.sender).transfer(1); }
    }`,
    );
  });
});
