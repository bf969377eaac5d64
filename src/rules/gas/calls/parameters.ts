import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { GAS } from '../../../core/gas.ts';
import { locationOf, release } from '../../../semantics/semantics.ts';
import type { Type } from '../../../semantics/types.ts';
import type { Expression, FunctionDefinition, VariableDeclaration } from '../../../syntax/tree.ts';
import { listOf } from '../../evidence.ts';
import type { Rewrite } from '../../rewrite.ts';
import type { Observation } from '../../rule.ts';
import { type Body, bodyOf } from '../body.ts';
import { replace } from '../editing/edits.ts';
import { mentionsIn, mentionsOf } from '../mentions.ts';
import { namesakesOf } from './overrides.ts';

const PUBLIC_CALLDATA = release(6, 9);
/** The end of the compiler's bug `AbiReencodingHeadOverflowWithStaticArrayCleanup`. */
const SOUND_REENCODING = release(8, 16);
/** Decoding ten elements one by one, and copying a short string. */
const SAVING = { array: 900, other: 200 };
const DECODER_BYTES = 40;

/** `copy`: it goes to memory after all, where a change to it no longer reaches the parameter. */
type Use = 'read' | 'copy' | undefined;

const isFlat = (type: Type) => type.kind !== 'struct' && (type.kind !== 'array' || !locationOf(type.element));

function isChanged(body: Body, expression: Expression): boolean {
  const parent = body.parentOf(expression);
  if (parent?.kind === 'Tuple') return isChanged(body, parent);
  if (parent?.kind === 'Unary') return ['++', '--', 'delete'].includes(parent.operator);
  return parent?.kind === 'Assignment' && parent.target === expression;
}

function useOf(body: Body, expression: Expression): Use {
  const { bindings } = body;
  const type = bindings.typeOf(expression);
  if (type.kind === 'unknown' || isChanged(body, expression)) return undefined;
  const parent = body.parentOf(expression);
  // A function that `using for` attaches to it.
  if (type.kind === 'function') return parent?.kind === 'Call' ? 'copy' : undefined;
  if (!locationOf(type)) return 'read';
  if (parent?.kind === 'IndexAccess') return parent.base === expression ? useOf(body, parent) : 'read';
  if (parent?.kind === 'MemberAccess') return useOf(body, parent);
  if (parent?.kind === 'Invocation') return 'copy';
  if (parent?.kind === 'Assignment') {
    const isPointer = body.variableOf(parent.target)?.location !== undefined;
    return locationOf(bindings.typeOf(parent.target)) === 'storage' && !isPointer && isFlat(type) ? 'read' : undefined;
  }
  if (parent?.kind !== 'Call') return undefined;
  const { target } = bindings.callOf(parent);
  if (target.kind === 'conversion') return useOf(body, parent);
  if (target.kind === 'internal' || target.kind === 'struct') return 'copy';
  return target.kind === 'unknown' || target.kind === 'pointer' ? undefined : 'read';
}

function useOfParameter(body: Body, parameter: VariableDeclaration): Use {
  const nodes = mentionsIn(body)
    .filter(({ declaration }) => declaration === parameter)
    .map(({ node }) => node);
  const uses = nodes.map((node) => (node.kind === 'Identifier' ? useOf(body, node) : undefined));
  if (uses.every((use) => use === 'read')) return 'read';
  const [only] = nodes;
  if (!only || nodes.length > 1 || [...body.ancestorsOf(only)].some(({ kind }) => kind === 'Loop')) return undefined;
  // A modifier with two `_` would run the body twice on one copy.
  const repeatsBody = mentionsIn(body).some(
    ({ declaration }) =>
      declaration.kind === 'FunctionDefinition' &&
      declaration.form === 'modifier' &&
      bodyOf(body.program, declaration).all('Placeholder').length > 1,
  );
  return repeatsBody ? undefined : uses[0];
}

