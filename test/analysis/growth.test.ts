import { expect, test } from 'vitest';
import { callDensity, callDepth, inheritanceDepth } from '../../bench/growth-inputs.ts';
import { checkRecord } from '../../src/engine/check-record.ts';
import { programOf } from '../support/program.ts';

function traced(sources) {
  const program = programOf(sources['Main.sol']);
  const traces = program.subjects.flatMap((subject) => subject.traces);
  return { program, traces, events: [...new Set(traces)].reduce((sum, { events }) => sum + events.length, 0) };
}

test.each([
  ['inheritance', inheritanceDepth, 20],
  ['calls among entry points', callDensity, 200],
])('ten times the %s gives at most twelve times the events, and nothing is left out', (_, generate, size) => {
  const large = traced(generate(size * 10));
  expect(large.events).toBeLessThan(12 * traced(generate(size)).events);
  expect(large.program.problems).toEqual([]);
  expect(large.traces.filter(({ damaged }) => damaged)).toEqual([]);
});

test('with a tight budget an entry point still has the checks and the writes of all that it calls', () => {
  const calls = (at) => Array.from({ length: 19 - at }, (_, step) => `f${at + step + 1}();`).join('');
  const dense = Array.from({ length: 20 }, (_, at) => `function f${at}() public { x[${at}]++; ${calls(at)} }`);
  const { program, traces } = traced({
    'Main.sol': `contract C { address owner = msg.sender; uint y; mapping(uint => uint) x; ${dense.join('')}
      function check() internal view { require(msg.sender == owner); }
      function last(bool early) external { if (early) check(); check(); y = 1; f0(); } }`,
  });
  const last = traces.find(({ name }) => name === 'last');
  expect(program.budget.isTight).toBe(true);
  expect(new Set(last.writes.map(({ place }) => place)).size).toBe(21);
  expect(program.contracts[0].access.reachOf(last)).toBe('privileged');
});

test('a program that uses up the budget says so, and every function is still traced', () => {
  const { program, traces } = traced(callDepth(380));
  expect(program.problems.map(({ kind }) => kind)).toEqual(['limit']);
  expect(traces.filter(({ exposure, events }) => exposure === 'entry' && events.length > 0)).toHaveLength(380);
});

test('a flaw in a very deep base is found through its heir, whose scores the base is given', () => {
  const flaw = 'function close() external { selfdestruct(payable(msg.sender)); }';
  const text = inheritanceDepth(40)['Main.sol'].replace('uint256 count35', `${flaw} uint256 count35`);
  const { findings, contracts, status } = checkRecord({ sources: { 'Main.sol': text } });
  expect(status).toBe('ok');
  expect(findings.filter((finding) => finding.class === 'selfdestruct' && finding.severity === 'high')).toHaveLength(1);
  expect(contracts[35]).toEqual({ ...contracts[39], name: 'Level35' });
  expect(contracts[5].risk).not.toEqual(contracts[39].risk);
});
