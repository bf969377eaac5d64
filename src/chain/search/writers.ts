import type { Cell } from '../../analysis/cell.ts';
import type { ContractAnalysis } from '../../analysis/contract.ts';
import type { ReadEvent, WriteEvent } from '../../analysis/events.ts';
import { Source, type Term } from '../../analysis/term.ts';
import { overlap } from '../../core/source-file.ts';
import { CONTRACT, MOST_VALUE } from '../evm/accounts.ts';
import { looksLikeAddress, toAddress } from '../evm/words.ts';
import { type Call, type Entry, fieldsOf } from '../inputs/call.ts';
import { fits, type Path, partOf, type Shape, withValue } from '../inputs/shape.ts';
import { placeOf, type StateInput } from '../solving/expression.ts';

export interface Writer {
  entry: Entry;
  write: WriteEvent;
}

/** The cells that a read on the EVM may be, by the storage layout and by where the source map says that it is. */
export function cellsOf(contract: ContractAnalysis, { slot, shift, span }: StateInput): Cell[] {
  const { root, keys } = placeOf(slot);
  const { semantics } = contract.program;
  const laidOut = semantics.storageLayout(contract.definition).findLast((entry) => {
    const isPlain = keys.length === 0 && entry.slot === root;
    return entry.slot <= root && (!isPlain || entry.offset * 8 <= shift) && root >> 64n === 0n;
  });
  const reads = contract.once(distinctReads);
  const ofVariable = reads.filter(({ cell }) => laidOut && cell.variable === laidOut.variable);
  const possible = ofVariable.length > 0 ? ofVariable : reads;
  const here = possible.filter((read) => span && read.unit.file.path === span.file.path && overlap(read.span, span));
  return [...new Set((here.length > 0 ? here : ofVariable).map(({ cell }) => cell))].slice(0, 4);
}

function distinctReads(contract: ContractAnalysis): ReadEvent[] {
  const reads = contract.entries.flatMap((trace) => trace.reads);
  return [...new Map(reads.map((read) => [`${read.span.start} ${read.cell.name}`, read])).values()];
}

export function writersOf(contract: ContractAnalysis, entries: readonly Entry[], cells: readonly Cell[]): Writer[] {
  return cells.flatMap((cell) =>
    contract.writesTo(cell).flatMap(({ trace, event }) => {
      const entry = entries.find((entry) => entry.trace === trace);
      return entry ? [{ entry, write: event }] : [];
    }),
  );
}

/** The constant that a write stores, if it is one. */
export function storedBy({ write }: Writer): bigint | undefined {
  if (write.form === 'delete') return 0n;
  return write.value.kind === 'constant' ? BigInt.asUintN(256, write.value.value) : undefined;
}

/** Whether a write can only move its cell one way: 1 up, -1 down, or else 0. */
export function directionOf({ write: { value, cell, form } }: Writer): number {
  const isOwn = (term: Term) => term.alternatives().every((part) => part.cell === cell || part.is('+') || part.is('-'));
  if (form === 'push' || form === 'pop') return form === 'push' ? 1 : -1;
  return value.is('+') && isOwn(value.left) ? 1 : value.is('-') && isOwn(value.left) ? -1 : 0;
}

export function takesAmount({ write }: Writer): boolean {
  return (write.value.sources & (Source.Argument | Source.Value)) !== 0;
}

/** Whether its keys are the caller's to choose, and not read from storage. */
export function isAimable({ write }: Writer): boolean {
  return write.place.keys().every((key) => !(key.sources & Source.State));
}

/** Changes the writer's call so that it writes under `keys`. Undefined if it never can. */
export function aimed(call: Call, { write }: Writer, keys: readonly bigint[]): Call | undefined {
  let result = call;
  for (const [position, term] of write.place.keys().entries()) {
    const key = keys[position];
    if (key === undefined) break;
    const fixed = term.is('this') ? BigInt(CONTRACT) : term.kind === 'constant' ? term.value : key;
    if (fixed !== key) return undefined;
    result = bind(result, term, key) ?? result;
  }
  return result;
}

/** Changes the writer's call so that it stores `wanted`, or an amount that is computed from it. */
export function storing(call: Call, { write }: Writer, wanted: bigint): Call {
  for (const part of write.form === 'push' ? [] : write.value.parts('data')) {
    if ((part.type.kind === 'address' || part.type.kind === 'contract') && wanted > 0n && !looksLikeAddress(wanted))
      continue;
    const bound = part.sources & (Source.Argument | Source.Value | Source.Sender) && bind(call, part, wanted);
    if (bound) return bound;
  }
  return call;
}

/** Undefined if the term is not simply one of the call's inputs. */
export function bind(call: Call, term: Term, value: bigint): Call | undefined {
  if (term.is('msg.sender') || term.is('tx.origin'))
    return value >> 16n > 0n && value >> 160n === 0n ? { ...call, from: toAddress(value) } : undefined;
  if (term.is('msg.value')) return call.entry.isPayable && value <= MOST_VALUE ? { ...call, value } : undefined;
  if (term.is('cast')) return bind(call, term.left, value);
  const found = locate(call, term);
  const exists = found && [...fieldsOf(call).values()].some(({ path }) => `${path}` === `${found.path}`);
  return exists && fits(found.shape, value)
    ? { ...call, values: withValue(call.values, found.path, value) }
    : undefined;
}

/** Of a list, the first element. */
function locate(call: Call, term: Term): { path: Path; shape: Shape } | undefined {
  const { parameters, trace } = call.entry;
  const isPart = !term.cell && (term.kind === 'index' || term.kind === 'field' || term.is('element'));
  const outer = isPart ? locate(call, term.left) : { path: [], shape: parameters };
  if (!outer) return undefined;
  let position = isPart ? 0 : (trace?.parameters.indexOf(term) ?? -1);
  if (term.kind === 'field' && outer.shape.kind === 'tuple')
    position = outer.shape.parts.findIndex(({ name }) => name === term.name);
  const shape = partOf(outer.shape, position);
  return shape && { path: [...outer.path, position], shape };
}
