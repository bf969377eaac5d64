import { Source } from '../../../analysis/term.ts';
import { isOwnBalance, transfersIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { mayBeOpen } from './shared.ts';

export const feeOnTransfer: Rule = {
  id: 'fee-on-transfer',
  class: 'other',
  severity: 'low',
  title: 'Deposit of any token credited at face value',
  explanation:
    'Some tokens take a fee from each transfer, so less arrives than was sent. A contract that accepts many tokens and credits the amount asked for owes more than it holds, and the last to withdraw bear the loss. Contracts that use one fixed token are not reported.',
  remedy:
    'Credit the difference between the balance after and before the transfer, or accept only tokens known to take no fee.',
  swc: [],
  cwe: [682],
  owasp: ['SC02'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
interface Token { function transferFrom(address, address, uint256) external; }
contract Bank {
    mapping(Token => mapping(address => uint256)) held;
    function deposit(Token token, uint256 amount) external {
        token.transferFrom(msg.sender, address(this), amount); // finding
        held[token][msg.sender] += amount;
    }
}`,
  good: `pragma solidity ^0.8.20;
interface Token {
    function transferFrom(address, address, uint256) external;
    function balanceOf(address) external view returns (uint256);
}
contract Bank {
    mapping(Token => mapping(address => uint256)) held;
    function deposit(Token token, uint256 amount) external {
        uint256 before = token.balanceOf(address(this));
        token.transferFrom(msg.sender, address(this), amount);
        held[token][msg.sender] += token.balanceOf(address(this)) - before;
    }
}`,
  scope: 'trace',
  needs: Does.Transfer | Does.Write,
  check(trace, report, contract) {
    for (const { event, token, to, amount } of transfersIn(trace)) {
      if (!token || !to.is('this') || !(token.influences & Source.Argument) || amount.sources === 0) continue;
      if (!mayBeOpen(contract, trace, event)) continue;
      // Only a sum tells an amount from the id of an NFT, which is moved by a function of the same name.
      const credit = trace.writes.find(({ value }) => value.is('+') && value.operands.includes(amount));
      const measures = trace.calls.some(({ index, results }) => index > event.index && results.some(isOwnBalance));
      if (!credit || measures) continue;
      report({
        at: locateUse(contract, event),
        message: `${credit.cell.name} is credited with the amount asked for. A token that takes a fee delivers less, and other depositors cover the difference.`,
        confidence: 'possible',
        steps: [...pathTo(contract, trace, event), stepAt(contract, credit, 'the full amount is credited')],
      });
    }
  },
};
