import { expect, test } from 'vitest';
import { plantChain } from '../../bench/planted-chain.ts';
import { Random } from '../../src/core/random.ts';
import { analyse } from '../../src/engine/analyse.ts';
import { gasSample } from '../../src/engine/samples.ts';
import { gradeGraph } from '../../src/models/gasgat/index.ts';
import { forecasterFor, gasModelAt } from '../../src/models/gasgat/model.ts';
import { loadRecordSources } from '../../src/project/record.ts';

const sourcesOf = (members) =>
  loadRecordSources({ sources: { 'C.sol': `pragma solidity 0.8.28;\ncontract C {${members}}` } });
const graphOf = (members) => gasSample(sourcesOf(members), 'C').graph;
function verdictOf(members) {
  const graph = graphOf(members);
  return gradeGraph(graph, forecasterFor(graph, gasModelAt()));
}

const batch = (header) => `
  mapping(uint => uint) public balances;
  function batchProcess(uint[] calldata keys) external {
    uint i; ${header} updateState(keys[i]);
  }
  function updateState(uint key) internal {
    balances[key] = key;
  }`;
const LOOPING = batch('for (; i < keys.length; i++)');

test("the paper's example has the path from its loop through a call to storage, and gas that grows", () => {
  const { grade, paths, functions } = verdictOf(LOOPING);
  expect(grade).not.toBe('efficient');
  expect(paths[0].steps).toEqual([
    { kind: 'function', name: 'batchProcess', file: 'C.sol', line: 4 },
    { kind: 'loop', name: 'for', file: 'C.sol', line: 5 },
    { kind: 'function', name: 'updateState', file: 'C.sol', line: 7 },
    { kind: 'operation', name: 'SSTORE', file: 'C.sol', line: 8 },
  ]);
  expect(paths[0].refactoring).toContain('after the loop');
  expect(functions).toMatchObject([{ signature: 'batchProcess(uint256[])', file: 'C.sol', line: 4 }]);
  // A new slot costs 22,100.
  expect(Math.abs(Math.log2(functions[0].perItem / 22_100))).toBeLessThan(0.1);
});

test('without the loop it is efficient and has no paths, as is an empty contract', () => {
  expect(verdictOf(batch(''))).toMatchObject({ grade: 'efficient', paths: [] });
  expect(verdictOf('')).toEqual({ grade: 'efficient', score: 0, recoverable: 0, functions: [], paths: [] });
});

test('the grade follows waste, not size', () => {
  const setter = (at) => `uint public v${at}; function set${at}(uint value) external { v${at} = value; }`;
  expect(verdictOf(Array.from({ length: 60 }, (_, at) => setter(at)).join('\n')).grade).toBe('efficient');
  const reader = (
    mutability,
  ) => `uint ${mutability} fee; uint public total = 1; constructor(uint given) { fee = given; }
    function add() external { total += fee; }`;
  const wasteful = verdictOf(reader(''));
  expect(wasteful.grade).toBe('inefficient');
  expect(wasteful.paths[0].steps.map(({ name }) => name)).toEqual(['add', 'fee']);
  expect(verdictOf(reader('immutable')).grade).toBe('efficient');
});

test('a planted chain is the top path among its decoys', () => {
  for (let seed = 0; seed < 20; seed++) {
    const { text, isChain } = plantChain(new Random(seed));
    expect(isChain(verdictOf(text).paths[0]), text).toBe(true);
  }
});

test('a slot for each item outweighs a cheap loop that three entry points run, and a variable that could be constant', () => {
  const callers = [1, 2, 3].map((at) => `function sum${at}(uint[] calldata keys) external { total = sum(keys); }`);
  const { paths } = verdictOf(`${LOOPING} uint public total = 1; uint fee = 5; ${callers.join('\n')}
    function sum(uint[] calldata keys) internal view returns (uint all) { for (uint i; i < keys.length; i++) all += balances[keys[i]]; }
    function add() external { total += fee; }`);
  expect(paths.map(({ steps }) => steps.at(-1).name)).toEqual(['SSTORE', 'SLOAD', 'fee']);
  expect(paths[0].weight).toBeGreaterThan(3 * paths[1].weight);
});

test('where code lies in its file changes no figure', () => {
  const figures = ({ score, functions, paths }) => [score, functions[0].gas, functions[0].perItem, paths[0].weight];
  expect(figures(verdictOf(`${'\n'.repeat(50)}${LOOPING}`))).toEqual(figures(verdictOf(LOOPING + '\n'.repeat(50))));
});

test('entry points come dearest first, and a finding has the gas of the dearest that runs it', () => {
  const members = `uint limit = 5; uint cap = 7; uint public count = 1; mapping(address => uint[]) public lists;
    function cheap() external { require(count < limit); count++; }
    function dear(uint item) external { require(item < cap); lists[msg.sender].push(item); lists[address(this)].push(item); }
    receive() external payable {}`;
  const { contracts, findings } = analyse({ sources: sourcesOf(members) }, { models: true, info: false });
  const { functions } = contracts[0].gas;
  expect(functions.map(({ signature }) => signature)).toEqual(['dear(uint256)', 'cheap()', 'receive()']);
  const callGas = (name) => findings.find(({ message }) => message.startsWith(name)).callGas;
  expect([callGas('cap'), callGas('limit')]).toEqual([functions[0].gas, functions[1].gas]);
  expect(analyse({ sources: sourcesOf(members) }, { models: true, info: true }).contracts[0].gas).toEqual(
    contracts[0].gas,
  );
});

test("the edges into a node share its attention, and a later call leaves an earlier one's result alone", () => {
  const looping = graphOf(LOOPING);
  const attention = gasModelAt().network.edgeAttention(looping);
  const copy = [...attention];
  verdictOf(batch(''));
  expect([...attention]).toEqual(copy);
  expect(attention).toHaveLength(looping.edgeTargets.length);
  for (const node of new Set(looping.edgeTargets)) {
    const sum = copy.reduce((sum, share, edge) => (looping.edgeTargets[edge] === node ? sum + share : sum), 0);
    expect(sum).toBeGreaterThan(0);
    expect(sum).toBeLessThan(1.00001);
  }
});
