import { Effect } from '../../../analysis/footprint.ts';
import { GAS } from '../../../core/gas.ts';
import type { Expression } from '../../../syntax/tree.ts';
import type { Node } from '../../../syntax/walk.ts';
import { listOf, quote } from '../../evidence.ts';
import type { Body } from '../body.ts';
import { gasRule } from '../gas-rule.ts';
import { footprintOf } from '../order.ts';
import { valueTypeOf } from '../storage/loads.ts';
import { canHoist, hoistValues, invariantsAmong } from './hoist.ts';

const ARITHMETIC = new Set(['+', '-', '*', '/', '%', '**']);

/** A hash, a pure function's call, or arithmetic that needs a check. Storage reads are another rule's. */
function isCostly(body: Body, node: Node): node is Expression {
  if (node.kind !== 'Call' && !(node.kind === 'Binary' && ARITHMETIC.has(node.operator))) return false;
  const footprint = footprintOf(body, node);
  if (footprint.reads.size > 0 || footprint.uses.size === 0 || !valueTypeOf(body, node)) return false;
  if (body.parentOf(node)?.kind === 'ExpressionStatement') return false;
  if (node.kind === 'Binary') return footprint.has(body.compiler.viaIR ? Effect.Reverts : Effect.Jumps);
  const { target } = body.bindings.callOf(node);
  return target.kind === 'internal' || (target.kind === 'builtin' && target.name === 'keccak256');
}

export const invariantComputation = gasRule({
  id: 'invariant-computation-in-loop',
  severity: 'info',
  level: 'safe',
  title: 'Every iteration computes the same value',
  explanation:
    'Checked arithmetic, a hash or a call whose inputs the loop does not change is worked out again each time, for 70 gas or more. What may revert is rewritten only in the condition, since the body may never run.',
  remedy: 'Compute it into a local before the loop.',
  bad: `contract Series {
    function mix(uint256 first, uint256 count) external pure returns (uint256 all) {
        for (uint256 i = first; i < first + count; ++i) all ^= i; // finding
    }
}
`,
  good: `contract Series {
    function mix(uint256 first, uint256 count) external pure returns (uint256 all) {
        uint256 end = first + count;
        for (uint256 i = first; i < end; ++i) all ^= i;
    }
}
`,
  scope: 'body',
  check(body, report) {
    const loops = body.all('Loop');
    const costly = loops.length > 0 ? body.nodes.filter((node) => isCostly(body, node)) : [];
    for (const loop of loops) {
      const groups = invariantsAmong(body, loop, costly);
      if (groups.length === 0) continue;
      report({
        at: body.at(loop.header),
        message: `Every iteration computes ${listOf(groups.map(([first]) => quote(body.at(first as Expression))))} again, though its inputs do not change.`,
        saving: { iteration: groups.length * GAS.overflowCheck },
        rewrite() {
          const movable = groups.filter((uses) => canHoist(body, loop, uses));
          return movable.length > 0
            ? hoistValues(body, loop, movable)
            : 'it may revert, and the loop may not run at all';
        },
      });
    }
  },
});
