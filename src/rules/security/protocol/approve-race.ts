import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { WriteEvent } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import type { Term } from '../../../analysis/term.ts';
import { locate, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

/** Whether holders have a way to lower or raise an allowance relative to what is left of it. */
function hasRelativeChange(contract: ContractAnalysis, { cell }: WriteEvent): boolean {
  return contract.writesTo(cell).some(({ event: { place, value } }) => {
    const [holder] = place.keys();
    return holder && isCaller(holder) && value.alternatives().some((option) => option.is('+') || option.is('-'));
  });
}

export const approveRace: Rule = {
  id: 'approve-race',
  class: 'front-running',
  severity: 'low',
  title: 'Allowance that can be spent twice when it is changed',
  explanation:
    "ERC-20's `approve` overwrites an allowance. A spender who sees the change pending can spend the old allowance first and the new one afterwards. The standard allows this, so it is reported only for tokens that give holders no safe way to make a change.",
  remedy:
    'Add functions that raise and lower an allowance by an amount, or tell holders to set it to zero and check what was spent before setting it again.',
  swc: [114],
  cwe: [362],
  owasp: ['SC02'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Token {
    mapping(address => mapping(address => uint256)) public allowance;
    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount; // finding
        return true;
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Token {
    mapping(address => mapping(address => uint256)) public allowance;
    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        return true;
    }
    function decreaseAllowance(address spender, uint256 amount) external {
        allowance[msg.sender][spender] -= amount;
    }
}`,
  scope: 'trace',
  needs: Does.Enter | Does.Write,
  check(trace, report, contract) {
    if (trace.name !== 'approve') return;
    const [spender, amount, extra] = trace.parameters;
    if (!spender || !amount || extra) return;
    const write = trace.writes.find(({ place, value }) => value === amount && place.keys().includes(spender));
    if (!write || hasRelativeChange(contract, write)) return;
    const readsOld = (part: Term) => part.kind === 'load' && part.cell === write.cell;
    if (trace.conditions.some(({ term }) => term.parts('data').some(readsOld))) return;
    report({
      at: locate(contract, write),
      message:
        'approve overwrites the allowance, and holders have no other way to change it. A spender who gets in first can use both the old and the new amount.',
      confidence: 'possible',
      steps: pathTo(contract, trace, write),
    });
  },
};
