import type { Event } from '../../../analysis/events.ts';
import { Source } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { transfersIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

/** Gelato's nodes act on this event, which its consumer base emits in `_requestRandomness`. */
function requestIn(trace: Trace): Event | undefined {
  return (
    trace.emits.find(({ name }) => name === 'RequestedRandomness') ??
    trace.unknowns.find(({ name, arguments: values }) => name === '_requestRandomness' && values.length === 1)
  );
}

export const openRandomnessRequest: Rule = {
  id: 'open-randomness-request',
  class: 'bad-randomness',
  severity: 'medium',
  title: 'Anyone can request Gelato randomness for free',
  explanation:
    "Each request to Gelato's VRF is paid from the balance of the contract's operator. If anyone can make one at no cost, an attacker can use up that balance, or ask again until the result suits them.",
  remedy: 'Restrict the function, charge for it, or allow only one pending request at a time.',
  swc: [],
  cwe: [770],
  owasp: ['SC01'],
  replaces: ['slither:gelato-unprotected-randomness'],
  bad: `pragma solidity ^0.8.20;
contract Draw {
    event RequestedRandomness(uint256 round, bytes data);
    function roll(uint256 round) external {
        emit RequestedRandomness(round, ""); // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Draw {
    event RequestedRandomness(uint256 round, bytes data);
    address immutable keeper = msg.sender;
    function roll(uint256 round) external {
        require(msg.sender == keeper);
        emit RequestedRandomness(round, "");
    }
}`,
  scope: 'trace',
  needs: Does.Enter,
  check(trace, report, contract) {
    const request = requestIn(trace);
    if (!request || contract.access.reach(trace, request) !== 'anyone') return;
    const written = new Set(trace.writes.map(({ cell }) => cell));
    const isLimited = trace.coverage(
      (fact) => (fact.sources & Source.Value) !== 0 || fact.parts('data').some(({ cell }) => cell && written.has(cell)),
    );
    if (isLimited.covers(request) || transfersIn(trace).some(({ from }) => from)) return;
    report({
      at: locateUse(contract, request),
      message: `Anyone can request randomness through ${trace.name} as often as they like, at the operator's expense.`,
      steps: pathTo(contract, trace, request),
    });
  },
};
