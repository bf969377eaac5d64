import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Program } from '../../../analysis/program.ts';
import { GAS } from '../../../core/gas.ts';
import type { Saving } from '../../../core/result.ts';
import type { StorageEntry } from '../../../semantics/model.ts';
import type { ContractDefinition, VariableDeclaration } from '../../../syntax/tree.ts';
import { bodyOf } from '../body.ts';
import { isLiteralValue } from '../constant-values.ts';
import { mentionsIn, reachedMentions } from '../mentions.ts';
import { inheritedFixedVariables } from './fixed-variables.ts';
import { finalsOf } from './proxied.ts';
import { sizeIn, slotsOf, WORD } from './slots.ts';

/** A better order for the variables that one contract declares. */
export interface Packing {
  order: VariableDeclaration[];
  moved: VariableDeclaration[];
  /** Those that come to share a slot with a moved one, and the moved. */
  neighbours: VariableDeclaration[];
  saving: Saving;
  /** What the small variables then cost. */
  cost: Cost;
}

/** One call of each function, and deployment. */
interface Cost {
  calls: number;
  deploy: number;
}

/** A variable, with one bit for each function that changes state. */
interface Item {
  variable: VariableDeclaration;
  size: number;
  touched: number;
  written: number;
  /** Deployment leaves something other than zero in it. */
  isFilled: boolean;
}

const MOST_FUNCTIONS = 32;
const MOST_SMALL = 40;
const CALLS = 200;
export const LEAST_GAIN = 15_000;
/** A slot that may be zero costs 20,000 to write about every other time. */
const WRITE_IN_DOUBT = (GAS.newSlot - GAS.coldRead + GAS.changedSlot) / 2;
/** Coming second in a slot costs a shift, in each use and in the code, and a little more for a wide value. */
const SHARING = { call: 15, deploy: 12 * GAS.codeByte };

function countBits(mask: number): number {
  let count = 0;
  for (let rest = mask; rest !== 0; rest &= rest - 1) count++;
  return count;
}

function itemsOf(final: ContractAnalysis, layout: StorageEntry[]): Item[] {
  const items = layout.map((entry) => ({
    variable: entry.variable,
    size: sizeIn(entry),
    touched: 0,
    written: 0,
    isFilled: false,
  }));
  const small = new Map<unknown, Item>(items.filter(({ size }) => size < WORD).map((item) => [item.variable, item]));
  for (const { cell, value } of final.deployment?.writes ?? []) {
    const item = small.get(cell.variable);
    if (item) item.isFilled = !value.equals(0n);
  }
  let count = 0;
  for (const trace of final.entries) {
    if (!trace.acts || count === MOST_FUNCTIONS) continue;
    const bit = 1 << count;
    let isUser = false;
    for (const events of [trace.reads, trace.writes]) {
      for (const { cell, kind } of events) {
        const item = small.get(cell.variable);
        if (!item) continue;
        isUser = true;
        item.touched |= bit;
        if (kind === 'write') item.written |= bit;
      }
    }
    if (isUser) count++;
  }
  return items;
}

/** What the small variables cost. */
function costOf(items: readonly Item[]): Cost {
  const cost = { calls: 0, deploy: 0 };
  let touched = 0;
  let written = 0;
  let isFilled = false;
  let used = 0;
  for (let index = 0; index < items.length; index++) {
    const item = items[index] as Item;
    touched |= item.touched;
    written |= item.written;
    isFilled ||= item.isFilled;
    if (used > 0) {
      cost.calls += SHARING.call * countBits(item.touched);
      cost.deploy += SHARING.deploy + item.size;
    }
    used += item.size;
    if (used + (items[index + 1]?.size ?? WORD) <= WORD) continue;
    cost.calls +=
      GAS.coldRead * countBits(touched) + (isFilled ? GAS.changedSlot : WRITE_IN_DOUBT) * countBits(written);
    if (isFilled) cost.deploy += GAS.newSlot;
    touched = written = used = 0;
    isFilled = false;
  }
  return cost;
}

const weighed = ({ calls, deploy }: Cost) => calls * CALLS + deploy;

const totalOf = (items: readonly Item[]) => weighed(costOf(items));

