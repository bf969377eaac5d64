import { expect, test } from 'vitest';
import { checkRecord } from '../../src/engine/check-record.ts';
import { programOf } from '../../src/engine/program.ts';
import { QuietLibraries } from '../../src/engine/quiet-libraries.ts';
import { loadRecordSources } from '../../src/project/record.ts';

// What is remembered lasts as long as the thread, so each test has libraries of its own.
const record = (code, version = '0.8.20') => ({ sources: { 'A.sol': `pragma solidity ${version};\n${code}` } });
const rulesOf = (input) => checkRecord(input).findings.map(({ rule }) => rule);

test('a quiet library is spared the second time, with the same result', () => {
  const input = record(`
    library Sums { function total(uint[] memory items) internal pure returns (uint sum) { for (uint i; i < items.length; i++) sum += items[i]; } }
    contract A {}`);
  const tracesOfLibrary = () => programOf(loadRecordSources(input), new QuietLibraries()).contracts[0].traces;
  expect(tracesOfLibrary()).toHaveLength(1);
  const first = checkRecord(input);
  expect(checkRecord(input)).toEqual(first);
  const named = { ...input, contract: 'A' };
  expect(checkRecord(named).contracts).toEqual(first.contracts.slice(1));
  expect(tracesOfLibrary()).toHaveLength(0);
});

test('a library with a finding is reported every time', () => {
  const input = record('library Pay { function pay(address to) internal { to.call{value: 1}(""); } }');
  expect(rulesOf(input)).toEqual(['unchecked-call']);
  expect(rulesOf(input)).toEqual(['unchecked-call']);
});

test('a library that names something outside itself is judged again', () => {
  const library = 'library Pull { function pull(Token token) internal { token.transfer(msg.sender, 1); } }';
  const withResult = (result) =>
    record(`interface Token { function transfer(address, uint) external ${result}; } ${library}`);
  expect(rulesOf(withResult(''))).not.toContain('unchecked-token-result');
  expect(rulesOf(withResult('returns (bool)'))).toContain('unchecked-token-result');
});

test('a library is judged again where a name of the language means something else', () => {
  const library = 'library Send { function send(address to) internal { (bool done, ) = to.call(""); assert(done); } }';
  expect(rulesOf(record(library))).toEqual([]);
  expect(rulesOf(record(`function assert(bool) pure {} ${library}`))).toEqual(['unchecked-call']);
});

test('a library is judged again under another compiler', () => {
  const library = 'library Add { function add(uint[] storage items, uint more) public { items[0] += more; } }';
  expect(rulesOf(record(library))).toEqual([]);
  expect(rulesOf(record(library, '0.7.6'))).toContain('integer-overflow');
});

const tracedIn = (input, name) =>
  programOf(loadRecordSources(input), new QuietLibraries())
    .contracts.find(({ definition }) => definition.name === name)
    .traces.map((trace) => trace.name);

test('only the functions with findings are traced again, whichever of the others are used', () => {
  const library = `library Mixed {
    function twice(uint n) internal pure returns (uint) { return Base.half(n) * 4; }
    function thrice(uint n) internal pure returns (uint) { return n * 3; }
    function pay(address to) internal { to.call{value: 1}(""); }
  }`;
  const base = 'library Base { function half(uint n) internal pure returns (uint) { return n / 2; } }';
  checkRecord(record(`${base} ${library}`));
  const user = 'contract A { function f(uint n) external pure returns (uint) { return Mixed.thrice(n); } }';
  const later = record(`\n\n${base} ${library} ${user}`);
  expect(tracedIn(later, 'Mixed')).toEqual(['pay']);
  expect(tracedIn(later, 'Base')).toEqual([]);
  expect(rulesOf(later)).toContain('unchecked-call');
  expect(tracedIn(record(`${base.replace('/ 2', '/ 3')} ${library}`), 'Mixed')).toEqual(['twice', 'thrice', 'pay']);
});

test('a function that touches storage which others can reach is always traced', () => {
  const input = record(`library Slots {
    struct Box { uint value; }
    function given(Box storage box) internal view returns (uint) { return box.value; }
    function fixedSlot() internal view returns (uint value) { assembly { value := sload(77) } }
  }`);
  checkRecord(input);
  expect(tracedIn(input, 'Slots')).toEqual(['fixedSlot']);
});
