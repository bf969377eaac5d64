import { forEachStatement } from '../../../semantics/statement-walk.ts';
import type { Expression } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';

/** Spares the walk over functions that set no call options. A comment may stand between any two tokens. */
const SETS_OPTIONS = /\b(value|gas|salt)\s*(?:[(:]|\/[/*])/;

export const callNeverMade: Rule = {
  id: 'call-never-made',
  class: 'unchecked-call',
  severity: 'medium',
  title: 'Call options are set, but the call is never made',
  explanation:
    '`to.call{value: x}` and the older `to.call.value(x)` only prepare a call. Without the argument list after them the statement compiles and does nothing: no ether is sent and no error is raised.',
  remedy: 'Add the argument list, as in `to.call{value: x}("")`, and check the result.',
  swc: [104, 135],
  cwe: [1164],
  owasp: ['SC06'],
  replaces: ['wake:call-options-not-called'],
  bad: `pragma solidity ^0.8.20;
contract Tips {
    function tip(address to) external payable {
        to.call{value: msg.value}; // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Tips {
    function tip(address to) external payable {
        (bool sent, ) = to.call{value: msg.value}("");
        require(sent);
    }
}`,
  scope: 'function',
  check({ owner, unit }, report, { semantics }) {
    if (owner.kind !== 'FunctionDefinition' || !owner.body) return;
    if (!SETS_OPTIONS.test(unit.file.slice(owner.body))) return;
    const onlySetsOptions = (expression: Expression): boolean => {
      if (expression.kind !== 'Call') return expression.kind === 'CallOptions';
      const { callee } = expression;
      if (callee.kind !== 'MemberAccess' || (callee.name !== 'value' && callee.name !== 'gas')) return false;
      const { base } = callee;
      return (
        onlySetsOptions(base) ||
        (base.kind === 'MemberAccess' && base.name === 'call') ||
        semantics.bind(owner).typeOf(base).kind === 'function'
      );
    };
    forEachStatement(owner.body, (node) => {
      if (node.kind !== 'ExpressionStatement' || !onlySetsOptions(node.expression)) return;
      const at = { unit, span: node.expression };
      report({ at, message: `${quote(at)} has no argument list, so no call is made and nothing is sent.` });
    });
  },
};
