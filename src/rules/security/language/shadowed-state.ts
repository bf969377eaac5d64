import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { release } from '../../../semantics/release.ts';
import type { VariableDeclaration } from '../../../syntax/tree.ts';
import { nameLocation, stepAt } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { cellOf } from './storage.ts';

const titleOf = ({ container, name }: VariableDeclaration) => `\`${container?.name}.${name}\``;

/** A change to `written` that those who read `read` never see. */
function divergence(
  contract: ContractAnalysis,
  written: VariableDeclaration,
  read: VariableDeclaration,
  hasGetter: boolean,
): Omit<Observation, 'at'> | undefined {
  const [writtenCell, readCell] = [cellOf(contract, written), cellOf(contract, read)];
  if (!writtenCell || !readCell) return undefined;
  const alsoWriting = new Set(contract.writesTo(readCell).map(({ trace }) => trace));
  const write = contract
    .writesTo(writtenCell)
    .find(({ trace, event }) =>
      trace.exposure === 'entry'
        ? !alsoWriting.has(trace)
        : trace.exposure === 'deployment' && !alsoWriting.has(trace) && !read.value && !event.value.equals(0n),
    );
  const reader = contract.readsOf(readCell).find(({ trace }) => trace.exposure === 'entry');
  if (!write || (!reader && !hasGetter)) return undefined;
  const isDeciding = contract
    .readsOf(readCell)
    .some(({ trace, event }) => trace.exposure === 'entry' && trace.tests(event.value));
  return {
    message: `There are two variables named \`${read.name}\`: ${write.trace.name} writes ${titleOf(written)}, but ${reader?.trace.name ?? 'the getter'} reads ${titleOf(read)}.`,
    severity: isDeciding ? 'medium' : 'low',
    steps: [
      stepAt(contract, write.event, `${titleOf(written)} is written`),
      ...(reader ? [stepAt(contract, reader.event, `${titleOf(read)} is read`)] : []),
    ],
  };
}

export const shadowedState: Rule = {
  id: 'shadowed-state',
  class: 'other',
  severity: 'medium',
  title: 'State variable declared again in an heir',
  explanation:
    "Before Solidity 0.6 a contract may declare a variable with the name of one that it inherits. It gets a second slot: the base's functions keep using the first. It is reported when one of the two is written and the other is read, as when a change of owner never reaches the checks.",
  remedy: 'Remove the second declaration, and assign the inherited variable in the constructor.',
  swc: [119],
  cwe: [710],
  owasp: ['SC02'],
  replaces: ['slither:shadowing-state', 'slither:shadowing-abstract', 'aderyn:state-variable-shadowing'],
  bad: `pragma solidity ^0.5.0;
contract Owned {
    address owner;
    modifier onlyOwner { require(msg.sender == owner); _; }
}
contract Vault is Owned {
    address owner = msg.sender; // finding medium
    function sweep() external onlyOwner { msg.sender.transfer(address(this).balance); }
}`,
  good: `pragma solidity ^0.5.0;
contract Owned {
    address owner;
    modifier onlyOwner { require(msg.sender == owner); _; }
}
contract Vault is Owned {
    constructor() public { owner = msg.sender; }
    function sweep() external onlyOwner { msg.sender.transfer(address(this).balance); }
}`,
  scope: 'contract',
  check(contract, report) {
    if (!contract.isWhole || contract.program.semantics.releasesOf(contract.definition.unit).lowest >= release(6))
      return;
    const visible = new Map<string, VariableDeclaration>();
    for (const variable of contract.model.stateVariables) {
      const hidden = visible.get(variable.name);
      if (variable.visibility !== 'private') visible.set(variable.name, variable);
      if (!hidden || hidden.container === variable.container) continue;
      for (const found of [
        divergence(contract, variable, hidden, false),
        divergence(contract, hidden, variable, variable.visibility === 'public'),
      ]) {
        if (found) report({ at: nameLocation(variable), ...found });
      }
    }
  },
};
