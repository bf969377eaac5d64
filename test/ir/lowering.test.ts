import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { programOf as programOfSources } from '../../src/engine/program.ts';
import { loadRecordSources } from '../../src/project/record.ts';
import { programOf } from '../support/program.ts';

const edgesOf = (terminator) =>
  [terminator.edge, terminator.whenTrue, terminator.whenFalse].filter((edge) => edge !== undefined);

/** What is wrong with a function's blocks, edges and SSA form. */
function faultsOf(code) {
  const faults = [];
  const sources = new Map();
  const dominators = new Map();
  const homes = new Map();
  for (const block of code.blocks) {
    const predecessors = block.incoming.map((edge) => sources.get(edge));
    if (predecessors.includes(undefined) || !block.terminator)
      return ['a block precedes its predecessor, or does not end'];
    const common = predecessors
      .map((other) => dominators.get(other))
      .reduce(
        (first, second) => first.filter((other) => second.includes(other)),
        dominators.get(predecessors[0]) ?? [],
      );
    dominators.set(block, [...common, block]);
    for (const instruction of block.instructions) {
      const isPhi = instruction.opcode === 'phi';
      if (isPhi && !block.isHeader && instruction.operands.length !== predecessors.length)
        faults.push('a phi does not match its edges');
      instruction.operands.forEach((operand, at) => {
        const isLate =
          at === 1 && ((isPhi && block.isHeader) || instruction.name === '&&' || instruction.name === '||');
        if (!isLate && !dominators.get(isPhi ? predecessors[at] : block).includes(homes.get(operand)))
          faults.push(`${instruction.opcode} uses a value that may not exist`);
      });
      homes.set(instruction, block);
    }
    for (const edge of edgesOf(block.terminator)) sources.set(edge, block);
  }
  return faults.map((fault) => `${code.unit.file.path} ${code.name}: ${fault}`);
}

test.each(['@openzeppelin/contracts', 'solady/src'])(
  'every function of %s lowers to valid SSA, with nothing unknown',
  (name) => {
    const folder = join('node_modules', name);
    const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.sol'));
    const program = programOfSources(
      loadRecordSources({
        sources: Object.fromEntries(files.map((file) => [file, readFileSync(join(folder, file), 'utf8')])),
      }),
    );
    const parts = program.contracts
      .flatMap(({ definition }) => definition.members.filter((member) => member.kind === 'FunctionDefinition'))
      .flatMap((member) => program.lowering.of(member).parts);
    expect(parts.length).toBeGreaterThan(2000);
    expect(parts.flatMap(faultsOf)).toEqual([]);
    expect(
      parts.filter((code) => code.instructions.some(({ opcode }) => opcode === 'unknown')).map((code) => code.name),
    ).toEqual([]);
    expect(program.problems).toEqual([]);
  },
);

// Each generated node is its Solidity text, its Yul text, and what it computes.
const NAMES = ['a', 'b', 'c'];
const OPERATORS = [
  ['+', 'add', (x, y) => x + y],
  ['-', 'sub', (x, y) => x - y],
  ['*', 'mul', (x, y) => x * y],
  ['^', 'xor', (x, y) => x ^ y],
];
const name = fc.constantFrom(...NAMES);
const { statements } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    name.map((text) => ({ text, yul: text, run: (state) => state[text] })),
    fc
      .tuple(tie('value'), fc.constantFrom(...OPERATORS), tie('value'))
      .map(([left, [symbol, opcode, apply], right]) => ({
        text: `(${left.text} ${symbol} ${right.text})`,
        yul: `${opcode}(${left.yul}, ${right.yul})`,
        run: (state) => BigInt.asUintN(256, apply(left.run(state), right.run(state))),
      })),
  ),
  statement: fc.oneof(
    { maxDepth: 3 },
    fc.tuple(name, tie('value'), fc.boolean()).map(([target, value, inYul]) => ({
      text: inYul ? `assembly { ${target} := ${value.yul} }` : `${target} = ${value.text};`,
      run: (state) => Object.assign(state, { [target]: value.run(state) }),
    })),
    fc.constant({ text: '(a, b) = (b, a);', run: (state) => Object.assign(state, { a: state.b, b: state.a }) }),
    tie('value').map((value) => ({
      text: `return ${value.text};`,
      run: (state) => Object.assign(state, { result: value.run(state) }),
    })),
    fc
      .tuple(tie('value'), tie('value'), name, tie('statements'), tie('statements'))
      .map(([left, right, counter, whenTrue, whenFalse]) => ({
        text: `if (${left.text} < ${right.text} || ++${counter} % 2 == 0) { ${whenTrue.text} } else { ${whenFalse.text} }`,
        run(state) {
          const isLess = left.run(state) < right.run(state);
          if (!isLess) state[counter] = BigInt.asUintN(256, state[counter] + 1n);
          (isLess || state[counter] % 2n === 0n ? whenTrue : whenFalse).run(state);
        },
      })),
  ),
  statements: fc.array(tie('statement'), { maxLength: 3 }).map((parts) => ({
    text: parts.map((part) => part.text).join(' '),
    run(state) {
      for (const part of parts) if (state.result === undefined) part.run(state);
    },
  })),
}));

test('a function of constants folds to the value that running it gives', () => {
  const small = fc.bigInt(0n, 9n);
  fc.assert(
    fc.property(statements, small, small, small, (body, a, b, c) => {
      const program = programOf(`contract C {
        function main() external pure returns (uint) { return f(${a}, ${b}, ${c}); }
        function f(uint a, uint b, uint c) private pure returns (uint) { unchecked { ${body.text} return a + 3 * b + 7 * c; } }
      }`);
      const state = { a, b, c };
      body.run(state);
      const [returned] = program.contracts[0].entries[0].returned;
      expect([returned.kind, returned.value]).toEqual([
        'constant',
        state.result ?? BigInt.asUintN(256, state.a + 3n * state.b + 7n * state.c),
      ]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
