import type { Program } from '../../../analysis/program.ts';
import type { Instruction, IrFunction } from '../../../ir/instructions.ts';
import { isPart, type Uses, usesIn, wholeOf } from '../../../ir/uses.ts';
import { isStorageReference } from '../../../semantics/semantics.ts';
import { quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Has } from '../../traits.ts';

interface Touch {
  /** The field of the copy, or empty for the whole or an element. */
  field: string;
  user: Instruction;
}

interface Life {
  writes: Touch[];
  reads: Touch[];
}

function isCopy({ opcode, operands: [source], type }: Instruction): boolean {
  return (
    opcode === 'load' && 'location' in type && type.location === 'memory' && !!source && isStorageReference(source.type)
  );
}

/** The copies of storage that the function writes to, or hands to another. */
function exposedCopies({ instructions }: IrFunction): Set<Instruction> | undefined {
  let copies: Set<Instruction> | undefined;
  for (const { opcode, operands } of instructions) {
    if (opcode !== 'store' && opcode !== 'invoke') continue;
    for (let value of opcode === 'store' ? operands.slice(0, 1) : operands) {
      while (opcode === 'store' && !isCopy(value) && value.operands[0] && (isPart(value) || value.opcode === 'load'))
        value = value.operands[0];
      if (!isCopy(value) || value.type.kind === 'string') continue;
      copies ??= new Set();
      copies.add(value);
    }
  }
  return copies;
}

/** What is done with an object in memory; undefined if it gets out of the function's sight. */
function lifeOf(object: Instruction, uses: Uses): Life | undefined {
  const life: Life = { writes: [], reads: [] };
  const pending: [Instruction, string][] = [[object, '']];
  for (const [value, field] of pending) {
    if (uses.isReturned(value)) return undefined;
    for (const user of uses.of(value)) {
      const isBase = user.operands[0] === value;
      if (user.opcode === 'store' && isBase) life.writes.push({ field, user });
      else if (
        (isPart(user) && isBase && user.opcode !== 'length') ||
        (user.opcode === 'load' && 'location' in user.type)
      )
        pending.push([user, field || user.name]);
      else if (user.opcode === 'length') continue;
      else if (['phi', 'allocate', 'tuple'].includes(user.opcode) || user.name === 'pointer') return undefined;
      else if (user.opcode === 'store' && !isStorageReference(user.type)) return undefined;
      else life.reads.push({ field, user });
    }
  }
  return life;
}

/** The writes that no read can follow. In a loop that the object outlives, every read can. */
function unreadWrites(code: IrFunction, object: Instruction, { writes, reads }: Life): Touch[] {
  if (writes.length === 0) return writes;
  const uses = usesIn(code);
  const lastReads = new Map<string, number>();
  for (const { field, user } of reads) lastReads.set(field, Math.max(user.id, lastReads.get(field) ?? -1));
  const lastOfAll = reads.reduce((last, { user }) => Math.max(last, user.id), -1);
  return writes.filter(({ field, user }) => {
    const last = field ? Math.max(lastReads.get(field) ?? -1, lastReads.get('') ?? -1) : lastOfAll;
    return last < (uses.loopOf(user) === uses.loopOf(object) ? user.id : 0);
  });
}

/** The fields that the function writes in each state variable or pointer; an empty name stands for any. */
function storedFields({ instructions }: IrFunction): Map<object, Set<string>> {
  const fields = new Map<object, Set<string>>();
  for (const {
    opcode,
    name,
    operands: [place],
  } of instructions) {
    if (opcode !== 'store' || !place) continue;
    const origin = originOf(place);
    fields.set(
      origin,
      (fields.get(origin) ?? new Set<string>()).add(name === 'assign' && place.opcode === 'field' ? place.name : ''),
    );
  }
  return fields;
}

function originOf(place: Instruction): object {
  const whole = wholeOf(place);
  return (whole.opcode === 'variable' && whole.declaration) || whole;
}

/** A write to its parameter that the callee of `call` makes for nobody but its caller. */
function writeInCallee(program: Program, call: Instruction, copy: Instruction): [IrFunction, Touch] | undefined {
  if (!call.callee || !('definition' in call.callee)) return undefined;
  const { body } = program.lowering.of(call.callee.definition);
  const parameter = body?.instructions[call.operands.indexOf(copy)];
  if (!body || parameter?.opcode !== 'parameter') return undefined;
  if (
    !body.instructions.some(
      (each) => each.opcode === 'store' && each.operands[0] && wholeOf(each.operands[0]) === parameter,
    )
  )
    return undefined;
  const life = lifeOf(parameter, usesIn(body));
  const [write] = life ? unreadWrites(body, parameter, life) : [];
  return write && [body, write];
}

export const lostCopyWrite: Rule = {
  id: 'lost-copy-write',
  class: 'other',
  severity: 'medium',
  title: 'Change made to a memory copy of storage',
  explanation:
    'Assigning a stored struct or array to a `memory` variable or parameter copies it. This code changes the copy and then neither reads it nor stores it, so the state stays as it was. If the change marks something as paid or used, it can be claimed again.',
  remedy: 'Declare the variable or parameter `storage`, or assign the copy back.',
  swc: [],
  cwe: [563, 664],
  owasp: ['SC02'],
  replaces: ['slither:array-by-reference', 'aderyn:storage-array-memory-edit'],
  bad: `pragma solidity ^0.8.20;
contract Grants {
    struct Grant { uint256 amount; bool paid; }
    mapping(address => Grant) grants;

    function claim() external {
        Grant memory grant = grants[msg.sender];
        require(!grant.paid);
        grant.paid = true; // finding medium
        payable(msg.sender).transfer(grant.amount);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Grants {
    struct Grant { uint256 amount; bool paid; }
    mapping(address => Grant) grants;

    function claim() external {
        Grant storage grant = grants[msg.sender];
        require(!grant.paid);
        grant.paid = true;
        payable(msg.sender).transfer(grant.amount);
    }
}`,
  scope: 'function',
  needs: Has.LoadIntoMemory,
  check(code, report, program) {
    const { owner, unit } = code;
    if (owner.kind !== 'FunctionDefinition' || owner.mutability === 'view' || owner.damaged) return;
    const copies = exposedCopies(code);
    if (!copies) return;
    const uses = usesIn(code);
    const stored = storedFields(code);
    for (const copy of copies) {
      const life = lifeOf(copy, uses);
      if (!life) continue;
      // The function may make the same change in storage, or drop the original.
      const fields = stored.get(originOf(copy.operands[0] ?? copy));
      const isMirrored = (field: string) => fields?.has('') || fields?.has(field);
      const original = { unit, span: copy.span };
      const copying = { at: original, message: `${quote(original)} is copied to memory` };
      const lost = unreadWrites(code, copy, life).find(({ field }) => !isMirrored(field));
      if (lost) {
        const at = { unit, span: lost.user.span };
        const message = `${quote(at)} changes a memory copy that is never used again, so ${quote(original)} stays as it was.`;
        report({ at, message, steps: [copying] });
        continue;
      }
      const last = life.reads.reduce((later, { user }) => (user.id > later.id ? user : later), copy);
      const [callee, write] = writeInCallee(program, last, copy) ?? [];
      if (!callee || !write || isMirrored(write.field)) continue;
      report({
        at: { unit, span: last.span },
        message: `${callee.name} changes only a memory copy of ${quote(original)}, so the stored data stays as it was.`,
        steps: [copying, { at: { unit: callee.unit, span: write.user.span }, message: 'the copy is changed here' }],
      });
    }
  },
};
