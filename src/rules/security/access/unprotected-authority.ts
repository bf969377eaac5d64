import type { Cell } from '../../../analysis/cell.ts';
import type { ContractAnalysis, Occurrence } from '../../../analysis/contract.ts';
import type { WriteEvent } from '../../../analysis/events.ts';
import type { Guard } from '../../../analysis/guards.ts';
import { isReadOnly } from '../../../analysis/reentry.ts';
import { CALLER, Source } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { listOf, locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isPaidFor, isUnguarded, NAMED } from './exposure.ts';
import { isOffice, offices, stakes } from './offices.ts';
import { paymentsOf } from './payments.ts';
import { lastingWrites } from './writes.ts';

interface Seizure extends Occurrence<WriteEvent> {
  cell: Cell;
  /** The entry points that the authority unlocks. */
  unlocked: Trace[];
}

/** Whether it acts on the contract as a whole, and not on the caller's own account. */
function administers(trace: Trace): boolean {
  const writes = lastingWrites(trace);
  if (trace.selfdestructs.length > 0) return true;
  if (writes.some(({ place }) => place.influences & CALLER) || isPaidFor(trace)) return false;
  return (
    writes.some(({ value, place }) => (value.sources | place.sources) & Source.Argument) || paymentsOf(trace).length > 0
  );
}

export function seizures(contract: ContractAnalysis): Seizure[] {
  if (!contract.isLeaf) return [];
  const { access } = contract;
  const isOpenOffice = (guard: Guard) => guard.cells.some((cell) => access.isOpenAuthority(cell)) && isOffice(guard);
  if (!contract.entries.some((trace) => trace.acts && access.guardsOf(trace).some(isOpenOffice))) return [];
  const found: Seizure[] = [];
  for (const [cell, unlocked] of contract.once(offices)) {
    if (!contract.access.isOpenAuthority(cell)) continue;
    const writes = contract.writesTo(cell);
    const isAppointed = writes.some(
      ({ trace, event }) => trace.exposure === 'deployment' || contract.access.isBehindAuthority(trace, event),
    );
    const leadsToOffice = unlocked.some((trace) =>
      trace.writes.some((write) => write.cell !== cell && !write.cell.keyed && contract.once(offices).has(write.cell)),
    );
    if (!unlocked.some(administers) && (cell.keyed || !(isAppointed || leadsToOffice))) continue;
    for (const { trace, event } of writes) {
      const { value, place } = event;
      if (value.equals(0n) || ((value.sources | place.sources) & NAMED) === 0) continue;
      if (!isUnguarded(contract, trace, event) || isPaidFor(trace)) continue;
      if (cell.keyed) {
        // Signing up, or being credited with an amount, is how users get a standing that is meant for all.
        const isFlag =
          (value.sources & ~NAMED) === 0 || (value.is('|') && value.operands.some((side) => side.left === place));
        const isSignUp = place.sources & CALLER && trace.conditions.some(({ term }) => term.influences & Source.State);
        if (!isFlag || isSignUp || !isAppointed || contract.access.reach(trace, event) !== 'anyone') continue;
      }
      found.push({ trace, event, cell, unlocked });
    }
  }
  return found;
}

/** The entry point that sets a flag that this one demands to be unset: for good, or to shut this one alone. */
function closerOf(contract: ContractAnalysis, trace: Trace, office: Cell): Trace | undefined {
  for (const { required } of trace.conditions) {
    const cell = required?.is('==') && required.right.equals(0n) ? required.left.cell : undefined;
    if (!cell || cell.keyed) continue;
    const writes = contract.writesTo(cell).filter((write) => write.trace.exposure === 'entry');
    // A list of members may be open for enrolment by design, which a single office never is.
    const isOwnGate =
      office.keyed && contract.readsOf(cell).every((read) => read.trace === trace || isReadOnly(read.trace));
    const shuts = ({ value }: WriteEvent) => value.equals(1n) || (isOwnGate && value.type.kind === 'bool');
    if (writes.length > 0 && writes.every((write) => write.trace !== trace && shuts(write.event)))
      return writes[0]?.trace;
  }
  return undefined;
}

/** Whether it only reports on other contracts, so that any harm is done to readers who are out of sight. */
function isObserver({ entries }: ContractAnalysis): boolean {
  return (
    entries.some(({ calls }) => calls.length > 0) &&
    entries.every(
      ({ calls, writes, payable, selfdestructs }) =>
        !payable &&
        selfdestructs.length === 0 &&
        calls.every((call) => call.isQuery) &&
        writes.every(({ cell }) => !cell.keyed),
    )
  );
}

export const unprotectedAuthority: Rule = {
  id: 'unprotected-authority',
  class: 'access-control',
  severity: 'high',
  title: 'Anyone can become the owner or take a role',
  explanation:
    'Other functions compare the caller with this state before they act, but the function that writes it checks nobody. An attacker names themselves and then passes every such check. Before Solidity 0.5, a constructor whose name differs from that of its contract is such a function.',
  remedy:
    'Let only the present holder of the authority change it. Set the first holder in a `constructor`, or in an initializer that can run once.',
  swc: [105, 118],
  cwe: [284, 862],
  owasp: ['SC01'],
  replaces: ['aderyn:unprotected-initializer', 'forge:unprotected-initializer'],
  bad: `pragma solidity ^0.8.20;
contract Fund {
    address owner = msg.sender;
    function setOwner(address next) external {
        owner = next; // finding
    }
    function withdraw() external {
        require(msg.sender == owner);
        payable(owner).transfer(address(this).balance);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Fund {
    address owner = msg.sender;
    function setOwner(address next) external {
        require(msg.sender == owner);
        owner = next;
    }
    function withdraw() external {
        require(msg.sender == owner);
        payable(owner).transfer(address(this).balance);
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Write,
  check(contract, report) {
    for (const { trace, event, cell, unlocked } of contract.once(seizures)) {
      // A check on other state may be a rule of the game, by which the office is meant to change hands.
      const isConditional = trace.conditions.some(
        ({ term, required }) =>
          term.influences & (Source.State | Source.Result) &&
          term.influences & ~Source.State &&
          // Skipping an account that has the role already keeps nobody out.
          !(term.left.kind === 'load' && term.left.left === event.place && term.right.equals(0n) && cell.keyed) &&
          !(required?.is('!=') && required.operands.includes(event.value)),
      );
      const isEmpty =
        unlocked.every(
          (other) =>
            other.calls.length + other.selfdestructs.length === 0 &&
            other.writes.every((write) => write.cell === cell && write.value.equals(0n)),
        ) && contract.readsOf(cell).every((read) => read.trace.calls.length === 0);
      const closer = closerOf(contract, trace, cell);
      report({
        at: locateUse(contract, event),
        message: `${closer ? `Until ${closer.name} has run, anyone` : 'Anyone'} can call ${trace.name} to set \`${cell.name}\`, which decides who may call ${listOf(unlocked.map(({ name }) => name))}.`,
        severity: isConditional || isEmpty ? 'low' : closer || contract.once(isObserver) ? 'medium' : 'high',
        confidence: isConditional ? 'possible' : 'likely',
        steps: [...pathTo(contract, trace, event).slice(0, 1), ...stakes(contract, unlocked, cell)],
        cause: trace.root.owner,
      });
    }
  },
};
