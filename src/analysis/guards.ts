import { once } from '../core/once.ts';
import { bitsOf } from './algebra.ts';
import type { Cell } from './cell.ts';
import { eventsIn, type LoopEvent } from './events.ts';
import { CALLER, CALLER_CHOSEN, Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';

export type GuardKind =
  /** The caller is one particular account. */
  | 'identity'
  /** A flag kept under the caller's address is set. */
  | 'role'
  /** Another contract vouches for the caller. */
  | 'delegated'
  /** A signature recovers to a particular account, or to one with a role. */
  | 'signature'
  /** A hash of the caller's input matches a stored one, as in a Merkle proof. */
  | 'proof'
  /** The caller is an account that it names itself, or has enough of some amount. */
  | 'holding'
  /** Code that is missing decides. */
  | 'unknown';

/** A comparison that not every caller can pass. Whether it makes a privilege depends on who can write `cells`. */
export interface Guard {
  kind: GuardKind;
  fact: Term;
  /** What the caller is held against. */
  authority: Term;
  cells: Cell[];
  /** The caller is known by `tx.origin`. */
  byOrigin: boolean;
}

/** Modifiers that a missing base is known to supply, and that let every caller through. */
const HARMLESS_UNKNOWN = /reentran|paused|^lock|mutex/i;
/** These answer whether they succeeded, and say nothing of the caller's standing. */
const MOVES_TOKENS = /^(safe)?(transfer|approve|mint|burn|send)/i;
/** Standard queries whose answer is a matter of who holds a token. */
const HOLDING_QUERIES = new Set(['ownerOf', 'getApproved', 'isApprovedForAll', 'balanceOf', 'allowance']);
const FLAG_READERS = ['&', 'cast', '>>', 'keccak256'];
/** By EIP-7951 and RIP-7212. It answers 1 for a valid signature, and else nothing. */
const P256_PRECOMPILE = 0x100n;

/** `msg.sender` or `tx.origin`, also where a trusted forwarder may name the sender. */
export function isCaller(term: Term): boolean {
  if ((term.sources & CALLER) === 0) return false;
  if (term.kind === 'environment') return true;
  return term.is('cast')
    ? isCaller(term.left)
    : term.kind === 'choice' &&
        term.alternatives().some(isCaller) &&
        term.alternatives().every((option) => isCaller(option) || isFromCalldataTail(option));
}

/** Whether no two callers give the same value, as when a rollup's alias is undone or assembly aligns the address. */
function identifiesCaller(term: Term): boolean {
  if (isCaller(term)) return true;
  const isReversible = (term.is('+') || term.is('-') || term.is('^')) && term.right.kind === 'constant';
  return (
    (isReversible || isAligned(term) || (term.is('cast') && bitsOf(term.type) >= 160)) && identifiesCaller(term.left)
  );
}

const isAligned = (term: Term) => term.is('<<') && term.right.equals(96n);

/** The two sides of an equation. Assembly often tests that their difference is zero. */
function sidesOf(equation: Term): Term {
  const value = isAligned(equation.left) ? equation.left.left : equation.left;
  return equation.right.equals(0n) && (value.is('^') || value.is('-')) ? value : equation;
}

/** Also a key that is hashed from the caller, as contracts with external storage use. */
function standsForCaller(term: Term): boolean {
  return isCaller(term) || (term.is('keccak256') && (term.sources & CALLER) !== 0);
}

function isFromCalldataTail(term: Term): boolean {
  return term.kind !== 'parameter' && term.parts('data').some((part) => part.is('msg.data'));
}

/** The storage that an authority is read from; for another contract's answer, where its address is kept. */
function cellsOf(authority: Term, followed: Term[] = []): Cell[] {
  const cells: Cell[] = [];
  for (const part of authority.parts('data')) {
    if (part.kind === 'load' && part.cell) cells.push(part.cell);
    // A loop may ask each contract for the next, and then an answer is a part of its own target.
    if (part.kind !== 'result' || part.operands.length === 0 || followed.includes(part)) continue;
    followed.push(part);
    cells.push(...cellsOf(part.left, followed));
  }
  return cells;
}

function guard(kind: GuardKind, fact: Term, authority: Term): Guard {
  const byOrigin = (fact.influences & CALLER) === Source.Origin;
  return { kind, fact, authority, cells: cellsOf(authority), byOrigin };
}

function equality(fact: Term, subject: Term, authority: Term): Guard | undefined {
  if (identifiesCaller(subject)) {
    if (identifiesCaller(authority)) return undefined;
    if (authority.sources & Source.Signer) return guard('holding', fact, authority);
    if (authority.sources & Source.Unknown) return guard('unknown', fact, authority);
    const isNamedByCaller = authority.sources & CALLER_CHOSEN && !(authority.sources & Source.Hash);
    const isHolder = authority.call !== undefined && HOLDING_QUERIES.has(authority.call.name);
    return guard(isNamedByCaller || isHolder ? 'holding' : 'identity', fact, authority);
  }
  if (subject.sources & Source.Signer && !isCaller(authority) && !authority.equals(0n)) {
    return guard(authority.sources & CALLER_CHOSEN ? 'holding' : 'signature', fact, authority);
  }
  const isStored = authority.sources === Source.State || (authority.sources === 0 && !authority.equals(0n));
  const isHashedCaller = subject.is('keccak256') && (subject.sources & ~Source.This) === (Source.Sender | Source.Hash);
  if (isHashedCaller && (isStored || authority.sources === (Source.State | Source.Hash)))
    return guard('identity', fact, authority);
  const isProof = subject.sources & Source.Hash && subject.sources & CALLER_CHOSEN && isStored;
  return isProof ? guard('proof', fact, authority) : undefined;
}

/** The side of a comparison that must be large enough, or set, for it to hold. */
function demanded({ name, left, right }: Term): Term | undefined {
  if (name === '!=') return right.equals(0n) ? left : undefined;
  if (name === '==') return left.sources === 0 ? right : right.sources === 0 && !right.equals(0n) ? left : undefined;
  return name === '<=' && left.equals(0n) ? undefined : right;
}

const isAnswer = ({ type }: Term) => type.kind === 'bool' || type.kind === 'unknown';
/** As opposed to an amount. */
const isLabel = ({ type }: Term) => type.kind === 'fixedBytes' || bitsOf(type) === 8;

function standing(fact: Term): Guard | undefined {
  const side = demanded(fact);
  if (!side || (side.influences & (CALLER | Source.Signer | Source.Unknown)) === 0) return undefined;
  if (side.kind === 'unknown') {
    const mayGuard = fact.name === '!=' && !HARMLESS_UNKNOWN.test(side.name);
    return mayGuard ? guard('unknown', fact, side) : undefined;
  }
  const other = side === fact.left ? fact.right : fact.left;
  // What is subtracted or divided by counts against the caller, as a limit on purchases does.
  const parts = side.is('-') ? side.left.parts('data') : side.parts('data');
  for (const part of parts) {
    if ((part.influences & (CALLER | Source.Signer)) === 0) continue;
    // A role may be kept as a name, or as the time at which it ends.
    const isFlag =
      (other.sources === 0 || other.is('block.timestamp')) &&
      (part === side || side.kind === 'field' || FLAG_READERS.some((name) => side.is(name)));
    if (part.kind === 'load' && part.keys().some((key) => key.sources & (CALLER | Source.Signer))) {
      return guard(!isFlag ? 'holding' : part.influences & Source.Signer ? 'signature' : 'role', fact, part);
    }
    if (part.kind === 'result' && part.call?.arguments.some(standsForCaller) && !part.call.value) {
      const { style, form, name, isQuery } = part.call;
      const isVerdict =
        style === 'raw' || style === 'assembly'
          ? (isQuery || form === 'delegatecall') && other.sources === 0 && part.name === 'data'
          : isFlag && (isAnswer(part) || isAnswer(side) || (fact.is('==') && isLabel(side)));
      if (isVerdict && !HOLDING_QUERIES.has(name) && (isQuery || !MOVES_TOKENS.test(name)))
        return guard('delegated', fact, part);
      if (part.call.isQuery) return guard('holding', fact, part);
    }
  }
  return undefined;
}

/** The signer that a call is asked about: a contract, by ERC-1271, or the key that ends the input of the P-256 precompile. */
function signerAskedBy(fact: Term, { call, name }: Term): Term | undefined {
  if (call?.name === 'isValidSignature') return fact.is('==') ? call.target : undefined;
  const isPasskey = name === 'data' && call?.target.equals(P256_PRECOMPILE) && demanded(fact) !== undefined;
  return isPasskey ? call?.data?.operands.at(-1) : undefined;
}

function contractSignature(fact: Term): Guard | undefined {
  if ((fact.sources & Source.Result) === 0) return undefined;
  const [signer] = fact.parts('data').flatMap((part) => signerAskedBy(fact, part) ?? []);
  return signer && guard(signer.sources & CALLER_CHOSEN ? 'holding' : 'signature', fact, signer);
}

/** Guards are known by what they compare, never by what they are called. */
export function guardOf(fact: Term): Guard | undefined {
  fact.guard ??= findGuard(fact) ?? false;
  return fact.guard || undefined;
}

function findGuard(fact: Term): Guard | undefined {
  const signed = contractSignature(fact);
  if (signed || (fact.influences & (CALLER | Source.Signer | Source.Unknown | Source.Hash)) === 0) return signed;
  if (fact.name !== '==') return standing(fact);
  const { left, right } = sidesOf(fact);
  return equality(fact, left, right) ?? equality(fact, right, left) ?? standing(fact);
}

/** Whether it singles out accounts, as opposed to asking for something that any account may have. */
export function namesAuthority({ kind }: Guard): boolean {
  return kind !== 'holding' && kind !== 'proof';
}

const newLoopGuards = () => new Map<LoopEvent, Guard | undefined>();

function guardTestedIn(trace: Trace, loop: LoopEvent): Guard | undefined {
  const guardsInLoops = once(trace, newLoopGuards);
  if (guardsInLoops.has(loop)) return guardsInLoops.get(loop);
  let found: Guard | undefined;
  for (const event of eventsIn(trace.conditions, loop)) {
    if (found) break;
    if ((event.term.influences & (CALLER | Source.Signer)) === 0) continue;
    found = [event.term, trace.algebra.not(event.term)]
      .flatMap((side) => trace.algebra.conjuncts(side))
      .flatMap((fact) => (fact.isComparison && guardOf(fact)) || [])
      .find(namesAuthority);
    // A multisig may match each signature to a named signer, and look that one up apart.
    if (!found && event.required && event.term.influences & Source.Signer && loop.bound?.sources === Source.State)
      found = guard('signature', event.required, loop.bound);
  }
  guardsInLoops.set(loop, found);
  return found;
}

/** Whether the last iteration reverts, so that a run leaves the loop only by finding what it looks for. */
function revertsAtEnd(trace: Trace, loop: LoopEvent, counter: Term): boolean {
  const { bound, condition } = loop;
  const isLast = (term: Term) =>
    condition?.is('<=') ? term === bound : term.is('-') && term.left === bound && term.right.equals(1n);
  return eventsIn(trace.conditions, loop).some(
    ({ required, loop: around }) =>
      around === loop && required?.is('!=') && required.operands.includes(counter) && required.operands.some(isLast),
  );
}

/** A flag or count that a loop raises for each match, or the end of a loop that checks signatures, stands for the loop's check. */
export function guardOfLoop(trace: Trace, fact: Term): Guard | undefined {
  const side = trace.loops.length > 0 ? demanded(fact) : undefined;
  if (side?.kind !== 'loop' || !side.loop) return undefined;
  const tested = guardTestedIn(trace, side.loop);
  const countsMatches = side.next === side || side.next?.kind === 'choice';
  if (!tested) return undefined;
  const { condition } = side.loop;
  const isEnd = condition && fact === trace.algebra.not(condition) && revertsAtEnd(trace, side.loop, side);
  return tested.kind === 'signature' || countsMatches || isEnd ? { ...tested, fact } : undefined;
}

/** A role that can be given to everyone, by granting it to a fixed address, is still the administrator's to give. */
export function guardOfWildcard(trace: Trace, fact: Term): Guard | undefined {
  const { left: flag, right } = fact;
  if (!fact.is('!=') || !right.equals(0n) || flag.kind !== 'load' || !flag.cell?.keyed) return undefined;
  if ((flag.type.kind !== 'bool' && flag.type.kind !== 'address') || flag.influences & CALLER) return undefined;
  return isRoleOfFixedAccount(trace, flag) ? guard('role', fact, flag) : undefined;
}

function isRoleOfFixedAccount(trace: Trace, flag: Term): boolean {
  const keys = flag.keys();
  if (!keys.some(({ sources }) => sources === 0)) return false;
  const isSameRole = (key: Term, at: number) => (isCaller(key) ? keys[at]?.sources === 0 : key === keys[at]);
  return trace.reads.some(
    ({ cell, place }) => cell === flag.cell && place.influences & CALLER && place.keys().every(isSameRole),
  );
}
