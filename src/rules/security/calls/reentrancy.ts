import { isReceiverHook } from '../../../analysis/callees.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { WriteEvent } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { MOST_ENTRIES, type Opening, openingsOf } from '../../../analysis/reentry.ts';
import { type StaleState, staleStateOf } from '../../../analysis/stale-state.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import { movesItem, paysOut } from '../../../analysis/transfers.ts';
import { loadsIn, usesOf, Weight, weightiest } from '../../../analysis/uses.ts';
import { bySeverity, type Severity } from '../../../core/result.ts';
import { stepAt } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isCommitted } from '../access/vetting.ts';
import { describeHandover } from './handover.ts';

const WRITE_GAS = 5000;
const CALL_GAS = 10_000;

const weightOf = ({ earlier }: StaleState) => weightiest(earlier)?.weight ?? Weight.None;

/** Whether the old value sizes a payment, or lets the run get as far as the call. */
function decides({ call }: Opening, { write, earlier }: StaleState): boolean {
  return earlier.some(({ event, load, weight }) => {
    if (event.kind !== 'condition') return weight === Weight.Paid;
    const { required, whenTrue, whenFalse } = event;
    if (!required) return whenTrue?.dominates(call.point) || whenFalse?.dominates(call.point);
    // Where more is better and more is on its way, the old value only holds the caller back.
    const demandsMore = required.is('!=') ? required.left === load : !required.is('==') && required.right === load;
    return !(demandsMore && write.value.is('+'));
  });
}

function movesAmount({ write, reentry }: StaleState): boolean {
  return reentry.trace.writes.some(
    ({ cell, value }) =>
      cell === write.cell && (value.is('+') || value.is('-')) && loadsIn(value).some((load) => load.cell === cell),
  );
}

/** Whether coming back gets the attacker anything: the same action again, a payment, or a move of the same amount. */
function isWorthwhile({ trace }: Opening, stale: StaleState): boolean {
  const { reentry } = stale;
  if (reentry.weight < Weight.Tested) return false;
  return reentry.trace === trace || reentry.trace.calls.some(paysOut) || movesAmount(stale);
}

/** Patterns that gain little unless funds go out with them. */
function isMinor({ call }: Opening, { write, earlier }: StaleState): boolean {
  // A counter that hands out ids gives the same one again, which nearly always reverts.
  if (earlier.some((use) => use.weight === Weight.Key)) return true;
  // A switch for the whole contract, such as a pause.
  if (!write.cell.keyed && write.value.kind === 'constant') return true;
  // What is kept under a contract of the outsider's own is theirs to spoil.
  return (
    !isCaller(call.target) &&
    call.style === 'typed' &&
    !isReceiverHook(call) &&
    write.place.keys().includes(call.target)
  );
}

/** The callee comes from the very record that is out of date, so whoever made that record spoils only their own. */
function isOwnRecord({ call }: Opening, { write }: StaleState): boolean {
  const { target } = call;
  if (paysOut(call) || call.style !== 'typed' || isReceiverHook(call)) return false;
  return (
    target.kind === 'load' && target.left.kind === 'field' && target.left.left === write.place.left && write.cell.keyed
  );
}

/** Whether coming back would send the very item that has just left, and not the next one or another of the caller's choice. */
function sendsSameItem({ trace, call, pending }: Opening): boolean {
  const id = call.arguments[2];
  if (!id || !movesItem(call) || !paysOut(call)) return false;
  const records = loadsIn(id);
  if (records.length === 0) return pending.some(({ place }) => place.keys().includes(id));
  return !trace.writes.some(({ index, place }) => index < call.index && records.some(({ left }) => left === place));
}

/** Whether a fixed gas limit falls short of what the function that is re-entered roughly needs. */
function lacksGas({ call: { gas } }: Opening, { reentry: { trace } }: StaleState): boolean {
  const cells = new Set(trace.writes.map(({ cell }) => cell));
  return gas?.kind === 'constant' && gas.value < cells.size * WRITE_GAS + trace.calls.length * CALL_GAS;
}

/** Whether the run has already overwritten each record that it relied on, and the late write is to another, or in a later iteration. */
function isSettled({ trace, call }: Opening, { write, earlier }: StaleState): boolean {
  const isNextIteration = call.loop !== undefined && write.loop === call.loop && !call.point.dominates(write.point);
  const settles = (other: WriteEvent, place: Term) =>
    other.place === place &&
    other.index < call.index &&
    (trace.alwaysPrecedes(other, call) || (other.loop !== undefined && other.value.equals(0n)));
  return earlier.every(
    ({ load: { left: place } }) =>
      (place !== write.place || isNextIteration) && trace.writes.some((other) => settles(other, place)),
  );
}

