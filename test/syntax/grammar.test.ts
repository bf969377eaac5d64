import { expect, test } from 'vitest';
import { walk } from '../../src/syntax/walk.ts';
import { inFunction, NEW_SYNTAX, nodesOf, OLD_SYNTAX, parseText } from './support.ts';

function parseValid(text) {
  const unit = parseText(text);
  expect(unit.problems).toEqual([]);
  return unit;
}

test.each(
  'emit constructor receive fallback error revert unchecked virtual override immutable try catch calldata transient layout at global from type abstract leave gwei years hex unicode let'.split(
    ' ',
  ),
)('%s can be a name', (word) => {
  const unit = parseValid(`pragma solidity ^0.4.0; contract C {
    uint public ${word};
    struct S { uint ${word}; }
    function ${word}(uint ${word}) { uint ${word} = 1; ${word} = s.${word}; ${word}(1); ${word}[0]++; }
  }`);
  expect(nodesOf(unit).filter((node) => node.name === word)).toHaveLength(9);
});

test.each([
  ['', 'right'],
  ['^0.8.0', 'right'],
  ['>=0.6.0 <0.9.0', 'right'],
  ['>= 0.5.0', 'right'],
  ['0.7.0 - 0.8.5', 'right'],
  ['^0.7.0 || ^0.8.0', 'right'],
  ['<0.8.1', 'right'],
  ['<=0.8', 'right'],
  ['0.7.6', 'left'],
  ['^ 0.4.24', 'left'],
  ['>=0.6.0<0.8.0', 'left'],
  ['0.6.x', 'left'],
])('under the version range "%s", ** groups to the %s', (range, side) => {
  const [power] = nodesOf(parseValid(inFunction('a ** b ** c;', range && `pragma solidity ${range};`)), 'Binary');
  expect(power[side].kind).toBe('Binary');
});

test.each([
  ['function () {}', 'fallback'],
  ['function () external payable;', 'fallback'],
  ['function () guarded(1) {}', 'fallback'],
  ['function () external f;', 'state'],
  ['function () internal constant f = g;', 'state'],
  ['function (function () external) returns (uint)[2] f;', 'state'],
  ['function C() {}', 'constructor'],
  ['function constructor() {}', 'function'],
  ['function c() {}', 'function'],
  ['error e;', 'state'],
])('the member `%s` is a %s', (text, expected) => {
  const [member] = parseValid(`contract C { ${text} }`).members[0].members;
  expect(member.form ?? member.role).toBe(expected);
});

test.each([
  ['a.b[1][c[2]] d;', 'VariableStatement'],
  ['a.b[1][c[2]] = d;', 'ExpressionStatement'],
  ['(a, b) = f();', 'ExpressionStatement'],
  ['(, a b) = f();', 'VariableStatement'],
  ['uint(a).f();', 'ExpressionStatement'],
  ['revert();', 'ExpressionStatement'],
  ['revert a.E();', 'Revert'],
  ['try (a).f() {} catch {}', 'Try'],
  ['1.add(2.);', 'ExpressionStatement'],
  ['_;', 'ExpressionStatement'],
])('the statement `%s` is a %s', (text, kind) => {
  const [block] = nodesOf(parseValid(inFunction(text)), 'Block');
  expect(block.statements.map((statement) => statement.kind)).toEqual([kind]);
});

test('a placeholder needs no semicolon only in code from before pragmas', () => {
  const text = 'contract C { modifier m { if (a) _ } }';
  expect(nodesOf(parseValid(text), 'Placeholder')).toHaveLength(1);
  expect(parseText(`pragma solidity ^0.4.0; ${text}`).problems).toHaveLength(1);
});

test('old assembly has labels, bare opcodes and stack assignment', () => {
  const { statements } = nodesOf(parseValid(OLD_SYNTAX), 'YulBlock')[0];
  expect(statements.map((node) => node.kind.slice(3)).join(' ')).toBe(
    'Let Label Identifier Literal Identifier Assignment Call Call',
  );
  expect(statements[5]).toMatchObject({ targets: [{ name: 'x' }], value: undefined });
});

test('declarations know their role, container and the place of their name', () => {
  const unit = parseValid(NEW_SYNTAX);
  const named = (name) => nodesOf(unit, 'VariableDeclaration').find((node) => node.name === name);
  expect(
    ['LIMIT', 'lock', 'data', 'error', 'made'].map((name) => [named(name).role, named(name).container?.name]),
  ).toEqual([
    ['state', undefined],
    ['state', 'New'],
    ['parameter', 'New'],
    ['local', 'New'],
    ['parameter', 'New'],
  ]);
  for (const node of nodesOf(unit).filter((candidate) => candidate.unit)) {
    expect(NEW_SYNTAX.startsWith(node.name, node.nameStart)).toBe(true);
  }
  expect(unit.pragmas.map(({ value }) => value)).toEqual(['^0.8.29', 'v2']);
  expect(nodesOf(unit, 'UsingDirective')).toMatchObject([
    { global: true, functions: [{ operator: '+' }, { operator: '-' }, { operator: undefined }] },
  ]);
});

test('walk goes from left to right, and skips the children of a node for which it is given false', () => {
  const names = [];
  walk(parseValid(inFunction('do a(b); while (c); for (d; e; g) h = i[j] + k;')), (node) => {
    if (node.kind === 'Identifier') names.push(node.name);
    return node.kind !== 'IndexAccess';
  });
  expect(names.join('')).toBe('abcdeghk');
});
