import type { Cell } from '../../../analysis/cell.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Event, Frame, Location } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { CALLER, Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { once } from '../../../core/once.ts';
import type { Severity } from '../../../core/result.ts';
import type { Instruction, IrFunction } from '../../../ir/instructions.ts';
import { append } from '../../../semantics/collections.ts';
import { locate, nameLocation, quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isForAnyone, isPaidFor, openEntries } from './exposure.ts';
import { offices, stakes } from './offices.ts';
import { paymentsOf } from './payments.ts';
import { changeOf, lastingWrites } from './writes.ts';

interface BrokenGuard {
  trace: Trace;
  at: Location;
  fault: string;
  office?: Cell;
  severity?: Severity;
}

/** A function without effects that judges a digest, as for a Merkle proof or a signature. */
function verifiesDigest({ type, callee, operands }: Instruction): boolean {
  const called = type.kind === 'bool' && callee && 'definition' in callee ? callee.definition : undefined;
  return (
    called?.kind === 'FunctionDefinition' &&
    (called.mutability === 'pure' || called.mutability === 'view') &&
    operands.some((operand) => operand.type.kind === 'fixedBytes') &&
    operands.some((operand) => operand.type.kind === 'array' || operand.type.kind === 'bytes')
  );
}

const isSender = ({ opcode, name, callee, operands, type }: Instruction) =>
  type.kind === 'address' &&
  (opcode === 'environment' ? name === 'msg.sender' : callee !== undefined && operands.length === 0);

/** A comparison with the caller, a query about it or a verification. */
function isCheck(instruction: Instruction): boolean {
  const { opcode, name, type, callee, declaration, operands } = instruction;
  if (operands.length === 0 || (opcode === 'operation' && name !== '==') || type.kind !== 'bool') return false;
  if (verifiesDigest(instruction)) return true;
  if (!operands.some(isSender)) return false;
  if (opcode === 'operation') return true;
  const called = callee && 'definition' in callee ? callee.definition : declaration;
  // ERC-2612's `permit` acts, and reverts on failure, however an interface declares it.
  return called?.kind === 'FunctionDefinition' && called.mutability === 'view' && called.name !== 'permit';
}

/** The first check whose answer goes nowhere. */
function idleCheckIn({ instructions, blocks }: IrFunction): Instruction | undefined {
  const checks = instructions.filter(isCheck);
  if (checks.length === 0) return undefined;
  const idle = new Set(checks);
  for (const { operands } of instructions) for (const operand of operands) idle.delete(operand);
  for (const { terminator } of blocks) {
    if (terminator?.kind === 'branch') idle.delete(terminator.condition);
    else if (terminator?.kind === 'return') for (const value of terminator.values) idle.delete(value);
  }
  return checks.find((check) => idle.has(check));
}

/** A helper that reverts on what it finds about the caller has done its job, whatever it returns. */
function enforcesItself(trace: Trace, check: Instruction): boolean {
  const { span } = check;
  const subject = verifiesDigest(check) ? CALLER | Source.Hash | Source.Signer : CALLER;
  const isInside = (frame: Frame | undefined): boolean =>
    frame !== undefined && ((frame.site.start === span.start && frame.site.end === span.end) || isInside(frame.parent));
  return trace.conditions.some(({ required, frame }) => required && required.influences & subject && isInside(frame));
}

function idleCheck({ program }: ContractAnalysis, trace: Trace): BrokenGuard | undefined {
  for (const { owner, parent } of trace.frames) {
    // Checks stand in the function, in its modifiers, or in a helper of either.
    if (parent?.parent?.parent) continue;
    const { body } = program.lowering.of(owner);
    const check = body && once(body, idleCheckIn);
    if (check && !enforcesItself(trace, check))
      return { trace, at: { unit: body.unit, span: check.span }, fault: 'is worked out and then ignored' };
  }
  return undefined;
}

function invertedCheck(contract: ContractAnalysis, trace: Trace): BrokenGuard | undefined {
  for (const condition of trace.conditions) {
    const { required } = condition;
    if (!required?.is('!=') || (required.sources & CALLER) === 0) continue;
    const { left, right } = required;
    const office = (isCaller(left) ? right : isCaller(right) ? left : undefined)?.cell;
    if (!office || office.keyed || isPaidFor(trace)) continue;
    const isBehind = (event: Event) => trace.alwaysPrecedes(condition, event) && isForAnyone(contract, trace, event);
    const writes = lastingWrites(trace).filter(isBehind);
    const replaces = writes.some(({ cell, value }) => cell === office && value.sources & Source.Argument);
    // Keeping the owner from playing or bidding is sound: there the caller acts on an account of their own.
    const isPersonal = writes.some(({ place, value }) => (place.influences | value.influences) & CALLER);
    const administers =
      trace.selfdestructs.some(isBehind) ||
      (!isPersonal && writes.some(({ value }) => value.kind === 'parameter')) ||
      (writes.length === 0 && paymentsOf(trace).some(({ call }) => isBehind(call)));
    const isOffice = () =>
      contract.once(offices).has(office) ||
      contract.deployment?.writes.some(({ cell, value }) => cell === office && isCaller(value));
    if (replaces || (administers && isOffice()))
      return {
        trace,
        office,
        at: locate(contract, condition),
        fault: `is the wrong way round: it admits everyone but \`${office.name}\``,
      };
  }
  return undefined;
}

