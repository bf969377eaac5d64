import { locateUse, pathTo, quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

/** From 0.5 on, a low-level call copies what comes back, whether or not it is given a name. */
const FIRST_COPYING = 5000;
/** With less gas than this, a callee cannot fill enough memory to matter. */
const HARMLESS_GAS = 50_000n;

export const returnBomb: Rule = {
  id: 'return-bomb',
  class: 'unchecked-call',
  severity: 'low',
  title: 'A callee can exhaust the gas of its caller with return data',
  explanation:
    "The call caps the callee's gas and goes on if it fails, so that the callee cannot block the function. But Solidity copies all return data into memory, even when it is not used, and the caller pays for that. A callee that returns a huge buffer makes the caller run out of gas after all.",
  remedy: 'Make the call in assembly and copy at most a fixed number of bytes.',
  swc: [113],
  cwe: [400],
  owasp: ['SC06'],
  replaces: ['slither:return-bomb'],
  bad: `pragma solidity ^0.8.20;
contract Notifier {
    address listener;
    event Missed();
    function listen() external { listener = msg.sender; }
    function notify() external {
        (bool heard, ) = listener.call{gas: 500000}(""); // finding
        if (!heard) emit Missed();
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Notifier {
    address listener;
    event Missed();
    function listen() external { listener = msg.sender; }
    function notify() external {
        address to = listener;
        bool heard;
        assembly { heard := call(500000, to, 0, 0, 0, 0, 0) }
        if (!heard) emit Missed();
    }
}`,
  scope: 'trace',
  needs: Does.TryCall,
  check(trace, report, contract) {
    for (const call of trace.calls) {
      const { gas, success, target } = call;
      if (!gas || !success || call.style !== 'raw' || (gas.kind === 'constant' && gas.value < HARMLESS_GAS)) continue;
      // A caller who blocks their own call harms nobody else.
      if (target.is('msg.sender') || !contract.taint.isChosen(target)) continue;
      if (contract.program.semantics.releasesOf(call.unit).highest < FIRST_COPYING) continue;
      if (trace.coverage((fact) => fact.is('!=') && fact.left === success).covers(call)) continue;
      const at = locateUse(contract, call);
      report({
        at,
        confidence: 'possible',
        message: `${quote(at)} limits the callee's gas but copies all that it returns, so it can still make \`${trace.name}\` run out of gas.`,
        steps: pathTo(contract, trace, call),
      });
    }
  },
};
