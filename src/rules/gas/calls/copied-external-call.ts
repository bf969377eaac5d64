import { release } from '../../../semantics/release.ts';
import { locationOf } from '../../../semantics/semantics.ts';
import type { Call, ContractDefinition, Expression, FunctionDefinition } from '../../../syntax/tree.ts';
import type { Edit } from '../../rewrite.ts';
import { type Body, bare } from '../body.ts';
import { hasComment, replace } from '../editing/edits.ts';
import { freshMember, typeText } from '../editing/names.ts';
import { gasRule } from '../gas-rule.ts';
import { footprintOf } from '../order.ts';
import {
  addFunction,
  type Copies,
  type Copy,
  capitalized,
  copyGroups,
  parameterNames,
  sharingAdvice,
} from './copies.ts';

interface CallCopy extends Copy {
  node: Call;
  callee: FunctionDefinition;
  /** The receiver and then the arguments, in the order in which both kinds of call evaluate them. */
  values: Expression[];
  types: string[];
  returns: string[];
}

const BYTES = { call: 85, argument: 9, result: 25 };

const isText = (text: string | undefined) => text !== undefined;

function copyOf(body: Body, node: Call): CallCopy | undefined {
  const { bindings, program } = body;
  const { target, receiver } = bindings.callOf(node);
  if (target.kind !== 'external' || target.definition.kind !== 'FunctionDefinition' || !receiver) return undefined;
  const { definition: callee } = target;
  const parent = body.parentOf(node);
  const isPlain =
    node.callee.kind === 'MemberAccess' && !node.names && !(parent?.kind === 'Try' && parent.call === node);
  if (!isPlain || callee.mutability === 'pure' || hasComment(body.unit, node)) return undefined;
  // Two rewrites must not both put a name in front of one receiver.
  const isChained = body
    .all('Call', receiver)
    .some((inner) => inner.start === node.start && bindings.callOf(inner).target.kind === 'external');
  // Anything else would be copied to memory on the way.
  const isInMemory = (argument: Expression) => (locationOf(bindings.typeOf(argument)) ?? 'memory') === 'memory';
  if (isChained || body.text(bare(receiver)) === 'this' || !node.arguments.every(isInMemory)) return undefined;
  const textsOf = (variables: FunctionDefinition['parameters']) =>
    variables.map((variable) => {
      const type = program.semantics.typeOfVariable(variable);
      return typeText(body, type, locationOf(type) && 'memory');
    });
  const types = [typeText(body, bindings.typeOf(receiver)), ...textsOf(callee.parameters)];
  const returns = textsOf(callee.returns);
  if (!types.every(isText) || !returns.every(isText) || types.length !== node.arguments.length + 1) return undefined;
  return {
    body,
    node,
    key: `${callee.name} ${types}`,
    bytes: BYTES.call + node.arguments.length * BYTES.argument + returns.length * BYTES.result,
    operands: types.length,
    callee,
    values: [receiver, ...node.arguments],
    types,
    returns,
  };
}

/** Whether the new function gets the same value by itself, after the other operands have been evaluated. */
function isAmbient(copy: CallCopy, expression: Expression): boolean {
  const { body, values } = copy;
  const node = bare(expression);
  if (node.kind === 'Call') {
    const { callee, arguments: inner } = node;
    const isConversion = body.bindings.callOf(node).target.kind === 'conversion' && callee.kind !== 'MemberAccess';
    return isConversion && inner.every((argument) => isAmbient(copy, argument));
  }
  if (node.kind !== 'Identifier') return false;
  const variable = body.variableOf(node);
  if (!variable) return node.name === 'this';
  if (variable.role !== 'state') return false;
  return variable.mutability === 'immutable' || values.every((value) => footprintOf(body, value).isInert);
}