/** Whether ether goes to a stored account that has nothing to do with the stale record, in an amount that the record does not decide. */
function isBystander({ call: { target, value } }: Opening, { write, earlier }: StaleState): boolean {
  if (!value || target.kind !== 'load' || earlier.some(({ weight }) => weight === Weight.Paid)) return false;
  return !write.place.keys().some((key) => target.contains(key));
}

/** Whether the late write adjusts a sum by an amount that has nothing to do with what the call pays. */
function isSideAccount({ call }: Opening, { write: { value }, earlier }: StaleState): boolean {
  if (!(value.is('+') || value.is('-')) || earlier.some(({ event }) => event === call)) return false;
  const change = value.right;
  if (change.sources === 0 || !call.value) return false;
  const inputs = (term: Term) =>
    term
      .parts('data')
      .filter(({ kind }) => kind === 'parameter' || kind === 'load' || kind === 'result' || kind === 'environment');
  const paid = new Set(inputs(call.value));
  return !inputs(change).some((input) => paid.has(input));
}

/** Whether it is left to show that a second run would pay out anything more. */
function isGainUnproved({ call }: Opening, { earlier }: StaleState): boolean {
  // Each item of a batch can leave only once.
  if (movesItem(call) && call.loop) return true;
  // A stored contract that is paid nothing was picked by whoever made the record, who may be the only one to lose.
  if (!paysOut(call)) return call.style === 'typed' && !isReceiverHook(call) && loadsIn(call.target).length > 0;
  // What is measured by the balance shrinks with each payment, whatever the record says.
  return ((call.value?.sources ?? 0) & Source.Balance) !== 0 && !earlier.some(({ event }) => event === call);
}

/** Whether the callee must be on a list that outsiders cannot change. */
function isListed(contract: ContractAnalysis, { trace, call }: Opening): boolean {
  const lists = (fact: Term) => {
    const entry = fact.is('!=') && fact.right.equals(0n) ? fact.left : fact;
    return (
      entry.kind === 'load' &&
      entry.cell !== undefined &&
      entry.keys().includes(call.target) &&
      contract.writesTo(entry.cell).every(
        (write) =>
          !contract.access.isOpen(write.trace, write.event) ||
          // Giving up one's own place on the list adds nobody to it.
          write.event.value.equals(0n) ||
          write.trace.writes.some(({ form }) => form === 'pop'),
      )
    );
  };
  return call.target.kind === 'parameter' && trace.coverage(lists).covers(call);
}

function severityOf(contract: ContractAnalysis, opening: Opening, stale: StaleState): Severity {
  const { call } = opening;
  const { write, earlier, reentry, isSelfChecking } = stale;
  if (isSelfChecking || !decides(opening, stale) || !opening.isExposed) return 'low';
  if (!isWorthwhile(opening, stale) || !contract.access.isOpen(reentry.trace, reentry.event)) return 'low';
  if (isOwnRecord(opening, stale) || lacksGas(opening, stale) || isSettled(opening, stale)) return 'low';
  // A listed collection that sends an item here calls only this contract's own hook.
  if (movesItem(call) && call.arguments[1]?.is('this') && isListed(contract, opening)) return 'low';
  // An item can leave only once, so there is a gain only if coming back pays out something else.
  if (sendsSameItem(opening)) {
    const paysMore = reentry.trace.calls.some((other) => paysOut(other) && !movesItem(other));
    // While the record still names the item, it also stands for one that comes back in.
    return paysMore || call.arguments[2]?.left === write.place ? 'medium' : 'low';
  }
  const isPayment = paysOut(call) || earlier.some(({ weight }) => weight === Weight.Paid);
  if (!isPayment) return isMinor(opening, stale) ? 'low' : 'medium';
  // Another function that only tests the old value, or adds to a sum that is about to grow, takes nothing by it.
  if (reentry.trace !== opening.trace && reentry.weight < Weight.Paid && (write.value.is('+') || !movesAmount(stale)))
    return 'medium';
  if (isBystander(opening, stale) || isSideAccount(opening, stale) || isGainUnproved(opening, stale)) return 'medium';
  // The caller only repeats a target that was agreed on earlier.
  if (isCommitted(opening.trace, call.target)) return 'medium';
  return write.cell.keyed || earlier.some(({ event }) => event === call) ? 'high' : 'medium';
}

interface Flaw {
  opening: Opening;
  stale: StaleState;
}