/** `balance <= amount` as the condition for subtracting the amount. */
function overdrawingCheck(contract: ContractAnalysis, trace: Trace): BrokenGuard | undefined {
  for (const write of trace.writes) {
    const change = write.cell.keyed ? changeOf(write) : undefined;
    if (change?.sign !== '-' || change.amount.kind !== 'parameter') continue;
    const { left: held } = write.value;
    const facts = write.point.knownFacts(20);
    const isOverdrawn = facts.some(
      (fact) => (fact.is('<=') || fact.is('<')) && fact.left === held && fact.right === change.amount,
    );
    const check =
      isOverdrawn && trace.conditions.find(({ term }) => term.contains(held) && term.contains(change.amount));
    if (check)
      return {
        trace,
        at: locate(contract, check),
        fault: 'is the wrong way round: it passes when the amount exceeds what there is',
        // A checked subtraction still reverts, so the mistake only turns honest callers away.
        ...(trace.operations.some(({ term, overflow }) => term === write.value && overflow === 'checked') && {
          severity: 'medium',
        }),
      };
  }
  return undefined;
}

/** A query that returns nothing is itself the check. After the effects, it checks them for the caller's sake. */
function leadingCheck(trace: Trace, { call }: Term): Event | undefined {
  if (call?.results.length !== 0) return undefined;
  const effects = [...lastingWrites(trace), ...trace.calls.filter(({ isQuery }) => !isQuery)];
  return effects.every(({ index }) => index > call.index) ? call : undefined;
}

function selfVouching(contract: ContractAnalysis, trace: Trace): BrokenGuard | undefined {
  const { access } = contract;
  for (const { kind, fact, authority } of access.guardsOf(trace)) {
    const voucher = authority.call?.target;
    if ((kind !== 'identity' && kind !== 'delegated') || voucher?.sources !== Source.Argument) continue;
    const condition = leadingCheck(trace, authority) ?? trace.conditions.find(({ required }) => required === fact);
    // Asking a contract about itself is sound when only that contract is affected.
    const isAbout =
      trace.writes.some(({ place, value }) => place.contains(voucher) || value.contains(voucher)) ||
      trace.calls.some(
        (call) =>
          !call.isQuery && (call.target.contains(voucher) || call.arguments.some((value) => value.contains(voucher))),
      );
    const isListed = trace.conditions.some((other) => other !== condition && other.term.contains(voucher));
    if (condition && !isAbout && !isListed)
      return { trace, at: locate(contract, condition), fault: 'asks a contract that the caller supplies' };
  }
  return undefined;
}

/** `if (keeper != address(0)) require(msg.sender == keeper)`, where deployment leaves the keeper unset. */
function dormantCheck(contract: ContractAnalysis, trace: Trace): BrokenGuard | undefined {
  for (const { kind, fact, authority } of contract.access.guardsOf(trace)) {
    const { cell } = authority;
    if (kind !== 'identity' || !cell || cell.keyed) continue;
    const unset = trace.algebra.not(authority);
    if (!trace.coverage((other) => other === fact || other === unset).coversAll) continue;
    const isSetFirst = contract
      .writesTo(cell)
      .some(
        (write) =>
          write.trace.exposure === 'deployment' ||
          contract.access.isOneTime(write.trace, write.event) ||
          write.trace === trace,
      );
    const check = trace.conditions.find(({ term }) => term.contains(authority));
    if (check && !isSetFirst)
      return {
        trace,
        at: locate(contract, check),
        fault: `lets everyone in for as long as \`${cell.name}\` is unset`,
        severity: 'low',
      };
  }
  return undefined;
}

function brokenGuardOf(contract: ContractAnalysis, trace: Trace): BrokenGuard | undefined {
  const isForAll = contract.access.reachOf(trace) === 'anyone';
  return (
    (isForAll ? idleCheck(contract, trace) : undefined) ??
    invertedCheck(contract, trace) ??
    overdrawingCheck(contract, trace) ??
    (isForAll ? dormantCheck(contract, trace) : selfVouching(contract, trace))
  );
}

export function brokenGuards(contract: ContractAnalysis): BrokenGuard[] {
  return contract
    .once(openEntries)
    .map((trace) => brokenGuardOf(contract, trace))
    .filter((guard) => guard !== undefined);
}

export const ineffectiveGuard: Rule = {
  id: 'ineffective-guard',
  class: 'access-control',
  severity: 'high',
  title: 'A check that anyone can pass',
  explanation:
    'The code looks like an access check but stops nobody: the result of the comparison is not used, the comparison is the wrong way round, it is skipped until someone is appointed, or it relies on the word of a contract that the caller supplies.',
  remedy:
    'Revert unless the check holds, compare in the right direction, and ask only contracts whose address is fixed or listed.',
  swc: [105],
  cwe: [697, 863],
  owasp: ['SC01'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Shop {
    address owner = msg.sender;
    uint256 public price;
    modifier onlyOwner() {
        msg.sender == owner; // finding
        _;
    }
    function setPrice(uint256 next) external onlyOwner { price = next; }
}`,
  good: `pragma solidity ^0.8.20;
contract Shop {
    address owner = msg.sender;
    uint256 public price;
    modifier onlyOwner() {
        require(msg.sender == owner);
        _;
    }
    function setPrice(uint256 next) external onlyOwner { price = next; }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Change,
  check(contract, report) {
    const byPlace = new Map<number, BrokenGuard[]>();
    for (const guard of contract.once(brokenGuards)) append(byPlace, guard.at.span.start, guard);
    for (const guards of byPlace.values()) {
      const [first] = guards;
      if (!first) continue;
      const traces = guards.map(({ trace }) => trace);
      report({
        at: first.at,
        severity: first.severity,
        message: `The check ${quote(first.at)} ${first.fault}.`,
        subjects: traces,
        steps: [
          ...stakes(
            contract,
            traces.filter((trace) => trace.selfdestructs.length + trace.calls.length > 0),
            first.office,
          ).slice(0, 4),
          ...traces.map(({ root, name }) => ({ at: nameLocation(root.owner), message: `${name} relies on it` })),
        ],
      });
    }
  },
};
