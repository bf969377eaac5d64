import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { variableUses } from '../../../analysis/variable-uses.ts';
import type { Instruction, IrFunction } from '../../../ir/instructions.ts';
import type { Type } from '../../../semantics/types.ts';
import type { VariableDeclaration } from '../../../syntax/tree.ts';

export interface FixedVariable {
  variable: VariableDeclaration;
  keyword: 'constant' | 'immutable';
  /** The constructor's assignment, if the declaration has no value. */
  store: Instruction | undefined;
}

const IMMUTABLES = 6005;
/** From here on an immutable may be assigned and read anywhere in construction. */
const RELAXED_IMMUTABLES = 8021;
const VALUE_KINDS = new Set<Type['kind']>([
  'bool',
  'address',
  'integer',
  'fixedBytes',
  'enum',
  'valueType',
  'contract',
]);
const IMPURE_OPERATIONS = new Set(['balance', 'code', 'codehash', 'blockhash', 'blobhash']);

function isCompileTime({ instructions }: IrFunction): boolean {
  return instructions.every(
    ({ opcode, name }) =>
      opcode === 'constant' ||
      opcode === 'text' ||
      opcode === 'named-constant' ||
      (opcode === 'operation' && !IMPURE_OPERATIONS.has(name)),
  );
}

/** Code that shares its storage with other code, or counts slots by hand, breaks when a variable leaves the layout. */
function needsItsLayout(contract: ContractAnalysis): boolean {
  return contract.entries.some(
    (trace) =>
      trace.calls.some(
        (call) => (call.form === 'delegatecall' || call.form === 'callcode') && !call.target.is('this'),
      ) ||
      trace.writes.some(
        ({ place }) =>
          place.kind === 'slot' &&
          (place.left.kind !== 'constant' ? place.left.sources !== 0 : place.left.value < 0x10000n),
      ),
  );
}

/** The state variables that it declares and that never change once it is deployed. */
export function fixedVariables(contract: ContractAnalysis): FixedVariable[] {
  const { program, definition } = contract;
  const { semantics, lowering } = program;
  const variables = definition.members.filter(
    (member): member is VariableDeclaration => member.kind === 'VariableDeclaration' && member.mutability === 'mutable',
  );
  const family = [definition, ...program.heirsOf(definition)];
  const isDamaged = family.some(
    (member) => member.damaged || member.members.some((inner) => inner.kind === 'FunctionDefinition' && inner.damaged),
  );
  if (variables.length === 0 || isDamaged) return [];
  const { changes, readers } = variableUses(contract);
  const { highest } = semantics.releasesOf(definition.unit);
  // An heir that is not here may be meant to assign it.
  const isOpenToHeirs = !family.some(
    (member) =>
      semantics.contract(member).deployable || (!member.abstract && semantics.contract(member).hasMissingBase),
  );
  const fixed = variables.flatMap((variable): FixedVariable[] => {
    const { kind } = semantics.typeOfVariable(variable);
    const [change, ...others] = changes.get(variable) ?? [];
    const readBy = [...(readers.get(variable) ?? [])];
    if (
      others.length > 0 ||
      (isOpenToHeirs && variable.visibility !== 'private') ||
      (readBy.length === 0 && variable.visibility !== 'public')
    )
      return [];
    const initial = lowering.of(variable).body;
    if (
      !change &&
      initial &&
      isCompileTime(initial) &&
      (VALUE_KINDS.has(kind) || kind === 'string' || kind === 'bytes')
    )
      return [{ variable, keyword: 'constant', store: undefined }];
    if (!VALUE_KINDS.has(kind) || highest < IMMUTABLES || (!change && !initial)) return [];
    const owner = change?.code.owner;
    if (
      owner &&
      !(
        change.store &&
        owner.kind === 'FunctionDefinition' &&
        owner.form === 'constructor' &&
        owner.container === definition
      )
    )
      return [];
    if (highest < RELAXED_IMMUTABLES) {
      const isReadWhileDeploying = contract.deployment?.reads.some((read) => read.cell.variable === variable);
      if (isReadWhileDeploying || (change && (initial || !change.isUnconditional))) return [];
    }
    return [{ variable, keyword: 'immutable', store: change?.store }];
  });
  return fixed.length > 0 && needsItsLayout(contract) ? [] : fixed;
}

/** Those of the contract and its bases, each judged where it is declared. */
export function inheritedFixedVariables({ program, model }: ContractAnalysis): FixedVariable[] {
  return model.linearization.flatMap((base) => program.analysisOf(base)?.once(fixedVariables) ?? []);
}
