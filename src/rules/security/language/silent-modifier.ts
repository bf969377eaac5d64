import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Trace } from '../../../analysis/trace.ts';
import type { IrFunction, Owner } from '../../../ir/instructions.ts';
import { nameLocation } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

/** Whether it can end having done nothing: a path that calls out or helps itself may revert or refund there. */
function canSkipBody({ blocks }: IrFunction): boolean {
  const idleEdges = new Set<number>();
  return blocks.some(({ incoming, instructions, terminator }, at) => {
    if (at > 0 && !incoming.some((edge) => idleEdges.has(edge))) return false;
    const acts = instructions.some(
      ({ opcode, operands, call }) =>
        opcode === 'placeholder' ||
        call?.value ||
        (opcode === 'check' && operands[0]?.opcode === 'constant') ||
        (at > 0 && (opcode === 'invoke' || opcode === 'unknown') && terminator?.kind !== 'branch'),
    );
    if (acts) return false;
    if (terminator?.kind === 'jump') idleEdges.add(terminator.edge);
    else if (terminator?.kind === 'branch') idleEdges.add(terminator.whenTrue).add(terminator.whenFalse);
    return terminator?.kind === 'return';
  });
}

/** An entry point for each modifier, a payable one if there is any. */
function usersOfModifiers({ entries }: ContractAnalysis): Map<Owner, Trace> {
  const users = new Map<Owner, Trace>();
  for (const trace of entries) {
    for (const { owner, parent } of trace.frames)
      if (parent === trace.root && (trace.payable || !users.has(owner))) users.set(owner, trace);
  }
  return users;
}

const example = (modifier: string) => `pragma solidity ^0.8.20;
contract Sale {
    uint256 immutable end = block.timestamp + 7 days;
    mapping(address => uint256) public bought;

    ${modifier}

    function buy() external payable whileOpen {
        bought[msg.sender] += msg.value;
    }
}`;

export const silentModifier: Rule = {
  id: 'silent-modifier',
  class: 'other',
  severity: 'low',
  title: 'Modifier skips the body without reverting',
  explanation:
    'When its condition fails, this modifier neither runs the function nor reverts. The call succeeds, returns zeros and keeps any ether that came with it. It is shown by default only where ether can be lost.',
  remedy: 'Revert when the condition fails.',
  swc: [],
  cwe: [390],
  owasp: ['SC02'],
  replaces: ['slither:incorrect-modifier', 'aderyn:incorrect-use-of-modifier', 'forge:incorrect-modifier'],
  bad: example('modifier whileOpen() { if (block.timestamp < end) _; } // finding low'),
  good: example('modifier whileOpen() { require(block.timestamp < end); _; }'),
  scope: 'contract',
  needs: Does.Enter,
  check(contract, report) {
    for (const modifier of contract.model.functions) {
      if (modifier.form !== 'modifier' || modifier.damaged) continue;
      const { body } = contract.program.lowering.of(modifier);
      if (!body || body.blocks.length === 1 || !canSkipBody(body)) continue;
      const user = contract.once(usersOfModifiers).get(modifier);
      if (!user) continue;
      report({
        at: nameLocation(modifier),
        message: `When ${modifier.name} fails, ${user.name} succeeds without running${user.payable ? ' and keeps the ether sent with it' : ''}.`,
        severity: user.payable ? 'low' : 'info',
        steps: [{ at: nameLocation(user.root.owner), message: `${user.name} uses the modifier` }],
      });
    }
  },
};
