import { release } from '../../../semantics/release.ts';
import { locationOf } from '../../../semantics/semantics.ts';
import type { Type } from '../../../semantics/types.ts';
import type {
  Call,
  ContractDefinition,
  Expression,
  FunctionDefinition,
  VariableDeclaration,
} from '../../../syntax/tree.ts';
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
  parameterType,
  sharingAdvice,
} from './copies.ts';

interface CallCopy extends Copy {
  node: Call;
  callee: FunctionDefinition | VariableDeclaration;
  /** The receiver, the ether if it sends any, and the arguments: both kinds of call evaluate them in this order. */
  values: Expression[];
  types: string[];
  returns: string[];
}

const BYTES = { call: 85, argument: 9, result: 25 };

const isText = (text: string | undefined) => text !== undefined;

function copyOf(body: Body, node: Call): CallCopy | undefined {
  const { bindings } = body;
  const { target, callee: member, receiver, value, gas } = bindings.callOf(node);
  if (target.kind !== 'external' || !receiver || gas || node.names || hasComment(body.unit, node)) return undefined;
  const signature = bindings.typeOf(member);
  const parent = body.parentOf(node);
  const isPlain = node.callee === member || (node.callee.kind === 'CallOptions' && node.callee.callee === member);
  if (!isPlain || signature.kind !== 'function' || (parent?.kind === 'Try' && parent.call === node)) return undefined;
  // Two rewrites must not both put a name in front of one receiver.
  const isChained = body
    .all('Call', receiver)
    .some((inner) => inner.start === node.start && bindings.callOf(inner).target.kind === 'external');
  if (isChained || body.text(bare(receiver)) === 'this') return undefined;
  const inMemory = (type: Type | undefined) => type && typeText(body, type, locationOf(type) && 'memory');
  // An argument stays where it is, or it would be copied on the way.
  const parameters = node.arguments.map((argument, index) => {
    const given = bindings.typeOf(argument);
    const isElsewhere = (locationOf(given) ?? 'memory') !== 'memory';
    return isElsewhere ? parameterType(body, given) : inMemory(signature.parameters[index]);
  });
  const types = [typeText(body, bindings.typeOf(receiver)), ...(value ? ['uint256'] : []), ...parameters];
  const returns = signature.returns.map(inMemory);
  if (!types.every(isText) || !returns.every(isText)) return undefined;
  return {
    body,
    node,
    key: `${target.definition.name} ${Boolean(value)} ${types}`,
    bytes: BYTES.call + node.arguments.length * BYTES.argument + returns.length * BYTES.result,
    operands: types.length,
    callee: target.definition,
    values: [receiver, ...(value ? [value] : []), ...node.arguments],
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

/** Keeps the text of the operands, and the call's line breaks. */
function redirect({ body, node, values }: CallCopy, name: string, passed: number[]): Edit[] {
  const { unit } = body;
  const breakBefore = (end: number) => /\n[ \t]*$/.exec(body.text({ start: node.start, end }))?.[0] ?? '';
  const opening = breakBefore(node.arguments[0]?.start ?? node.start);
  const firstArgument = values.length - node.arguments.length;
  const edits: Edit[] = [];
  let [start, previous] = [node.start, -1];
  for (const index of passed) {
    const value = values[index] as Expression;
    const text = previous < 0 ? `${name}(${opening}` : `,${opening || ' '}`;
    if (previous < firstArgument || index > previous + 1) edits.push(replace(unit, { start, end: value.start }, text));
    [start, previous] = [value.end, index];
  }
  const closing = previous < 0 ? `${name}()` : `${breakBefore(node.end - 1)})`;
  return [...edits, replace(unit, { start, end: node.end }, closing)];
}

function share(home: ContractDefinition, copies: Copies<CallCopy>) {
  const [first] = copies;
  const { body, node, callee, values, types, returns } = first;
  const { program } = body;
  const isGetter = callee.kind === 'VariableDeclaration';
  const mutability = isGetter ? 'view' : callee.mutability;
  const sendsEther = values.length > node.arguments.length + 1;
  const texts = values.map((value) => body.text(value));
  const isCommon = (index: number) =>
    copies.every((copy) => {
      const value = copy.values[index] as Expression;
      return mutability !== 'pure' && copy.body.text(value) === texts[index] && isAmbient(copy, value);
    });
  const passed = [...values.keys()].filter((index) => !isCommon(index));
  const declared = isGetter ? node.arguments.map(() => 'key') : callee.parameters.map(({ name }) => name);
  const labels = ['target', ...(sendsEther ? ['payment'] : []), ...declared];
  const wanted = passed.map((index) => labels[index] || 'value');
  const names = parameterNames(program, home, wanted);
  const [receiver = '', ...inner] = texts.map((text, index) => names[passed.indexOf(index)] ?? text);
  const options = sendsEther ? `{value: ${inner.shift()}}` : '';
  const stem = passed.includes(0) || !/^\w+$/.test(receiver) ? 'call' : receiver.replace(/^_+/, '');
  const name = freshMember(program, home, `_${stem}${capitalized(callee.name)}`);
  const isUsed =
    returns.length > 0 && copies.some((copy) => copy.body.parentOf(copy.node)?.kind !== 'ExpressionStatement');
  const list = passed.map((index, at) => `${types[index]} ${names[at]}`).join(', ');
  const keyword = mutability === 'view' || mutability === 'pure' ? ` ${mutability}` : '';
  const lines = [
    `function ${name}(${list}) private${keyword}${isUsed ? ` returns (${returns.join(', ')})` : ''} {`,
    `\t${isUsed ? 'return ' : ''}${receiver}.${callee.name}${options}(${inner.join(', ')});`,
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
