import type { CallEvent } from '../../../analysis/events.ts';
import { Source } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { pullsIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo, quote, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

/** Whether the run reverts for an account without code, or takes only tokens that it knows. */
function isVetted(trace: Trace, call: CallEvent): boolean {
  const { target } = call;
  if (trace.calls.some((other) => other.target === target && other.style !== 'raw' && other.style !== 'assembly'))
    return true;
  if (trace.calls.some((other) => other.target === target && other.isQuery)) return true;
  return trace.conditions.some(({ term }) =>
    term.parts().some((part) => {
      if (part.is('code')) return part.left === target;
      if (part.kind === 'load') return part.keys().includes(target) && term.operands.includes(part);
      return part.call !== undefined && part.call !== call && part.call.arguments.includes(target);
    }),
  );
}

/** Whether an empty answer counts as success. */
function acceptsSilence(trace: Trace, { results }: CallEvent): boolean {
  return trace.conditions.some(({ term }) =>
    term
      .parts()
      .some(
        ({ isComparison, operands }) =>
          isComparison &&
          operands.some((side) => side.kind === 'length' && results.includes(side.left)) &&
          operands.some((side) => side.equals(0n)),
      ),
  );
}

export const callToEmptyAccount: Rule = {
  id: 'call-to-empty-account',
  class: 'unchecked-call',
  severity: 'medium',
  title: 'A token transfer succeeds when the token has no code',
  explanation:
    'A low-level call to an account without code succeeds and returns nothing, which a lenient transfer helper takes for a token that has no return value. Where the caller names the token, they can be credited for a deposit of a token that is not deployed yet, at an address they can predict, and withdraw real tokens once others have deposited.',
  remedy: 'When the call returns nothing, require that the token has code, or accept only listed tokens.',
  swc: [104],
  cwe: [252],
  owasp: ['SC06'],
  replaces: ['aderyn:solmate-safe-transfer-lib', 'forge:solmate-safe-transfer-lib'],
  bad: `pragma solidity ^0.8.20;
contract Bank {
    mapping(address => mapping(address => uint256)) public held;
    function deposit(address token, uint256 amount) external {
        held[token][msg.sender] += amount;
        (bool done, bytes memory data) = token.call(abi.encodeWithSelector(0x23b872dd, msg.sender, address(this), amount)); // finding
        require(done && (data.length == 0 || abi.decode(data, (bool))));
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Bank {
    mapping(address => mapping(address => uint256)) public held;
    function deposit(address token, uint256 amount) external {
        held[token][msg.sender] += amount;
        (bool done, bytes memory data) = token.call(abi.encodeWithSelector(0x23b872dd, msg.sender, address(this), amount));
        require(done && (data.length == 0 ? token.code.length > 0 : abi.decode(data, (bool))));
    }
}`,
  scope: 'trace',
  needs: Does.TryCall | Does.Write,
  check(trace, report, contract) {
    for (const call of trace.calls) {
      if (!call.data || !(call.target.sources & Source.Argument) || !pullsIn(call)) continue;
      const credit = trace.writes.find(
        ({ value, place }) => value === call.target || place.keys().includes(call.target),
      );
      if (!credit || !contract.access.isOpen(trace, call) || isVetted(trace, call) || !acceptsSilence(trace, call))
        continue;
      const at = locateUse(contract, call);
      report({
        at,
        confidence: 'possible',
        message: `${quote(at)} succeeds if the token has no code, so \`${trace.name}\` records a deposit that never came.`,
        steps: [...pathTo(contract, trace, call), stepAt(contract, credit, 'the deposit is recorded here')],
      });
    }
  },
};
