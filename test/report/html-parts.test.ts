import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffOf } from '../../src/optimize/patch.ts';
import { layOut } from '../../src/report/html/browser/graph/layout.ts';
import { GraphViews, READABLE } from '../../src/report/html/browser/graph/views.ts';
import { fileDiffs } from '../../src/report/html/diffs.ts';
import { checkedSource, largeContract } from './html-support.ts';

const numbered = Array.from({ length: 40 }, (_, at) => `line ${at + 1}`);

test('each rewrite goes to the hunk nearest to it, and changed words are marked', () => {
  const before = `\ufeff${numbered.join('\r\n')}`;
  const after = before.replace('line 1\r', 'line one\r').replace('line 30', 'row 30');
  const path = 'src/é "x".sol';
  const diff = diffOf([{ path, before, after }]);
  const rewrite = (line, file = path) => ({ file, line, accepted: true });
  const rewrites = [rewrite(1), rewrite(25), { ...rewrite(2), accepted: false }, rewrite(7, 'Other.sol')];
  const [changed, other] = fileDiffs({ diff, rewrites });

  expect(applyPatch(before, diff)).toBe(after);
  expect(changed.file).toBe(path);
  expect(changed.hunks.map((hunk) => hunk.rewrites)).toEqual([[rewrite(1)], [rewrite(25)]]);
  expect(changed.hunks[0].rows.slice(0, 3)).toEqual([
    { sign: '-', before: 1, text: 'line 1', changed: [{ start: 5, end: 6 }] },
    { sign: '+', after: 1, text: 'line one', changed: [{ start: 5, end: 8 }] },
    { sign: ' ', before: 2, after: 2, text: 'line 2', changed: [] },
  ]);
  expect(other).toEqual({ file: 'Other.sol', hunks: [{ rows: [], rewrites: [rewrite(7, 'Other.sol')] }] });
});

test('every view of a large graph is small, and every node can be brought into one', () => {
  const [graph] = checkedSource(largeContract()).graphs;
  const views = new GraphViews(graph);
  const expectReadable = (shown) => {
    expect(shown.size).toBeLessThanOrEqual(READABLE.nodes);
    const edges = graph.edges.filter(({ source, target }) => shown.has(source) && shown.has(target));
    expect(edges.length).toBeLessThanOrEqual(READABLE.edges);
  };
  expect(graph.nodes.length).toBeGreaterThan(2000);
  expect(views.whole()).toBeUndefined();
  expectReadable(views.byFunction([]));
  fc.assert(
    fc.property(fc.nat(graph.nodes.length - 1), (node) => {
      const shown = views.around(node);
      expectReadable(shown);
      expect(shown).toContain(node);
      expect(shown.size).toBeGreaterThan(1);
      const owner = graph.nodes[views.ownerOf(node)];
      expect(graph.nodes[node].line).toBeGreaterThanOrEqual(owner.line);
      expect(graph.nodes[node].line).toBeLessThanOrEqual(owner.endLine);
    }),
    { seed: 1 },
  );
});

test("a path's route runs through the branch that it does not name", () => {
  const [graph] = checkedSource(`pragma solidity 0.8.28; contract A { uint total;
    function add(uint[] calldata all) external {
      if (all.length > 1)
        for (uint i; i < all.length; i++)
          total = all[i];
    } }`).graphs;
  const steps = ['add', 'for', 'SSTORE'].map((name) => graph.nodes.find((node) => node.name === name));
  const { edges } = new GraphViews(graph).route(steps);
  expect(edges.map(({ target }) => graph.nodes[target].name)).toEqual(['if', 'for', 'SSTORE']);
});

test('no boxes overlap in any graph, with cycles and lone nodes too', () => {
  const nodes = Array.from({ length: 9 }, (_, line) => ({ name: 'f'.repeat(1 + line * 4), file: 'A.sol', line }));
  const pair = fc.record({ source: fc.nat(8), target: fc.nat(8) }).filter(({ source, target }) => source !== target);
  fc.assert(
    fc.property(fc.uniqueArray(pair, { maxLength: 20, size: 'max', selector: JSON.stringify }), (edges) => {
      const { boxes, curves } = layOut(new GraphViews({ nodes, edges }), new Set(nodes.keys()), 'A.sol');
      const overlaps = (one, other) =>
        Math.abs(one.x - other.x) < (one.width + other.width) / 2 && Math.abs(one.y - other.y) < one.height;
      for (const box of boxes) expect(boxes.filter((other) => overlaps(box, other))).toEqual([box]);
      expect(curves.filter(({ path }) => /^M[-+\d.eC ]+$/.test(path))).toHaveLength(edges.length);
    }),
    { seed: 1, numRuns: 40 },
  );
});
