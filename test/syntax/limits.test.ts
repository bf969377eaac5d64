import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { inFunction, nodesOf, parseText } from './support.ts';

const nest = (open, core, close) => (depth) => open.repeat(depth) + core + close.repeat(depth);
const statement = (build) => (depth) => `${build(depth)};`;
const assembly = (build) => (depth) => `assembly { ${build(depth)} }`;

test.each(
  Object.entries({
    parentheses: statement(nest('(', 'a', ')')),
    sums: statement(nest('a + (', 'a', ')')),
    calls: statement(nest('f(', 'a', ')')),
    'named arguments': statement(nest('f({a: ', 'a', '})')),
    arrays: statement(nest('[', 'a', ']')),
    indexes: statement(nest('a[', 'a', ']')),
    negations: statement(nest('!', 'a', '')),
    assignments: statement(nest('a = ', 'a', '')),
    conditionals: statement(nest('a ? b : ', 'a', '')),
    powers: statement(nest('a ** ', 'a', '')),
    members: statement(nest('', 'a', '.b')),
    'chained calls': statement(nest('', 'a', '()')),
    blocks: nest('{', 'a;', '}'),
    ifs: nest('if (a) {', 'a;', '}'),
    loops: nest('for (;;) ', 'a;', ''),
    tries: nest('try a {', 'a;', '} catch {}'),
    mappings: (depth) => `${nest('mapping(uint => ', 'uint', ')')(depth)} m;`,
    'array types': (depth) => `uint${'[]'.repeat(depth)} m;`,
    'function types': (depth) => `${nest('function (', 'uint', ')')(depth)} m;`,
    'Yul calls': assembly(nest('not(', '1', ')')),
    'Yul blocks': assembly(nest('if 1 {', '', '}')),
  }),
)('%s nest up to the limit and no further', (_, build) => {
  expect(parseText(inFunction(build(LIMITS.nesting))).problems).toEqual([]);
  for (const depth of [LIMITS.nesting + 2, 30_000]) {
    const unit = parseText(`${inFunction(`${build(depth)} kept;`)} contract D {}`);
    expect(unit.problems).toMatchObject([{ kind: 'limit', message: expect.stringContaining('1000') }]);
    expect(unit.members).toMatchObject([{ members: [{ damaged: true }] }, { name: 'D' }]);
    expect(nodesOf(unit, 'Identifier').map((node) => node.name)).toEqual(['kept']);
  }
});

test('suffixes on nested parentheses add up', () => {
  const text = nest('(', 'a', `)${'.b'.repeat(100)}`)(100);
  expect(parseText(inFunction(`${text};`)).problems).toMatchObject([{ kind: 'limit' }]);
});

test.each([
  ['Binary', (length) => `x = a${' + f(a).b'.repeat(length)};`],
  ['If', (length) => `${'if (a) { b; } else '.repeat(length)} c;`],
  ['Call', (length) => 'f(a);'.repeat(length)],
])('a flat chain of 100,000 %s nodes is not nesting', (kind, build) => {
  const unit = parseText(inFunction(build(100_000)));
  expect(unit.problems).toEqual([]);
  expect(nodesOf(unit, kind).length).toBe(100_000);
});
