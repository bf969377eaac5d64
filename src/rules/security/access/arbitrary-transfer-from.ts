import { isCaller } from '../../../analysis/guards.ts';
import { CALLER, Source } from '../../../analysis/term.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isAddress, isStateless, isUnguarded, NAMED } from './exposure.ts';
import { hasConsent } from './ledgers.ts';
import { holdsApprovals, paymentsOf } from './payments.ts';
import { unexplainedEntries } from './unexplained.ts';

export const arbitraryTransferFrom: Rule = {
  id: 'arbitrary-transfer-from',
  class: 'access-control',
  severity: 'high',
  title: 'The caller chooses whose tokens `transferFrom` takes',
  explanation:
    'Users approve this contract so that they can use it themselves. Here the caller names the account that pays, so anyone can spend those approvals. A `permit` just before does not help: it does not sign the recipient, and on tokens such as WETH it succeeds without checking anything.',
  remedy: 'Take the tokens from `msg.sender`, or have the payer sign the whole operation.',
  swc: [105],
  cwe: [639, 862],
  owasp: ['SC01'],
  replaces: [
    'slither:arbitrary-send-erc20',
    'slither:arbitrary-send-erc20-permit',
    'aderyn:arbitrary-transfer-from',
    'forge:arbitrary-send-erc20',
    'forge:arbitrary-send-erc20-permit',
  ],
  bad: `pragma solidity ^0.8.20;
interface IERC20 { function transferFrom(address, address, uint256) external returns (bool); }
contract Pool {
    IERC20 token;
    mapping(address => uint256) shares;
    function deposit(address from, uint256 amount) external {
        require(token.transferFrom(from, address(this), amount)); // finding
        shares[msg.sender] += amount;
    }
}`,
  good: `pragma solidity ^0.8.20;
interface IERC20 { function transferFrom(address, address, uint256) external returns (bool); }
contract Pool {
    IERC20 token;
    mapping(address => uint256) shares;
    function deposit(uint256 amount) external {
        require(token.transferFrom(msg.sender, address(this), amount));
        shares[msg.sender] += amount;
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Call,
  check(contract, report) {
    for (const trace of contract.once(unexplainedEntries)) {
      for (const { call, kind, from, to, amount } of paymentsOf(trace)) {
        if (!from || (from.sources & (Source.Argument | CALLER)) !== Source.Argument) continue;
        if (kind === 'burn' && (call.target.influences & NAMED || from.type.kind !== 'address')) continue;
        if (!isUnguarded(contract, trace, call) || hasConsent(contract, trace, from)) continue;
        const permit = trace.calls.find(({ name, arguments: [owner] }) => name === 'permit' && owner === from);
        const benefits = (to.sources & NAMED) !== 0 && to !== from;
        const isCredited =
          trace.writes.some(({ place, value }) => value === from || place.keys().includes(from)) ||
          trace.calls.some(
            (other) => other !== call && other !== permit && !other.isQuery && other.arguments.includes(from),
          );
        const isGained =
          benefits ||
          trace.writes.some(({ place }) => place.sources & NAMED) ||
          trace.calls.some(
            (other) =>
              other.index > call.index &&
              !other.isQuery &&
              (other.value || !contract.once(isStateless) || other.arguments.some(isAddress)),
          );
        // A token's front tells the token who is calling, and leaves the check to it.
        const namesCaller = trace.calls.some(
          (other) =>
            other.index < call.index &&
            other.target === call.target &&
            !other.isQuery &&
            other.arguments.length === 1 &&
            other.arguments.every(isCaller),
        );
        // An order that is filed under both the payer and the recipient fixes the terms, whoever carries it out.
        const isOrdered = amount
          .parts('data')
          .some((part) => part.kind === 'load' && part.left.contains(from) && part.left.contains(to));
        const isDoubtful =
          isOrdered ||
          // With more arguments than an account and an amount, `burn` closes a position and is no token's.
          (kind === 'burn' && call.arguments.length > 3) ||
          contract.access.reach(trace, call) !== 'anyone' ||
          trace.unknowns.length > 0 ||
          namesCaller ||
          // Holders have no reason to approve a token to itself.
          (call.target.is('this') && !contract.once(holdsApprovals)) ||
          // A sale pays the account whose item it takes.
          paymentsOf(trace).some(
            (other) => other.call !== call && other.to === from && other.from && isCaller(other.from),
          ) ||
          (contract.once(isStateless) && (!isGained || (!benefits && !permit && !contract.once(holdsApprovals))));
        const isApproved = contract.once(holdsApprovals) || !contract.once(isStateless);
        report({
          at: locateUse(contract, call),
          message: `Anyone can call ${trace.name} to ${kind === 'burn' ? 'burn' : 'take'} tokens from any account that has approved this contract.`,
          severity:
            isDoubtful || (isCredited && !benefits)
              ? 'low'
              : isCredited || permit || !isApproved || !isGained
                ? 'medium'
                : 'high',
          confidence: isDoubtful ? 'possible' : 'likely',
          steps: [
            ...pathTo(contract, trace, call),
            ...(permit ? [stepAt(contract, permit, 'a permit does not say where the tokens go')] : []),
          ],
          cause: trace.root.owner,
        });
      }
    }
  },
};
