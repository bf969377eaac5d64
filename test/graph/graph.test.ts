import { expect, test } from 'vitest';
import { buildGraph } from '../../src/graph/build.ts';
import { FEATURE_SETS } from '../../src/graph/features.ts';
import { EDGE_TYPES } from '../../src/graph/types.ts';
import { programOf } from '../support/program.ts';

const graphOf = (source) => buildGraph(programOf(source).contracts.at(-1));
const edgesOf = ({ nodes, edgeSources, edgeTargets, edgeTypes }) =>
  [...edgeTypes]
    .map((type, at) => `${nodes[edgeSources[at]].name} -${EDGE_TYPES[type]}-> ${nodes[edgeTargets[at]].name}`)
    .sort();

const BATCH = `contract Batch {
  mapping(uint => uint) storageMap;
  function batchProcess(uint[] calldata values) external payable {
    for (uint i; i < values.length; i++) updateState(i, values[i]);
  }
  function updateState(uint key, uint value) internal { storageMap[key] = value; }
}
pragma solidity ^0.8.0;`;

test("the paper's example has the path from the loop through updateState to SSTORE", () => {
  expect(edgesOf(graphOf(BATCH))).toEqual([
    'batchProcess -call-> updateState',
    'batchProcess -control-flow-> for',
    'for -control-flow-> updateState',
    'updateState -operation-> SSTORE',
    'updateState -state-access-> storageMap',
  ]);
});

test('nodes have the 16 features of the paper', () => {
  const graph = graphOf(BATCH);
  const row = (name) => {
    const at = graph.nodes.findIndex((node) => node.name === name) * FEATURE_SETS.all;
    return [...graph.features.slice(at, at + FEATURE_SETS.v2)].map((value) => Number(value.toFixed(3)));
  };
  expect(row('batchProcess')).toEqual([1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0.1, 0.375, 0, 0.1]);
  expect(row('for')).toEqual([0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0.2, 0, 0.5, 0, 0.05]);
  expect(row('storageMap')).toEqual([0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0.25, 0, 0]);
  expect(row('SSTORE')).toEqual([0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0.75, 0, 0]);
});

test('branches, modifiers, libraries, overrides and assembly are in one graph', () => {
  const edges = edgesOf(
    graphOf(`library Pay { function out(address to) internal { assembly { pop(call(gas(), to, 1, 0, 0, 0, 0)) } } }
    contract Base { function hook() internal virtual {} function run(bool go) external { if (go) hook(); } }
    contract Heir is Base { uint runs; modifier counted() { runs = 1; _; } function hook() internal override counted { Pay.out(msg.sender); } }`),
  );
  expect(edges).toEqual([
    'counted -operation-> SSTORE',
    'counted -state-access-> runs',
    'hook -call-> counted',
    'hook -call-> out',
    'if -control-flow-> hook',
    'out -operation-> CALL',
    'run -call-> hook',
    'run -control-flow-> if',
  ]);
});

test('a library has its own graph even when a contract uses all of it', () => {
  const program = programOf(
    'library L { function f(uint[] storage list) internal { list.push(1); } } contract C { uint[] all; function g() external { L.f(all); } }',
  );
  expect(
    buildGraph(program.contracts[0])
      .nodes.map((node) => node.name)
      .sort(),
  ).toEqual(['SLOAD', 'SSTORE', 'f', 'list']);
});
