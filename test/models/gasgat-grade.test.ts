import { expect, test } from 'vitest';
import { gasSample } from '../../src/engine/samples.ts';
import { edgeAttention, gradeGraph } from '../../src/models/gasgat/index.ts';
import { loadRecordSources } from '../../src/project/record.ts';

function graphOf(text) {
  return gasSample(loadRecordSources({ sources: { 'C.sol': text } }), 'C').graph;
}

const contract = (header) => `pragma solidity 0.8.28;
contract C {
  mapping(uint => uint) balances;
  uint total;
  function batchProcess(uint[] calldata keys) external {
    ${header} updateState(keys[0]);
  }
  function updateState(uint key) internal {
    balances[key] += 1;
    total += key;
  }
}`;
const looping = graphOf(contract('for (uint i; i < keys.length; i++)'));

test('the shipped model blames a loop that reaches storage through a call', () => {
  const { grade, paths } = gradeGraph(looping);
  expect(grade).toBe('inefficient');
  expect(paths[0].steps.slice(-3)).toMatchObject([
    { kind: 'loop', name: 'for', file: 'C.sol', line: 6 },
    { kind: 'function', name: 'updateState', line: 8 },
    { kind: 'operation', name: expect.stringMatching(/^(SSTORE|SLOAD)$/) },
  ]);
});

test('without the loop it is efficient and has no paths, as is an empty contract', () => {
  expect(gradeGraph(graphOf(contract('')))).toMatchObject({ grade: 'efficient', paths: [] });
  expect(gradeGraph(graphOf('contract C {}'))).toEqual({ grade: 'efficient', score: 0, paths: [] });
});

test("the edges into a node share its attention, and a later call leaves an earlier one's result alone", () => {
  const attention = edgeAttention(looping);
  const copy = [...attention];
  gradeGraph(graphOf(contract('')));
  expect([...attention]).toEqual(copy);
  expect(attention).toHaveLength(looping.edgeTargets.length);
  for (const node of new Set(looping.edgeTargets)) {
    const sum = copy.reduce((sum, share, edge) => (looping.edgeTargets[edge] === node ? sum + share : sum), 0);
    expect(sum).toBeGreaterThan(0);
    expect(sum).toBeLessThan(1.00001);
  }
});
