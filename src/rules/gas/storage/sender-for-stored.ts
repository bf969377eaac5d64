import { Effect, type Footprint } from '../../../analysis/footprint.ts';
import { footprintsOf } from '../../../analysis/footprints.ts';
import { GAS } from '../../../core/gas.ts';
import { contains } from '../../../core/source-file.ts';
import { release } from '../../../semantics/semantics.ts';
import type { Expression, FunctionDefinition, Invocation, Statement } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import { type Body, bare, bodyOf } from '../body.ts';
import { replace } from '../editing/edits.ts';
import { gasRule } from '../gas-rule.ts';
import { disturbs, footprintOf, isUndisturbed, neverEnds } from '../order.ts';
import { isOnFailure, keyOf, loadsOf, soleTarget } from './loads.ts';

/** Checks inside checks are followed this far, which also ends recursion. */
const DEEPEST_CHECK = 3;

/** The keys of what equals the sender when `condition` has the value `holds`. */
function equalsSender(body: Body, condition: Expression, holds: boolean): string[] {
  const node = bare(condition);
  if (node.kind === 'Unary' && node.operator === '!') return equalsSender(body, node.operand, !holds);
  if (node.kind !== 'Binary') return [];
  const sides = [node.left, node.right];
  if (node.operator === (holds ? '&&' : '||')) return sides.flatMap((side) => equalsSender(body, side, holds));
  if (node.operator !== (holds ? '==' : '!=')) return [];
  const keys = sides.map((side) => keyOf(body, side));
  return keys.includes('msg.sender') ? keys : [];
}

/** The keys of what equals the sender for every run that gets past a statement. */
function provedBy(body: Body, statement: Statement, depth = 0): string[] {
  if (statement.kind === 'If') {
    const stops = !statement.whenFalse && neverEnds(body, statement.whenTrue);
    const isCheck = stops && footprintOf(body, statement.condition).isInert;
    return isCheck ? equalsSender(body, statement.condition, false) : [];
  }
  const call = statement.kind === 'ExpressionStatement' ? statement.expression : undefined;
  if (call?.kind !== 'Call' || !footprintOf(body, call).isInert) return [];
  const { target, arguments: values } = body.bindings.callOf(call);
  if (target.kind === 'builtin')
    return target.name === 'require' && values[0] ? equalsSender(body, values[0], true) : [];
  const callee = depth < DEEPEST_CHECK ? soleTarget(body, call) : undefined;
  if (!callee?.body || callee.modifiers.length > 0) return [];
  const inner = bodyOf(body.program, callee);
  if (footprintOf(inner, callee.body).has(Effect.Leaves)) return [];
  return callee.body.statements.flatMap((check) => provedBy(inner, check, depth + 1));
}

/** Undefined if the modifier is not known, or may run the function's body more than once. */
function provedByModifier(body: Body, { path }: Invocation): string[] | undefined {
  const definition = body.bindings.referenceOf(path);
  if (definition?.kind !== 'FunctionDefinition') return undefined;
  const lookup = path.names.length > 1 ? 'static' : 'virtual';
  const [modifier, ...others] = footprintsOf(body.program).targets({ definition, lookup }, body.owner) ?? [];
  if (!modifier?.body || others.length > 0) return undefined;
  const inner = bodyOf(body.program, modifier);
  const { statements } = modifier.body;
  const position = statements.findIndex(({ kind }) => kind === 'Placeholder');
  if (position < 0 || inner.all('Placeholder').length > 1) return undefined;
  return statements.slice(0, position).flatMap((statement) => provedBy(inner, statement));
}

/** The modifier or statement that proves a load to be the sender, if nothing can change it after that. */
function proofFinder(body: Body, { modifiers }: FunctionDefinition) {
  const proved = modifiers.map((invocation) => provedByModifier(body, invocation));
  const checks = body
    .all('Block')
    .flatMap((block) =>
      block.statements.flatMap((statement) => provedBy(body, statement).map((key) => ({ key, statement, block }))),
    );
  const survivesModifiers = (value: Footprint) =>
    proved.every(Boolean) && !modifiers.some((invocation) => disturbs(body, footprintOf(body, invocation), value));
  return (load: Expression, start: number): Invocation | Statement | undefined => {
    const [key, value] = [keyOf(body, load), footprintOf(body, load)];
    const modifier = modifiers.find((_, index) => proved[index]?.includes(key));
    if (modifier && value.uses.size === 0 && survivesModifiers(value) && isUndisturbed(body, value, start, load))
      return modifier;
    return checks.find(
      ({ key: checked, statement, block }) =>
        checked === key &&
        statement.end <= load.start &&
        contains(block, load) &&
        isUndisturbed(body, value, statement.end, load),
    )?.statement;
  };
}

export const senderForStored = gasRule({
  id: 'stored-address-is-sender',
  severity: 'info',
  level: 'safe',
  title: 'A stored address is read again after it was checked to be the sender',
  explanation:
    'Behind a check such as `msg.sender == owner`, in the function or in one of its modifiers, the stored address is the sender until something changes it. Reading it costs over 100 gas, and `msg.sender` costs 2.',
  remedy: 'Use `msg.sender`.',
  bad: `contract Jar {
    address payable private keeper = payable(msg.sender);

    function empty() external {
        require(msg.sender == keeper);
        keeper.transfer(address(this).balance); // finding
    }
}
`,
  good: `contract Jar {
    address payable private keeper = payable(msg.sender);

    function empty() external {
        require(msg.sender == keeper);
        payable(msg.sender).transfer(address(this).balance);
    }
}
`,
  scope: 'body',
  check(body, report) {
    const { owner } = body;
    const loads = loadsOf(body).filter(
      (load) => body.bindings.typeOf(load).kind === 'address' && !isOnFailure(body, load),
    );
    if (loads.length === 0 || owner.kind !== 'FunctionDefinition' || !owner.body) return;
    const proofOf = proofFinder(body, owner);
    for (const load of loads) {
      const proof = proofOf(load, owner.body.start);
      if (!proof) continue;
      const type = body.bindings.typeOf(load);
      const needsCast = type.kind === 'address' && type.payable && body.compiler.highest >= release(8);
      report({
        at: body.at(load),
        message: `${quote(body.at(load))} has been checked to be the sender, so \`msg.sender\` would do.`,
        steps: [{ at: body.at(proof), message: 'the check' }],
        saving: { call: GAS.warmRead },
        rewrite: () => ({
          level: 'safe',
          summary: `Use msg.sender for ${quote(body.at(load))}`,
          edits: [replace(body.unit, load, needsCast ? 'payable(msg.sender)' : 'msg.sender')],
          affects: proof.kind === 'Invocation' ? [] : [body.at(proof)],
        }),
      });
    }
  },
});
