import { expect, test } from 'vitest';
import { toFindings } from '../../src/rules/findings.ts';
import { RULES } from '../../src/rules/index.ts';
import { readsTraces, runRules } from '../../src/rules/run.ts';
import { Does } from '../../src/rules/traits.ts';
import { programOf } from '../support/program.ts';

const THREE_ENTRIES = `contract Sample {
    uint256 total;
    function add(uint256 amount) external { total += amount; }
    function sum(uint256 count) external { for (uint256 i; i < count; i++) total += i; }
    function count(uint256 limit) external pure returns (uint256 i) { while (i < limit) i++; }
}`;

function visitedWith(needs, check = (_) => {}) {
  const program = programOf(THREE_ENTRIES);
  const rule = {
    ...RULES[0],
    scope: 'trace',
    needs,
    check(trace, report) {
      check(trace);
      report({ at: { unit: trace.root.owner.unit, span: trace.root.owner }, message: trace.name });
    },
  };
  return { names: runRules(program, [rule]).map(({ message }) => message), problems: program.problems };
}

test('a rule sees the traces that have all that it needs', () => {
  expect(visitedWith(undefined).names).toEqual(['constructor', 'add', 'sum', 'count']);
  expect(visitedWith(Does.Loop).names).toEqual(['sum', 'count']);
  expect(visitedWith(Does.Loop | Does.Write).names).toEqual(['sum']);
});

test('a rule that fails on one trace still sees the others', () => {
  const { names, problems } = visitedWith(Does.Enter, ({ name }) => {
    if (name === 'sum') throw new Error('broken');
  });
  expect(names).toEqual(['add', 'count']);
  expect(problems).toMatchObject([{ kind: 'internal', message: expect.stringContaining('broken') }]);
});

test("what a rule needs hides no finding in any rule's examples", () => {
  const choosy = RULES.filter(({ needs }) => needs);
  // Rules count on being shown only entry points if they ask for that.
  const eager = choosy.map((rule) => ({ ...rule, needs: readsTraces(rule) ? rule.needs & Does.Enter : 0 }));
  for (const source of RULES.flatMap(({ bad, good }) => [bad, good])) {
    const program = programOf(source);
    expect(toFindings(runRules(program, choosy))).toEqual(toFindings(runRules(program, eager)));
  }
});
