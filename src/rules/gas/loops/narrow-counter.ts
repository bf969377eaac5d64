import { contains } from '../../../core/source-file.ts';
import type { Expression } from '../../../syntax/tree.ts';
import type { Body } from '../body.ts';
import { replace } from '../editing/edits.ts';
import { gasRule } from '../gas-rule.ts';
import { isUsedInAssembly, usesOf } from '../storage/locals.ts';
import { counterOf } from './counter.ts';

/** Masking the counter at each use. */
const MASKING = 30;
const COMPARISONS = new Set(['<', '<=', '>', '>=', '==', '!=']);

/** Whether the place takes any width alike. In arithmetic the width decides where it overflows, and in a call which overload runs. */
function takesAnyWidth(body: Body, use: Expression): boolean {
  const parent = body.parentOf(use);
  if (parent?.kind === 'Binary') {
    const other = body.bindings.typeOf(parent.left === use ? parent.right : parent.left);
    return COMPARISONS.has(parent.operator) && !(other.kind === 'integer' && other.signed);
  }
  if (parent?.kind !== 'IndexAccess' || parent.index !== use) return false;
  const container = body.bindings.typeOf(parent.base);
  return (
    container.kind !== 'mapping' ||
    (container.key.kind === 'integer' && container.key.bits === 256 && !container.key.signed)
  );
}

export const narrowCounter = gasRule({
  id: 'small-loop-counter',
  severity: 'info',
  level: 'safe',
  title: "A loop's counter is narrower than a word",
  explanation:
    'The EVM counts in 256 bits, so a `uint8` counter saves nothing and is masked at every use: 30 to 90 gas an iteration.',
  remedy: 'Declare the counter `uint256`.',
  bad: `contract Bits {
    function mix(uint256[8] calldata words) external pure returns (uint256 all) {
        for (uint8 i; i < 8; i++) all ^= words[i]; // finding
    }
}
`,
  good: `contract Bits {
    function mix(uint256[8] calldata words) external pure returns (uint256 all) {
        for (uint256 i; i < 8; i++) all ^= words[i];
    }
}
`,
  scope: 'body',
  check(body, report) {
    for (const loop of body.all('Loop')) {
      const counter = counterOf(body, loop);
      const typeName = counter?.variable.typeName;
      if (!counter || !typeName || counter.type.bits === 256 || !contains(loop.header, typeName)) continue;
      const { variable, step, isBounded } = counter;
      report({
        at: body.at(loop.header),
        message: `${variable.name} has ${counter.type.bits} bits and is masked at every use.`,
        saving: { iteration: MASKING },
        rewrite() {
          if (!isBounded) return `${variable.name} may overflow before the loop ends, which a wider counter would not`;
          const isFree = usesOf(body, variable).every((use) => contains(step, use) || takesAnyWidth(body, use));
          if (!isFree || isUsedInAssembly(body, variable)) return `a use of ${variable.name} depends on its width`;
          return {
            level: 'safe',
            summary: `Count ${variable.name} in a uint256`,
            edits: [replace(body.unit, typeName, 'uint256')],
          };
        },
      });
    }
  },
});
