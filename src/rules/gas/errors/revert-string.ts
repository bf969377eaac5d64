import { GAS } from '../../../core/gas.ts';
import { release } from '../../../semantics/semantics.ts';
import type { Expression } from '../../../syntax/tree.ts';
import type { Rewrite } from '../../rewrite.ts';
import { type Body, bare } from '../body.ts';
import { hasComment, replace } from '../editing/edits.ts';
import { typeText } from '../editing/names.ts';
import { gasRule } from '../gas-rule.ts';
import { isValueType } from '../layout/fixed-variables.ts';
import { footprintOf } from '../order.ts';
import { isHarmless } from '../storage/loads.ts';
import { CUSTOM_ERRORS, errorFor, type Parameter, TOO_OLD } from './declarations.ts';
import { failWith } from './failing.ts';
import { type Check, checksOf, decodingRefusal, piecesOf, textOf } from './messages.ts';

const ERRORS_IN_REQUIRE = release(8, 27);
/** Beyond the text itself, and what a custom error takes. */
const ENCODING_BYTES = 28;
/** The loops that turn a number into text. */
const FORMATTING_BYTES = 500;

interface Wording {
  text: string;
  /** The values that it spells out, each the name of a variable. */
  values: Parameter[];
}

/** The variable in a piece such as `Strings.toHexString(uint160(account), 20)`. */
function spelledValue(body: Body, piece: Expression): Parameter | undefined {
  let node = bare(piece);
  const { target } = node.kind === 'Call' ? body.bindings.callOf(node) : { target: undefined };
  if (target?.kind !== 'internal' || target.definition.mutability !== 'pure') return undefined;
  for (let isOuter = true; node.kind === 'Call'; isOuter = false) {
    const binding = body.bindings.callOf(node);
    const [first, ...others] = binding.arguments;
    const isConversion = isOuter || binding.target.kind === 'conversion';
    if (!first || !isConversion || others.some(({ kind }) => kind !== 'Literal')) return undefined;
    node = bare(first);
  }
  const type = body.bindings.typeOf(node);
  const isElementary = isValueType(type) && !('definition' in type);
  const text = isElementary && typeText(body, type);
  return node.kind === 'Identifier' && text ? { type: text, name: node.name } : undefined;
}

function wordingOf(body: Body, message: Expression): Wording | undefined {
  const wording: Wording = { text: '', values: [] };
  for (const piece of piecesOf(body, message) ?? [message]) {
    const text = textOf(body, piece);
    const value = text === undefined && piece !== message ? spelledValue(body, piece) : undefined;
    if (text === undefined && !value) return undefined;
    wording.text += text ?? ' ';
    if (value && !wording.values.some(({ name }) => name === value.name)) wording.values.push(value);
  }
  return wording.text.trim() === '' ? undefined : wording;
}

function useError(check: Check, message: Expression, { text, values }: Wording): Rewrite | string {
  const { body, call, condition } = check;
  const { lowest } = body.compiler;
  const refusal = lowest < CUSTOM_ERRORS ? TOO_OLD : decodingRefusal(body);
  if (refusal) return refusal;
  if (condition && !isHarmless(footprintOf(body, message)))
    return 'building the message can revert, even when the condition holds';
  const { name, shared } = errorFor(body, text, values);
  const error = `${name}(${values.map((value) => value.name).join(', ')})`;
  const edits =
    condition && lowest >= ERRORS_IN_REQUIRE && !hasComment(body.unit, message)
      ? [replace(body.unit, message, error)]
      : !condition && !hasComment(body.unit, call)
        ? [replace(body.unit, call, `revert ${error}`)]
        : failWith(check, [`revert ${error};`]);
  return {
    level: 'errors',
    summary: `Revert with ${name}`,
    edits,
    shared,
    introduces: shared.length > 0 ? [name] : [],
  };
}

export const revertString = gasRule({
  id: 'revert-string',
  severity: 'info',
  level: 'errors',
  title: 'A revert string could be a custom error',
  explanation:
    'A message and the code that encodes it take 50 to 110 bytes, at 216 gas a byte to deploy; a custom error takes about 25. In a typical token that is a tenth of the deployment. Calls that succeed cost the same.',
  remedy:
    'Declare an error and revert with it (Solidity 0.8.4). Callers and tests that compare or catch the string must follow.',
  replaces: ['forge:custom-errors'],
  bad: `contract Gate {
    function enter() external payable {
        require(msg.value >= 1 ether, "Gate: fee too low"); // finding
    }
}
`,
  good: `contract Gate {
    error GateFeeTooLow();

    function enter() external payable {
        if (msg.value < 1 ether) revert GateFeeTooLow();
    }
}
`,
  scope: 'body',
  check(body, report) {
    if (body.compiler.highest < CUSTOM_ERRORS) return;
    for (const check of checksOf(body)) {
      const { message, call } = check;
      const wording = message && wordingOf(body, message);
      if (!wording) continue;
      const bytes =
        Buffer.byteLength(wording.text) + ENCODING_BYTES + (wording.values.length > 0 ? FORMATTING_BYTES : 0);
      report({
        at: body.at(call),
        message: `The revert strings of ${body.owner.container?.name ?? 'this file'} take more code than custom errors would.`,
        cause: body.owner.container ?? body.unit,
        saving: { deploy: bytes * GAS.codeByte },
        rewrite: () => useError(check, message, wording),
      });
    }
  },
});
