import { GAS } from '../../../core/gas.ts';
import { release } from '../../../semantics/semantics.ts';
import type { Expression, Statement } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import type { Edit } from '../../rewrite.ts';
import { type Body, bodyOf } from '../body.ts';
import { isLiteralValue, knownValue } from '../constant-values.ts';
import { hasComment } from '../editing/edits.ts';
import { replaceStatement, wrapUnchecked } from '../editing/statements.ts';
import { gasRule } from '../gas-rule.ts';
import { mentionsWithin } from '../mentions.ts';
import { actionsOf, footprintOf } from '../order.ts';
import { largestOf, Proof } from './bounds.ts';
import { factsAt } from './facts.ts';

type Operation = Expression & { kind: 'Binary' | 'Assignment' | 'Unary' };

const OVERFLOWING = new Set(['+', '-', '*', '**', '++', '--']);
const WRAPPABLE = new Set<Statement['kind']>(['ExpressionStatement', 'VariableStatement', 'Return', 'Emit']);

/** The operations that `unchecked` around the statement would change. A signed division is one of them. */
function checkedIn(body: Body, statement: Statement): Operation[] {
  return actionsOf(body)
    .within(statement)
    .map(({ node }) => node)
    .filter((node): node is Operation => {
      if (node.kind !== 'Binary' && node.kind !== 'Assignment' && node.kind !== 'Unary') return false;
      const type = body.bindings.typeOf(node);
      if (type.kind === 'rational') return false;
      return OVERFLOWING.has(node.operator ?? '') || (node.operator === '/' && largestOf(type) === undefined);
    });
}

function isProved(body: Body, proof: Proof, node: Operation): boolean {
  const type = body.bindings.typeOf(node);
  if (node.kind === 'Unary')
    return node.operator.length === 2 && proof.isSafe(node.operator.charAt(0), type, node.operand, undefined);
  const [left, right] = node.kind === 'Binary' ? [node.left, node.right] : [node.target, node.value];
  // An operand with effects could change the other, or itself since it was compared.
  const areSteady = footprintOf(body, left).isRepeatable && footprintOf(body, right).isRepeatable;
  return areSteady && proof.isSafe(node.operator ?? '', type, left, right);
}

/** Some compilers copy a constant's expression into the block, where one that overflows would stop reverting. */
const namesArithmetic = (body: Body, statement: Statement) =>
  mentionsWithin(body, statement).some(({ declaration }) => {
    if (declaration.kind !== 'VariableDeclaration' || declaration.mutability !== 'constant' || !declaration.value)
      return false;
    const inner = bodyOf(body.program, declaration);
    return !isLiteralValue(inner, declaration.value) && !knownValue(inner, declaration.value);
  });

function editsFor(body: Body, statement: Statement): Edit[] | undefined {
  if (statement.kind !== 'VariableStatement') return wrapUnchecked(body, statement);
  const [variable] = statement.variables;
  const { value } = statement;
  if (!variable || !value || variable.location || statement.variables.length > 1) return undefined;
  const isHiding = body.all('Identifier', value).some(({ name }) => name === variable.name);
  const gaps = [
    { start: variable.end, end: value.start },
    { start: value.end, end: statement.end },
  ];
  if (isHiding || gaps.some((gap) => hasComment(body.unit, gap))) return undefined;
  const assignment = `\t${variable.name} = ${body.text(value)};`;
  return replaceStatement(body, statement, [`${body.text(variable)};`, 'unchecked {', assignment, '}']);
}

export const needlessOverflowCheck = gasRule({
  id: 'needless-overflow-check',
  severity: 'info',
  level: 'safe',
  title: 'Arithmetic that cannot overflow is checked',
  explanation:
    'From Solidity 0.8 each addition, subtraction and multiplication is checked, for about 70 gas. The compiler keeps the check even when a comparison just before, or the width of the operands, rules an overflow out.',
  remedy: 'Put the statement in an `unchecked` block.',
  bad: `contract Credit {
    mapping(address => uint256) public held;

    function spend(uint256 amount) external {
        require(held[msg.sender] >= amount);
        held[msg.sender] -= amount; // finding
    }
}
`,
  good: `contract Credit {
    mapping(address => uint256) public held;

    function spend(uint256 amount) external {
        require(held[msg.sender] >= amount);
        unchecked {
            held[msg.sender] -= amount;
        }
    }
}
`,
  scope: 'body',
  check(body, report) {
    if (body.compiler.lowest < release(8)) return;
    for (const node of body.nodes) {
      const statement = WRAPPABLE.has(node.kind as Statement['kind']) ? (node as Statement) : undefined;
      const operations = statement ? checkedIn(body, statement) : [];
      const [first] = operations;
      if (!statement || !first || body.statementOf(statement) !== statement || body.isUnchecked(statement)) continue;
      const proof = new Proof(body, factsAt(body, statement));
      if (!operations.every((operation) => isProved(body, proof, operation)) || namesArithmetic(body, statement))
        continue;
      const edits = editsFor(body, statement);
      if (!edits) continue;
      const guards = [...proof.used].map(({ condition }) => body.at(condition));
      report({
        at: body.at(first),
        message: `${quote(body.at(first))} cannot overflow, and is checked all the same.`,
        steps: guards.map((at) => ({ at, message: 'this rules it out' })),
        saving: { call: operations.length * GAS.overflowCheck },
        rewrite: () => ({ level: 'safe', summary: `Leave ${quote(body.at(first))} unchecked`, edits, affects: guards }),
      });
    }
  },
});
