import { Effect } from '../../../analysis/footprint.ts';
import { GAS } from '../../../core/gas.ts';
import { contains } from '../../../core/source-file.ts';
import { sameType } from '../../../semantics/semantics.ts';
import type { Expression } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import type { Rewrite } from '../../rewrite.ts';
import type { Body } from '../body.ts';
import { hasComment } from '../editing/edits.ts';
import { operandText } from '../editing/expressions.ts';
import { replaceStatement } from '../editing/statements.ts';
import { gasRule } from '../gas-rule.ts';
import { disturbs, footprintOf, isUndisturbed } from '../order.ts';
import { addressOf, keyOf, loadsOf, useInstead, valueTypeOf } from './loads.ts';
import { isNeverShadowed, Locals, roomForLocals, TOO_DEEP } from './locals.ts';
import { groupByKey, isPaidAgain } from './repeats.ts';
import { type Store, storesIn } from './stores.ts';

const ENVIRONMENT = new Set(['msg.sender', 'msg.value', 'block.timestamp', 'block.number']);

/** The stored value itself, if it is as cheap as a local and still the same at every read. */
function cheapValue(body: Body, { change, place, statement }: Store, reads: Expression[]): Expression | undefined {
  if (change.kind !== 'Assignment' || change.operator) return undefined;
  const { value } = change;
  const footprint = footprintOf(body, value);
  const isLocal = value.kind === 'Identifier' && footprint.uses.size === 1;
  const isCheap = isLocal || (value.kind === 'MemberAccess' && ENVIRONMENT.has(keyOf(body, value)));
  if (!isCheap || !sameType(body.bindings.typeOf(value), body.bindings.typeOf(place))) return undefined;
  const stays = reads.every((read) => isUndisturbed(body, footprint, statement.start, read));
  return stays && isNeverShadowed(body, value) ? value : undefined;
}

/** The statement, split so that `name` holds what it stores; or why it cannot be. */
function split(body: Body, { change, place }: Store, name: string): string[] | string {
  const declaration = `${valueTypeOf(body, place)} ${name} =`;
  const target = body.text(place);
  if (change.kind === 'Unary') return [`${declaration} ${change.operator}${target};`];
  const store = `${target} = ${name};`;
  if (!change.operator) return [`${declaration} ${body.text(change.value)};`, store];
  // The pipelines differ in which operand of a sum they evaluate first.
  const [old, step] = [footprintOf(body, place), footprintOf(body, change.value)];
  if (disturbs(body, step, old) || (old.has(Effect.Reverts) && step.has(Effect.Reverts)))
    return 'the order in which its two sides are evaluated may matter';
  return [`${declaration} ${target} ${change.operator} ${operandText(body, change.value)};`, store];
}

function reuse(body: Body, store: Store, reads: Expression[], rank: number): Rewrite | string {
  const { statement, place } = store;
  const summary = `Use the value just stored in ${quote(body.at(place))}`;
  const value = cheapValue(body, store, reads);
  if (value) {
    const edits = reads.flatMap((read) => useInstead(body, read, body.text(value)));
    return { level: 'safe', summary, edits, affects: [body.at(statement)] };
  }
  if (rank >= roomForLocals(body)) return TOO_DEEP;
  if (hasComment(body.unit, statement)) return 'the assignment has a comment in it';
  const locals = new Locals(body);
  const name = locals.holding(place, 'new');
  const lines = split(body, store, name);
  if (typeof lines === 'string') return lines;
  const edits = [...replaceStatement(body, statement, lines), ...reads.flatMap((read) => useInstead(body, read, name))];
  return { level: 'safe', summary, edits, introduces: locals.introduces };
}

export const readBack = gasRule({
  id: 'stored-value-read-back',
  severity: 'info',
  level: 'safe',
  title: 'A value that was just stored is read back',
  explanation:
    'The value is at hand when it is stored, but an event, a `return` or a later statement loads it again for 100 gas or more. Reads that follow the store so closely that the optimizer merges them are not reported.',
  remedy: 'Keep the new value in a local, store that, and use it afterwards.',
  bad: `contract Pool {
    event Grew(uint256 total, uint256 fee);
    uint256 private total;
    uint256 private fees;

    function add(uint256 amount, uint256 fee) external {
        total += amount; // finding
        fees += fee;
        emit Grew(total, fee);
    }
}
`,
  good: `contract Pool {
    event Grew(uint256 total, uint256 fee);
    uint256 private total;
    uint256 private fees;

    function add(uint256 amount, uint256 fee) external {
        uint256 newTotal = total + amount;
        total = newTotal;
        fees += fee;
        emit Grew(newTotal, fee);
    }
}
`,
  scope: 'body',
  check(body, report) {
    const stores = storesIn(body).filter(({ change }) => change.operator !== 'delete');
    if (stores.length === 0) return;
    const loads = new Map(groupByKey(body, loadsOf(body)).map((group) => [keyOf(body, group[0] as Expression), group]));
    let rank = 0;
    for (const store of stores) {
      const { statement, block, place } = store;
      const address = addressOf(body, place);
      if (!address.isRepeatable || disturbs(body, footprintOf(body, statement), address)) continue;
      const reads = (loads.get(keyOf(body, place)) ?? []).filter(
        (read) =>
          read.start >= statement.end &&
          contains(block, read) &&
          isUndisturbed(body, footprintOf(body, read), statement.end, read),
      );
      const paid = reads.filter((read) => isPaidAgain(body, statement, statement.end, read)).length;
      if (paid === 0) continue;
      const own = rank++;
      report({
        at: body.at(statement),
        message: `${quote(body.at(place))} is stored here and then read back.`,
        steps: reads.map((read) => ({ at: body.at(read), message: 'read back' })),
        saving: { call: paid * GAS.warmRead },
        rewrite: () => reuse(body, store, reads, own),
      });
    }
  },
});
