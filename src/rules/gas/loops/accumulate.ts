import { type Action, targetsOf } from '../../../analysis/actions.ts';
import { Effect, LETS_OTHERS_LOOK } from '../../../analysis/footprint.ts';
import type { Region } from '../../../analysis/region.ts';
import { contains, type Span } from '../../../core/source-file.ts';
import type { Expression, Loop, Statement } from '../../../syntax/tree.ts';
import { listOf, quote } from '../../evidence.ts';
import type { Edit, Rewrite } from '../../rewrite.ts';
import type { Body } from '../body.ts';
import { edited, removeLine, replace } from '../editing/edits.ts';
import { replaceStatement, surround } from '../editing/statements.ts';
import { actionsOf, disturbs, footprintOf, isConditional, isRepeatedBy } from '../order.ts';
import { addressOf, isHarmless, isResizing, isStoredValue, isTarget, keyOf, valueTypeOf } from '../storage/loads.ts';
import { isNeverShadowed, Locals, roomForLocals, TOO_DEEP } from '../storage/locals.ts';
import { finalStores } from './final-stores.ts';
import { callersOf } from './helpers.ts';
import { bindParameters, type Callee, linesOf, type Renaming, renamings, type Stretch, stretchOf } from './inline.ts';

/** One slot that a loop writes, as it is first named. */
interface Total {
  body: Body;
  place: Expression;
  key: string;
  region: Region;
}

const allOf = (stretch: Stretch): Stretch[] => [stretch, ...stretch.callees.flatMap(allOf)];

const mentions = ({ body, span }: Stretch, { key }: Total) =>
  body.nodes.filter(
    (node): node is Expression =>
      contains(span, node as Span) && isStoredValue(body, node) && keyOf(body, node) === key,
  );

/** The slots that are written under a name which means the same before and after the loop. */
function totalsIn(root: Stretch, loop: Loop): Total[] {
  const changes = footprintOf(root.body, loop);
  const totals = new Map<string, Total>();
  for (const { body, span } of allOf(root)) {
    for (const place of actionsOf(body)
      .within(span)
      .flatMap(({ node }) => targetsOf(node))) {
      const region = isStoredValue(body, place) && !isResizing(body, place) && actionsOf(body).regionOf(place);
      if (!region || (body === root.body && !isRepeatedBy(loop, place))) continue;
      const address = addressOf(body, place);
      const isOutside = body === root.body ? isNeverShadowed(body, place) : address.uses.size === 0;
      const key = keyOf(body, place);
      if (isOutside && isHarmless(address) && !disturbs(root.body, changes, address) && !totals.has(key))
        totals.set(key, { body, place, key, region });
    }
  }
  return [...totals.values()];
}

/** Whether the stretch and the callees that will be written out reach the slot under no other name, and call nothing else that does. */
function isOnlyNamed(stretch: Stretch, total: Total): boolean {
  const named = mentions(stretch, total);
  const actions = actionsOf(stretch.body);
  const isCovered = ({ node, footprint }: Action) => {
    if (!footprint.mayWrite(total.region) && !footprint.mayObserve(total.region)) return true;
    const callee = stretch.callees.find(({ call }) => call === node);
    if (callee) return isOnlyNamed(callee, total);
    const targets = targetsOf(node).filter((target) => actions.regionOf(target)?.overlaps(total.region));
    return (targets.length > 0 ? targets : [node]).every((use) => named.includes(use as Expression));
  };
  return actions.within(stretch.span).every(isCovered);
}

/** Whether every run through `outer`, a part of the stretch, writes the slot. Early exits are not looked at. */
function alwaysWrites(stretch: Stretch, outer: Statement, total: Total): boolean {
  const { body, callees } = stretch;
  const isSure = (node: Expression) => contains(outer, node) && !isConditional(body, node, outer);
  return (
    mentions(stretch, total).some((use) => isTarget(body, use) && isSure(use)) ||
    callees.some((callee) => isSure(callee.call) && alwaysWrites(callee, callee.span, total))
  );
}

class Accumulation {
  readonly locals: Locals;
  readonly inlined: Callee[] = [];
  readonly names: Map<Total, string>;

