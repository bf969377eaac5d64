import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rangesOf } from '../../src/analysis/ranges.ts';
import { resultsOf } from '../../src/analysis/ranges-interval.ts';
import { programOf } from '../support/program.ts';

const OPERATORS = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
};
const SCALINGS = { '**': (a, b) => a ** b, '<<': (a, b) => a << b, '>>': (a, b) => a >> b };
const COMPARISONS = { '<': (a, b) => a < b, '<=': (a, b) => a <= b, '==': (a, b) => a === b, '!=': (a, b) => a !== b };
const NAMES = ['a', 'b', 'c'];

const member = (min, max) =>
  fc.array(fc.bigInt({ min, max }), { minLength: 3, maxLength: 3 }).map((values) => {
    const [low, value, high] = values.sort((first, second) => Number(first - second));
    return { low, value, high };
  });

test('the result of an operation lies in the interval worked out from those of its operands', () => {
  const cases = fc.oneof(
    fc.tuple(fc.constantFrom(...Object.entries(OPERATORS)), member(-300n, 300n), member(-300n, 300n)),
    fc.tuple(fc.constantFrom(...Object.entries({ ...OPERATORS, ...SCALINGS })), member(0n, 300n), member(0n, 20n)),
  );
  fc.assert(
    fc.property(cases, ([[operator, apply], left, right]) => {
      fc.pre(right.value !== 0n || !'/%'.includes(operator));
      const { low, high } = resultsOf(operator, left, right);
      const value = apply(left.value, right.value);
      return low <= value && value <= high;
    }),
    { seed: 1, numRuns: 5000 },
  );
});

const name = fc.constantFrom(...NAMES);
const atom = fc.oneof({ arbitrary: name, weight: 3 }, fc.constantFrom(0n, 1n, 2n, 10n, 100n, 127n));
const operation = fc.tuple(name, fc.constantFrom('+', '+', '-', '-', '-', '*', '/', '/', '%', '&', '|'), atom);
const comparison = fc.tuple(
  fc.oneof(atom, operation),
  fc.constantFrom('<', '<', '<=', '<=', '<=', '==', '!='),
  fc.oneof(name, operation),
);
const statement = fc.oneof(
  fc.record({ check: comparison }),
  fc.record({ target: name, value: operation }),
  fc.record({ when: comparison, target: name, value: fc.oneof(atom, operation) }),
  fc.record({ rounds: fc.constantFrom(1, 3), target: name, step: fc.constantFrom('+', '-'), by: atom }),
);

const print = (part) => (Array.isArray(part) ? `(${part.map(print).join(' ')})` : `${part}`);

function printStatement({ check, when, target, value, rounds, step, by }) {
  if (check) return `require${print(check)};`;
  if (rounds) return `for (uint i = 0; i < ${rounds}; i++) ${target} = ${target} ${step} ${by};`;
  return `${when ? `if ${print(when)} ` : ''}${target} = ${print(value)};`;
}

/** The reference: runs the statements on numbers. Throws where the contract would revert. */
function machine(values, isSigned, isChecked) {
  const evaluate = (part) => {
    if (!Array.isArray(part)) return values[part] ?? part;
    const [left, right] = [evaluate(part[0]), evaluate(part[2])];
    if (part[1] in COMPARISONS) return COMPARISONS[part[1]](left, right);
    const exact = OPERATORS[part[1]](left, right);
    const wrapped = isSigned ? BigInt.asIntN(8, exact) : BigInt.asUintN(8, exact);
    if (isChecked && wrapped !== exact) throw new RangeError('overflow');
    return wrapped;
  };
  return ({ check, when, target, value, rounds, step, by }) => {
    if (check && !evaluate(check)) throw new RangeError('refused');
    for (let round = 0; round < rounds; round++) values[target] = evaluate([target, step, by]);
    if (value !== undefined && (!when || evaluate(when))) values[target] = evaluate(value);
  };
}

