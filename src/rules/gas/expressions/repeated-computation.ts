import { Effect } from '../../../analysis/footprint.ts';
import { GAS } from '../../../core/gas.ts';
import { contains } from '../../../core/source-file.ts';
import { release } from '../../../semantics/semantics.ts';
import type { Expression } from '../../../syntax/tree.ts';
import type { Body } from '../body.ts';
import { isLiteralValue, knownValue } from '../constant-values.ts';
import { gasRule } from '../gas-rule.ts';
import { footprintOf } from '../order.ts';
import { observeRepeats, repeatsAmong } from '../storage/repeats.ts';

/** Encoding a word or two, and hashing them. */
const HASHING = 200;

function isHash(body: Body, call: Expression & { kind: 'Call' }): boolean {
  const { target } = body.bindings.callOf(call);
  return target.kind === 'builtin' && target.name === 'keccak256' && !isLiteralValue(body, call);
}

function isCheckedArithmetic(body: Body, node: Expression & { kind: 'Binary' }): boolean {
  return (
    /^(?:[-+*/%]|\*\*)$/.test(node.operator) &&
    body.bindings.typeOf(node).kind === 'integer' &&
    !body.isUnchecked(node) &&
    !knownValue(body, node)
  );
}

export const repeatedComputation = gasRule({
  id: 'repeated-computation',
  severity: 'info',
  level: 'safe',
  title: 'A hash or checked calculation is worked out again',
  explanation:
    'The compiler does not reuse a result across an overflow check or an encoding. Each repeat of a hash costs about 200 gas, and of an operator about 70.',
  remedy: 'Keep the result in a local variable.',
  bad: `contract Claims {
    mapping(bytes32 => bool) public isMade;

    function claim(uint256 id) external {
        require(!isMade[keccak256(abi.encode(msg.sender, id))]); // finding
        isMade[keccak256(abi.encode(msg.sender, id))] = true;
    }
}
`,
  good: `contract Claims {
    mapping(bytes32 => bool) public isMade;

    function claim(uint256 id) external {
        bytes32 key = keccak256(abi.encode(msg.sender, id));
        require(!isMade[key]);
        isMade[key] = true;
    }
}
`,
  scope: 'body',
  check(body, report) {
    const { lowest, viaIR } = body.compiler;
    const isMovable = (expression: Expression) => {
      const footprint = footprintOf(body, expression);
      return footprint.isRepeatable && !footprint.has(Effect.Wraps);
    };
    const hashes = body.all('Call').filter((call) => isHash(body, call) && isMovable(call));
    const sums = viaIR || lowest < release(8) ? [] : body.all('Binary');
    const arithmetic = sums.filter(
      (node) => isCheckedArithmetic(body, node) && !hashes.some((hash) => contains(hash, node)) && isMovable(node),
    );
    const observations = [
      ...observeRepeats(body, repeatsAmong(body, hashes), 'hashed', HASHING),
      ...observeRepeats(body, repeatsAmong(body, arithmetic), 'worked out', GAS.overflowCheck),
    ];
    for (const observation of observations) report(observation);
  },
});
