import { expect, test } from 'vitest';
import { analyse } from '../support/semantics.ts';

function releases(input, solc?: string) {
  const { sources, semantics } = analyse(input, solc);
  return Object.fromEntries(sources.units.map((unit) => [unit.file.path, Object.values(semantics.releasesOf(unit))]));
}
const pragmas = (...ranges) => ranges.map((range) => `pragma solidity ${range};`).join('\n');

test.each([
  [['0.8.24'], 8024, 8024],
  [['^0.4.11'], 4011, 4026],
  [['^ 0.8.0'], 8000, 8039],
  [['>=0.4.22<0.6.0'], 4022, 5017],
  [['>0.6.1 <=0.7'], 6002, 7006],
  [['>0.4.26 <0.6.0'], 5000, 5017],
  [['0.6.2 - 0.6.8'], 6002, 6008],
  [['^0.6.0 || ^0.7.0'], 6000, 7006],
  [['*'], 4000, 8039],
  [['^0.9.1'], 9001, 9001],
  [['nonsense'], 4000, 8039],
  [['>=0.6.0', '^0.8.4', '<0.8.20'], 8004, 8019],
  [['^0.4.24', '^0.8.0'], 8000, 8039],
])('pragmas %j allow %i to %i', (ranges, lowest, highest) => {
  expect(releases(pragmas(...ranges))['Main.sol']).toEqual([lowest, highest]);
});

test.each([
  ['contract C { function f() public { unchecked {} } }', 8000, 8039],
  ['contract C { function f() public { throw; } }', 4000, 4026],
  ['contract C { function C() public {} }', 4000, 4026],
  ['contract C { constructor() public {} function() external {} }', 4022, 5017],
  ['contract C { /* unchecked { throw; } */ }', 4000, 8039],
  ['pragma solidity >=0.4.0; contract C { function f() {} }', 4000, 4026],
])('the syntax of %s allows %i to %i', (text, lowest, highest) => {
  expect(releases(text)['Main.sol']).toEqual([lowest, highest]);
});

test('a named compiler wins only where the pragma allows it', () => {
  expect(releases({ 'A.sol': pragmas('>=0.6.0'), 'B.sol': pragmas('^0.5.0'), 'C.sol': '' }, '0.7.6')).toEqual({
    'A.sol': [7006, 7006],
    'B.sol': [5000, 5017],
    'C.sol': [7006, 7006],
  });
});

test('imports narrow both ways, and a shared library covers all its importers', () => {
  expect(
    releases({
      'Lib.sol': pragmas('>=0.5.0'),
      'Old.sol': `${pragmas('^0.6.0')} import "./Lib.sol";`,
      'New.sol': `${pragmas('^0.7.0')} import "./Lib.sol"; import "./Loose.sol";`,
      'Loose.sol': `${pragmas('>=0.4.0')} import "./New.sol";`,
      'Clash.sol': `${pragmas('^0.8.0')} import "./Old.sol";`,
    }),
  ).toEqual({
    'Lib.sol': [6000, 7006],
    'Old.sol': [6000, 6012],
    'New.sol': [7000, 7006],
    'Loose.sol': [7000, 7006],
    'Clash.sol': [8000, 8039],
  });
});
