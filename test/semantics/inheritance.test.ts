import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse } from '../support/semantics.ts';
import { compareWithSolc } from './oracle.ts';

test('random hierarchies get the order that solc gives, or a problem where it finds none', () => {
  const hierarchies = fc.array(fc.array(fc.nat(20), { maxLength: 3 }), { minLength: 4, maxLength: 8 });
  const outcomes = new Set();
  const property = fc.property(hierarchies, fc.boolean(), (choices, sorted) => {
    const contracts = choices.map((picks, index) => {
      const bases = [...new Set(picks.map((pick) => pick % (index + 1)))];
      if (sorted) bases.sort();
      return `contract C${index + 1} ${bases.length > 0 ? 'is' : ''} ${bases.map((base) => `C${base}`)} { uint8 v${index}; }`;
    });
    const texts = { 'Main.sol': `contract C0 {} ${contracts.join('\n')}` };
    const consistent = analyse(texts).semantics.problems.length === 0;
    outcomes.add(consistent);
    if (consistent) expect(compareWithSolc(texts).differences).toEqual([]);
    else expect(() => compareWithSolc(texts)).toThrow(/Linearization of inheritance graph impossible/);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
  expect(outcomes.size).toBe(2);
});