/** A payment tells more than another call, one that always runs more than one on a branch, and winnings more than a refund. */
function prominenceOf({ opening: { call }, stale }: Flaw): number {
  return (paysOut(call) ? 4 : 0) + (call.point.dominates(stale.write.point) ? 2 : 0) + (call.value?.is('*') ? 1 : 0);
}

function describe(
  contract: ContractAnalysis,
  { opening, stale }: Flaw,
  others: Flaw[],
  rating: Pick<Observation, 'severity' | 'cause'>,
): Observation {
  const { write, reentry } = stale;
  const { cell } = write;
  const state = `\`${cell.name}\``;
  const outcome = reentry.weight === Weight.None ? 'makes a change that is then overwritten' : 'acts on the old value';
  const sibling = contract
    .writesTo(cell)
    .slice(0, MOST_ENTRIES)
    .find(
      ({ trace, event }) =>
        trace !== opening.trace &&
        trace !== reentry.trace &&
        usesOf(trace, cell).length > 0 &&
        opening.admits(trace, event, cell),
    );
  return describeHandover(contract, opening, write, {
    consequence: `before ${state} is updated; a call back into \`${reentry.trace.name}\` ${outcome}`,
    steps: [
      ...others.map((other) => stepAt(contract, other.opening.call, 'this call also comes before the update')),
      stepAt(contract, write, `${state} is written only after the call`),
      stepAt(contract, reentry.event, `meanwhile ${reentry.trace.name} ${outcome}`),
      ...(sibling ? [stepAt(contract, sibling.event, `${sibling.trace.name} can also change ${state} meanwhile`)] : []),
    ],
    ...rating,
  });
}

export const reentrancy: Rule = {
  id: 'reentrancy',
  class: 'reentrancy',
  severity: 'high',
  title: 'State is updated after a call that can come back',
  explanation:
    'A call hands control to other code before the contract has recorded what it is doing. That code can call the same function again, or another one that shares the state, and act on the old values: withdraw one balance twice, pass a limit, or move funds that are already being paid out. Ether transfers, token hooks (ERC-721, ERC-777, ERC-1155) and constructors all hand over control. A lock protects only the entry points that check it.',
  remedy:
    'Update state before making the call. Where that is not possible, put one lock on every entry point that reads or writes that state.',
  swc: [107],
  cwe: [841],
  owasp: ['SC08'],
  replaces: [
    'slither:reentrancy-eth',
    'slither:reentrancy-no-eth',
    'aderyn:reentrancy-state-change',
    'wake:reentrancy',
    'forge:reentrancy-eth',
    'forge:reentrancy-no-eth',
    'forge:non-reentrant-not-first',
  ],
  bad: `pragma solidity ^0.8.20;
contract Vault {
    mapping(address => uint256) balances;
    function deposit() external payable { balances[msg.sender] += msg.value; }
    function withdraw() external {
        (bool paid, ) = msg.sender.call{value: balances[msg.sender]}(""); // finding
        require(paid);
        balances[msg.sender] = 0;
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Vault {
    mapping(address => uint256) balances;
    function deposit() external payable { balances[msg.sender] += msg.value; }
    function withdraw() external {
        uint256 amount = balances[msg.sender];
        balances[msg.sender] = 0;
        (bool paid, ) = msg.sender.call{value: amount}("");
        require(paid);
    }
}`,
  scope: 'contract',
  needs: Does.Call | Does.Write,
  check(contract, report) {
    const serious: Flaw[][] = [];
    for (const opening of openingsOf(contract)) {
      const [worst] = staleStateOf(contract, opening)
        .map((stale) => ({ stale, severity: severityOf(contract, opening, stale) }))
        .sort((first, second) => bySeverity(first, second) || weightOf(second.stale) - weightOf(first.stale));
      if (!worst) continue;
      const { stale, severity } = worst;
      const flaw = { opening, stale };
      if (severity !== 'high') {
        // Doubtful calls before one function's writes are one matter.
        report(describe(contract, flaw, [], { severity, cause: stale.write.frame.owner }));
        continue;
      }
      const group = serious.find(
        ([first]) => first?.opening.trace === opening.trace && first.stale.write.cell === stale.write.cell,
      );
      if (group) group.push(flaw);
      else serious.push([flaw]);
    }
    // Moving one write ahead mends all the calls that it came after.
    for (const group of serious) {
      const [flaw, ...others] = group.sort((first, second) => prominenceOf(second) - prominenceOf(first));
      if (!flaw) continue;
      const cause = paysOut(flaw.opening.call) ? undefined : flaw.stale.write.span;
      report(describe(contract, flaw, others, { severity: 'high', cause }));
    }
  },
};
