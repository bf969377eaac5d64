import fc from 'fast-check';
import { expect, test } from 'vitest';
import { disassemble } from '../../src/bytecode/disassemble.ts';
import { Prover } from '../../src/bytecode/opaque/prover.ts';
import { opcodeOf } from '../../src/bytecode/opcodes.ts';

const word = (value) => BigInt.asUintN(256, value);
const MEANINGS = {
  ADD: (a, b) => a + b,
  SUB: (a, b) => a - b,
  MUL: (a, b) => a * b,
  DIV: (a, b) => b && a / b,
  MOD: (a, b) => b && a % b,
  AND: (a, b) => a & b,
  OR: (a, b) => a | b,
  XOR: (a, b) => a ^ b,
  SHL: (a, b) => (a < 256n ? b << a : 0n),
  SHR: (a, b) => (a < 256n ? b >> a : 0n),
  EQ: (a, b) => BigInt(a === b),
  LT: (a, b) => BigInt(a < b),
  GT: (a, b) => BigInt(a > b),
  SLT: (a, b) => BigInt(BigInt.asIntN(256, a) < BigInt.asIntN(256, b)),
  NOT: (a) => ~a,
  ISZERO: (a) => BigInt(a === 0n),
};

/** An expression is a number, `x` or `y` for the two words on the stack, or an opcode with its operands. */
function assemble(expression, depth = 0) {
  if (expression === 'x' || expression === 'y') return [opcodeOf(`DUP${depth + (expression === 'x' ? 1 : 2)}`)];
  if (typeof expression === 'number') return [opcodeOf('PUSH1'), expression];
  const [name, ...operands] = expression;
  return [...operands.reverse().flatMap((operand, at) => assemble(operand, depth + at)), opcodeOf(name)];
}

function evaluate(expression, words) {
  if (!Array.isArray(expression)) return words[expression] ?? BigInt(expression);
  const [name, ...operands] = expression;
  return word(MEANINGS[name](...operands.map((operand) => evaluate(operand, words))));
}

function verdictOn(expression) {
  const bytes = Uint8Array.of(...assemble(expression), opcodeOf('PUSH0'), opcodeOf('JUMPI'));
  return new Prover(bytes).verdictOn(disassemble(bytes)[0]);
}

function truthOf(expression) {
  const verdict = verdictOn(expression);
  return verdict?.isProven ? verdict.jumps : undefined;
}

const square = (value) => ['MUL', value, value];
const byte = ['AND', 'x', 255];

test.each([
  ['an odd square leaves 1 when divided by 8', ['EQ', 1, ['MOD', square(['OR', 'x', 1]), 8]], true],
  ['a double is odd', ['EQ', ['SHL', 1, 'x'], ['ADD', ['ADD', 'y', 'y'], 1]], false],
  ['7 divides a square plus one', ['ISZERO', ['MOD', ['ADD', square(byte), 1], 7]], false],
  ['the same, where the square can wrap', ['ISZERO', ['MOD', ['ADD', square('x'), 1], 7]], undefined],
  ["De Morgan's law fails", ['XOR', ['NOT', ['AND', 'x', 'y']], ['OR', ['NOT', 'x'], ['NOT', 'y']]], false],
  [
    'a product splits by bits',
    [
      'EQ',
      ['MUL', 'x', 'y'],
      [
        'ADD',
        ['MUL', ['AND', 'x', 'y'], ['OR', 'x', 'y']],
        ['MUL', ['AND', 'x', ['NOT', 'y']], ['AND', ['NOT', 'x'], 'y']],
      ],
    ],
    true,
  ],
  ['a remainder is below its divisor', ['LT', ['MOD', 'x', 100], 100], true],
  ['a word is below its successor', ['LT', 'x', ['ADD', 'x', 1]], undefined],
  ['a square is 9', ['EQ', square('x'), 9], undefined],
])('%s', (_, expression, truth) => {
  expect(truthOf(expression)).toBe(truth);
});

test.each([
  ['a packed field has one value', ['EQ', ['AND', ['DIV', 'x', ['SHL', 160, 1]], 255], 77]],
  ['a selector is the one', ['EQ', ['SHR', 224, 'x'], ['SHL', 20, 201]]],
  ['a successor wraps', ['LT', ['ADD', 'x', 1], 'x']],
  ['a signed successor wraps', ['SLT', ['ADD', 'x', 1], 'x']],
  ['two words each have one value', ['AND', ['EQ', 'x', 200], ['EQ', ['XOR', 'y', 99], 31]]],
  ['a product overflows', ['OR', ['ISZERO', 'x'], ['EQ', ['DIV', ['MUL', 'x', 'y'], 'x'], 'y']]],
])('finds inputs for both outcomes of: %s', (_, expression) => {
  expect(verdictOn(expression)).toBeUndefined();
});

test('a test that no input is found for is doubted, and not decided', () => {
  expect(verdictOn(['GT', ['SHR', 'y', 'x'], 'x'])).toEqual({ jumps: false, isProven: false });
});

test('what is decided holds for every word that is tried', () => {
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('x', 'x', 'x', 'x', 'y', 'y', byte, 0, 1, 2, 3, 7, 255),
      ...Object.entries(MEANINGS).map(([name, { length }]) =>
        fc.tuple(fc.constant(name), ...Array.from({ length }, () => tie('expression'))),
      ),
    ),
  }));
  const leaf = fc.constantFrom('x', 'y', byte, 1, 2, 3, 7);
  const ring = fc.constantFrom('ADD', 'SUB', 'MUL', 'AND', 'OR', 'XOR');
  const side = fc.tuple(ring, fc.tuple(ring, leaf, leaf), fc.oneof(leaf, fc.tuple(ring, leaf, leaf)));
  const remainder = fc.tuple(fc.constant('MOD'), side, fc.constantFrom(2, 3, 4, 7));
  const comparison = fc.tuple(fc.constantFrom('EQ', 'LT', 'SUB'), fc.oneof(side, remainder), fc.oneof(side, leaf));
  const samples = [0n, 1n, 2n, 3n, 6n, 7n, 255n, 256n, 2n ** 128n + 5n, 2n ** 255n, word(-2n), word(-1n)];
  let decided = 0;
  const property = fc.property(fc.oneof(expression, comparison), (tested) => {
    const truth = truthOf(tested);
    if (truth === undefined) return true;
    decided++;
    return samples.every((x) => samples.every((y) => (evaluate(tested, { x, y }) !== 0n) === truth));
  });
  fc.assert(property, { seed: 1, numRuns: 800 });
  expect(decided).toBeGreaterThan(100);
});
