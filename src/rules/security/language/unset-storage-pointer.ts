import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { ReadEvent, WriteEvent } from '../../../analysis/events.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { usesIn } from '../../../ir/uses.ts';
import { release } from '../../../semantics/release.ts';
import type { VariableDeclaration } from '../../../syntax/tree.ts';
import { listOf, pathTo, quote, stepAt } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { startOf } from './storage.ts';

type Access = ReadEvent | WriteEvent;

function unsetPointerOf({ cell, place }: Access): VariableDeclaration | undefined {
  if (cell.variable) return undefined;
  let whole = place;
  while (whole.cell?.parent) whole = whole.left;
  const { kind, name, declaration } = whole.left;
  return kind === 'unknown' && name === 'unset' && declaration?.kind === 'VariableDeclaration'
    ? declaration
    : undefined;
}

/** Whether it is unset on every path to some use, and not only on a path that may never be taken. */
function isSurelyUnset({ program }: ContractAnalysis, pointer: VariableDeclaration, { frame }: Access): boolean {
  for (let around: typeof frame | undefined = frame; around; around = around.parent) {
    const { body } = program.lowering.of(around.owner);
    const uses = body && usesIn(body);
    const defaults = uses?.naming(pointer);
    if (!uses || !defaults?.length) continue;
    return defaults.some((value) => uses.isReturned(value) || uses.of(value).some((user) => user.opcode !== 'phi'));
  }
  return false;
}

/** The state that the writes land on. The slot of a mapping holds nothing. */
function overwritten(contract: ContractAnalysis, pointer: VariableDeclaration, writes: Access[]): string[] {
  const { semantics } = contract.program;
  const type = semantics.typeOfVariable(pointer);
  const parts =
    type.kind === 'struct'
      ? semantics
          .structLayout(type.definition)
          .filter(({ variable }) => writes.some(({ cell }) => cell.root.child(variable.name).overlaps(cell)))
      : [{ slot: 0n, offset: 0, bytes: semantics.storageBytes(type) }];
  return semantics
    .storageLayout(contract.definition)
    .filter((entry) => entry.variable.typeName?.kind !== 'MappingTypeName')
    .filter((entry) =>
      parts.some((part) => startOf(part) < startOf(entry) + entry.bytes && startOf(entry) < startOf(part) + part.bytes),
    )
    .map(({ variable }) => `\`${variable.name}\``);
}

function observe(
  contract: ContractAnalysis,
  trace: Trace,
  pointer: VariableDeclaration,
  accesses: [Access, ...Access[]],
): Observation {
  const writes = accesses.filter((access) => access.kind === 'write');
  const first = writes[0] ?? accesses[0];
  const isSure = isSurelyUnset(contract, pointer, first);
  const victims = writes.length > 0 ? overwritten(contract, pointer, writes) : [];
  const reach = contract.access.reach(trace, first);
  const isHarmful = isSure && victims.length > 0 && reach !== 'privileged' && reach !== 'deployer';
  const effect =
    writes.length === 0
      ? 'reading it gives whatever the first state variables hold'
      : `writing through it overwrites ${listOf(victims) || 'the first slots of storage'}`;
  return {
    at: { unit: pointer.unit, span: pointer },
    message: `\`${pointer.name}\` is a storage pointer that ${isSure ? 'is' : 'may be'} used before it is set, so ${effect}.`,
    severity: !isHarmful ? 'low' : contract.access.isOpen(trace, first) ? 'high' : 'medium',
    confidence: isSure ? 'likely' : 'possible',
    steps: [
      ...pathTo(contract, trace, first),
      ...(writes.length > 0 ? writes : accesses)
        .slice(0, 4)
        .map((access) => stepAt(contract, access, `${quote(access)} ${access.kind}s through the pointer`)),
    ],
  };
}

export const unsetStoragePointer: Rule = {
  id: 'unset-storage-pointer',
  class: 'uninitialized-storage',
  severity: 'high',
  title: 'Storage pointer used before it is set',
  explanation:
    'Before Solidity 0.5 a local struct or array lives in storage unless it is marked `memory`, and one without a value points at slot 0. Writing to it overwrites the first state variables, which often hold the owner.',
  remedy: 'Declare the variable `memory`, or point it at the storage that it is meant to change.',
  swc: [109],
  cwe: [824],
  owasp: ['SC02'],
  replaces: ['slither:uninitialized-storage'],
  bad: `pragma solidity ^0.4.24;
contract Registry {
    struct Entry { address holder; uint256 since; }
    address public owner = msg.sender;
    Entry[] public entries;

    function register() public {
        Entry entry; // finding high
        entry.holder = msg.sender;
        entries.push(entry);
    }
}`,
  good: `pragma solidity ^0.4.24;
contract Registry {
    struct Entry { address holder; uint256 since; }
    address public owner = msg.sender;
    Entry[] public entries;

    function register() public {
        Entry memory entry;
        entry.holder = msg.sender;
        entries.push(entry);
    }
}`,
  scope: 'contract',
  check(contract, report) {
    if (contract.program.semantics.releasesOf(contract.definition.unit).lowest >= release(5)) return;
    for (const trace of contract.traces) {
      let found: Map<VariableDeclaration, [Access, ...Access[]]> | undefined;
      for (const event of trace.events) {
        if (event.kind !== 'read' && event.kind !== 'write') continue;
        const pointer = unsetPointerOf(event);
        if (!pointer) continue;
        found ??= new Map();
        const earlier = found.get(pointer);
        if (earlier) earlier.push(event);
        else found.set(pointer, [event]);
      }
      for (const [pointer, accesses] of found ?? []) report(observe(contract, trace, pointer, accesses));
    }
  },
};
