import { release, sameType } from '../../../semantics/semantics.ts';
import type { Call } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import { type Body, bodyOf } from '../body.ts';
import { hasComment, replace } from '../editing/edits.ts';
import { gasRule } from '../gas-rule.ts';
import { soleTarget } from '../storage/loads.ts';

/** The legacy optimizer's inliner. */
const INLINER = release(8, 2);
const SAVING = 30;
const OF_ENVIRONMENT = /^(?:payable\(msg\.sender\)|msg\.sender|tx\.origin|block\.(?:timestamp|number)|now)$/;

/** What the call gives in every heir, if that is a value of the environment. */
function wrappedValue(body: Body, call: Call): string | undefined {
  const target = call.arguments.length === 0 && call.callee.kind === 'Identifier' ? soleTarget(body, call) : undefined;
  const [only, another] = target?.body?.statements ?? [];
  if (!target || target.modifiers.length > 0 || another || only?.kind !== 'Return' || !only.value) return undefined;
  const inner = bodyOf(body.program, target);
  const text = inner.text(only.value);
  const isHidden = body.all('VariableDeclaration').some(({ name }) => text.split(/\W/).includes(name));
  const isExact = sameType(inner.bindings.typeOf(only.value), body.bindings.typeOf(call));
  return OF_ENVIRONMENT.test(text) && isExact && !isHidden ? text : undefined;
}

export const trivialWrapper = gasRule({
  id: 'trivial-wrapper',
  severity: 'info',
  level: 'safe',
  title: 'A function that only returns the sender or the time is not inlined',
  explanation:
    'A call such as `_msgSender()` costs about 30 gas and some code where the compiler does not inline it: before 0.8.2, or without the optimizer. It is not reported if any heir overrides the function.',
  remedy: 'Write the value itself.',
  bad: `pragma solidity 0.8.0;

contract Guests {
    mapping(address => bool) public came;

    function come() external {
        came[sender()] = true; // finding
    }

    function sender() private view returns (address) {
        return msg.sender;
    }
}
`,
  good: `pragma solidity 0.8.0;

contract Guests {
    mapping(address => bool) public came;

    function come() external {
        came[msg.sender] = true;
    }
}
`,
  scope: 'body',
  check(body, report) {
    const { highest, optimizes } = body.compiler;
    for (const call of optimizes && highest >= INLINER ? [] : body.all('Call')) {
      const value = wrappedValue(body, call);
      if (!value || hasComment(body.unit, call)) continue;
      report({
        at: body.at(call),
        message: `${quote(body.at(call))} only returns ${value}, and this compiler does not inline it.`,
        cause: value,
        saving: { call: SAVING },
        rewrite: () => ({ level: 'safe', summary: `Use ${value} directly`, edits: [replace(body.unit, call, value)] }),
      });
    }
  },
});
