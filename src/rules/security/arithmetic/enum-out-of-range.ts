import { rangesOf } from '../../../analysis/ranges.ts';
import { Source } from '../../../analysis/term.ts';
import { release } from '../../../semantics/release.ts';
import { locate, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

const FIRST_CHECKING = release(4, 5);

export const enumOutOfRange: Rule = {
  id: 'enum-out-of-range',
  class: 'arithmetic',
  severity: 'low',
  title: 'An enum can be given a value that it does not have',
  explanation:
    'Before Solidity 0.4.5 a conversion to an enum is not checked. A caller can store a number that matches none of the members, which leaves the contract in a state that no branch expects.',
  remedy: 'Use a newer compiler, or check the number against the last member before converting it.',
  swc: [],
  cwe: [704],
  owasp: ['SC05'],
  replaces: ['slither:enum-conversion'],
  bad: `pragma solidity 0.4.2;

contract Sale {
    enum Phase { Open, Closed }
    Phase public phase;

    function move(uint256 to) external {
        phase = Phase(to); // finding
    }
}`,
  good: `pragma solidity 0.4.2;

contract Sale {
    enum Phase { Open, Closed }
    Phase public phase;

    function move(uint256 to) external {
        if (to > 1) throw;
        phase = Phase(to);
    }
}`,
  scope: 'trace',
  needs: Does.Write,
  check(trace, report, contract) {
    for (const write of trace.writes) {
      const { place, value } = write;
      if (place.type.kind !== 'enum' || value.type.kind !== 'integer' || !(value.sources & Source.Argument)) continue;
      if (contract.program.semantics.releasesOf(write.unit).highest >= FIRST_CHECKING) continue;
      const { name, values } = place.type.definition;
      if (rangesOf(contract).at(trace, write).rangeOf(value).high < values.length) continue;
      report({
        at: locate(contract, write),
        message: `This compiler does not check conversions to \`${name}\`, so the caller can store a value beyond its ${values.length} members.`,
        steps: pathTo(contract, trace, write),
      });
    }
  },
};
