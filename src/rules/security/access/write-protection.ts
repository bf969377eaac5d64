import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { VariableDeclaration } from '../../../syntax/tree.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

const TAG = /@custom:security\s+write-protection="([\w$]+)\(/g;

/** The functions and modifiers that the comment above each variable demands of its writers. */
function demands({ model }: ContractAnalysis): Map<VariableDeclaration, string[]> {
  const found = new Map<VariableDeclaration, string[]>();
  for (const { members, start, unit } of model.linearization) {
    let previousEnd = start;
    for (const member of members) {
      const comment = member.kind === 'VariableDeclaration' ? unit.file.text.slice(previousEnd, member.start) : '';
      previousEnd = member.end;
      if (member.kind === 'VariableDeclaration' && comment.includes('write-protection'))
        found.set(
          member,
          [...comment.matchAll(TAG)].flatMap(([, name]) => name ?? []),
        );
    }
  }
  return found;
}

export const writeProtection: Rule = {
  id: 'write-protection',
  class: 'access-control',
  severity: 'high',
  title: 'A variable is written without the guard that it declares',
  explanation:
    'The comment `@custom:security write-protection="guard()"` on a state variable says that every function that writes it must run that function or modifier. This entry point writes the variable and does not.',
  remedy: 'Apply the guard, or correct the comment.',
  swc: [105],
  cwe: [862],
  owasp: ['SC01'],
  replaces: ['slither:protected-vars', 'forge:protected-vars'],
  bad: `pragma solidity ^0.8.20;
contract Fees {
    address owner = msg.sender;
    /// @custom:security write-protection="onlyOwner()"
    uint256 fee;
    modifier onlyOwner() { require(msg.sender == owner); _; }
    function setFee(uint256 next) external {
        fee = next; // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Fees {
    address owner = msg.sender;
    /// @custom:security write-protection="onlyOwner()"
    uint256 fee;
    modifier onlyOwner() { require(msg.sender == owner); _; }
    function setFee(uint256 next) external onlyOwner { fee = next; }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Write,
  check(contract, report) {
    const guards = demands(contract);
    if (guards.size === 0) return;
    for (const trace of contract.entries) {
      const run = new Set([...trace.frames, ...trace.unknowns].map(({ name }) => name));
      for (const write of trace.writes) {
        const { variable } = write.cell;
        const missing = variable && guards.get(variable)?.find((name) => !run.has(name));
        if (!missing) continue;
        report({
          at: locateUse(contract, write),
          message: `${trace.name} writes \`${variable.name}\` without running ${missing}, which its declaration demands.`,
          severity: contract.access.isOpen(trace, write) ? 'high' : 'low',
          steps: pathTo(contract, trace, write),
        });
      }
    }
  },
};
