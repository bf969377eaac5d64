import { isInvariant, loopEffects } from '../../analysis/loop-effects.ts';
import { listOf } from '../evidence.ts';
import type { Rule } from '../rule.ts';
import { isPaidOften, lengthFactor, loopSteps, through } from './loop-steps.ts';

export const readInLoop: Rule = {
  id: 'storage-read-in-loop',
  class: 'gas',
  severity: 'gas',
  title: 'Storage is read in every iteration of a loop',
  explanation:
    'The first read of a slot costs 2,100 gas and each further one 100, against 3 for a local variable. The compiler does not move storage reads out of loops, so a length in the condition, or a setting read by a function that the loop calls, is paid for every time round.',
  remedy:
    'Read a value that the loop does not change into a local variable before it, and pass it to callees. Where each iteration reads a new slot, keep a running total or an index instead of scanning.',
  swc: [],
  cwe: [],
  owasp: [],
  replaces: ['slither:cache-array-length', 'aderyn:storage-array-length-not-cached'],
  bad: `pragma solidity ^0.8.20;

contract Quotes {
    uint256 public rate;

    function priceOf(uint256[] calldata sizes) external view returns (uint256 price) {
        for (uint256 i; i < sizes.length; ++i) price += scale(sizes[i]); // finding
    }

    function scale(uint256 size) private view returns (uint256) {
        return size * rate;
    }
}
`,
  good: `pragma solidity ^0.8.20;

contract Quotes {
    uint256 public rate;

    function priceOf(uint256[] calldata sizes) external view returns (uint256 price) {
        uint256 current = rate;
        for (uint256 i; i < sizes.length; ++i) price += sizes[i] * current;
    }
}
`,
  scope: 'contract',
  check(contract, report) {
    for (const effects of contract.once(loopEffects)) {
      const reads = effects.reads.filter((read) => !read.cell.transient);
      const repeated = reads.filter((read) =>
        isInvariant(contract.program.terms.load(read.place, read.place.type), effects),
      );
      // A loop that writes is a hot spot already, and its reads mostly serve those writes.
      const scans = effects.writes.length === 0 && isPaidOften(effects) && lengthFactor(effects) === 1;
      const shown = repeated[0] ?? (scans ? reads[0] : undefined);
      if (!shown) continue;
      const message =
        repeated.length > 0
          ? `Every iteration reads ${listOf(repeated.map((read) => read.cell.name))} again${through(effects, shown)}, though the loop does not change it.`
          : `Every iteration reads a new slot of ${listOf(reads.map((read) => read.cell.root.name))}${through(effects, shown)}, so the cost grows with the loop.`;
      report({
        at: effects.loop,
        message,
        confidence: repeated.length > 0 ? 'likely' : 'possible',
        steps: loopSteps(contract, effects, shown, `reads ${shown.cell.name}`),
        weight: (isPaidOften(effects) ? 2 : 1) * lengthFactor(effects),
      });
    }
  },
};
