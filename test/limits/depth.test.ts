import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { checkRecord } from '../../src/engine/check-record.ts';

const DEPTH = LIMITS.nesting - 4;
const nest = (open, core, close) => open.repeat(DEPTH) + core + close.repeat(DEPTH);

test.each(
  Object.entries({
    sums: `x = ${nest('a + (', 'x', ')')};`,
    calls: `x = ${nest('f(', 'a', ')')};`,
    assignments: `${nest('x = ', 'a', '')};`,
    ifs: nest('if (a > x) {', 'x = a;', '}'),
    tries: nest('try this.f(a) {', 'x = a;', '} catch {}'),
    'Yul loops': `assembly { ${nest('for {} a {} {', 'sstore(0, 1)', '}')} }`,
  }),
)('%s just below the limit on nesting cost at most their own function', (_, body) => {
  const source = `pragma solidity 0.8.28; contract C {
    uint x;
    function f(uint a) public returns (uint) { return a; }
    function deep(uint a) external { ${body} }
    function kill() external { selfdestruct(payable(msg.sender)); }
  }`;
  const { problems, findings } = checkRecord({ sources: { 'C.sol': source } }, { models: false });
  expect(problems.filter(({ kind, line }) => kind !== 'limit' || line !== 4)).toEqual([]);
  expect(findings).toContainEqual(expect.objectContaining({ class: 'selfdestruct', line: 5 }));
});

test.each([
  [2, 60],
  [400, 8],
])('structs of %i structs, %i deep, are copied and encoded as a whole', (width, depth) => {
  const fields = (level) => Array.from({ length: width }, (_, at) => `S${level} f${at};`).join(' ');
  const structs = Array.from({ length: depth }, (_, level) => `struct S${level + 1} { ${fields(level)} }`);
  const top = `S${depth}`;
  const source = `pragma solidity 0.8.10; struct S0 { uint a; } ${structs.join(' ')}
    contract C {
      ${top} kept;
      event Made(${top} value);
      function copy(${top} memory value) external { kept = value; }
      function make() external { ${top} memory value; emit Made(value); kept = value; }
      function pack(${top} calldata value, uint[2] calldata end) external pure returns (bytes memory) {
        return abi.encode(value, end);
      }
      function kill() external { selfdestruct(payable(msg.sender)); }
    }`;
  const { problems, findings } = checkRecord({ sources: { 'C.sol': source } });
  expect(problems).toEqual([]);
  expect(findings).toContainEqual(expect.objectContaining({ class: 'selfdestruct' }));
});

test('a modifier that names itself as its modifier is a syntax error', () => {
  const { problems } = checkRecord({ sources: { 'C.sol': 'contract C { modifier m m { _; } }' } });
  expect(problems.map(({ kind }) => kind)).toEqual(['syntax']);
});
