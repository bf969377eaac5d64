import type { Cell } from '../../../analysis/cell.ts';
import type { ContractAnalysis, Occurrence } from '../../../analysis/contract.ts';
import type { CallEvent, WriteEvent } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { isReadOnly } from '../../../analysis/reentry.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule, Step } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { hasAdministrator, involvesCaller, isDelegation, isForAnyone, isPaidFor } from './exposure.ts';
import { allowances, tokenBalances } from './ledgers.ts';
import { paymentsOf } from './payments.ts';
import { unexplainedEntries } from './unexplained.ts';
import { changeOf, lastingWrites } from './writes.ts';

interface Use extends Occurrence<CallEvent> {
  role: 'where funds go' | 'how much is paid' | 'which contract is trusted';
}

/** The state that steers payments and calls, with its most telling use. */
function steeringCells(contract: ContractAnalysis): Map<Cell, Use> {
  const uses = new Map<Cell, Use>();
  const note = (term: Term, use: Use) => {
    if ((term.sources & Source.State) === 0) return;
    for (const { kind, cell } of term.parts('data'))
      if (kind === 'load' && cell && !uses.has(cell)) uses.set(cell, use);
  };
  const payments = contract.entries.flatMap((trace) => paymentsOf(trace).map((payment) => ({ trace, ...payment })));
  for (const { trace, call, to } of payments) note(to, { trace, event: call, role: 'where funds go' });
  for (const { trace, call, amount } of payments) note(amount, { trace, event: call, role: 'how much is paid' });
  // A contract that is asked only for a text, such as an item's picture, decides nothing.
  const describes = (trace: Trace) =>
    isReadOnly(trace) &&
    trace.definition?.returns.length === 1 &&
    trace.definition.returns.every((result) => contract.program.semantics.typeOfVariable(result).kind === 'string');
  for (const trace of contract.entries) {
    if (describes(trace)) continue;
    for (const event of trace.calls) note(event.target, { trace, event, role: 'which contract is trusted' });
  }
  return uses;
}

/** Whether the contract that `cell` names is called in the course of taking, paying or booking funds. */
function isTrustedWithFunds(contract: ContractAnalysis, cell: Cell): boolean {
  const balances = contract.once(tokenBalances);
  return contract.entries.some(
    (trace) =>
      trace.calls.some(({ target }) => target.parts('data').some((part) => part.cell === cell)) &&
      (trace.payable || paymentsOf(trace).length > 0 || trace.writes.some((write) => balances.has(write.cell))),
  );
}

/** The writes of a function that does nothing but store what it is told, or flip a switch. */
function settingsOf(contract: ContractAnalysis, trace: Trace): WriteEvent[] {
  if (involvesCaller(trace) || isPaidFor(trace) || trace.unknowns.length > 0) return [];
  const writes = lastingWrites(trace);
  const isLedger = ({ cell }: WriteEvent) =>
    contract.once(tokenBalances).has(cell) || contract.once(allowances).has(cell);
  if (writes.some(isLedger)) return [];
  const isBare =
    trace.calls.every((call) => call.isQuery) &&
    !trace.conditions.some(
      ({ term }) => term.influences & (Source.Time | Source.BlockNumber | Source.Result | Source.Balance),
    );
  return writes.filter((write) => {
    const { value, place } = write;
    // A record under a new number, or at a slot that could not be followed, replaces nothing that is known.
    if (
      (place.sources & (Source.State | Source.Result) && (place.sources & Source.Argument) === 0) ||
      (place.kind === 'slot' && place.sources !== 0)
    )
      return false;
    const isTold =
      value.sources & Source.Argument &&
      (value.sources & ~(Source.Argument | Source.Varying | (changeOf(write) ? 0 : Source.State))) === 0;
    const isSwitch =
      isBare &&
      value.sources === 0 &&
      (place.sources & ~Source.Argument) === 0 &&
      writes.every((other) => (other.value.sources & ~Source.Argument) === 0);
    return (isTold || isSwitch) && isForAnyone(contract, trace, write);
  });
}

