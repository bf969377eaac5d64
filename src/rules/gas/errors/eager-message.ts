import type { Expression } from '../../../syntax/tree.ts';
import type { Rewrite } from '../../rewrite.ts';
import { bare } from '../body.ts';
import { hasComment } from '../editing/edits.ts';
import { gasRule } from '../gas-rule.ts';
import { footprintOf } from '../order.ts';
import { isHarmless } from '../storage/loads.ts';
import { failWith } from './failing.ts';
import { type Check, checksOf } from './messages.ts';

const SAVING = 300;

function buildOnFailure(check: Check, message: Expression): Rewrite | string {
  const { body, condition = message } = check;
  if (!footprintOf(body, condition).isInert) return 'the condition may change what the message says';
  if (!isHarmless(footprintOf(body, message))) return 'building the message may have effects or revert';
  if (hasComment(body.unit, message)) return 'the message has a comment in it';
  const edits = failWith(check, [`revert(${body.text(message)});`]);
  return { level: 'safe', summary: 'Build the message only on failure', edits };
}

export const eagerMessage = gasRule({
  id: 'eager-revert-message',
  severity: 'info',
  level: 'safe',
  title: 'A revert message is built even when the check passes',
  explanation:
    '`require` evaluates its message before it looks at the condition. Joining strings, or copying one from storage, costs hundreds of gas or more in every call that succeeds.',
  remedy: 'Write `if (!condition) revert(message);`.',
  bad: `contract Names {
    mapping(string => bool) public isTaken;

    function take(string calldata name) external {
        require(!isTaken[name], string.concat(name, " is taken")); // finding
        isTaken[name] = true;
    }
}
`,
  good: `contract Names {
    mapping(string => bool) public isTaken;

    function take(string calldata name) external {
        if (isTaken[name]) revert(string.concat(name, " is taken"));
        isTaken[name] = true;
    }
}
`,
  scope: 'body',
  check(body, report) {
    for (const check of checksOf(body)) {
      const { condition, message } = check;
      const type = message && body.bindings.typeOf(message);
      if (!condition || !message || type?.kind !== 'string') continue;
      const isStored = type.location === 'storage' && body.variableOf(message)?.mutability !== 'constant';
      if (bare(message).kind !== 'Call' && !isStored) continue;
      report({
        at: body.at(message),
        message: 'This message is built on every call, also when the condition holds.',
        saving: { call: SAVING },
        rewrite: () => buildOnFailure(check, message),
      });
    }
  },
});
