import type { OperationEvent } from '../../../analysis/events.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { isOwnBalance, transfersIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { changesState, comparisonsIn, mayBeOpen } from './shared.ts';

/** Two calls to one missing function, such as `totalSupply()`, are different terms for the same value. */
const isSame = (first: Term, second: Term) =>
  first === second || (first.kind === 'unknown' && second.kind === 'unknown' && first.name === second.name);

/** `deposit * supply / assets`, where the assets are a balance with no virtual amount added. */
function quotientsIn(trace: Trace): OperationEvent[] {
  return trace.operations.filter(
    ({ name, term: { left, right } }) =>
      name === '/' &&
      right.sources & (Source.Result | Source.Balance) &&
      left.is('*') &&
      left.operands.every(({ kind }) => kind !== 'constant') &&
      !(right.is('+') && right.right.kind === 'constant') &&
      right.parts('data').some(isOwnBalance),
  );
}

export const shareInflation: Rule = {
  id: 'share-inflation',
  class: 'front-running',
  severity: 'medium',
  title: 'First depositor can inflate the price of a share',
  explanation:
    "Shares are priced by the vault's balance, which anyone can raise by a gift. The first depositor mints one share and then gives the vault more than the next deposit. That deposit rounds down to no shares, and the attacker's one share redeems everything.",
  remedy:
    'Add virtual shares and assets to the ratio, lock some shares for good at the first deposit, or count deposits in storage instead of reading the balance.',
  swc: [114],
  cwe: [682],
  owasp: ['SC07'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Vault {
    uint256 supply;
    mapping(address => uint256) shares;
    function deposit() external payable {
        uint256 assets = address(this).balance - msg.value;
        uint256 minted = supply == 0 ? msg.value : msg.value * supply / assets; // finding medium
        supply += minted;
        shares[msg.sender] += minted;
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Vault {
    uint256 supply;
    mapping(address => uint256) shares;
    function deposit() external payable {
        uint256 assets = address(this).balance - msg.value;
        uint256 minted = msg.value * (supply + 1e6) / (assets + 1);
        supply += minted;
        shares[msg.sender] += minted;
    }
}`,
  scope: 'trace',
  needs: Does.Divide | Does.Change,
  check(trace, report, contract) {
    if (!trace.payable && !transfersIn(trace).some(({ from }) => from)) return;
    for (const event of quotientsIn(trace)) {
      const { term } = event;
      if (!changesState(trace) || !mayBeOpen(contract, trace, event)) continue;
      const tested = trace.conditions.flatMap((condition) => (condition.required ? [] : comparisonsIn(condition.term)));
      const supply = term.left.operands.find(
        (factor) =>
          (factor.kind === 'load' || factor.kind === 'unknown') &&
          tested.some(
            ({ left, right }) =>
              (right.equals(0n) && isSame(left, factor)) || (left.equals(0n) && isSame(right, factor)),
          ),
      );
      if (!supply) continue;
      const minted = [
        ...trace.writes.filter(({ cell }) => cell === supply.cell).map(({ value }) => value),
        ...trace.unknowns.filter(({ name }) => /mint/i.test(name)).flatMap((call) => call.arguments),
      ];
      const mint = minted.find((value) => value.contains(term));
      if (!mint) continue;
      const locksShares = minted.some(
        (value) => value !== mint && (value.is('+') ? value.right : value).kind === 'constant' && !value.equals(0n),
      );
      const checks = trace.conditions
        .flatMap(({ required }) => (required?.name[0] === '<' || required?.is('!=') ? required : []))
        .filter((fact) => fact.operands.some((side) => side.alternatives().includes(term)));
      if (locksShares || checks.some(({ left }) => left.kind === 'parameter')) continue;
      const refusesZero = checks.some(({ left, right }) => left.kind === 'constant' || right.equals(0n));
      report({
        at: locateUse(contract, event),
        message: `Shares are priced by a balance that anyone can raise. The first depositor can mint one share and donate, so that the next deposit ${refusesZero ? 'loses much to rounding' : 'rounds down to nothing'}.`,
        severity: !refusesZero && contract.access.isOpen(trace, event) ? 'medium' : 'low',
        steps: pathTo(contract, trace, event),
      });
    }
  },
};