  constructor(root: Body, totals: Total[]) {
    this.locals = new Locals(root);
    this.names = new Map(totals.map((total) => [total, this.locals.holding(total.place, 'new')]));
  }

  /** Makes a stretch use the locals, and writes out its calls that lead to a total. */
  edits(stretch: Stretch, renaming: Renaming): Edit[] {
    const { body } = stretch;
    const own = [
      ...[...this.names].flatMap(([total, name]) =>
        mentions(stretch, total).map((use) => replace(body.unit, use, name)),
      ),
      ...renamings(body, renaming),
    ];
    const textOf = (span: Span) =>
      edited(
        body.unit,
        span,
        own.filter((edit) => contains(span, edit)),
      );
    const needed = stretch.callees.filter((callee) =>
      allOf(callee).some((inner) => [...this.names.keys()].some((total) => mentions(inner, total).length > 0)),
    );
    const calls = needed.flatMap((callee) => {
      this.inlined.push(callee);
      const { lines, names } = bindParameters(body, callee, this.locals, textOf);
      return replaceStatement(body, callee.statement, [...lines, ...linesOf(callee, this.edits(callee, names))]);
    });
    return [...own.filter((edit) => !needed.some(({ statement }) => contains(statement, edit))), ...calls];
  }
}

/** Removes private functions whose only call has been written out, unless a comment belongs to them. */
function removeUnused(body: Body, root: Stretch, inlined: Callee[]): Edit[] {
  const remove = (callee: Callee): Edit[] => {
    const { definition } = callee;
    const { text } = definition.unit.file;
    const before = text.slice(0, definition.start).trimEnd();
    const isOwn = definition.visibility === 'private' && callersOf(body.program, definition)?.length === 1;
    if (!inlined.includes(callee) || !isOwn || /\*\/$|\/\/[^\n]*$/.test(before.slice(before.lastIndexOf('\n') + 1)))
      return [];
    const isLast = /^[ \t]*\n/.test(text.slice(definition.end));
    const removal = isLast
      ? replace(definition.unit, { start: before.length, end: definition.end }, '')
      : removeLine(definition.unit, definition);
    return [removal, ...callee.callees.flatMap(remove)];
  };
  return root.callees.flatMap(remove);
}

/** Keeps each slot that the loop writes again and again in a local, and stores it once afterwards. */
export function accumulate(body: Body, loop: Loop): Rewrite | string {
  const changes = footprintOf(body, loop);
  if (changes.has(LETS_OTHERS_LOOK)) return 'the loop runs code that could look at the value before it is stored';
  if (changes.has(Effect.Halts) || body.all('Return', loop).length > 0)
    return 'the loop can end the call before the value is stored';
  if (changes.has(Effect.WatchesGas)) return 'the loop watches the gas left, and might leave too little for the store';
  if (body.parentOf(loop)?.kind !== 'Block') return 'the loop does not stand in a block';
  const root = stretchOf(body, loop);
  const totals = totalsIn(root, loop).filter((total) => isOnlyNamed(root, total));
  if (totals.length === 0)
    return 'the slot may be used under another name, or by a function that cannot be written out in the loop';
  const accumulation = new Accumulation(body, totals);
  const edits = accumulation.edits(root, new Map());
  if (accumulation.locals.count > roomForLocals(body)) return TOO_DEEP;
  const named = [...accumulation.names].map(([total, name]) => ({
    ...total,
    name,
    text: total.body.text(total.place),
  }));
  const loads = named.map(({ body: home, place, name, text }) => `${valueTypeOf(home, place)} ${name} = ${text};`);
  const pending = [...accumulation.names].map(([total, local]) => ({
    slot: total.body.text(total.place),
    local,
    isAlwaysWritten: alwaysWrites(root, loop.body, total),
  }));
  const stores = finalStores(body, loop, pending);
  return {
    level: 'safe',
    summary: `Store ${listOf(named.map((total) => quote(total.body.at(total.place))))} once, after the loop`,
    edits: [...edits, ...surround(body, loop, loads, stores), ...removeUnused(body, root, accumulation.inlined)],
    introduces: accumulation.locals.introduces,
    affects: [body.at(loop), ...accumulation.inlined.map((callee) => callee.body.at(callee.span))],
  };
}
