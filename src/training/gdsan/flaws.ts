import type { ContractAnalysis } from '../../analysis/contract.ts';
import { type CallEvent, canChangeState, type Event, type Frame } from '../../analysis/events.ts';
import { isCaller } from '../../analysis/guards.ts';
import { CALLER, CALLER_CHOSEN, Source } from '../../analysis/term.ts';
import type { Trace } from '../../analysis/trace.ts';
import type { SecurityClass } from '../../core/result.ts';
import { insert, replace } from '../../rules/gas/editing/edits.ts';
import type { Edit } from '../../rules/rewrite.ts';
import type { Block, FunctionDefinition, Statement } from '../../syntax/tree.ts';
import { walk } from '../../syntax/walk.ts';

/** The edits that make the two twins. A place is chosen from the sound code alone: no rule judges the result. */
export interface Injection {
  sound: Edit[];
  flawed: Edit[];
}

type Injector = (contract: ContractAnalysis) => Iterable<Injection>;

export const INJECTORS = {
  reentrancy: moveWritePastCall,
  arithmetic: dropBalanceCheck,
  'unchecked-call': dropResultCheck,
  'locked-ether': dropWithdrawal,
  'tx-origin': trustOrigin,
  'access-control': dropGuard,
} satisfies Partial<Record<SecurityClass, Injector>>;

const flawedBy = (...flawed: Edit[]): Injection => ({ sound: [], flawed });
const textOf = ({ unit, span }: Event) => unit.file.slice(span);

/** The innermost statement of a block that holds the event. */
function statementOf({ frame: { owner }, span }: Event): { block: Block; statement: Statement } | undefined {
  let found: ReturnType<typeof statementOf>;
  walk(owner, (node) => {
    if (node.kind !== 'Block') return;
    const statement = node.statements.find(({ start, end }) => start <= span.start && span.end <= end);
    if (statement) found = { block: node, statement };
  });
  return found;
}

/** The statement, if it is a `require` or an `assert`. */
function checkOf(event: Event): Statement | undefined {
  const statement = statementOf(event)?.statement;
  return statement && /^(require|assert)\b/.test(event.unit.file.slice(statement)) ? statement : undefined;
}

/** Removes from the entry point each modifier in which one of `events` happens. */
function withoutModifiers({ definition }: Trace, events: readonly Event[]): Edit[] {
  const isIn = (frame: Frame | undefined, start: number): boolean =>
    frame?.parent !== undefined &&
    ((frame.parent.owner === definition && frame.site.start === start) || isIn(frame.parent, start));
  const isOutsideBody = (frame: Frame | undefined): boolean =>
    (frame?.owner as FunctionDefinition | undefined)?.form === 'modifier' ||
    (frame?.parent !== undefined && frame.owner !== definition && isOutsideBody(frame.parent));
  return (definition?.modifiers ?? []).flatMap((modifier) =>
    definition && events.some(({ frame }) => isOutsideBody(frame) && isIn(frame, modifier.start))
      ? replace(definition.unit, modifier, '')
      : [],
  );
}

function* dropGuard({ entries, access }: ContractAnalysis): Iterable<Injection> {
  for (const trace of entries) {
    if (!trace.acts || access.reachOf(trace) !== 'privileged') continue;
    const checks = trace.conditions.filter(({ required }) => required && required.influences & CALLER);
    const edits = withoutModifiers(trace, checks);
    if (edits.length > 0) yield flawedBy(...edits);
  }
}

function* trustOrigin({ entries, access }: ContractAnalysis): Iterable<Injection> {
  const sender = /\bmsg\.sender\b|\b_msgSender\(\)/;
  for (const trace of entries) {
    if (!trace.acts || access.reachOf(trace) !== 'privileged') continue;
    for (const check of trace.conditions) {
      const { required, unit, span } = check;
      if (!required?.is('==') || !(required.sources & Source.State) || !sender.test(textOf(check))) continue;
      yield flawedBy(replace(unit, span, textOf(check).replace(sender, 'tx.origin')));
    }
  }
}

