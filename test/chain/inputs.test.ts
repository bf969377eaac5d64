import fc from 'fast-check';
import * as AbiParameters from 'ox/AbiParameters';
import * as Address from 'ox/Address';
import * as Secp256k1 from 'ox/Secp256k1';
import { expect, test } from 'vitest';
import { sourceHash } from '../../scripts/stand-ins.ts';
import { ACCOUNTS, keyOf, OWNER } from '../../src/chain/evm/accounts.ts';
import { wordAt } from '../../src/chain/evm/words.ts';
import { Draw } from '../../src/chain/inputs/draw.ts';
import { encode, tupleOf, valueAt } from '../../src/chain/inputs/shape.ts';
import { constant, evaluate, leaf, operation } from '../../src/chain/solving/expression.ts';
import { solve } from '../../src/chain/solving/solve.ts';
import runtime from '../../src/chain/stand-ins/runtime.json' with { type: 'json' };
import { Random } from '../../src/core/random.ts';

const { parameter } = fc.letrec((tie) => ({
  parameter: fc
    .tuple(
      fc.oneof(
        { maxDepth: 2 },
        fc.record({
          type: fc.constantFrom('uint8', 'int64', 'uint256', 'address', 'bool', 'bytes4', 'bytes', 'string'),
        }),
        fc.record({
          type: fc.constant('tuple'),
          components: fc.array(tie('parameter'), { minLength: 1, maxLength: 3 }),
        }),
      ),
      fc.constantFrom('', '', '[]', '[2]', '[][2]'),
    )
    .map(([base, suffix]) => ({ ...base, type: base.type + suffix })),
}));

test('drawn arguments are encoded as the ABI says, with each field where it is said to be', () => {
  const holds = fc.property(fc.array(parameter, { minLength: 1, maxLength: 3 }), fc.nat(3), (parameters, length) => {
    const shape = tupleOf(parameters);
    const draw = new Draw(new Random(1), { inputs: new Map() });
    const { values } = draw.call({ name: 'f', parameters: shape }, OWNER, length);
    const { data, fields } = encode(shape, values);
    expect(AbiParameters.encode(parameters, AbiParameters.decode(parameters, data))).toBe(data);
    for (const [offset, { path }] of fields) {
      const value = valueAt(values, path);
      if (typeof value !== 'string')
        expect(wordAt(data, offset)).toBe(Array.isArray(value) ? BigInt(value.length) : value);
    }
  });
  fc.assert(holds, { seed: 1, numRuns: 100 });
});

test('a linear comparison is turned whenever some value turns it', () => {
  const number = fc.bigInt(1n, 10n ** 24n);
  const holds = fc.property(fc.constantFrom('LT', 'GT', 'EQ'), number, number, number, number, (op, ...numbers) => {
    const [factor, addend, start, answer] = numbers;
    const input = leaf({ kind: 'value' }, start);
    const product = operation('MUL', [input, constant(factor)], start * factor);
    const sum = operation('ADD', [constant(addend), product], addend + product.value);
    const condition = operation(op, [sum, constant(answer * factor + addend)], 0n);
    condition.value = evaluate(condition, input, start);
    const branch = { condition, isRequired: false };
    const [value] = solve([branch], branch, input);
    const truth = (given) => ({ LT: given < answer, GT: given > answer, EQ: given === answer })[op];
    expect(value).toBeDefined();
    expect(truth(value)).toBe(!truth(start));
  });
  fc.assert(holds, { seed: 1, numRuns: 200 });
});

test('the accounts belong to their keys', () => {
  const derived = ACCOUNTS.map((account) =>
    Address.fromPublicKey(Secp256k1.getPublicKey({ privateKey: keyOf(account) })),
  );
  expect(derived).toEqual(ACCOUNTS);
});

test("the stand-ins' code was compiled from their current source", () => {
  expect(runtime.sourceHash, 'run `npm run stand-ins`').toBe(sourceHash);
});
