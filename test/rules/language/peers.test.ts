import { expect, test } from 'vitest';
import { RULES } from '../../../src/rules/index.ts';
import { findingsOf } from '../../support/program.ts';
import coverage from './peer-detectors.json' with { type: 'json' };

const replaced = new Set(RULES.flatMap((rule) => rule.replaces));
const listed = coverage.peers.flatMap(({ tool, detectors }) => detectors.map((detector) => `${tool}:${detector}`));

test('each serious detector of the other analyzers has a rule, or else a stated reason', () => {
  expect(listed.filter((id) => !replaced.has(id)).sort()).toEqual(Object.keys(coverage.omitted).sort());
});

test('a lock that is not the first modifier does not hide a call made before it', () => {
  const rule = RULES.find(({ replaces }) => replaces.includes('forge:non-reentrant-not-first'));
  const findings = (modifiers) =>
    findingsOf(
      rule,
      `contract A {
        mapping(address => uint) owed; bool locked;
        modifier lock() { require(!locked); locked = true; _; locked = false; }
        modifier pays() { (bool ok, ) = msg.sender.call{value: owed[msg.sender]}(""); require(ok); _; }
        function deposit() external payable lock { owed[msg.sender] += msg.value; }
        function leave() external ${modifiers} { owed[msg.sender] = 0; }
      }`,
    );
  expect([findings('pays lock').length, findings('lock pays').length]).toEqual([1, 0]);
});