function* dropResultCheck({ entries }: ContractAnalysis): Iterable<Injection> {
  for (const trace of entries) {
    for (const call of trace.calls) {
      const { success, unit, span } = call;
      if (call.form === 'transfer' && statementOf(call)?.statement.start === span.start) {
        yield flawedBy(replace(unit, span, textOf(call).replace(/\.\s*transfer\s*\(/, '.send(')));
      }
      const test = trace.conditions.find(({ required, frame }) => required === success && frame === call.frame);
      const check = success && test && test.span.start > span.end && checkOf(test);
      if (check) yield flawedBy(replace(unit, check, ''));
    }
  }
}

/** A caller's amount is taken from a stored one, unchecked, and the comparisons that covered it are gone. */
function* dropBalanceCheck({ entries, access }: ContractAnalysis): Iterable<Injection> {
  for (const trace of entries) {
    for (const operation of trace.operations) {
      const [stored, amount] = operation.operands;
      if (operation.name !== '-' || stored?.kind !== 'load' || amount?.kind !== 'parameter') continue;
      // To wrap the allowance that one gives to another harms nobody else.
      const [holder, spender] = stored.keys();
      if (holder && spender && isCaller(holder)) continue;
      const { statement } = statementOf(operation) ?? {};
      if (statement?.kind !== 'ExpressionStatement' || !access.isOpen(trace, operation)) continue;
      const checks = trace.conditions
        .filter(({ required }) => required?.operands.includes(amount) && required.operands.includes(stored))
        .map((test) => ({ unit: test.unit, check: checkOf(test) }));
      if (checks.length !== 1 && (checks.length > 1 || operation.overflow !== 'checked')) continue;
      const edits = checks.flatMap(({ unit, check }) => (check && check !== statement ? replace(unit, check, '') : []));
      if (edits.length < checks.length) continue;
      const { unit } = operation;
      if (operation.overflow === 'checked') {
        edits.push(insert(unit, statement.start, 'unchecked { '), insert(unit, statement.end, ' }'));
      }
      yield flawedBy(...edits);
    }
  }
}

function* dropWithdrawal({ entries }: ContractAnalysis): Iterable<Injection> {
  const releases = ({ value, form }: CallEvent) => value !== undefined || form === 'delegatecall';
  const [exit, ...others] = entries.filter((trace) => trace.calls.some(releases) || trace.selfdestructs.length > 0);
  const { definition } = exit ?? {};
  if (!definition || others.length > 0 || definition.overrides || definition.mutability === 'payable') return;
  if (entries.some((trace) => trace.payable)) yield flawedBy(replace(definition.unit, definition, ''));
}

/** The books are updated after the call and not before it, and the lock is gone. */
function* moveWritePastCall({ entries, access }: ContractAnalysis): Iterable<Injection> {
  for (const trace of entries) {
    for (const call of trace.calls) {
      const isTransfer = call.form === 'transfer';
      const handsOver = isTransfer || (canChangeState(call) && !call.isQuery);
      const isChosen = ((call.value ? CALLER_CHOSEN : Source.Argument) & call.target.influences) !== 0;
      if (!handsOver || !isChosen || !access.isOpen(trace, call)) continue;
      for (const write of trace.writes) {
        const wasRead = trace.reads.some(({ cell, span }) => cell === write.cell && span.end <= write.span.start);
        const { block, statement } = (write.index < call.index && wasRead && statementOf(write)) || {};
        if (statement?.kind !== 'ExpressionStatement' || !write.cell.keyed) continue;
        const { unit } = write;
        const site = siteIn(write.frame, call);
        const later = site && block?.statements.find(({ start, end }) => start <= site.start && site.end <= end);
        if (!later || later.start < statement.end || later.kind === 'Return') continue;
        const sound = isTransfer ? forwardingAllGas(call) : [];
        if (isTransfer && sound.length === 0) continue;
        const locks = trace.writes.filter(({ cell, index }) => !cell.keyed && index > call.index);
        const move = [replace(unit, statement, ''), insert(unit, later.end, ` ${unit.file.slice(statement)}`)];
        yield { sound, flawed: [...sound, ...move, ...withoutModifiers(trace, locks)] };
      }
    }
  }
}

/** Where in the function of `outer` the event happens, or the call that leads to it. */
function siteIn(outer: Frame, event: Event) {
  let site = event.span;
  for (let frame: Frame | undefined = event.frame; frame; frame = frame.parent) {
    if (frame === outer) return site;
    site = frame.site;
  }
  return undefined;
}

/** `transfer` leaves too little gas to re-enter, so both twins pay with a checked call. */
function forwardingAllGas(call: CallEvent): Edit[] {
  const { statement } = statementOf(call) ?? {};
  const [, payee, amount] = /^(.*)\.\s*transfer\s*\((.*)\)$/s.exec(textOf(call)) ?? [];
  if (!payee || statement?.start !== call.span.start) return [];
  const payment = `{ (bool wasPaid, ) = ${payee}.call{value: ${amount}}(""); require(wasPaid); }`;
  return [replace(call.unit, statement, payment)];
}
