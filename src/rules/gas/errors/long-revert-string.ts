import type { Program } from '../../../analysis/program.ts';
import { GAS } from '../../../core/gas.ts';
import { once } from '../../../core/once.ts';
import type { Expression } from '../../../syntax/tree.ts';
import type { Rewrite } from '../../rewrite.ts';
import type { Body } from '../body.ts';
import { replace } from '../editing/edits.ts';
import { gasRule } from '../gas-rule.ts';
import { isCompiled, userBodies } from '../mentions.ts';
import { routesOf } from './carriers.ts';
import { CUSTOM_ERRORS } from './declarations.ts';
import { checksOf, decodingRefusal, textOf } from './messages.ts';
import { LONGEST_SHORT, shortened } from './wording.ts';

/** The instructions that put one more word of text in memory. */
const BYTES_A_WORD = 8;

function messagesIn(body: Body): Expression[] {
  const passed = routesOf(body.program).flatMap(({ starts }) => starts.filter((start) => start.body === body));
  return [...checksOf(body).flatMap(({ message }) => message ?? []), ...passed.map(({ argument }) => argument)];
}

/** The short form of each message, unless another message has it already. */
function shortForms(program: Program): Map<string, string> {
  const texts = userBodies(program)
    .filter(isCompiled)
    .flatMap((body) => messagesIn(body).flatMap((message) => textOf(body, message) ?? []));
  const taken = new Set(texts);
  const forms = new Map<string, string>();
  for (const text of new Set(texts)) {
    const short = shortened(text);
    if (short === undefined || taken.has(short)) continue;
    taken.add(short);
    forms.set(text, short);
  }
  return forms;
}

function shorten(body: Body, message: Expression, text: string): Rewrite | string {
  const short = once(body.program, shortForms).get(text);
  if (short === undefined || !/^[\x20-\x7e]*$/.test(short))
    return 'no shorter wording was found that keeps it clear and distinct';
  const quote = body.text(message).startsWith("'") ? "'" : '"';
  const literal = quote + short.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`) + quote;
  const edits = [replace(body.unit, message, literal)];
  return decodingRefusal(body) ?? { level: 'errors', summary: `Shorten the message to ${literal}`, edits };
}

export const longRevertString = gasRule({
  id: 'long-revert-string',
  severity: 'info',
  level: 'errors',
  title: 'A revert string is longer than 32 bytes',
  explanation:
    'Each further word of a message takes about 35 bytes of code, which is 7,500 gas at deployment. This is reported only for compilers before 0.8.4; later ones have custom errors, which save more.',
  remedy: 'Say it in 32 bytes. Callers and tests that compare the string must follow.',
  bad: `pragma solidity 0.8.0;

contract Gate {
    function enter() external payable {
        require(msg.value >= 1 ether, "Gate: the fee is less than the price"); // finding
    }
}
`,
  good: `pragma solidity 0.8.0;

contract Gate {
    function enter() external payable {
        require(msg.value >= 1 ether, "the fee is less than the price");
    }
}
`,
  scope: 'body',
  check(body, report) {
    if (body.compiler.highest >= CUSTOM_ERRORS) return;
    for (const message of messagesIn(body)) {
      const text = message.kind === 'Literal' ? textOf(body, message) : undefined;
      const length = Buffer.byteLength(text ?? '');
      if (!text || length <= LONGEST_SHORT) continue;
      const words = Math.ceil(length / LONGEST_SHORT) - 1;
      report({
        at: body.at(message),
        message: `${body.owner.container?.name ?? 'This file'} has revert strings of over 32 bytes, which take extra code.`,
        cause: body.owner.container ?? body.unit,
        saving: { deploy: (length - LONGEST_SHORT + 20 + words * BYTES_A_WORD) * GAS.codeByte },
        rewrite: () => shorten(body, message, text),
      });
    }
  },
});