test('what is claimed of a program holds in each of its successful runs', () => {
  const statements = (maxLength) => fc.array(statement, { maxLength });
  const byte = fc.oneof(fc.bigInt({ min: 0n, max: 255n }), fc.constantFrom(0n, 1n, 2n, 127n, 128n, 255n));
  const inputs = fc.sample(fc.tuple(byte, byte, byte), { seed: 2, numRuns: 120 });
  const proved = { order: 0, exact: 0, bound: 0 };
  fc.assert(
    fc.property(statements(5), statements(2), fc.boolean(), fc.boolean(), (before, after, isSigned, isChecked) => {
      const type = isSigned ? 'int8' : 'uint8';
      const source = `pragma solidity ${isChecked ? '^0.8.0' : '^0.7.0'};
        contract C { event Seen(${type} a, ${type} b, ${type} c); function f(${type} a, ${type} b, ${type} c) external {
          ${before.map(printStatement).join('\n')} emit Seen(a, b, c); ${after.map(printStatement).join('\n')} } }`;
      const [contract] = programOf(source).contracts;
      const [trace] = contract.entries;
      const [seen] = trace.emits;
      if (!seen) return;
      const scope = () => rangesOf(contract).at(trace, seen);
      const [a, b] = seen.arguments;
      const range = scope().rangeOf(a);
      const isOrdered = scope().isAtMost(b, a);
      const exact = ['+', '-', '*'].filter((operator) => {
        const term = trace.algebra.arithmetic(operator, a, b, trace.parameters[0].type);
        return term.is(operator) && term !== a && term !== b && scope().isExact(term);
      });
      for (const input of inputs) {
        const values = Object.fromEntries(
          NAMES.map((key, at) => [key, isSigned ? BigInt.asIntN(8, input[at]) : input[at]]),
        );
        const run = machine(values, isSigned, isChecked);
        let observed = values;
        try {
          before.forEach(run);
          observed = { ...values };
          after.forEach(run);
        } catch (error) {
          if (error instanceof RangeError) continue;
          throw error;
        }
        const fits = (value) => value === (isSigned ? BigInt.asIntN(8, value) : BigInt.asUintN(8, value));
        const holds =
          range.low <= observed.a &&
          observed.a <= range.high &&
          (!isOrdered || observed.b <= observed.a) &&
          exact.every((operator) => fits(OPERATORS[operator](observed.a, observed.b)));
        if (!holds) throw new Error(`${source}\nfor ${input}: ${[range.low, range.high, isOrdered, exact]}`);
        proved.order += Number(isOrdered);
        proved.exact += exact.length;
        proved.bound += Number(range.high - range.low < 255n);
      }
    }),
    { seed: 3, numRuns: 1000 },
  );
  // Claiming nothing would be sound too.
  expect(Math.min(...Object.values(proved))).toBeGreaterThan(1000);
}, 60_000);

test.each([
  ['a checked setter', 'function set(uint v) external { require(v <= 50); x = v; }', 0n, 50n],
  ['the constructor', 'constructor(uint v) { require(v > 3 && v < 9); x = v; }', 4n, 8n],
  ['a counter', 'function count() external { x++; }', 0n, 2n ** 31n - 1n],
  ['a capped sum', 'function add(uint v) external { require(x + v <= 700); x += v; }', 0n, 700n],
  ['an open setter', 'function set(uint v) external { x = v; }', 0n, 2n ** 256n - 1n],
])('storage is bounded by its writes: %s', (_, writer, low, high) => {
  const [contract] = programOf(
    `contract C { uint x; event E(uint v); function f() external { emit E(x); } ${writer} }`,
  ).contracts;
  const trace = contract.entries.find((entry) => entry.name === 'f');
  const [seen] = trace.emits;
  expect(rangesOf(contract).at(trace, seen).rangeOf(seen.arguments[0])).toEqual({ low, high });
});

test.each([
  ['a choice', 'uint v = small; if (flag) v = large;'],
  ['a loop', 'uint v = small; while (flag) v = v * large;'],
])('a local that starts from a narrow value keeps its own width in %s', (_, body) => {
  const source = `contract C { event E(uint8 v); function f(uint8 small, uint large, bool flag) external { ${body} emit E(uint8(v)); } }`;
  const [trace] = programOf(source).contracts[0].entries;
  expect(trace.emits[0].arguments[0].is('cast')).toBe(true);
});
