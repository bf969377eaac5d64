import type { Program } from '../../../analysis/program.ts';
import type { BasicBlock, Instruction, IrFunction, Terminator } from '../../../ir/instructions.ts';
import { quote } from '../../evidence.ts';
import type { Report, Rule } from '../../rule.ts';

const EFFECTS = new Set(['store', 'call', 'check', 'emit', 'invoke']);

const halts = ({ terminator, instructions }: BasicBlock) =>
  terminator?.kind === 'halt' && instructions.at(-1)?.name === 'return';

const returns = ({ terminator }: BasicBlock) => terminator?.kind === 'return';

const haltOf = (code: IrFunction) => code.blocks.find(halts)?.terminator;

function bodyOf({ callee }: Instruction, program: Program): IrFunction | undefined {
  if (!callee || callee.lookup === 'pointer') return undefined;
  return callee.lookup === 'yul' ? callee.body : program.lowering.of(callee.definition).body;
}

/** The assembly `return` of a function that never comes back. */
function finalHaltOf(code: IrFunction): Terminator | undefined {
  return code.blocks.findLast(returns) ? undefined : haltOf(code);
}

/** A function that never comes back is fine as its caller's last step, as in a proxy. */
function checkCalls(code: IrFunction, report: Report, program: Program): void {
  for (const { instructions } of code.blocks) {
    for (let at = 0; at < instructions.length - 1; at++) {
      const call = instructions[at] as Instruction;
      const body = call.opcode === 'invoke' ? bodyOf(call, program) : undefined;
      const halt = body && finalHaltOf(body);
      if (!body || halt?.kind !== 'halt') continue;
      const skipped = instructions.find((later) => later.id > call.id && EFFECTS.has(later.opcode));
      if (!skipped) continue;
      const lost = { unit: code.unit, span: skipped.span };
      report({
        at: { unit: code.unit, span: call.span },
        message: `${body.name} ends the whole call with an assembly \`return\`, so ${quote(lost)} never runs.`,
        steps: [
          { at: { unit: body.unit, span: halt.span }, message: 'the call ends here' },
          { at: lost, message: 'this is skipped' },
        ],
      });
      break;
    }
  }
}

/** The first effect that follows `_`, which one on the other side of a branch does not. */
function effectAfterBody({ blocks }: IrFunction): Instruction | undefined {
  const edges = new Set<number>();
  for (const { incoming, instructions, terminator } of blocks) {
    let isAfter = incoming.some((edge) => edges.has(edge));
    for (const instruction of instructions) {
      if (instruction.opcode === 'placeholder') isAfter = true;
      else if (isAfter && EFFECTS.has(instruction.opcode)) return instruction;
    }
    if (isAfter && terminator?.kind === 'jump') edges.add(terminator.edge);
    else if (isAfter && terminator?.kind === 'branch') edges.add(terminator.whenTrue).add(terminator.whenFalse);
  }
  return undefined;
}

function checkHalt(code: IrFunction, report: Report, program: Program): void {
  const halt = haltOf(code);
  if (halt?.kind !== 'halt') return;
  const { body, invocations } = program.lowering.of(code.owner);
  const at = { unit: code.unit, span: halt.span };
  for (const { target } of invocations) {
    const modifier = target?.kind === 'FunctionDefinition' ? program.lowering.of(target).body : undefined;
    const skipped = modifier && effectAfterBody(modifier);
    if (!modifier || !skipped) continue;
    const lost = { unit: modifier.unit, span: skipped.span };
    report({
      at,
      message: `This \`return\` ends the whole call, so the modifier ${modifier.name} never gets to ${quote(lost)}.`,
      steps: [{ at: lost, message: 'this is skipped' }],
    });
  }
  const givesResults = code.blocks.some(
    ({ terminator }) => terminator?.kind === 'return' && terminator.values.length > 0,
  );
  if (code !== body && givesResults) {
    const message = `This \`return\` ends the whole call, not just the assembly function ${code.name}; \`leave\` does that.`;
    report({ at, message, severity: 'low', confidence: 'possible' });
  }
}

export const assemblyReturn: Rule = {
  id: 'assembly-return',
  class: 'other',
  severity: 'medium',
  title: 'Assembly return skips the rest of the call',
  explanation:
    'In assembly, `return` does not leave the function: it ends the whole external call, successfully. Whatever its callers and modifiers would do next is skipped, such as a check, an update or the release of a lock.',
  remedy: 'Assign the result variables and let the block end. In an assembly function, use `leave`.',
  swc: [],
  cwe: [705],
  owasp: ['SC02'],
  replaces: ['slither:incorrect-return', 'slither:return-leave', 'aderyn:yul-return'],
  bad: `pragma solidity ^0.8.20;
contract Meter {
    uint256 public total;

    function add(uint256 amount) external {
        total += double(amount); // finding medium
    }

    function double(uint256 amount) internal pure returns (uint256) {
        assembly {
            mstore(0, shl(1, amount))
            return(0, 32)
        }
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Meter {
    uint256 public total;

    function add(uint256 amount) external {
        total += double(amount);
    }

    function double(uint256 amount) internal pure returns (uint256 result) {
        assembly {
            result := shl(1, amount)
        }
    }
}`,
  scope: 'function',
  check(code, report, program) {
    checkCalls(code, report, program);
    checkHalt(code, report, program);
  },
};
