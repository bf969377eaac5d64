import type { Term } from '../../analysis/term.ts';
import { CAROL } from '../evm/accounts.ts';
import type { Action } from '../evm/session.ts';
import { toAddress } from '../evm/words.ts';
import { actionOf, type Call, fieldsOf, historyAfter, type Plan } from '../inputs/call.ts';
import { valueAt, withValue } from '../inputs/shape.ts';
import type { Search } from '../search/search.ts';
import { aimed, bind, directionOf, writersOf } from '../search/writers.ts';
import type { Outcome } from '../workload.ts';

/** Successful calls of one function, as one of its inputs gets larger. */
export interface Growth {
  signature: string;
  /** Such as `recipients.length`, `quantity` or `holders.length`. */
  input: string;
  kind: 'list' | 'bytes' | 'count' | 'storage';
  /** At least two, smallest first. For `storage`, the size is what earlier calls have added. */
  points: { size: number; outcome: Outcome; gasNeeded: number }[];
}

interface Dimension extends Pick<Growth, 'input' | 'kind'> {
  /** Sizes are asked for in rising order. */
  at(size: number): Promise<Plan | undefined>;
}

const WORK = { call: 40_000, function: 600_000 };
const MOST_DIMENSIONS = 4;

export async function growthOf(search: Search, sizes: readonly number[]): Promise<Growth[]> {
  const growth: Growth[] = [];
  for (const [{ signature }, plan] of [...search.successes]) {
    const limits = search.allow(WORK.function);
    const dimensions = [...argumentDimensions(search, plan), ...loopDimensions(search, plan)];
    for (const { input, kind, at } of dimensions.slice(0, MOST_DIMENSIONS)) {
      const points: Growth['points'] = [];
      for (const size of sizes.toSorted((first, second) => first - second)) {
        const sized = search.isSpent(limits) ? undefined : await at(size);
        if (!sized) continue;
        const action = actionOf(sized.call);
        const outcome = await search.session.outcome(sized.history, action, false);
        points.push({ size, outcome, gasNeeded: await search.session.gasNeeded(sized.history, action) });
      }
      if (points.length > 1) growth.push({ signature, input, kind, points });
    }
  }
  return growth;
}

/** Undefined if the call succeeds only once the search has changed what `sizeOf` measures. */
async function reachAt(search: Search, plan: Plan, sizeOf: (call: Call) => unknown): Promise<Plan | undefined> {
  const done = await search.reach(plan, search.allow(WORK.call));
  return done && sizeOf(done.call) === sizeOf(plan.call) ? done : undefined;
}

function argumentDimensions(search: Search, { history, call }: Plan): Dimension[] {
  const { draw } = search;
  const fields = [...fieldsOf(call).values()].filter(({ word }) => word === undefined);
  const isOuter = (path: readonly number[]) => !fields.some((other) => `${path}`.startsWith(`${other.path},`));
  const lists = fields.filter(({ shape, path }) => shape.kind === 'list' && isOuter(path));
  const texts = fields.filter(({ shape, path }) => /^(bytes|string)$/.test(shape.kind) && isOuter(path));
  // Lists mostly have to be as long as each other, so they grow together.
  return [lists, ...texts.map((text) => [text])].flatMap((group): Dimension[] => {
    const [first] = group;
    if (!first) return [];
    const at = (size: number) => {
      const values = group.reduce((values, { path, shape }) => {
        const value = shape.kind === 'list' ? draw.resized(call, shape.element, [], size) : draw.bytes(size);
        return withValue(values, path, value);
      }, call.values);
      const sizeOf = (made: Call) => (valueAt(made.values, first.path) as { length: number }).length;
      return reachAt(search, { history, call: { ...call, values } }, sizeOf);
    };
    return [{ input: `${first.shape.name || 'argument'}.length`, kind: group === lists ? 'list' : 'bytes', at }];
  });
}

function loopDimensions(search: Search, plan: Plan): Dimension[] {
  const { history, call } = plan;
  const parts = new Set(call.entry.trace?.loops.flatMap(({ bound }) => bound?.parts('data') ?? []));
  return [...parts].flatMap((part): Dimension[] => {
    if (part.kind === 'load') return storageDimension(search, plan, part);
    const position = call.entry.trace?.parameters.indexOf(part) ?? -1;
    if (call.entry.parameters.parts[position]?.kind !== 'uint') return [];
    const at = async (size: number) => {
      const counted = bind(call, part, BigInt(size));
      return counted && reachAt(search, { history, call: counted }, ({ values }) => values[position]);
    };
    return [{ input: part.name, kind: 'count', at }];
  });
}

/** A stored length or counter, grown by repeating a call that adds to it. */
function storageDimension(search: Search, plan: Plan, load: Term): Dimension[] {
  const { cell } = load;
  const [writer] = writersOf(search.contract, search.entries, cell ? [cell] : [])
    .filter((writer) => writer.write.cell === cell && directionOf(writer) === 1 && search.successes.has(writer.entry))
    .sort((first, second) => search.costOf(first.entry) - search.costOf(second.entry));
  const known = writer && search.successes.get(writer.entry)?.call;
  if (!cell || !writer || !known) return [];
  const keys = load.keys().map((key) => {
    const value = plan.call.values[plan.call.entry.trace?.parameters.indexOf(key) ?? -1];
    return typeof value === 'bigint' ? value : BigInt(plan.call.from);
  });
  let history: readonly Action[] = plan.history;
  let added = 0;
  const addOne = async (): Promise<Plan | undefined> => {
    const fresh = { ...known, values: search.draw.call(known.entry, known.from, 1, 3 + added).values, wait: undefined };
    const newcomer = toAddress(BigInt(CAROL) + BigInt(1 + added));
    const plans = [fresh, known, { ...known, from: newcomer }].map((call) => ({
      history,
      call: aimed(call, writer, keys) ?? call,
    }));
    for (const next of plans) if (await search.succeeds(next)) return next;
    return search.reach(plans[0] as Plan, search.allow(WORK.call));
  };
  const at = async (size: number) => {
    for (; added < size; added++) {
      const done = await addOne();
      if (!done) return undefined;
      history = historyAfter(done);
    }
    return search.reach({ history, call: plan.call }, search.allow(WORK.call));
  };
  return [{ input: cell.name, kind: 'storage', at }];
}
