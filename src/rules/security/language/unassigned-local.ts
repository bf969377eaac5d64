import type { Severity } from '../../../core/result.ts';
import type { Instruction } from '../../../ir/instructions.ts';
import { release } from '../../../semantics/release.ts';
import type { Declaration } from '../../../syntax/tree.ts';
import { nameLocation, quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Has } from '../../traits.ts';
import { ERC20_ARITIES } from '../calls/results.ts';

const SCALING = new Set(['*', '/', '%']);

/** Counting up from an implicit zero is an idiom; these uses of one are not. */
function harmOf(user: Instruction, zero: Instruction): { effect: string; severity: Severity } | undefined {
  const { call, name, opcode, operands } = user;
  if (call?.target === zero) return { effect: 'goes to the zero address', severity: 'medium' };
  if (call?.value === zero) return { effect: 'sends no ether', severity: 'medium' };
  if (call && operands.includes(zero) && ERC20_ARITIES.has(name)) return { effect: 'is given zero', severity: 'low' };
  if (opcode !== 'operation') return undefined;
  if ((name === '/' || name === '%') && operands[1] === zero) return { effect: 'divides by zero', severity: 'medium' };
  return name === '*' ? { effect: 'is always zero', severity: 'low' } : undefined;
}

export const unassignedLocal: Rule = {
  id: 'unassigned-local',
  class: 'uninitialized-storage',
  severity: 'medium',
  title: 'Local variable used before it is assigned',
  explanation:
    'A local without a value is zero. That is reported only where zero makes no sense: as the receiver or the amount of a payment, as a factor or as a divisor. Before Solidity 0.5 a local is also in scope above its own declaration, where it hides any state variable of that name and is zero.',
  remedy: 'Assign the variable before this use, and give it a name that no state variable has.',
  swc: [109],
  cwe: [457],
  owasp: ['SC02'],
  replaces: [
    'slither:uninitialized-local',
    'slither:variable-scope',
    'aderyn:pre-declared-local-variable-usage',
    'aderyn:uninitialized-local-variable',
    'forge:uninitialized-local',
  ],
  bad: `pragma solidity ^0.8.20;
contract Refunds {
    function refund() external payable {
        address payable buyer;
        buyer.transfer(msg.value); // finding medium
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Refunds {
    function refund() external payable {
        address payable buyer = payable(msg.sender);
        buyer.transfer(msg.value);
    }
}`,
  scope: 'function',
  needs: Has.UnsetLocal,
  check({ instructions, unit }, report, { semantics }) {
    const hasWideScopes = semantics.releasesOf(unit).highest < release(5);
    // With function-wide scopes, a local's first default is its value above its declaration.
    const early = hasWideScopes ? new Map<Declaration | undefined, Instruction>() : undefined;
    for (const user of instructions) {
      const { opcode, call, name, operands, declaration } = user;
      if (early && opcode === 'default' && !early.has(declaration)) early.set(declaration, user);
      if (early ? opcode === 'phi' : !call && (opcode !== 'operation' || !SCALING.has(name))) continue;
      for (const zero of call ? [call.target, call.value, ...operands] : operands) {
        if (zero?.opcode !== 'default' || 'location' in zero.type) continue;
        const local = zero.declaration;
        if (local?.kind !== 'VariableDeclaration' || local.role !== 'local') continue;
        const isEarly = early?.get(local) === zero;
        const harm = harmOf(user, zero);
        if (!harm && !isEarly) continue;
        const at = { unit, span: user.span };
        const state = isEarly ? 'is used before its declaration gives it a value' : 'has not been assigned';
        report({
          at,
          message: `\`${local.name}\` ${state}, so ${harm ? `${quote(at)} ${harm.effect}` : 'it is zero here'}.`,
          severity: harm?.severity ?? 'low',
          steps: [{ at: nameLocation(local), message: `\`${local.name}\` is declared here` }],
          cause: local,
        });
      }
    }
  },
};
