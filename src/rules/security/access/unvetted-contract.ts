import type { CallEvent, Event } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isUnguarded, NAMED } from './exposure.ts';
import { paymentsOf } from './payments.ts';
import { unexplainedEntries } from './unexplained.ts';
import { isVetted } from './vetting.ts';
import { changeOf } from './writes.ts';

/** Hooks only tell a recipient what has happened; nothing is granted on their word. */
const NOTIFICATION = /^(on[A-Z]|receiveApproval$|tokenFallback$|tokensReceived$|approve$|permit$)/;

/** What the contract grants on the strength of a call to `callee`, without recording which contract that was. */
function grantFor(trace: Trace, call: CallEvent, callee: Term): Event | undefined {
  const restsOnCall = (amount: Term) =>
    amount
      .parts('data')
      .some(
        (part) =>
          part.call === call ||
          (part.kind === 'parameter' && part.type.kind === 'integer' && !call.isQuery && call.arguments.includes(part)),
      );
  const payments = paymentsOf(trace);
  const own = payments.find((payment) => payment.call === call);
  // Paying out in a token of the caller's choice gives the caller no credit.
  if (own && !(own.from && own.to.is('this'))) return undefined;
  if (payments.some((other) => other.call !== call && other.from && (other.call.target.influences & NAMED) === 0))
    return undefined;
  if (
    trace.writes.some(
      (write) =>
        write.place.contains(callee) || write.value === callee || (write.cell.keyed && changeOf(write)?.sign === '-'),
    )
  )
    return undefined;
  const credit = trace.writes.find((write) => {
    const change = write.place.sources & NAMED ? changeOf(write) : undefined;
    return (
      change?.sign === '+' &&
      (restsOnCall(change.amount) ||
        (own !== undefined && isCaller(own.from ?? callee) && change.amount.sources & Source.Result))
    );
  });
  return (
    credit ??
    payments.find(
      ({ from, to, amount, call: paying }) =>
        paying.index > call.index &&
        !from &&
        to !== callee &&
        to.sources & NAMED &&
        paying.value === undefined &&
        (paying.target.influences & NAMED) === 0 &&
        restsOnCall(amount),
    )?.call
  );
}

export const unvettedContract: Rule = {
  id: 'unvetted-contract',
  class: 'access-control',
  severity: 'medium',
  title: 'A contract that the caller supplies is taken at its word',
  explanation:
    'The function calls an address that the caller passes in, never checks it against a list, and then credits or pays an amount that rests on that call. An attacker passes a contract of their own that does nothing, or answers as they please.',
  remedy:
    'Accept only addresses that are fixed or that a trusted account has listed, or keep the accounts apart for each address.',
  swc: [],
  cwe: [345, 20],
  owasp: ['SC01', 'SC05'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
interface IStaking { function release(address, uint256) external; }
contract Staking {
    mapping(address => uint256) staked;
    function migrate(IStaking old, uint256 amount) external {
        old.release(msg.sender, amount); // finding
        staked[msg.sender] += amount;
    }
}`,
  good: `pragma solidity ^0.8.20;
interface IStaking { function release(address, uint256) external; }
contract Staking {
    IStaking old;
    mapping(address => uint256) staked;
    function migrate(uint256 amount) external {
        old.release(msg.sender, amount);
        staked[msg.sender] += amount;
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Call,
  check(contract, report) {
    for (const trace of contract.once(unexplainedEntries)) {
      const judged = new Set<Term>();
      for (const call of trace.calls) {
        const { target, name } = call;
        if (target.kind !== 'parameter' || !name || NOTIFICATION.test(name) || (judged.has(target) && call.isQuery))
          continue;
        judged.add(target);
        const grant = grantFor(trace, call, target);
        if (!grant || !isUnguarded(contract, trace, grant) || isVetted(trace, target)) continue;
        report({
          at: locateUse(contract, call),
          message: `${trace.name} calls \`${target.name}\`, which can be any contract, and grants value on the strength of that call.`,
          severity: trace.unknowns.length > 0 || call.isQuery ? 'low' : 'medium',
          confidence: 'possible',
          steps: [...pathTo(contract, trace, call), stepAt(contract, grant, 'value is granted here')],
          cause: trace.root.owner,
        });
      }
    }
  },
};
