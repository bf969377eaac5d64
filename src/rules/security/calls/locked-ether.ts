import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { delegates } from '../../../analysis/implementations.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { listOf, nameLocation } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

const isNoValue = (fact: Term) =>
  fact.left.is('msg.value') && fact.right.equals(0n) && (fact.is('==') || fact.is('<='));

/** Passing on what has just come in frees nothing that is held. Missing and delegated code may send ether. */
function maySend({ calls, selfdestructs, unknowns, damaged }: Trace): boolean {
  if (damaged || selfdestructs.length > 0 || unknowns.length > 0) return true;
  return calls.some(
    (call) =>
      (call.value && !call.value.is('msg.value')) ||
      delegates(call) ||
      (call.style === 'unresolved' && call.target.type.kind === 'address'),
  );
}

/** Whether ether is meant to come in. Libraries make functions payable only because that saves gas. */
function expectsEther({ definition, conditions, writes, emits }: Trace): boolean {
  return (
    definition?.form !== 'function' ||
    conditions.some(({ term }) => term.sources & Source.Value) ||
    writes.some(({ value }) => value.sources & Source.Value) ||
    emits.some((event) => event.arguments.some(({ sources }) => sources & Source.Value))
  );
}

function inletsOf({ entries, definition }: ContractAnalysis): Trace[] {
  return entries.filter(
    (trace) =>
      trace.payable &&
      trace.exits.length > 0 &&
      (expectsEther(trace) || trace.definition?.container === definition) &&
      !trace.coverage(isNoValue).coversAll &&
      !trace.calls.some(({ value }) => value),
  );
}

export const lockedEther: Rule = {
  id: 'locked-ether',
  class: 'locked-ether',
  severity: 'medium',
  title: 'Ether can come in but never leave',
  explanation:
    'The contract has a payable entry point, and none of its functions can send ether, delegate to other code or self-destruct. Whatever is paid in stays there for good.',
  remedy: 'Add a guarded way to withdraw, or remove `payable`.',
  swc: [],
  cwe: [664],
  owasp: ['SC02'],
  replaces: ['slither:locked-ether', 'aderyn:contract-locks-ether', 'forge:locked-ether'],
  bad: `pragma solidity ^0.8.20;
contract Tickets {
    mapping(address => uint256) public tickets;
    function buy() external payable { // finding
        tickets[msg.sender] += msg.value / 1 ether;
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Tickets {
    address payable immutable seller = payable(msg.sender);
    mapping(address => uint256) public tickets;
    function buy() external payable {
        tickets[msg.sender] += msg.value / 1 ether;
    }
    function collect() external { seller.transfer(address(this).balance); }
}`,
  scope: 'contract',
  needs: Does.Enter,
  check(contract, report) {
    const { model, definition, entries, program } = contract;
    if (
      !contract.isLeaf ||
      !model.deployable ||
      model.hasMissingBase ||
      model.linearization.some((base) => base.damaged)
    )
      return;
    if (!entries.some((trace) => trace.payable) || entries.some(maySend)) return;
    const inlets = inletsOf(contract);
    const inlet = inlets.find(expectsEther) ?? inlets[0];
    if (!inlet) return;
    const { owner } = inlet.root;
    const isPayment = expectsEther(inlet) && inlet.writes.length > 0 && contract.access.reachOf(inlet) !== 'privileged';
    report({
      at: nameLocation(program.isUsers(owner.unit) ? owner : definition),
      severity: isPayment ? 'medium' : 'low',
      message: `\`${definition.name}\` accepts ether through ${listOf(inlets.map(({ name }) => `\`${name}\``))}, and none of its functions can send that ether out.`,
      steps: [{ at: nameLocation(definition), message: `${definition.name} has no way to withdraw` }],
    });
  },
};
