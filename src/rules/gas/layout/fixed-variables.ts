import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { contains } from '../../../core/source-file.ts';
import { release } from '../../../semantics/release.ts';
import type { Type } from '../../../semantics/types.ts';
import type {
  Assignment,
  ContractDefinition,
  ExpressionStatement,
  Member,
  VariableDeclaration,
} from '../../../syntax/tree.ts';
import { type Body, bodyOf } from '../body.ts';
import { foldedText, isLiteralValue, knownValue } from '../constant-values.ts';
import { type ConstructionReads, constructionReads } from './construction.ts';
import { finalsOf } from './proxied.ts';
import { runsOnce, usesOfVariable } from './variable-uses.ts';

export interface FixedVariable {
  variable: VariableDeclaration;
  home: ContractDefinition;
  /** The text of its value, if it can be constant. Otherwise it can be immutable. */
  constant: string | undefined;
  /** The constructor's one assignment. `statement` is there if that is a statement of its own, outside all others. */
  store: { body: Body; assignment: Assignment; statement: ExpressionStatement | undefined } | undefined;
  reads(): ConstructionReads;
}

export const IMMUTABLES = release(6, 5);
/** From here on a constructor may read an immutable once it is assigned. */
export const READABLE_IMMUTABLES = release(8, 8);
/** From here on it may assign and read one anywhere. */
export const RELAXED_IMMUTABLES = release(8, 21);

const VALUE_KINDS = new Set<Type['kind']>([
  'bool',
  'address',
  'integer',
  'fixedBytes',
  'enum',
  'valueType',
  'contract',
]);

export const isValueType = ({ kind }: Type) => VALUE_KINDS.has(kind);

export const isStored = (member: Member): member is VariableDeclaration =>
  member.kind === 'VariableDeclaration' && member.mutability === 'mutable';

const isDamaged = ({ damaged, members }: ContractDefinition) =>
  damaged || members.some((member) => member.kind === 'FunctionDefinition' && member.damaged);

/** Its own variables in storage, unless code that was not read may use them. */
export function storedVariables({ program, definition }: ContractAnalysis): VariableDeclaration[] {
  const variables = definition.members.filter(isStored);
  const family = [definition, ...program.heirsOf(definition)];
  if (variables.length === 0 || family.some(isDamaged)) return [];
  // An heir that is not here may be meant to use it.
  const isOpenToHeirs = !family.some((member) => {
    const { deployable, hasMissingBase } = program.semantics.contract(member);
    return deployable || (!member.abstract && hasMissingBase);
  });
  return isOpenToHeirs ? variables.filter(({ visibility }) => visibility === 'private') : variables;
}

export function storeIn(body: Body, variable: VariableDeclaration): FixedVariable['store'] {
  const assignment = body.all('Assignment').find(({ target }) => body.variableOf(target) === variable);
  if (!assignment || assignment.operator || body.owner.kind !== 'FunctionDefinition') return undefined;
  const statement = body.owner.body?.statements.find((outer) => contains(outer, assignment));
  const isPlain = statement?.kind === 'ExpressionStatement' && statement.expression === assignment;
  // A modifier may skip the body.
  const isSure = body.owner.modifiers.every(
    ({ path }) => body.bindings.referenceOf(path)?.kind === 'ContractDefinition',
  );
  return { body, assignment, statement: isPlain && isSure ? statement : undefined };
}

/** The state variables that it declares and that never change once it is deployed. */
export function fixedVariables(contract: ContractAnalysis): FixedVariable[] {
  const { program, definition: home } = contract;
  const { semantics } = program;
  const variables = contract.once(storedVariables);
  if (variables.length === 0) return [];
  const { highest } = semantics.releasesOf(home.unit);
  const numbers = new Map<VariableDeclaration, bigint>();
  const fixed: FixedVariable[] = [];
  for (const variable of variables) {
    const type = semantics.typeOfVariable(variable);
    if (!isValueType(type) && type.kind !== 'string' && type.kind !== 'bytes') continue;
    const { changes, isRead } = usesOfVariable(contract, variable);
    const [change, another] = changes;
    if (another || (!change && !variable.value) || (!isRead && variable.visibility !== 'public')) continue;
    const owner = change?.code.owner;
    const isCreator = owner?.kind === 'FunctionDefinition' && owner.form === 'constructor' && owner.container === home;
    const store = change?.store && isCreator ? storeIn(bodyOf(program, owner), variable) : undefined;
    if (change && !store) continue;

    let found: ConstructionReads | undefined;
    const reads = () => {
      const assignment = store && { statement: store.statement ?? store.assignment, target: store.assignment.target };
      found ??= constructionReads(program, variable, home, assignment);
      return found;
    };
    const isReadWhileDeploying = finalsOf(program, home).some(({ deployment }) =>
      deployment?.reads.some(({ cell }) => cell.variable === variable),
    );
    const isReadEarly = isReadWhileDeploying && reads().early.length > 0;
    const isSetOnce =
      !store || (store.statement !== undefined && !!change?.store && runsOnce(change.code, change.store));

    const body = store?.body ?? bodyOf(program, variable);
    const value = store?.assignment.value ?? variable.value;
    let constant: string | undefined;
    if (value && isSetOnce && !isReadEarly) {
      const known = type.kind === 'integer' ? knownValue(body, value, (other) => numbers.get(other)) : undefined;
      if (known) numbers.set(variable, known.value);
      if (isLiteralValue(body, value)) constant = body.text(value);
      else if (known) constant = foldedText(body, value, known);
    }
    const suitsOldCompiler = () =>
      isSetOnce &&
      !isReadEarly &&
      (!isReadWhileDeploying ||
        (!reads().isInHeader &&
          (highest >= READABLE_IMMUTABLES || reads().late.every((read) => read.body === store?.body))));
    const canBeImmutable = () =>
      isValueType(type) && highest >= IMMUTABLES && (highest >= RELAXED_IMMUTABLES || suitsOldCompiler());
    if (constant !== undefined || canBeImmutable()) fixed.push({ variable, home, constant, store, reads });
  }
  return fixed;
}

/** Those of the contract and its bases, each judged where it is declared. */
export function inheritedFixedVariables({ program, model }: ContractAnalysis): FixedVariable[] {
  const fixed: FixedVariable[] = [];
  for (const base of model.linearization)
    for (const one of program.analysisOf(base)?.once(fixedVariables) ?? []) fixed.push(one);
  return fixed;
}
