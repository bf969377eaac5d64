import { type ContractAnalysis, ownersIn } from '../../../analysis/contract.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import type { Owner } from '../../../ir/instructions.ts';
import { callsTo, nameLocation } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

const isValue = (term: Term) => term.is('msg.value');

/** A test that no ether came is redundant here, but not wrong. */
function reliesOnValue({ writes, calls, conditions }: Trace): boolean {
  return (
    writes.some(({ value }) => value.sources & Source.Value) ||
    calls.some(({ value }) => value && value.sources & Source.Value) ||
    conditions.some(
      ({ term, required }) =>
        term.sources & Source.Value && (!term.operands.some((operand) => operand.equals(0n)) || demandsEther(required)),
    )
  );
}

function demandsEther(fact: Term | undefined): boolean {
  if (!fact?.isComparison) return false;
  const other = isValue(fact.left) ? fact.right : fact.left;
  if (fact.is('<')) return isValue(fact.right);
  if (other.kind !== 'constant' || !fact.operands.some(isValue)) return false;
  return fact.is('!=') ? other.equals(0n) : !other.equals(0n) && (fact.is('==') || isValue(fact.right));
}

function reachedWithEther(contract: ContractAnalysis): Set<Owner> {
  return ownersIn(
    contract.outerTraces.filter((trace) => trace.payable),
    new Set(),
  );
}

export const valueInNonpayable: Rule = {
  id: 'value-in-nonpayable',
  class: 'other',
  severity: 'medium',
  title: 'msg.value where no ether can arrive',
  explanation:
    'Every function that leads here refuses ether, so `msg.value` is always zero. A purchase or deposit built on it either always reverts or goes through for nothing.',
  remedy: 'Make the entry point `payable`, or remove the use of `msg.value`.',
  swc: [],
  cwe: [670],
  owasp: ['SC02'],
  replaces: ['slither:msg-value-in-nonpayable', 'wake:msg-value-nonpayable-function'],
  bad: `pragma solidity ^0.8.20;
contract Bank {
    mapping(address => uint256) public deposits;

    function deposit() external { credit(); }

    function credit() internal {
        require(msg.value > 0); // finding medium
        deposits[msg.sender] += msg.value;
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Bank {
    mapping(address => uint256) public deposits;

    function deposit() external payable { credit(); }

    function credit() internal {
        require(msg.value > 0);
        deposits[msg.sender] += msg.value;
    }
}`,
  scope: 'trace',
  needs: Does.Enter | Does.UseValue,
  check(trace, report, contract) {
    if (!contract.isLeaf || trace.payable || !reliesOnValue(trace)) return;
    for (const frame of trace.frames) {
      const { owner } = frame;
      if (contract.once(reachedWithEther).has(owner)) continue;
      const use = contract.program.lowering
        .of(owner)
        .body?.instructions.find(({ opcode, name }) => opcode === 'environment' && name === 'msg.value');
      if (!use) continue;
      const alwaysReverts = trace.coverage(demandsEther).coversAll;
      report({
        at: { unit: owner.unit, span: use.span },
        message: `${trace.name} is not payable, so \`msg.value\` is always zero here${alwaysReverts ? ' and the call always reverts' : ''}.`,
        severity: alwaysReverts ? 'medium' : 'low',
        steps: [
          { at: nameLocation(trace.root.owner), message: `${trace.name} refuses ether` },
          ...callsTo(contract, frame),
        ],
      });
      break;
    }
  },
};
