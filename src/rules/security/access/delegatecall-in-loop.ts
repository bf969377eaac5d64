import { Source } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

const countsValue = ({ writes, calls }: Trace) =>
  writes.some(({ value }) => value.sources & Source.Value) ||
  calls.some((call) => call.value && call.value.sources & Source.Value);

export const delegatecallInLoop: Rule = {
  id: 'delegatecall-in-loop',
  class: 'delegatecall',
  severity: 'high',
  title: 'A payable function repeats a `delegatecall`',
  explanation:
    'A `delegatecall` keeps `msg.value`. In a loop, every call sees the whole payment although it was made once, so a function that credits or forwards `msg.value` does so many times.',
  remedy:
    'Make the batching function non-payable, or have the functions that it can reach account for ether by balance and not by `msg.value`.',
  swc: [],
  cwe: [837],
  owasp: ['SC02'],
  replaces: ['slither:delegatecall-loop', 'aderyn:delegatecall-in-loop', 'forge:delegatecall-loop'],
  bad: `pragma solidity ^0.8.20;
contract Bank {
    mapping(address => uint256) credit;
    function deposit() external payable { credit[msg.sender] += msg.value; }
    function batch(bytes[] calldata calls) external payable {
        for (uint256 i; i < calls.length; i++) {
            (bool done, ) = address(this).delegatecall(calls[i]); // finding
            require(done);
        }
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Bank {
    mapping(address => uint256) credit;
    function deposit() external payable { credit[msg.sender] += msg.value; }
    function batch(bytes[] calldata calls) external {
        for (uint256 i; i < calls.length; i++) {
            (bool done, ) = address(this).delegatecall(calls[i]);
            require(done);
        }
    }
}`,
  scope: 'trace',
  needs: Does.Enter | Does.Delegate | Does.Loop,
  check(trace, report, contract) {
    const call = trace.payable && trace.calls.find(({ form, loop }) => form === 'delegatecall' && loop);
    if (!call || !contract.access.isOpen(trace, call)) return;
    if (trace.coverage((fact) => fact.is('==') && fact.left.is('msg.value') && fact.right.equals(0n)).covers(call))
      return;
    const isSelf = call.target.is('this');
    const counter = isSelf ? contract.entries.find((entry) => entry.payable && countsValue(entry)) : undefined;
    if (isSelf && !counter) return;
    const isCredited = counter?.writes.some(({ value }) => value.sources & Source.Value);
    report({
      at: locateUse(contract, call),
      message: `Each \`delegatecall\` in this loop sees the same \`msg.value\`, so one payment to ${trace.name} can be counted many times${counter ? ` by ${counter.name}` : ''}.`,
      severity: isCredited ? 'high' : 'low',
      steps: pathTo(contract, trace, call),
    });
  },
};
