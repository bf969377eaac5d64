import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SourceFile } from '../../src/core/source-file.ts';
import { excerpt } from '../../src/report/excerpt.ts';
import { printableJson } from '../../src/report/printable.ts';
import { formatText } from '../../src/report/text.ts';

const finding = {
  rule: 'reentrancy',
  severity: 'high',
  confidence: 'likely',
  file: 'A.sol',
  message: 'pays first',
  trace: [],
};
const span = (line, column, endLine, endColumn) => ({ line, column, endLine, endColumn });

function report(text) {
  const step = { kind: 'loop', name: text ?? 'for', file: 'A.sol', line: 1 };
  const result = {
    status: 'partial',
    files: ['A.sol'],
    findings: [
      { ...finding, ...span(1, 1, 1, 4), severity: 'gas', rule: 'loop', message: text ?? 'stores' },
      {
        ...finding,
        ...span(2, 5, 2, 14),
        trace: [{ file: text ?? 'A.sol', line: 1, message: text ?? 'anyone can call' }],
      },
    ],
    contracts: [
      {
        name: text ?? 'Vault',
        file: text ?? 'A.sol',
        risk: { score: 0.93, classes: { arithmetic: 0.2, reentrancy: 0.91 } },
        gas: {
          grade: 'inefficient',
          score: 0.81,
          functions: [{ signature: text ?? 'pay(address[])', gas: 48_200, perItem: 22_400 }],
          paths: [
            {
              weight: 0.42,
              steps: [step, { ...step, name: 'SSTORE', file: 'B.sol' }],
              refactoring: text ?? 'Write once.',
            },
          ],
        },
      },
    ],
    problems: [{ kind: 'import', file: text ?? 'A.sol', line: 3, message: text ?? 'cannot import' }],
  };
  return formatText(
    result,
    new Map([['A.sol', new SourceFile('A.sol', text ?? 'for (;;)\n    to.call(); x = 0;')]]),
    false,
  );
}

test('the report shows findings, hot spots, contracts, problems and a summary, in that order', () => {
  expect(report()).toMatchInlineSnapshot(`
    "Security

    high reentrancy (likely)  A.sol:2:5
      pays first
      2 │ to.call(); x = 0;
        │ ^^^^^^^^^
        └ A.sol:1  anyone can call

    Gas hot spots

    gas loop (likely)  A.sol:1:1
      stores
      1 │ for (;;)
        │ ^^^

    Contracts

      Name   Gas (GasGAT)      Risk (GD-SAN)    File
      Vault  0.81 inefficient  0.93 reentrancy  A.sol
        predicted gas  pay 48,200 (22,400 an item)
        0.42 of the gas at stake  for → SSTORE
          1 │ for (;;)
          B.sol
          1 │ SSTORE
          Write once.

    Problems

      import  A.sol:3: cannot import

    \`solassay rules ID\` gives the remedy for a finding, and the comment that accepts it.

    Checked 1 contract in 1 file: 1 high, 1 gas.
    Incomplete: 1 problem kept some code from being analysed.
    "
  `);
});

test.each([
  ['a tab', '\t\tx;\tcall();', 6, 'x;    call();', '      ^^^^'],
  ['wide characters', '/*金库*/ call();', 8, '/*金库*/ call();', '         ^^^^'],
  ['a reordering mark', '/*\u202e*/ call();', 7, '/*\\u202e*/ call();', '           ^^^^'],
])('the underline stays under the span after %s', (_, source, column, text, underline) => {
  expect(excerpt(new SourceFile('A.sol', source), span(1, column, 1, column + 4))).toEqual([
    { line: 1, text, underline },
  ]);
});

test('a giant line is cut around the span', () => {
  const file = new SourceFile('A.sol', `${'a'.repeat(1e6)}CALL${'b'.repeat(1e6)}`);
  const [{ text, underline }] = excerpt(file, span(1, 1e6 + 1, 1, 1e6 + 5));
  expect(text).toMatch(/^…a{50}CALLb{106}…$/);
  expect(underline).toBe(`${' '.repeat(51)}^^^^`);
});

test("users' text cannot steer the terminal or forge a line, and JSON keeps its value", () => {
  const hostile = fc.string({ unit: fc.constantFrom('a', '\x1b', '\x9b', '\x07', '\r', '\n', '\u202e', '\u2066') });
  const steering = /(?!\n)[\p{Control}\p{Bidi_Control}]/u;
  const property = fc.property(hostile, (text) => {
    expect(report(`${text}\nFORGED`)).not.toMatch(steering);
    expect(report(`${text}\nFORGED`)).not.toMatch(/^FORGED/m);
    expect(printableJson(text)).not.toMatch(steering);
    expect(JSON.parse(printableJson(text))).toBe(text);
  });
  fc.assert(property, { seed: 1 });
});
