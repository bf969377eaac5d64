import { expect, test } from 'vitest';
import { nodesOf, parseText } from './support.ts';

const around = (member) => `contract A {
    function before() public { one(); }
${member}
    uint kept;
    function later() public { two(); }
}
contract B { function other() public { three(); } }
`;
const inBody = (code) =>
  around(`    function broken() public {\n        first();\n        ${code}\n        last();\n    }`);
const outline = (unit) =>
  unit.members
    .map(({ name, members = [] }) => `${name}(${members.map((member) => member.name + (member.damaged ? '!' : ''))})`)
    .join(' ');

test.each([
  ['x = ;', 5, "Expected an expression but found ';'"],
  ['x = 1', 5, "Expected ';' but found 'last'"],
  ['f(1, 2;', 5, "Expected ',' or ')' but found ';'"],
  ['f(1, 2', 6, "Expected ',' or ')' but found 'last'"],
  ['f({a: , b: 2});', 5, "Expected an expression but found ','"],
  ['a.call{value: }("");', 5, "Expected an expression but found '}'"],
  ['x = 1 # 2;', 5, "Expected ';' but found '#'"],
  ['x = \u202e1;', 5, 'Expected an expression but found the character U+202E'],
  ['x = 12ab;', 5, "Expected a number but found '12ab'"],
  ['x = hex"abc";', 5, `Expected pairs of hexadecimal digits but found 'hex"abc"'`],
  ['uint contract = 1;', 5, "Expected ';' but found 'contract'"],
  ['if (a +) { b(); } else { c(); }', 5, "Expected an expression but found ')'"],
  ['if (a +) b(); else c();', 5, "Expected an expression but found ')'"],
  ['for (uint i = ; i < 2; i++) { b(); }', 5, "Expected an expression but found ';'"],
  ['for (uint i = 0, i < 2; i++) b();', 5, "Expected ';' but found ','"],
  ['do { b(); } while (+);', 5, "Expected an expression but found ')'"],
  ['try a.f(,) { b(); } catch Error(string memory) {} catch { c(); }', 5, "Expected an expression but found ','"],
  ['s = "open;', 5, 'Expected a quote to close this string but found the end of the line'],
  [
    'if (s == "open) {\n            b();\n        }',
    5,
    'Expected a quote to close this string but found the end of the line',
  ],
  ['/* open\n         * still open', 5, "Expected '*/' to close this comment but found the end of the file"],
  ['if (a) {', 8, "Expected '}' but found 'uint'"],
  ['}', 5, "Expected a statement but found '}'"],
  ['if (a)\n            b();\n        }', 7, "Expected a statement but found '}'"],
  ['assembly { let := 1 function g() {} }', 5, "Expected a name but found ':='"],
])('`%s` gives one problem and costs nothing else', (code, line, message) => {
  const unit = parseText(inBody(code));
  expect(unit.problems).toMatchObject([{ kind: 'syntax', file: 'Test.sol', line, message }]);
  expect(outline(unit)).toBe('A(before,broken!,kept,later) B(other)');
  expect(unit.members.map((contract) => contract.damaged)).toEqual([true, false]);
  const called = nodesOf(unit, 'Identifier').map((node) => node.name);
  expect(called).toEqual(expect.arrayContaining(['one', 'first', 'last', 'two', 'three']));
});

test.each([
  ['function broken(uint a,) public { x(); }', 'broken!,'],
  ['function broken() public returns uint { x(); }', 'broken!,'],
  ['function broken() public\n        x = 1;\n        y();\n    }', 'broken!,'],
  ['function broken() public { x(); }\n    }', 'broken!,'],
  ['function broken() public {\n        x();', 'broken!,'],
  ['function broken() public {\n        assembly { if x { pop(1) }\n        x();\n    }', 'broken!,'],
  ['functon broken() public { x(); }', ''],
  ['uint value = (1;', 'value,'],
  ['uint value', 'value,'],
  ['mapping(address uint) value;', ''],
  ['event E(uint;', ''],
  ['struct S { uint a uint b; }', ''],
  ['enum E { A B }', ''],
  ['/** open', ''],
  ['@ @ ; ; )', ''],
])('the member `%s` gives one problem', (code, left) => {
  const unit = parseText(around(`    ${code}`));
  expect(unit.problems).toHaveLength(1);
  expect(outline(unit)).toBe(`A(before,${left}kept,later) B(other)`);
});

test.each([
  ['contract A { function f() {} contract B {}', 'A(f!) B()'],
  ['contract A { function f() { if (a) {', 'A(f!)'],
  ['contract A is { function f() {} } contract B {}', 'A(f) B()'],
  ['contract A function f() {} } contract B {}', 'A(f) B()'],
  ['contarct A is B { function f() {} }', 'A(f)'],
  ['abstract A { function f() {} }', 'A(f)'],
  ['contract A }{ function f() {} }', 'A(f)'],
  ['contract A {} } contract B {}', 'A() B()'],
  ['pragma solidity ^0.8.0\ncontract A {}', 'A()'],
  ['import {X from "x.sol";\ncontract A {}', 'A()'],
  ['Some words, pasted by mistake.\ncontract A {}', 'A()'],
  ['\0\x01\x02', ''],
])('the file `%s` gives one problem', (text, expected) => {
  const unit = parseText(text);
  expect(unit.problems).toHaveLength(1);
  expect(outline(unit)).toBe(expected);
});

test('separate errors are each reported, with their column', () => {
  const { problems } = parseText('contract A {\n function f() { x = ; }\n function g() { y = ; z(); w = ; }\n}');
  expect(problems.map(({ line, column }) => `${line}:${column}`)).toEqual(['2:21', '3:21', '3:32']);
});

test('problems are capped, and the functions past the cap are still read and marked', () => {
  const unit = parseText(`contract A { ${'function f() { x = ; }\n'.repeat(100)} }`);
  expect(unit.problems).toHaveLength(21);
  expect(unit.problems[20].message).toContain('More errors follow');
  expect(unit.members[0].members.filter((member) => member.damaged)).toHaveLength(100);
});

test('a file of nothing but errors is given up, and says so', () => {
  expect(parseText('x y z;'.repeat(100_000)).problems.at(-1).message).toContain('The rest of the file was not read');
});

test.each(['', ' \n', '// only a comment'])('%j is an empty unit', (text) => {
  expect(parseText(text)).toMatchObject({ members: [], problems: [] });
});
