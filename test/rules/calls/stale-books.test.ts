import { test } from 'vitest';
import { readOnlyReentrancy } from '../../../src/rules/security/calls/read-only-reentrancy.ts';
import { reentrancyBalance } from '../../../src/rules/security/calls/reentrancy-balance.ts';
import { reentrancyDelegated } from '../../../src/rules/security/calls/reentrancy-delegated.ts';
import { expectFindings } from '../../support/program.ts';

const pool = (members) => `
interface Token {
  function transferFrom(address, address, uint) external returns (bool);
  function balanceOf(address) external view returns (uint);
}
contract Pool {
  Token token;
  mapping(address => uint) shares;
  uint supply;
  uint assets;
  bool busy;
  modifier gate() { require(!busy); busy = true; _; busy = false; }
  ${members}
}`;

test('a deposit measured by the growth of a balance needs a lock', () => {
  const deposit = (modifier, mark) =>
    pool(`function deposit(uint n) external ${modifier} {
    uint held = token.balanceOf(address(this));
    token.transferFrom(msg.sender, address(this), n); ${mark}
    shares[msg.sender] += token.balanceOf(address(this)) - held;
  }`);
  expectFindings(reentrancyBalance, deposit('', '// finding low'));
  expectFindings(reentrancyBalance, deposit('gate', ''));
});

test('shares must be paid for before they are issued', () => {
  const price = 'uint issued = n * supply / token.balanceOf(address(this));';
  const pull = 'token.transferFrom(msg.sender, address(this), n);';
  expectFindings(
    reentrancyBalance,
    pool(`function early(uint n) external {
      ${price} supply += issued;
      ${pull} // finding low
    }
    function orderly(uint n) external { ${price} ${pull} supply += issued; }`),
  );
});

test('a view is safe only if it checks the lock', () => {
  const source = (check, mark) =>
    pool(`function price() external view returns (uint) { ${check} return address(this).balance / supply; }
    function leave(uint n) external gate {
      shares[msg.sender] -= n;
      msg.sender.call{value: n * address(this).balance / supply}(""); ${mark}
      supply -= n;
    }`);
  expectFindings(readOnlyReentrancy, source('', '// finding medium'));
  expectFindings(readOnlyReentrancy, source('require(!busy);', ''));
});

test('totals with getters of their own matter only when they move together', () => {
  const source = (step, mark) =>
    pool(`function getAssets() external view returns (uint) { return assets; }
    function getSupply() external view returns (uint) { return supply; }
    function join() external payable {
      assets += msg.value;
      msg.sender.call(""); ${mark}
      supply += ${step};
    }`);
  expectFindings(readOnlyReentrancy, source('msg.value', '// finding low'));
  expectFindings(readOnlyReentrancy, source('1', ''));
});

test('a proxy that forwards its call data is not acting for the caller', () => {
  expectFindings(
    reentrancyDelegated,
    pool(`function fund() external payable { shares[msg.sender] += msg.value; }
    fallback() external { (bool ok, ) = address(token).delegatecall(msg.data); require(ok); }`),
  );
});
