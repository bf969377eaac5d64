import { GAS } from '../../../core/gas.ts';
import { contains } from '../../../core/source-file.ts';
import { release, sameType } from '../../../semantics/semantics.ts';
import type { Block, Expression, Statement, VariableStatement } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import type { Edit } from '../../rewrite.ts';
import type { Body } from '../body.ts';
import { hasComment, replace } from '../editing/edits.ts';
import { isCompound, replaceByCompound } from '../editing/expressions.ts';
import { afterTrailingComment } from '../editing/indentation.ts';
import { insertBefore, removeStatement } from '../editing/statements.ts';
import { gasRule } from '../gas-rule.ts';
import { actionsOf, footprintOf, isConditional, isRepeatedBy, isUndisturbed } from '../order.ts';
import { isHarmless, valueTypeOf } from './loads.ts';
import { isNeverShadowed, isUsedInAssembly, usesOf } from './locals.ts';

interface Read {
  declaration: VariableStatement;
  block: Block;
  value: Expression;
}

/** The latest statement before which the declaration could stand for all of `uses`, if some runs never get there. */
function laterHome(body: Body, { declaration, block, value }: Read, uses: Expression[]): Statement | undefined {
  const [first] = uses;
  let home: Statement | undefined;
  for (const outer of first ? [...body.ancestorsOf(first)].reverse() : []) {
    if (outer.kind === 'Loop' && !contains(outer, declaration)) break;
    if (outer.kind !== 'Block' || outer.unchecked || !contains(block, outer)) continue;
    if (!uses.every((use) => contains(outer, use))) break;
    const next = outer.statements.find((statement) => contains(statement, first as Expression));
    if (!next || !isUndisturbed(body, footprintOf(body, value), declaration.end, next)) break;
    home = next;
  }
  if (!home) return undefined;
  const passesExit = body.all('Return', { start: declaration.end, end: home.start }).length > 0;
  return passesExit || isConditional(body, home, block) ? home : undefined;
}

/** The read written out at a use that only some runs evaluate. */
function inlineAt(body: Body, { declaration, block, value }: Read, use: Expression): Edit | undefined {
  const isInLoop = body.all('Loop', block).some((loop) => isRepeatedBy(loop, use));
  if (isInLoop || !isConditional(body, use, block) || hasComment(body.unit, declaration)) return undefined;
  if (!sameType(body.bindings.typeOf(use), body.bindings.typeOf(value))) return undefined;
  if (!isUndisturbed(body, footprintOf(body, value), declaration.end, use)) return undefined;
  const text = body.text(value);
  return isCompound(value) ? replaceByCompound(body, use, text) : replace(body.unit, use, text);
}

/** What takes the declaration's place; undefined if every run needs the value where it is. */
function postpone(body: Body, read: Read, uses: Expression[]): Edit[] | undefined {
  const { declaration } = read;
  const [first, ...rest] = uses;
  if (!first) return [];
  const moveTo = (home: Statement) => insertBefore(body, home, [body.text(declaration)]);
  const home = laterHome(body, read, uses);
  if (home) return moveTo(home);
  const inlined = inlineAt(body, read, first);
  if (!inlined || rest.length === 0) return inlined && [inlined];
  // As in `if (isOpen && held > least) { sell(held); }`: the branch reads it again, by then warm.
  const test = body.statementOf(first);
  const branch = test?.kind === 'If' ? laterHome(body, read, rest) : undefined;
  return test?.kind === 'If' && branch && contains(test.whenTrue, branch) ? [inlined, ...moveTo(branch)] : undefined;
}

export const earlyRead = gasRule({
  id: 'storage-read-before-needed',
  severity: 'info',
  level: 'safe',
  title: 'Storage is read for a branch that may not run',
  explanation:
    'A local is loaded from storage, but it is used only in a branch, after an early `return`, on the right of `&&` or `||`, or not at all. Runs that do not get there pay up to 2,100 gas for nothing.',
  remedy: 'Read the value where it is needed.',
  bad: `contract Toll {
    uint256 private fee;
    uint256 private collected;

    function pass(bool isHeavy) external {
        uint256 due = fee; // finding
        if (isHeavy) {
            collected += due;
        }
    }
}
`,
  good: `contract Toll {
    uint256 private fee;
    uint256 private collected;

    function pass(bool isHeavy) external {
        if (isHeavy) {
            uint256 due = fee;
            collected += due;
        }
    }
}
`,
  scope: 'body',
  check(body, report) {
    // Before 0.5 a local is in scope all through its function.
    if (body.compiler.lowest < release(5)) return;
    for (const declaration of body.all('VariableStatement')) {
      const { value, variables } = declaration;
      const [variable] = variables;
      const block = body.parentOf(declaration);
      if (!value || !variable || variables.length > 1 || block?.kind !== 'Block' || !valueTypeOf(body, value)) continue;
      const footprint = footprintOf(body, value);
      if (footprint.reads.size === 0 || !isHarmless(footprint) || actionsOf(body).isReassigned(variable)) continue;
      const isUnique = body
        .all('VariableDeclaration')
        .every((other) => other === variable || other.name !== variable.name);
      if (!isUnique || !isNeverShadowed(body, value) || isUsedInAssembly(body, variable)) continue;
      const uses = usesOf(body, variable);
      // The optimizer drops a plain read whose value is unused, but not the call of a getter.
      if (uses.length === 0 && body.compiler.optimizes && body.all('Call', value).length === 0) continue;
      const edits = postpone(body, { declaration, block, value }, uses);
      if (!edits) continue;
      const line = { start: declaration.end, end: afterTrailingComment(body.unit, declaration.end) };
      report({
        at: body.at(declaration),
        message: `${quote(body.at(value))} is read here, but ${uses.length > 0 ? 'not every run uses it' : 'never used'}.`,
        confidence: 'possible',
        saving: { call: GAS.coldRead },
        rewrite: () =>
          hasComment(body.unit, line)
            ? 'the comment after it would lose its subject'
            : {
                level: 'safe',
                summary: `Read ${quote(body.at(value))} only where it is needed`,
                edits: [removeStatement(body, declaration), ...edits],
                affects: uses.map((use) => body.at(use)),
              },
      });
    }
  },
});
