import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Event } from '../../../analysis/events.ts';
import { guardOf, isCaller } from '../../../analysis/guards.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import type { Severity } from '../../../core/result.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { hasAdministrator, involvesCaller, isForAnyone, isPaidFor, NAMED } from './exposure.ts';
import { tokenBalances } from './ledgers.ts';
import { hasLimit, isFreeToken, mintIn } from './minting.ts';
import { paymentsOf } from './payments.ts';
import { unexplainedEntries } from './unexplained.ts';
import { changeOf } from './writes.ts';

/** The amount follows from time, from another contract's answer or from the account's own record. */
function isEarned(amount: Term): boolean {
  if (amount.sources & (Source.Result | Source.Balance | Source.Time | Source.BlockNumber | Source.Value)) return true;
  return amount.parts('data').some((part) => part.kind === 'load' && part.influences & NAMED);
}

/** Free collectibles, of ERC-721 or ERC-1155, are a common design. */
function mintsItems({ entries }: ContractAnalysis, { emits }: Trace): boolean {
  return (
    emits.some(({ name }) => name === 'TransferSingle' || name === 'TransferBatch') ||
    entries.some(({ name }) => name === 'ownerOf')
  );
}

/** Whether it tests a record of the caller's, or of an account that they name, and then changes it. */
function usesClaim(contract: ContractAnalysis, trace: Trace): boolean {
  const balances = contract.once(tokenBalances);
  const records = new Set(
    trace.writes.filter(({ cell }) => cell.keyed && !balances.has(cell)).map(({ place }) => place),
  );
  return trace.conditions.some(
    ({ term }) =>
      term.influences & NAMED && term.parts().some((part) => part.kind === 'load' && records.has(part.left)),
  );
}

/** Whether nobody runs the token, it starts with no supply, and anyone can burn any balance too: a stand-in for tests. */
function isPlayMoney(contract: ContractAnalysis): boolean {
  const balances = contract.once(tokenBalances);
  const addsNothing = (value: Term) =>
    value.equals(0n) || value.kind === 'load' || (value.is('+') && value.right.equals(0n));
  const burnsFreely = (trace: Trace) => {
    const [debit, ...others] = trace.writes.filter(({ cell }) => balances.has(cell));
    return debit && others.length === 0 && changeOf(debit)?.sign === '-' && !involvesCaller(trace);
  };
  return (
    contract.once(isFreeToken) &&
    !contract.deployment?.writes.some(({ cell, value }) => balances.has(cell) && !addsNothing(value)) &&
    contract.once(unexplainedEntries).some(burnsFreely)
  );
}

/** Whether some function sells the token, or pays out for it. */
function isTraded(contract: ContractAnalysis): boolean {
  const balances = contract.once(tokenBalances);
  return contract.entries.some(
    (trace) =>
      trace.writes.some(({ cell }) => balances.has(cell)) &&
      (isPaidFor(trace) || paymentsOf(trace).some(({ kind }) => kind !== 'mint')),
  );
}

/** Whether the deployment records an account, or a caller is compared with one, though no function is reserved for it. */
function namesOwner({ deployment, entries }: ContractAnalysis): boolean {
  return (
    deployment?.writes.some(({ cell, value }) => !cell.keyed && isCaller(value)) ||
    entries.some(({ conditions }) =>
      conditions.some(({ required }) => required && guardOf(required)?.kind === 'identity'),
    )
  );
}

/** Faucets and tokens for tests mint freely on purpose, so the severity follows the evidence that the supply is meant to be scarce. */
function severityOf(contract: ContractAnalysis, mint: Event, isChosen: boolean, isRationed: boolean): Severity {
  if (contract.once(isPlayMoney) || (isRationed && !isChosen)) return 'low';
  // Another contract's token is minted by a right that was given to this one.
  if (mint.kind === 'call' || contract.once(hasAdministrator) || contract.once(isTraded))
    return isChosen && !isRationed ? 'high' : 'medium';
  return contract.once(namesOwner) ? 'medium' : 'low';
}

export const unprotectedMint: Rule = {
  id: 'unprotected-mint',
  class: 'access-control',
  severity: 'high',
  title: 'Anyone can mint tokens',
  explanation:
    'The function credits tokens to an account of the caller’s choosing. It checks nobody, takes no payment and uses up no claim, so an attacker can mint as much as they like and sell it to every pool that trades the token. A token that has no administrator and is neither sold nor redeemed is probably a faucet, and is reported as low.',
  remedy: 'Restrict the function to a minter, or make it `internal` if it is a helper.',
  swc: [105],
  cwe: [862],
  owasp: ['SC01'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Token {
    mapping(address => uint256) balances;
    function balanceOf(address who) external view returns (uint256) { return balances[who]; }
    function mint(address to, uint256 amount) external {
        balances[to] += amount; // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Token {
    address immutable minter = msg.sender;
    mapping(address => uint256) balances;
    function balanceOf(address who) external view returns (uint256) { return balances[who]; }
    function mint(address to, uint256 amount) external {
        require(msg.sender == minter);
        balances[to] += amount;
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Change,
  check(contract, report) {
    for (const trace of contract.once(unexplainedEntries)) {
      const mint = mintIn(contract, trace);
      if (!mint || !isForAnyone(contract, trace, mint.event) || isPaidFor(trace)) continue;
      const { event, amount } = mint;
      if (isEarned(amount) || mintsItems(contract, trace) || usesClaim(contract, trace)) continue;
      // Another contract may take the payment or check the caller.
      if (trace.unknowns.length > 0 || trace.calls.some((call) => call !== event && !call.isQuery)) continue;
      const isChosen = (amount.sources & Source.Argument) !== 0;
      // With more arguments than a recipient and an amount, another contract's `mint` may make anything.
      const isRationed =
        (event.kind === 'call' && (!isChosen || event.arguments.length > 2)) || hasLimit(contract, trace);
      const severity = severityOf(contract, event, isChosen, isRationed);
      report({
        at: locateUse(contract, event),
        message: `Anyone can call ${trace.name} to mint ${isChosen ? 'an amount of their choice' : 'tokens again and again'}, without paying.`,
        severity,
        confidence: isRationed || severity === 'low' ? 'possible' : 'likely',
        steps: pathTo(contract, trace, event),
        cause: trace.root.owner,
      });
    }
  },
};
