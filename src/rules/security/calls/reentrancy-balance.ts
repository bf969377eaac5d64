import type { ContractAnalysis, Occurrence } from '../../../analysis/contract.ts';
import type { Event } from '../../../analysis/events.ts';
import { MOST_ENTRIES, type Opening, openingsOf } from '../../../analysis/reentry.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { pullsIn } from '../../../analysis/transfers.ts';
import { once } from '../../../core/once.ts';
import { stepAt } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { describeHandover } from './handover.ts';

const BALANCES = Source.Result | Source.Balance;
/** How many of the latest readings before a call are followed. */
const MOST_READINGS = 4;

interface Reading {
  event: Event;
  term: Term;
  /** Undefined for ether. */
  token: Term | undefined;
}

function readingsIn(trace: Trace): Reading[] {
  const readings: Reading[] = [];
  for (const event of trace.calls) {
    const [term] = event.results;
    if (term && event.name === 'balanceOf') readings.push({ event, term, token: event.target });
  }
  for (const event of trace.operations)
    if (event.name === 'balance' && event.term.left.is('this'))
      readings.push({ event, term: event.term, token: undefined });
  return readings;
}

/** The first event on one side of the call that keeps or demands something worked out from all of `terms`. */
function relianceOn(events: Event[], terms: Term[], countsChecks: boolean): Event | undefined {
  const isBuilt = (value: Term | undefined) =>
    value !== undefined &&
    (value.sources & (BALANCES | Source.Unknown)) !== 0 &&
    terms.every((term) => value.contains(term));
  return events.find((event) => {
    if (event.kind === 'write') return isBuilt(event.value);
    if (event.kind === 'unknown') return event.arguments.some(isBuilt);
    if (event.kind === 'call') return event.name === 'mint' && event.arguments.some(isBuilt);
    return countsChecks && event.kind === 'condition' && isBuilt(event.required);
  });
}

/** Where entry points give credit for funds that they take in. */
function findDeposits({ entries }: ContractAnalysis): Record<'ether' | 'token', Occurrence<Event>[]> {
  const where = (eventOf: (trace: Trace) => Event | undefined) =>
    entries
      .flatMap((trace) => {
        const event = eventOf(trace);
        return event ? [{ trace, event }] : [];
      })
      .slice(0, MOST_ENTRIES);
  return {
    ether: where(({ payable, writes }) =>
      payable ? writes.find(({ value }) => value.sources & Source.Value) : undefined,
    ),
    token: where(({ calls, writes }) => (writes.some(({ cell }) => cell.keyed) ? calls.find(pullsIn) : undefined)),
  };
}

/** What arrives during the call is taken for this caller's payment, though a nested deposit was already credited for it. */
function countedTwice(
  contract: ContractAnalysis,
  opening: Opening,
  before: Reading,
  after: Reading,
): Observation | undefined {
  const { trace, call } = opening;
  const later = trace.events.filter((event) => event.index > after.event.index);
  const terms = [before.term, after.term];
  const credit = relianceOn(later, terms, false);
  const use = credit ?? (opening.callee === 'token' ? undefined : relianceOn(later, terms, true));
  if (!use) return undefined;
  const deposits = contract.once(findDeposits)[before.token ? 'token' : 'ether'];
  const reentry = [...(credit ? [{ trace, event: credit }] : []), ...deposits].find((entry) =>
    opening.admits(entry.trace, entry.event),
  );
  if (!reentry) return undefined;
  const consequence = `between two readings of a balance; funds that a call back into \`${reentry.trace.name}\` brings in are counted twice`;
  return describeHandover(contract, opening, use, {
    consequence,
    steps: [
      stepAt(contract, before.event, 'the balance is read before the call'),
      stepAt(contract, use, 'its growth is taken for a payment'),
    ],
    severity: opening.isExposed && !pullsIn(call) ? 'medium' : 'low',
    cause: after.event.span,
  });
}

/** Shares are priced from the balance and issued, and only then paid for. */
function creditedEarly(contract: ContractAnalysis, opening: Opening, before: Reading): Observation | undefined {
  const { trace, call } = opening;
  if (!pullsIn(call) || before.token !== call.target) return undefined;
  const credit = relianceOn(
    trace.events.filter((event) => opening.follows(event)),
    [before.term],
    false,
  );
  if (!credit || !opening.admits(trace, credit)) return undefined;
  const consequence = `after the deposit is credited and before it arrives; a call back into \`${trace.name}\` is priced on too low a balance`;
  return describeHandover(contract, opening, credit, {
    consequence,
    steps: [stepAt(contract, credit, 'the credit is worked out from the balance')],
    severity: 'low',
  });
}

export const reentrancyBalance: Rule = {
  id: 'reentrancy-balance',
  class: 'reentrancy',
  severity: 'medium',
  title: 'A balance is trusted across a call that can come back',
  explanation:
    'The function reads a balance, makes a call and takes the growth of the balance for a payment. If the callee calls back and deposits, those funds are credited once by the deposit and again by the outer function: this is how a flash loan is "repaid" with a deposit. Issuing shares before their tokens arrive has the same root: for the length of the call, balance and books disagree.',
  remedy:
    'Put one lock on this function and on every other that takes in the same asset. Pull tokens in before issuing shares for them.',
  swc: [107],
  cwe: [841],
  owasp: ['SC08'],
  replaces: ['slither:reentrancy-balance', 'forge:reentrancy-balance'],
  bad: `pragma solidity ^0.8.20;
interface Borrower { function execute() external payable; }
contract Pool {
    mapping(address => uint256) public deposits;
    function deposit() external payable { deposits[msg.sender] += msg.value; }
    function lend(uint256 amount) external {
        uint256 held = address(this).balance;
        Borrower(msg.sender).execute{value: amount}(); // finding
        require(address(this).balance >= held);
    }
    receive() external payable {}
}`,
  good: `pragma solidity ^0.8.20;
interface Borrower { function execute() external payable; }
contract Pool {
    mapping(address => uint256) public deposits;
    bool busy;
    modifier alone() { require(!busy); busy = true; _; busy = false; }
    function deposit() external payable alone { deposits[msg.sender] += msg.value; }
    function lend(uint256 amount) external alone {
        uint256 held = address(this).balance;
        Borrower(msg.sender).execute{value: amount}();
        require(address(this).balance >= held);
    }
    receive() external payable {}
}`,
  scope: 'contract',
  needs: Does.Call | Does.ReadBalance,
  check(contract, report) {
    for (const opening of openingsOf(contract)) {
      if (opening.callee === 'fixed') continue;
      const readings = once(opening.trace, readingsIn);
      for (const before of readings.filter(({ event }) => opening.follows(event)).slice(-MOST_READINGS)) {
        const after = readings.find(({ event, token }) => token === before.token && opening.precedes(event));
        const observation =
          (after && countedTwice(contract, opening, before, after)) ?? creditedEarly(contract, opening, before);
        if (observation) report(observation);
      }
    }
  },
};
