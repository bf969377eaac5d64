import type { Instruction } from '../../../ir/instructions.ts';
import { quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Has } from '../../traits.ts';

const isShift = ({ name }: Instruction) => name === '<<' || name === '>>';

export const swappedShift: Rule = {
  id: 'swapped-shift',
  class: 'arithmetic',
  severity: 'medium',
  title: 'The operands of a shift in assembly are swapped',
  explanation:
    'In assembly the number of bits comes first: `shr(8, x)` is `x >> 8`. Written the other way round it shifts the constant by the value, which gives zero for nearly every input. A shift is reported when the constant is a whole number of bytes and the other operand is a full word that is taken as it comes.',
  remedy: 'Put the number of bits first and the value second.',
  swc: [],
  cwe: [683],
  owasp: ['SC02'],
  replaces: ['slither:incorrect-shift', 'aderyn:incorrect-shift-order', 'forge:incorrect-shift'],
  bad: `pragma solidity ^0.8.20;

contract Words {
    function high(uint256 word) external pure returns (uint256 part) {
        assembly {
            part := shr(word, 128) // finding
        }
    }
}`,
  good: `pragma solidity ^0.8.20;

contract Words {
    function high(uint256 word) external pure returns (uint256 part, uint256 bit) {
        assembly {
            part := shr(128, word)
            bit := shl(word, 1)
        }
    }
}`,
  scope: 'function',
  needs: Has.AssemblyShift,
  check(code, report) {
    for (const shift of code.instructions) {
      if (shift.overflow !== 'assembly' || !isShift(shift)) continue;
      const { operands, span } = shift;
      const [shifted, bits] = operands;
      if (shifted?.opcode !== 'constant' || !bits || shifted.span.start < span.start) continue;
      const isByteCount = shifted.value > 0n && shifted.value < 256n && shifted.value % 8n === 0n;
      // A count of bits is worked out, or has a narrow type.
      const isWord =
        (bits.opcode !== 'operation' || bits.name === 'align' || bits.name === 'slice') &&
        bits.opcode !== 'constant' &&
        bits.opcode !== 'named-constant' &&
        bits.opcode !== 'phi' &&
        !(bits.type.kind === 'integer' && bits.type.bits === 8);
      if (!isByteCount || !isWord) continue;
      // A count of bits may itself be doubled by a flag.
      if (code.instructions.some((other) => isShift(other) && other.operands[1] === shift)) continue;
      const at = { unit: code.unit, span };
      report({
        at,
        message: `${quote(at)} shifts the constant ${shifted.value}: in assembly the number of bits comes first.`,
      });
    }
  },
};