/** Initial values run in the order of the text, so only a variable that takes no part in that may move. */
function movableIn(program: Program, home: ContractDefinition): Set<VariableDeclaration> {
  const own = home.members.filter((member) => member.kind === 'VariableDeclaration');
  const first = own.flatMap((variable) => (variable.value ? mentionsIn(bodyOf(program, variable)) : []));
  const reached = finalsOf(program, home).flatMap(({ definition }) => reachedMentions(definition, first));
  const used = new Set(reached.map(({ declaration }) => declaration));
  const isComputed = (variable: VariableDeclaration) =>
    variable.value && !isLiteralValue(bodyOf(program, variable), variable.value);
  return new Set(own.filter((variable) => !used.has(variable) && !isComputed(variable)));
}

/** The stored variables of a contract and its bases, less those that are about to become part of the code. */
export function remainingLayout(final: ContractAnalysis): StorageEntry[] {
  const fixed = new Set(final.once(inheritedFixedVariables).map(({ variable }) => variable));
  return final.program.semantics.storageLayout(final.definition).filter(({ variable }) => !fixed.has(variable));
}

/** Moves one variable at a time to where it saves most, as the last heir uses them, until no move is worth it. */
export function packingOf(program: Program, home: ContractDefinition, given?: StorageEntry[]): Packing | undefined {
  const final = finalsOf(program, home).at(-1);
  if (!final) return undefined;
  const layout = given ?? final.once(remainingLayout);
  const isOwn = ({ variable }: { variable: VariableDeclaration }) => variable.container === home;
  const small = layout.filter((entry) => isOwn(entry) && sizeIn(entry) < WORD);
  const isKnown = ({ variable }: StorageEntry) => program.semantics.typeOfVariable(variable).kind !== 'unknown';
  if (small.length === 0 || small.length > MOST_SMALL || !layout.every(isKnown)) return undefined;

  // Nothing moves into a run of whole slots, so its ends stand for it.
  const isInRun = (entry: StorageEntry, index: number) =>
    [layout[index - 1], entry, layout[index + 1]].every(
      (next) => next && sizeIn(next) === WORD && isOwn(next) === isOwn(entry),
    );
  const before = itemsOf(
    final,
    layout.filter((entry, index) => !isInRun(entry, index)),
  );
  const movable = movableIn(program, home);
  const [first, last] = [before.findIndex(isOwn), before.findLastIndex(isOwn)];
  const moved = new Set<Item>();
  let items = before;
  for (let round = 0; round < small.length; round++) {
    let best = { items, item: undefined as Item | undefined, total: totalOf(items) - LEAST_GAIN };
    for (const item of items.filter(({ size, variable }) => size < WORD && movable.has(variable))) {
      const others = items.filter((other) => other !== item);
      for (let at = first; at <= last; at++) {
        const hasRoom = Math.min(others[at - 1]?.size ?? WORD, others[at]?.size ?? WORD) + item.size <= WORD;
        if (!hasRoom || items[at] === item) continue;
        const tried = others.toSpliced(at, 0, item);
        const total = totalOf(tried);
        if (total < best.total) best = { items: tried, item, total };
      }
    }
    if (!best.item) break;
    moved.add(best.item);
    items = best.items;
  }
  if (moved.size === 0) return undefined;

  const slots = slotsOf(items.map(({ size }) => size));
  const joined = new Set(slots.filter((_, index) => moved.has(items[index] as Item)));
  const [old, now] = [costOf(before), costOf(items)];
  const functions = countBits([...moved].reduce((mask, { touched }) => mask | touched, 0));
  const variables = (list: Item[]) => list.map(({ variable }) => variable);
  return {
    order: variables(items.filter(isOwn)),
    moved: variables([...moved]),
    neighbours: variables(items.filter((_, index) => joined.has(slots[index] ?? -1))),
    cost: now,
    saving: {
      call: Math.round((old.calls - now.calls) / (functions || 1) / 100) * 100,
      deploy: old.deploy - now.deploy,
    },
  };
}

/** What the small variables of a contract without heirs would cost in `layout`, once its own are packed. */
export function packedCost(final: ContractAnalysis, layout: StorageEntry[]) {
  const packing = packingOf(final.program, final.definition, layout);
  const cost = packing?.cost ?? costOf(itemsOf(final, layout));
  return { packing, calls: cost.calls, total: weighed(cost) };
}