/** Whether it is, or holds, an array of fixed length. */
function hasFixedArray(body: Body, type: Type, seen = new Set<unknown>()): boolean {
  if (type.kind === 'array') return type.length !== undefined || hasFixedArray(body, type.element, seen);
  if (type.kind !== 'struct' || seen.has(type.definition)) return false;
  seen.add(type.definition);
  const { semantics } = body.program;
  return semantics
    .structLayout(type.definition)
    .some(({ variable }) => hasFixedArray(body, semantics.typeOfVariable(variable), seen));
}

function toCalldata(body: Body, definition: FunctionDefinition, parameters: VariableDeclaration[]): Rewrite | string {
  const { program, unit } = body;
  if (body.compiler.lowest < PUBLIC_CALLDATA) return 'the pragma allows compilers before 0.6.9';
  const isMiscompiled = (parameter: VariableDeclaration) =>
    hasFixedArray(body, program.semantics.typeOfVariable(parameter));
  if (body.compiler.lowest < SOUND_REENCODING && parameters.some(isMiscompiled))
    return 'compilers before 0.8.16 may corrupt data when they encode a fixed array from calldata';
  const signature = program.semantics.signatureOf(definition);
  const versions = namesakesOf(program, definition).filter(
    (other) => program.semantics.signatureOf(other) === signature,
  );
  if (versions.some(({ visibility }) => visibility !== 'external'))
    return `another version of ${definition.name} would have to change with it`;
  const isInternalUse = mentionsOf(program, definition).some(({ node, body: { bindings } }) => {
    const base = node.kind === 'MemberAccess' ? bindings.typeOf(node.base) : undefined;
    return definition.visibility === 'public' && (base?.kind !== 'contract' || base.isSuper);
  });
  if (isInternalUse) return `${definition.name} is also called from inside`;
  const edits = parameters.map(({ typeName, start, end }) => {
    const from = typeName?.end ?? start;
    const at = from + body.text({ start: from, end }).search(/\bmemory\b/);
    return replace(unit, { start: at, end: at + 'memory'.length }, 'calldata');
  });
  return {
    level: 'errors',
    summary: `Leave ${listOf(parameters.map(({ name }) => name || 'the unnamed parameter'))} in calldata`,
    edits,
  };
}

function calledInside({ outerTraces }: ContractAnalysis): Set<unknown> {
  const called = new Set<unknown>();
  for (const { frames, root } of outerTraces)
    for (const { owner } of frames) if (owner !== root.owner) called.add(owner);
  return called;
}

const isMemoryArray = ({ location, typeName }: VariableDeclaration) =>
  location === 'memory' && typeName?.kind === 'ArrayTypeName';

/** Arrays cost most, and only calls that change state are paid for. A virtual function's heirs may need the copy. */
export const copiesDearly = ({ definition, acts }: Trace) =>
  acts && !definition?.virtual && !!definition?.parameters.some(isMemoryArray);

/** The parameters of an entry point that could stay in call data. */
export function needlessCopies(contract: ContractAnalysis, { definition }: Trace): Observation | undefined {
  const { program } = contract;
  const inMemory = definition?.parameters.filter(({ location }) => location === 'memory') ?? [];
  if (!definition || inMemory.length === 0 || definition.damaged || !program.isUsers(definition.unit)) return undefined;
  if (program.semantics.releasesOf(definition.unit).highest < PUBLIC_CALLDATA) return undefined;
  if (contract.once(calledInside).has(definition)) return undefined;
  const body = bodyOf(program, definition);
  const parameters = inMemory.filter((parameter) => useOfParameter(body, parameter));
  const [first] = parameters;
  if (!first) return undefined;
  const arrays = parameters.filter(
    (parameter) => isMemoryArray(parameter) && useOfParameter(body, parameter) === 'read',
  );
  return {
    at: body.at(first),
    message: `${definition.name} never changes ${listOf(parameters.map(({ name }) => name || 'a parameter'))}, so calldata would spare the copy.`,
    ...(arrays.length === 0 && { severity: 'info' }),
    saving: { call: arrays.length * SAVING.array || SAVING.other, deploy: DECODER_BYTES * GAS.codeByte },
    rewrite: () => toCalldata(body, definition, parameters),
  };
}
