import type { Instruction } from '../../../ir/instructions.ts';
import { Uses } from '../../../ir/uses.ts';
import { release } from '../../../semantics/release.ts';
import type { Declaration } from '../../../syntax/tree.ts';
import { nameLocation, quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';

/** Counting up from an implicit zero is an idiom; these uses of one are not. */
function harmOf(user: Instruction, zero: Instruction): string | undefined {
  const { call, name, opcode, operands } = user;
  if (call?.target === zero) return 'goes to the zero address';
  if (call?.value === zero) return 'sends no ether';
  if (call && operands.includes(zero) && /^(transfer|transferFrom|approve)$/.test(name)) return 'is given zero';
  if (opcode !== 'operation') return undefined;
  if ((name === '/' || name === '%') && operands[1] === zero) return 'divides by zero';
  return name === '*' ? 'is always zero' : undefined;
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
  check(code, report, { semantics }) {
    const { unit } = code;
    let uses: Uses | undefined;
    let hoisted: Set<Declaration> | undefined;
    for (const zero of code.instructions) {
      const { declaration: local, type } = zero;
      if (zero.opcode !== 'default' || local?.kind !== 'VariableDeclaration' || 'location' in type) continue;
      if (local.role !== 'local') continue;
      // With function-wide scopes, a local's first default is its value above its declaration.
      hoisted ??= new Set();
      const isEarly = semantics.releasesOf(unit).highest < release(5) && !hoisted.has(local);
      hoisted.add(local);
      uses ??= new Uses(code);
      for (const user of uses.of(zero)) {
        const harm = harmOf(user, zero);
        if (!harm && (!isEarly || user.opcode === 'phi')) continue;
        const at = { unit, span: user.span };
        const state = isEarly ? 'is used before its declaration gives it a value' : 'has not been assigned';
        report({
          at,
          message: `\`${local.name}\` ${state}, so ${harm ? `${quote(at)} ${harm}` : 'it is zero here'}.`,
          severity: harm && !harm.startsWith('is') ? 'medium' : 'low',
          steps: [{ at: nameLocation(local), message: `\`${local.name}\` is declared here` }],
          cause: local,
        });
      }
    }
  },
};
