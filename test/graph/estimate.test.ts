import { expect, test } from 'vitest';
import { buildGraph } from '../../src/graph/build.ts';
import { estimatesOf } from '../../src/graph/entry-features.ts';
import { COST_KINDS } from '../../src/graph/prices.ts';
import { programOf } from '../support/program.ts';

const graphOf = (state, body) =>
  buildGraph(
    programOf(
      `pragma solidity ^0.8.0; contract C { ${state} function f(uint[] calldata keys, uint n) external { ${body} } }`,
    ).contracts[0],
  );

/** The gas of each kind that lies in operations. */
function costs(state, body, field = 'gas') {
  const { charges, nodes } = graphOf(state, body);
  const sums = {};
  for (const charge of charges.filter(({ entry, node }) => entry === 0 && nodes[node].type === 'operation')) {
    if (charge[field] !== 0) sums[COST_KINDS[charge.kind]] = (sums[COST_KINDS[charge.kind]] ?? 0) + charge[field];
  }
  return sums;
}

test.each([
  ['a second read is warm', 'uint a;', 'n = a; n += a;', { coldSlot: 2100, warmSlot: 100 }],
  [
    'packed variables share a slot',
    'uint128 a; uint128 b; uint c;',
    'n = a + b + c;',
    { coldSlot: 4200, warmSlot: 100 },
  ],
  [
    'so do packed fields',
    'struct S { uint8 a; uint8 b; } mapping(uint => S) m;',
    'n = m[n].a + m[n].b;',
    { coldSlot: 2100, warmSlot: 100 },
  ],
  ['a value from the deployment is changed', 'uint a = 1;', 'a = n;', { coldSlot: 2100, changed: 2900 }],
  [
    'a lock earns its write back',
    'uint lock = 1;',
    'lock = 2; lock = 1;',
    { coldSlot: 2100, changed: 2900, unlocked: -2500 },
  ],
  ['a branch counts half', 'uint a;', 'if (n > 5) n = a;', { coldSlot: 1050 }],
  ['a check does not', 'uint a;', 'if (n > 5) revert(); n = a;', { coldSlot: 2100 }],
  ['a fixed loop is cold once', 'uint a;', 'for (uint i; i < 10; i++) n += a;', { coldSlot: 2100, warmSlot: 900 }],
  [
    'code after a loop with a break runs once',
    'uint a;',
    'for (uint i; i < n; i++) if (i > 3) break; n = a;',
    { coldSlot: 2100 },
  ],
])('%s', (_, state, body, expected) => {
  expect(costs(state, body)).toEqual(expected);
});

test('each item pays for the slots that differ between passes', () => {
  const loop = (body) =>
    costs(
      'uint a = 1; uint[] list; mapping(uint => uint) m;',
      `for (uint i; i < keys.length; i++) { ${body} }`,
      'perItem',
    );
  expect(loop('a += 1;')).toEqual({ warmSlot: 100, rewritten: 100 });
  expect(loop('n += m[keys[i]] + m[7];')).toEqual({ coldSlot: 2100, warmSlot: 100 });
  expect(loop('list.push(n);')).toMatchObject({ coldSlot: 2100, pushed: 20_000 });
  expect(loop('n = m[a++];')).toMatchObject({ coldSlot: 2100 });
});

test('the features give the estimate back', () => {
  const graph = graphOf('uint[] list;', 'for (uint i; i < keys.length; i++) list.push(keys[i]);');
  const sum = (field) => graph.charges.reduce((total, charge) => total + charge[field], 0);
  const [{ gas, perItem, isPaid }] = estimatesOf(graph);
  expect([gas / sum('gas'), perItem / sum('perItem'), isPaid]).toEqual([
    expect.closeTo(1, 4),
    expect.closeTo(1, 4),
    true,
  ]);
});

test('a bound too large for a number counts as any other large one', () => {
  const perItem = (bound) =>
    costs('uint a;', `for (uint i; i < ${bound}; i++) for (uint j; j < n; j++) a += j;`, 'perItem');
  expect(perItem('1e999')).toEqual(perItem('1e9'));
});
