import type { ConditionEvent } from '../../../analysis/events.ts';
import { guardOf } from '../../../analysis/guards.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { locate, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { paymentsOf } from './payments.ts';
import { changeOf } from './writes.ts';

const isSender = (term: Term) => term.is('msg.sender');
const isDirectCall = (fact: Term) =>
  fact.is('==') && fact.operands.some((side) => side.is('tx.origin')) && fact.operands.some(isSender);

/** Nobody can find the key of an address as regular as 0xdead or 0x11…11, so it marks a simulated call. */
const isKeyless = ({ kind, value }: Term) => kind === 'constant' && new Set(value.toString(16)).size <= 4;

/** Whether the comparison grants something to the transaction's origin. A limit on how often it may act does not. */
function trustsOrigin(fact: Term): boolean {
  if (!fact.isComparison || (fact.influences & (Source.Time | Source.BlockNumber)) !== 0) return false;
  if (fact.is('==') && fact.left.is('tx.origin') && isKeyless(fact.right)) return false;
  return guardOf(fact)?.byOrigin ?? false;
}

/** The comparisons in a condition that trust the origin, on whichever side can succeed. */
function originChecks(trace: Trace, { term, required }: ConditionEvent): Term[] {
  const facts = (required ? [required] : [term, trace.algebra.not(term)]).flatMap((side) => side.parts('data'));
  // `account == msg.sender && account == tx.origin` only keeps contracts out.
  const isSenderToo = (account: Term) =>
    facts.some((fact) => fact.is('==') && fact.operands.includes(account) && fact.operands.some(isSender));
  const isBoth = required?.parts('data').some((part) => part.is('&&')) ?? false;
  return facts.filter((fact) => trustsOrigin(fact) && !(isBoth && fact.operands.some(isSenderToo)));
}

export const txOrigin: Rule = {
  id: 'tx-origin',
  class: 'tx-origin',
  severity: 'high',
  title: '`tx.origin` is used as authority',
  explanation:
    '`tx.origin` is the account that signed the transaction, however many contracts the call has passed through. Any contract that the authorised account calls, even by sending it ether or a token, can call this one and pass the check.',
  remedy: 'Check `msg.sender` instead.',
  swc: [115],
  cwe: [477, 863],
  owasp: ['SC01'],
  replaces: ['slither:tx-origin', 'aderyn:tx-origin-used-for-auth', 'wake:tx-origin', 'forge:tx-origin'],
  bad: `pragma solidity ^0.8.20;
contract Wallet {
    address owner = msg.sender;
    function pay(address payable to, uint256 amount) external {
        require(tx.origin == owner); // finding
        to.transfer(amount);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Wallet {
    address owner = msg.sender;
    function pay(address payable to, uint256 amount) external {
        require(msg.sender == owner);
        to.transfer(amount);
    }
}`,
  scope: 'trace',
  needs: Does.TestOrigin,
  check(trace, report, contract) {
    if (trace.exposure === 'deployment' || (trace.exposure === 'entry' && trace.definition?.mutability === 'view'))
      return;
    const conditions = trace.conditions.filter(({ term }) => term.influences & Source.Origin);
    if (trace.coverage(isDirectCall).coversAll) return;
    const bySender = trace.coverage((fact) => {
      const guard = guardOf(fact);
      return guard !== undefined && !guard.byOrigin && contract.access.isPrivilege(guard);
    });
    for (const condition of conditions) {
      const checks = originChecks(trace, condition);
      if (checks.length === 0) continue;
      const coverage = trace.coverage(
        (fact) => checks.includes(fact) || (!!guardOf(fact) && !!condition.required?.contains(fact)),
      );
      // A payment to a fixed account, or to the origin itself, gains the contract in the middle nothing.
      const diverted = paymentsOf(trace).filter(({ to }) => to.sources & (Source.Argument | Source.Sender));
      const outflow = [...trace.selfdestructs, ...diverted.map(({ call }) => call)].find((event) =>
        coverage.covers(event),
      );
      const stake =
        outflow ??
        [...paymentsOf(trace).map(({ call }) => call), ...trace.writes, ...trace.calls].find((event) =>
          coverage.covers(event),
        );
      const isGate =
        stake !== undefined &&
        !bySender.covers(stake) &&
        (condition.required !== undefined || trace.writes.every((write) => coverage.covers(write)));
      const isOffice = checks.some((fact) => (fact.influences & Source.Argument) === 0 && fact.is('=='));
      const isOwnRecord =
        checks.every((fact) => guardOf(fact)?.kind !== 'identity') &&
        contract.access.reach(trace, condition) !== 'privileged' &&
        !trace.writes.some((write) => write.place.sources & Source.Origin && changeOf(write)?.sign === '-');
      const isMinor = !isGate || isOwnRecord;
      report({
        at: locate(contract, condition),
        message: `${trace.name} trusts \`tx.origin\`, so any contract that the authorised account calls can act in its name.`,
        severity: isMinor ? 'low' : outflow && isOffice ? 'high' : 'medium',
        cause: isMinor ? condition.frame.owner : undefined,
        steps: [
          ...pathTo(contract, trace, condition),
          ...(stake ? [stepAt(contract, stake, 'the check protects this')] : []),
        ],
      });
    }
  },
};