/** Keeps the text of the operands, and the layout between those that stay neighbours. */
function redirect({ body, node, values }: CallCopy, name: string, passed: number[]): Edit[] {
  const edits: Edit[] = [];
  let [start, previous] = [node.start, -1];
  for (const index of passed) {
    const value = values[index] as Expression;
    if (previous < 1 || index > previous + 1)
      edits.push(replace(body.unit, { start, end: value.start }, previous < 0 ? `${name}(` : ', '));
    [start, previous] = [value.end, index];
  }
  return [...edits, replace(body.unit, { start, end: node.end }, previous < 0 ? `${name}()` : ')')];
}

function share(home: ContractDefinition, copies: Copies<CallCopy>) {
  const [first] = copies;
  const { body, callee, values, types, returns } = first;
  const { program } = body;
  const texts = values.map((value) => body.text(value));
  const isCommon = (index: number) =>
    copies.every((copy) => {
      const value = copy.values[index] as Expression;
      return body.text(value) === texts[index] && isAmbient(copy, value);
    });
  const passed = [...values.keys()].filter((index) => !isCommon(index));
  const wanted = passed.map((index) => (index === 0 ? 'target' : callee.parameters[index - 1]?.name || 'value'));
  const names = parameterNames(program, home, wanted);
  const [receiver, ...inner] = texts.map((text, index) => names[passed.indexOf(index)] ?? text);
  const stem = passed.includes(0) || !/^\w+$/.test(receiver ?? '') ? 'call' : receiver?.replace(/^_+/, '');
  const name = freshMember(program, home, `_${stem}${capitalized(callee.name)}`);
  const isUsed =
    returns.length > 0 && copies.some((copy) => copy.body.parentOf(copy.node)?.kind !== 'ExpressionStatement');
  const list = passed.map((index, at) => `${types[index]} ${names[at]}`).join(', ');
  const suffix = (callee.mutability === 'view' ? ' view' : '') + (isUsed ? ` returns (${returns.join(', ')})` : '');
  const lines = [
    `function ${name}(${list}) private${suffix} {`,
    `\t${isUsed ? 'return ' : ''}${receiver}.${callee.name}(${inner.join(', ')});`,
    '}',
  ];
  return {
    summary: `Make ${copies.length} calls of ${callee.name} through ${name}`,
    edits: [...copies.flatMap((copy) => redirect(copy, name, passed)), addFunction(first, lines)],
    introduces: [name],
  };
}

function copiesIn(body: Body): CallCopy[] {
  // Before 0.5 a view call is not static, and a result is decoded only in some cases.
  if (body.compiler.lowest < release(5)) return [];
  return body.all('Call').flatMap((call) => copyOf(body, call) ?? []);
}

export const copiedExternalCall = gasRule({
  id: 'copied-external-call',
  severity: 'info',
  level: 'safe',
  title: 'The code of one external call is written out many times',
  explanation:
    'For each external call in the source the compiler writes the encoding, the call, its checks and the decoding anew: about 120 bytes, or 26,000 gas at deployment. A jump to one function that makes the call takes 9 bytes, and costs about 40 gas each time it runs.',
  remedy: 'Make the call in one private function, and use that everywhere.',
  bad: `interface Token {
    function balanceOf(address account) external view returns (uint256);
}

contract Gauge {
    function held(Token token) external view returns (uint256) {
        return token.balanceOf(address(this)); // finding
    }

    function isEven(Token first, Token second) external view returns (bool) {
        return first.balanceOf(address(this)) == second.balanceOf(address(this));
    }
}
`,
  good: `interface Token {
    function balanceOf(address account) external view returns (uint256);
}

contract Gauge {
    function held(Token token) public view returns (uint256) {
        return token.balanceOf(address(this));
    }

    function isEven(Token first, Token second) external view returns (bool) {
        return held(first) == held(second);
    }
}
`,
  scope: 'unit',
  check(unit, report, program) {
    for (const group of copyGroups(program, unit, copiesIn)) {
      const { home, copies } = group;
      const message = `The code that calls ${copies[0].callee.name} is written out ${copies.length} times in ${home.name}.`;
      report(sharingAdvice(group, message, (tested) => share(home, tested)));
    }
  },
});
