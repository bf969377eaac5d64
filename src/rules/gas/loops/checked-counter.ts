import { GAS } from '../../../core/gas.ts';
import { release } from '../../../semantics/semantics.ts';
import type { Block, Loop } from '../../../syntax/tree.ts';
import type { Edit, Rewrite } from '../../rewrite.ts';
import type { Body } from '../body.ts';
import { replace } from '../editing/edits.ts';
import { indentationAt, joinLines, startsLine, stepAt } from '../editing/indentation.ts';
import { insertAfter } from '../editing/statements.ts';
import { gasRule } from '../gas-rule.ts';
import { type Counter, counterOf } from './counter.ts';

/** From here on the compiler drops the check of `i++` and `++i` under `i < bound`. */
const UNCHECKED_BY_ITSELF = release(8, 22);

function isLeftChecked(body: Body, { condition }: Loop, { step, variable }: Counter): boolean {
  const isSimple =
    condition?.kind === 'Binary' && condition.operator === '<' && body.variableOf(condition.left) === variable;
  return body.compiler.highest < UNCHECKED_BY_ITSELF || !isSimple || step.kind !== 'Unary';
}

/** It replaces the brace, so that what other rewrites add after the last statement comes first. */
function appendTo({ unit }: Body, block: Block, lines: string[]): Edit {
  const brace = { start: block.end - 1, end: block.end };
  if (!startsLine(unit, brace.start)) {
    const gap = unit.file.text[brace.start - 1] === ' ' ? '' : ' ';
    return replace(unit, brace, `${gap}${lines.map((line) => line.trim()).join(' ')} }`);
  }
  const [outer, step] = [indentationAt(unit, brace.start), stepAt(unit, brace.start)];
  return replace(unit, brace, `${step}${joinLines(lines, outer + step, step)}\n${outer}}`);
}

function uncheck(body: Body, loop: Loop, { variable, step, direction }: Counter): Rewrite | string {
  const innermost = (jump: Parameters<Body['ancestorsOf']>[0]) =>
    [...body.ancestorsOf(jump)].find(({ kind }) => kind === 'Loop');
  if (body.all('Continue', loop).some((jump) => innermost(jump) === loop)) return '`continue` would skip the step';
  if (body.all('VariableDeclaration', loop.body).some(({ name }) => name === variable.name))
    return `the loop declares another ${variable.name}`;
  if (loop.body.kind !== 'Block' && body.all('Loop', loop.body).length > 0) return 'loops are nested without braces';
  const lines = ['unchecked {', `\t${direction}${variable.name};`, '}'];
  return {
    level: 'safe',
    summary: `Step ${variable.name} without an overflow check`,
    edits: [
      replace(body.unit, step, ''),
      ...(loop.body.kind === 'Block' ? [appendTo(body, loop.body, lines)] : insertAfter(body, loop.body, lines)),
    ],
  };
}

export const checkedCounter = gasRule({
  id: 'checked-loop-counter',
  severity: 'info',
  level: 'safe',
  title: "A loop's counter is checked for an overflow that cannot happen",
  explanation:
    'The condition keeps the counter within its type, yet Solidity 0.8 checks every step, for 60 to 120 gas. From 0.8.22 the compiler drops the check of `i++` and `++i` under `i < bound`, and such loops are not reported.',
  remedy: 'Move the step to the end of the body as `unchecked { ++i; }`, or use Solidity 0.8.22 or later.',
  bad: `pragma solidity 0.8.19;

contract Bits {
    function mix(uint256[] calldata words) external pure returns (uint256 all) {
        for (uint256 i; i < words.length; i++) { // finding
            all ^= words[i];
        }
    }
}
`,
  good: `pragma solidity 0.8.19;

contract Bits {
    function mix(uint256[] calldata words) external pure returns (uint256 all) {
        for (uint256 i; i < words.length; ) {
            all ^= words[i];
            unchecked {
                ++i;
            }
        }
    }
}
`,
  scope: 'body',
  check(body, report) {
    if (body.compiler.lowest < release(8)) return;
    for (const loop of body.all('Loop')) {
      const counter = counterOf(body, loop);
      if (!counter?.isBounded || body.isUnchecked(loop) || !isLeftChecked(body, loop, counter)) continue;
      report({
        at: body.at(loop.header),
        message: `${counter.variable.name} cannot overflow, but every step checks that.`,
        saving: { iteration: GAS.overflowCheck },
        rewrite: () => uncheck(body, loop, counter),
      });
    }
  },
});
