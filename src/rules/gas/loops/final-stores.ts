import { Effect } from '../../../analysis/footprint.ts';
import { contains } from '../../../core/source-file.ts';
import type { Expression, Loop } from '../../../syntax/tree.ts';
import type { Body } from '../body.ts';
import { knownValue } from '../constant-values.ts';
import { disturbs, footprintOf } from '../order.ts';
import { isHarmless } from '../storage/loads.ts';
import { storesIn } from '../storage/stores.ts';
import { counterOf } from './counter.ts';

/** A slot, and the local that stands for it in the loop. */
export interface Pending {
  slot: string;
  local: string;
  /** An iteration that runs to its end has written it. */
  isAlwaysWritten: boolean;
}

/** Whether every call that gets through the loop is one that may write storage. */
function storesAnyway(body: Body, loop: Loop): boolean {
  if (body.owner.kind === 'FunctionDefinition' && body.owner.form === 'constructor') return true;
  return storesIn(body).some(
    ({ block, statement, place }) =>
      contains(block, loop) &&
      !footprintOf(body, place).has(Effect.Volatile) &&
      (statement.end <= loop.start ||
        !footprintOf(body, { start: loop.end, end: statement.start }).has(
          Effect.Leaves | Effect.Halts | Effect.Unknown,
        )),
  );
}

/** The `n` of `for (uint i; i < n; i++)`, if it can be asked again afterwards and no iteration is cut short. */
function countOf(body: Body, loop: Loop): Expression | undefined {
  const { initial, condition } = loop;
  const variable = counterOf(body, loop)?.variable;
  if (!variable || initial?.kind !== 'VariableStatement' || initial.variables[0] !== variable) return undefined;
  if (initial.value && knownValue(body, initial.value)?.value !== 0n) return undefined;
  if (condition?.kind !== 'Binary' || condition.operator !== '<' || body.variableOf(condition.left) !== variable)
    return undefined;
  const [changes, count] = [footprintOf(body, loop), footprintOf(body, condition.right)];
  const isSteady = isHarmless(count) && !disturbs(body, changes, count);
  return isSteady && !changes.has(Effect.Leaves) ? condition.right : undefined;
}

/**
 * The statements that store the locals after the loop. A call in which the loop wrote nothing must not store now,
 * since that fails in a static call and on the 2,300 gas of a `transfer`.
 */
export function finalStores(body: Body, loop: Loop, pending: Pending[]): string[] {
  const store = ({ slot, local }: Pending) => `${slot} = ${local};`;
  if (storesAnyway(body, loop)) return pending.map(store);
  const count = countOf(body, loop);
  const counted = count ? pending.filter(({ isAlwaysWritten }) => isAlwaysWritten) : [];
  const compared = pending
    .filter((one) => !counted.includes(one))
    .map((one) => `if (${one.slot} != ${one.local}) ${store(one)}`);
  const stores = counted.map(store);
  if (!count || stores.length === 0 || (knownValue(body, count)?.value ?? 0n) > 0n) return [...stores, ...compared];
  const test = `if (${body.text(count)} > 0)`;
  const guarded =
    stores.length > 1 ? [`${test} {`, ...stores.map((line) => `\t${line}`), '}'] : [`${test} ${stores[0]}`];
  return [...guarded, ...compared];
}
