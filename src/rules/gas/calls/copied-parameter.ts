import { Does } from '../../traits.ts';
import { gasRule } from '../gas-rule.ts';
import { copiesDearly, needlessCopies } from './parameters.ts';

export const copiedParameter = gasRule({
  id: 'copied-parameter',
  severity: 'info',
  level: 'errors',
  title: 'A string, struct or query argument that is only read is copied to memory',
  explanation:
    'Decoding a `memory` parameter costs about 200 gas and some code, even for a short string. These are the cases that `memory-parameter` leaves out: strings, bytes and structs, and functions that are virtual or change no state.',
  remedy: 'Declare it `calldata`. Malformed data is then rejected when it is used, and no longer on entry.',
  bad: `contract Sign {
    string public text;

    function write(string memory next) external { // finding
        text = next;
    }
}
`,
  good: `contract Sign {
    string public text;

    function write(string calldata next) external {
        text = next;
    }
}
`,
  scope: 'trace',
  needs: Does.Enter,
  check(trace, report, contract) {
    const observation = !copiesDearly(trace) && needlessCopies(contract, trace);
    if (observation) report(observation);
  },
});