export const unprotectedSetting: Rule = {
  id: 'unprotected-setting',
  class: 'access-control',
  severity: 'high',
  title: 'Anyone can change a setting',
  explanation:
    'The function stores what its caller says, without looking at who that is. Other functions rely on this state, to decide where funds go, how much is paid or which contract to trust, or else every other way to change it is restricted.',
  remedy: 'Add the check that the contract’s other administrative functions have, or make the function `internal`.',
  swc: [100, 105],
  cwe: [284, 862],
  owasp: ['SC01'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Shop {
    address immutable owner = msg.sender;
    address payable treasury;
    function setTreasury(address payable next) external {
        treasury = next; // finding
    }
    function buy() external payable { treasury.transfer(msg.value); }
}`,
  good: `pragma solidity ^0.8.20;
contract Shop {
    address immutable owner = msg.sender;
    address payable treasury;
    function setTreasury(address payable next) external {
        require(msg.sender == owner);
        treasury = next;
    }
    function buy() external payable { treasury.transfer(msg.value); }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Write,
  check(contract, report) {
    const { access } = contract;
    for (const trace of contract.once(unexplainedEntries)) {
      const seen = new Set<Cell>();
      // An upgrade or a chosen delegate is reported as such.
      if (trace.calls.some(isDelegation)) continue;
      for (const write of settingsOf(contract, trace)) {
        const { cell, value } = write;
        if (seen.has(cell)) continue;
        seen.add(cell);
        const use = contract.once(steeringCells).get(cell);
        const siblings = contract
          .writesTo(cell)
          .filter((other) => other.trace !== trace && other.trace.exposure === 'entry');
        const sibling = siblings.every((other) => access.reach(other.trace, other.event) === 'privileged')
          ? siblings[0]
          : undefined;
        const reader = contract
          .readsOf(cell)
          .find(
            (other) =>
              other.trace !== trace &&
              other.trace.writes.length + other.trace.calls.length > 0 &&
              other.trace.exposure === 'entry',
          );
        const isAdministered =
          contract.once(hasAdministrator) ||
          contract.deployment?.writes.some((first) => first.cell === cell && isCaller(first.value));
        const isTold = value.sources !== 0;
        if (!use && !sibling && !(isAdministered && reader) && !(isTold && (isAdministered || reader))) continue;
        const isConditional = trace.conditions.some(
          ({ term }) =>
            term.influences & (Source.State | Source.Result | Source.Time) &&
            !term.operands.includes(value) &&
            // Refusing to set a flag twice keeps nobody out.
            !(term.left.left === write.place && term.left.type.kind === 'bool'),
        );
        const isPlain = !isConditional && !cell.keyed && isTold;
        const isSerious =
          use !== undefined ||
          (sibling !== undefined &&
            reader !== undefined &&
            (isTold || value.type.kind === 'bool' || value.value <= 1n));
        const steps: Step[] = pathTo(contract, trace, write);
        if (use) steps.push(stepAt(contract, use.event, `it decides ${use.role} in ${use.trace.name}`));
        else if (reader) steps.push(stepAt(contract, reader.event, `${reader.trace.name} relies on it`));
        if (sibling)
          steps.push(stepAt(contract, sibling.event, `${sibling.trace.name} changes it only for a privileged caller`));
        const reason = use
          ? `, which decides ${use.role}`
          : sibling
            ? ', which is otherwise reserved for privileged callers'
            : reader
              ? `, which ${reader.trace.name} relies on`
              : '';
        report({
          at: locateUse(contract, write),
          message: `Anyone can call ${trace.name} to change \`${cell.name}\`${reason}.`,
          severity:
            isPlain && use && (use.role !== 'which contract is trusted' || isTrustedWithFunds(contract, cell))
              ? 'high'
              : !isConditional && (isSerious || (isPlain && reader && isAdministered))
                ? 'medium'
                : 'low',
          confidence: isConditional || !isSerious ? 'possible' : 'likely',
          steps,
          cause: trace.root.owner,
        });
      }
    }
  },
};
