import type { Program } from '../../../analysis/program.ts';
import type { Instruction, IrFunction } from '../../../ir/instructions.ts';
import { usesIn } from '../../../ir/uses.ts';
import type { Rule } from '../../rule.ts';
import { Has } from '../../traits.ts';

const ELEMENTARY = /^(address|bool|string|function|bytes\d*|u?int\d+|u?fixed\d+x\d+)$/;
const CONSOLE = /0x0{18}636f6e736f6c652e6c6f67/i;
const SHAPE = /^[\w$]+\((.*)\)$/s;

/** What keeps the text from being a canonical ABI signature. */
function faultOf(signature: string): string | undefined {
  if (/\s/.test(signature)) return 'it contains white space';
  const list = SHAPE.exec(signature)?.[1];
  if (list === undefined || countParameters(list) === undefined)
    return 'it is not a name and a list of types in parentheses';
  const wrong = list
    .replace(/\[\d*\]/g, '')
    .match(/[^(),]+/g)
    ?.find((type) => !ELEMENTARY.test(type));
  if (wrong === 'uint' || wrong === 'int') return `\`${wrong}\` must be written \`${wrong}256\``;
  return wrong && `\`${wrong}\` is not an ABI type`;
}

/** Undefined if the parentheses do not pair up, or a type is missing. */
function countParameters(list: string): number | undefined {
  let depth = 0;
  let count = list === '' ? 0 : 1;
  for (const character of list) {
    if (character === '(') depth++;
    else if (character === ')' && --depth < 0) return undefined;
    else if (character === ',' && depth === 0) count++;
  }
  return depth === 0 && !/(^|[(,]),|,(\)|$)/.test(list) ? count : undefined;
}

function textOf(value: Instruction | undefined, program: Program): string | undefined {
  if (value?.opcode === 'text') return value.type.kind === 'stringLiteral' ? value.name : undefined;
  if (value?.opcode === 'operation' && value.name === 'abi.encodePacked' && value.operands.length === 1)
    return textOf(value.operands[0], program);
  if (value?.opcode !== 'named-constant' || value.declaration?.kind !== 'VariableDeclaration') return undefined;
  const term = program.constants.valueOf(value.declaration);
  return term.kind === 'text' ? term.name : undefined;
}

/** The debugging console of Hardhat and Foundry lives at this address, and accepts `log(uint)`. */
function isConsole({ owner: { container, unit } }: IrFunction): boolean {
  return !!container?.members.some(
    (member) => member.kind === 'VariableDeclaration' && member.value && CONSOLE.test(unit.file.slice(member.value)),
  );
}

const example = (signature: string, mark: string) => `pragma solidity ^0.8.20;
contract Payer {
    function pay(address token, uint256 amount) external {
        bytes memory data = abi.encodeWithSignature("${signature}", msg.sender, amount);${mark}
        (bool success, ) = token.call(data);
        require(success);
    }
}`;

export const malformedSignature: Rule = {
  id: 'malformed-signature',
  class: 'other',
  severity: 'medium',
  title: 'Function signature that is not canonical',
  explanation:
    "A selector is the hash of the exact text. With a space, a parameter's name, `uint` for `uint256` or the name of a struct in it, it matches no function, so the call reverts or lands in the fallback. The same happens when fewer arguments are encoded than the signature lists.",
  remedy: 'Use `abi.encodeCall`, which the compiler checks, or the `.selector` of the function.',
  swc: [],
  cwe: [628],
  owasp: ['SC06'],
  replaces: ['wake:abi-encode-with-signature'],
  bad: example('transfer(address, uint)', ' // finding medium'),
  good: example('transfer(address,uint256)', ''),
  scope: 'function',
  needs: Has.Signature,
  check(code, report, program) {
    for (const instruction of code.instructions) {
      const { opcode, name, operands, type, span } = instruction;
      if (opcode !== 'operation') continue;
      const isEncoded = name === 'abi.encodeWithSignature';
      if (!isEncoded && (name !== 'cast' || type.kind !== 'fixedBytes' || type.size !== 4)) continue;
      const [first] = operands;
      const text = textOf(isEncoded ? first : first?.name === 'keccak256' ? first.operands[0] : undefined, program);
      // Any text may be hashed into an id, and an empty signature is a way to reach the fallback.
      if (!text || (!isEncoded && !/^[\w$ ]+\(.*\)$/.test(text))) continue;
      if (isConsole(code)) return;
      const at = { unit: code.unit, span };
      const fault = faultOf(text);
      const listed = countParameters(SHAPE.exec(text)?.[1] ?? '') ?? 0;
      if (fault) {
        const isQuery = code.owner.kind === 'FunctionDefinition' && code.owner.mutability === 'view';
        const isSent =
          isEncoded ||
          usesIn(code)
            .of(instruction)
            .some((user) => user.call || user.name.startsWith('abi.'));
        report({
          at,
          message: `This signature matches no function: ${fault}.`,
          severity: isSent && !isQuery ? 'medium' : 'low',
        });
      } else if (isEncoded && operands.length > 1 && operands.length - 1 < listed) {
        const message = `The signature lists ${listed} parameters, but only ${operands.length - 1} are encoded.`;
        report({ at, message, severity: 'low' });
      }
    }
  },
};
