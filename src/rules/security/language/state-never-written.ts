import type { Cell } from '../../../analysis/cell.ts';
import type { ContractAnalysis, Occurrence } from '../../../analysis/contract.ts';
import type { Event, ReadEvent } from '../../../analysis/events.ts';
import { delegates } from '../../../analysis/implementations.ts';
import { isSetBySibling } from '../../../analysis/shared-storage.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Instruction } from '../../../ir/instructions.ts';
import { codeIn, isPart, wholeOf } from '../../../ir/uses.ts';
import { isStorageReference } from '../../../semantics/semantics.ts';
import type { Declaration } from '../../../syntax/tree.ts';
import { nameLocation, pathTo, quote, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';

/** Code that is not in sight may write any variable. */
function hasHiddenWriter(contract: ContractAnalysis): boolean {
  return (
    contract.model.linearization.some((base) => base.damaged) ||
    contract.allTraces.some(
      (trace) =>
        trace.damaged ||
        trace.calls.some(delegates) ||
        trace.writes.some(({ cell, place }) => !cell.variable && !cell.transient && mayBeDeclared(place)),
    )
  );
}

/** A slot number that is not one of the large constants which namespaces use. */
function mayBeDeclared(place: Term): boolean {
  return (
    place.kind === 'slot' && (place.left.kind === 'constant' ? place.left.value < 0xffffn : place.left.sources !== 0)
  );
}

function onlyReads(user: Instruction): boolean {
  if (user.opcode === 'load' || isPart(user)) return true;
  const callee = user.callee && 'definition' in user.callee ? user.callee.definition : undefined;
  return (callee?.mutability === 'view' || callee?.mutability === 'pure') && !isStorageReference(user.type);
}

/** Also by code that nothing calls: a base's optional feature is unused by choice, not forgotten. */
function assignedAnywhere({ model, program }: ContractAnalysis): Set<Declaration | undefined> {
  const assigned = new Set<Declaration | undefined>();
  const add = (place: Instruction) => {
    if (place.opcode === 'variable' || isPart(place)) assigned.add(wholeOf(place).declaration);
  };
  for (const code of model.linearization.flatMap((base) => codeIn(base, program.lowering))) {
    for (const user of code.instructions) if (!onlyReads(user)) user.operands.forEach(add);
    for (const { terminator } of code.blocks) if (terminator?.kind === 'return') terminator.values.forEach(add);
  }
  return assigned;
}

/** A use that cannot work with zero. One that stands behind a test of the value is ready for it. */
function breakage({ trace, event: { value } }: Occurrence<ReadEvent>): [Event, string] | undefined {
  for (const event of trace.events) {
    if (event.kind === 'condition' && event.term.contains(value)) {
      const { required } = event;
      const isGuard = required?.is('==') && required.operands.includes(value) && required.sources & Source.Sender;
      if (isGuard) return [event, 'lets no caller pass'];
      const isLimit =
        (required?.is('<') || required?.is('<=')) && required.left.is('+') && required.left.operands.includes(value);
      if (isLimit) return [event, 'limits each call but never their sum'];
      if (event.term.operands.includes(value) && !required) return undefined;
    } else if (event.kind === 'call' && event.target === value) {
      return [event, event.value ? 'sends ether to the zero address' : 'calls the zero address'];
    } else if (event.kind === 'call' && event.name === 'transfer' && event.arguments[0] === value) {
      return [event, 'sends tokens to the zero address'];
    } else if (
      event.kind === 'operation' &&
      (event.name === '/' || event.name === '%') &&
      event.operands[1] === value
    ) {
      return [event, 'divides by zero'];
    }
  }
  return undefined;
}

/** A facet or an implementation sets nothing up, and finds a shared struct or the proxy's admin in its first slot. */
function mayBeFilledByProxy(
  { program: { semantics }, definition, deployment, entries, access }: ContractAnalysis,
  cell: Cell,
): boolean {
  const first = semantics.storageLayout(definition)[0]?.variable;
  if (deployment?.writes.length || !first || first !== cell.variable) return false;
  if (semantics.typeOfVariable(first).kind === 'struct') return true;
  return entries.some((trace) => access.guardsOf(trace).some(({ cells }) => cells.includes(cell)));
}

/** An array that is never written has no elements, so nothing ever uses one. */
function isElement(place: Term): boolean {
  return place
    .parts()
    .some(({ kind, left: { type } }) => kind === 'index' && type.kind === 'array' && type.length === undefined);
}

/** Nobody forgets several addresses at once: a later implementation finds them where an earlier one left them. */
function mayBeUpgrade(contract: ContractAnalysis, unwritten: Set<Cell>): boolean {
  const isCalled = (cell: Cell) =>
    contract.readsOf(cell).some(({ trace, event }) => trace.calls.some(({ target }) => target === event.value));
  return !contract.deployment?.parameters.length && [...unwritten].filter(isCalled).length > 1;
}

export const stateNeverWritten: Rule = {
  id: 'state-never-written',
  class: 'uninitialized-storage',
  severity: 'medium',
  title: 'State that is read but never written',
  explanation:
    'Nothing assigns this state variable, so it is zero or empty for ever. Payments to it are lost, calls to it and divisions by it revert, and a check that compares the caller with it locks everyone out. Often a local of the same name took the assignment.',
  remedy: 'Assign it in the constructor or initializer. If zero is meant, make it a `constant`.',
  swc: [109],
  cwe: [457, 665],
  owasp: ['SC02'],
  replaces: ['slither:uninitialized-state', 'forge:uninitialized-state'],
  bad: `pragma solidity ^0.8.20;
contract Shop {
    address payable treasury; // finding medium

    function buy() external payable {
        treasury.transfer(msg.value);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Shop {
    address payable treasury = payable(msg.sender);

    function buy() external payable {
        treasury.transfer(msg.value);
    }
}`,
  scope: 'contract',
  check(contract, report) {
    const { model, program } = contract;
    if (!contract.isLeaf || !model.deployable) return;
    const unwritten = new Set<Cell>();
    for (const trace of contract.outerTraces) for (const { cell } of trace.reads) unwritten.add(cell.root);
    for (const trace of contract.allTraces) for (const { cell } of trace.writes) unwritten.delete(cell.root);
    if (unwritten.size === 0 || hasHiddenWriter(contract)) return;
    let isUpgrade: boolean | undefined;
    for (const cell of unwritten) {
      const { variable } = cell;
      if (!variable || variable.value || contract.once(assignedAnywhere).has(variable)) continue;
      // Without its type, a call on it may be a library function that writes it.
      if (program.semantics.typeOfVariable(variable).kind === 'unknown') continue;
      const isFilledOutside = mayBeFilledByProxy(contract, cell);
      isUpgrade ??= mayBeUpgrade(contract, unwritten);
      const isDoubtful = isUpgrade || isSetBySibling(contract, cell);
      const reads = contract.readsOf(cell).filter(({ trace }) => trace.exposure !== 'internal');
      for (const read of reads.slice(0, 20)) {
        const broken = isFilledOutside || isElement(read.event.place) ? undefined : breakage(read);
        const event = broken?.[0] ?? read.event;
        const effect = broken ? `${quote(event)} ${broken[1]}` : `${read.trace.name} always finds it zero or empty`;
        report({
          at: nameLocation(variable),
          message: `\`${variable.name}\` is never assigned, so ${effect}.`,
          severity: broken && !isDoubtful ? 'medium' : broken || read.trace.tests(read.event.value) ? 'low' : 'info',
          steps: [...pathTo(contract, read.trace, event), stepAt(contract, event, `\`${variable.name}\` is used here`)],
        });
      }
    }
  },
};
