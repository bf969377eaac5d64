import { expect, test } from 'vitest';
import { formatDot, formatMermaid } from '../../src/report/graph.ts';
import { solassay } from './run.ts';

const graph = (...flags) => solassay(['graph', 'examples/staking', ...flags]);

test('JSON has the path from a loop through its callee to a write, with attention', () => {
  const run = graph('--contract', 'StakingPool');
  const [{ nodes, edges }] = JSON.parse(run.stdout).graphs;
  const successors = (from) => edges.filter((edge) => edge.source === from).map((edge) => edge.target);
  const twoStepsOn = successors(nodes.findIndex((node) => node.kind === 'loop')).flatMap(successors);
  expect(run.status).toBe(0);
  expect(twoStepsOn.map((at) => nodes[at].name)).toContain('SSTORE');
  expect(edges.filter(({ attention }) => !(attention >= 0 && attention <= 1))).toEqual([]);
  expect(new Set(edges.map(({ attention }) => attention)).size).toBeGreaterThan(3);
});

test('DOT and Mermaid have a line for each edge', () => {
  const count = JSON.parse(graph().stdout).graphs.flatMap(({ edges }) => edges).length;
  expect(graph('--format', 'dot').stdout.match(/ -> /g)).toHaveLength(count);
  expect(graph('--format', 'mermaid').stdout.match(/ -->\|/g)).toHaveLength(count);
});

test('an unknown contract is named, and the run is not clean', () => {
  expect(graph('--contract', 'Nope', '--format', 'dot')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"Nope"'),
  });
});

test('a file name stays text in a drawing', () => {
  const graphs = [{ contract: 'C', file: 'a"];<b>&lt;\\\n.sol', nodes: [], edges: [] }];
  expect(formatDot(graphs)).toContain(String.raw`label="C in a\"];<b>&amp;lt;\\\\u000a.sol";`);
  expect(formatMermaid(graphs)).toContain('["C in a#34;#93;#59;#60;b#62;#38;lt#59;#92;#92;u000a.sol"]');
});
