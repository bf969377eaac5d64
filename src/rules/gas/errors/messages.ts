import type { Program } from '../../../analysis/program.ts';
import { once } from '../../../core/once.ts';
import { bytesOfString } from '../../../syntax/literals.ts';
import type { Call, Expression, ExpressionStatement } from '../../../syntax/tree.ts';
import { type Body, bare, bodyOf } from '../body.ts';
import { mentionsIn, userBodies } from '../mentions.ts';

/** A statement that is one `require` or `revert`. */
export interface Check {
  body: Body;
  statement: ExpressionStatement;
  call: Call;
  /** Undefined for `revert`. */
  condition: Expression | undefined;
  message: Expression | undefined;
}

const DEEPEST_CONSTANT = 10;

function listChecks(body: Body): Check[] {
  return body.all('ExpressionStatement').flatMap((statement) => {
    const call = statement.expression;
    if (call.kind !== 'Call' || body.statementOf(statement) !== statement) return [];
    const { target } = body.bindings.callOf(call);
    const [first, second] = call.arguments;
    if (target.kind !== 'builtin') return [];
    if (target.name === 'require') return { body, statement, call, condition: first, message: second };
    return target.name === 'revert' ? { body, statement, call, condition: undefined, message: first } : [];
  });
}

export const checksOf = (body: Body): Check[] => once(body, listChecks);

/** What a string literal, or a constant that holds one, says. */
export function textOf(body: Body, expression: Expression, depth = 0): string | undefined {
  const node = bare(expression);
  if (node.kind === 'Literal') {
    const isText = node.form === 'string' || node.form === 'unicodeString';
    return isText ? Buffer.from(bytesOfString(node)).toString() : undefined;
  }
  const variable = body.variableOf(node);
  if (variable?.mutability !== 'constant' || !variable.value || depth > DEEPEST_CONSTANT) return undefined;
  return textOf(bodyOf(body.program, variable), variable.value, depth + 1);
}

/** The pieces of `string(abi.encodePacked(...))` or `string.concat(...)`. */
export function piecesOf(body: Body, message: Expression): Expression[] | undefined {
  const node = bare(message);
  if (node.kind !== 'Call') return undefined;
  const { target } = body.bindings.callOf(node);
  if (target.kind === 'conversion') return node.arguments[0] && piecesOf(body, node.arguments[0]);
  const joins = target.kind === 'builtin' && (target.name === 'abi.encodePacked' || target.name === 'string.concat');
  return joins ? node.arguments : undefined;
}

/** By name, so as to cover calls through interfaces: all that may run in a `try` whose `catch` takes the revert data. */
function decodedNames(program: Program): Set<string> {
  const bodies = userBodies(program);
  const names = new Set<string>();
  for (const body of bodies) {
    for (const { call, clauses } of body.all('Try')) {
      if (call.kind !== 'Call' || !clauses.slice(1).some(({ parameters }) => parameters?.length)) continue;
      const { target, callee } = body.bindings.callOf(call);
      const created = target.kind === 'creation' ? target.definition?.name : undefined;
      names.add(created ?? (callee.kind === 'MemberAccess' ? callee.name : body.text(callee)));
    }
  }
  for (const name of names) {
    for (const body of bodies.filter((other) => labelOf(other) === name))
      for (const { declaration } of mentionsIn(body)) names.add(declaration.name);
    const contract = program.contracts.find(({ definition }) => definition.name === name);
    for (const base of contract?.model.linearization ?? []) names.add(base.name);
  }
  return names;
}

const labelOf = ({ owner }: Body) =>
  owner.kind === 'FunctionDefinition' && owner.form === 'constructor' ? (owner.container?.name ?? '') : owner.name;

/** Why its revert strings must stay as they are, if code in the project reads them. */
export function decodingRefusal(body: Body): string | undefined {
  const isDecoded = once(body.program, decodedNames).has(labelOf(body));
  return isDecoded ? 'a `catch` in the project may receive this message' : undefined;
}
