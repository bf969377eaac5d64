import type { Location } from '../../analysis/events.ts';
import type { Program } from '../../analysis/program.ts';
import { once } from '../../core/once.ts';
import { contains, type Span } from '../../core/source-file.ts';
import type { Owner } from '../../ir/instructions.ts';
import { append } from '../../semantics/collections.ts';
import { constructorOf } from '../../semantics/semantics.ts';
import type { ContractDefinition, Declaration, FunctionDefinition } from '../../syntax/tree.ts';
import { type Body, bodiesOf, bodyOf, type NodeOf } from './body.ts';

/** A name in code, with what it stands for. */
export interface Mention extends Location {
  body: Body;
  node: NodeOf<'Identifier' | 'MemberAccess' | 'NamePath' | 'YulIdentifier' | 'Binary' | 'Unary'>;
  declaration: Declaration;
}

function listMentions(body: Body): Mention[] {
  const { bindings, unit } = body;
  const mentions: Mention[] = [];
  const add = (node: Mention['node'], found: { kind: string } | undefined) => {
    if (found && 'container' in found)
      mentions.push({ body, node, unit, span: node, declaration: found as Declaration });
  };
  for (const node of body.nodes) {
    if (node.kind === 'Identifier' || node.kind === 'MemberAccess' || node.kind === 'NamePath')
      add(node, bindings.referenceOf(node));
    else if (node.kind === 'Binary' || node.kind === 'Unary') add(node, bindings.operatorOf(node));
    else if (node.kind === 'YulIdentifier') add(node, bindings.yulReferenceOf(node)?.target);
  }
  return mentions;
}

export const mentionsIn = (body: Body): Mention[] => once(body, listMentions);

export const userBodies = (program: Program): Body[] => program.userUnits.flatMap((unit) => bodiesOf(program, unit));

function indexMentions(program: Program): Map<Declaration, Mention[]> {
  const index = new Map<Declaration, Mention[]>();
  for (const body of userBodies(program))
    for (const mention of mentionsIn(body)) append(index, mention.declaration, mention);
  return index;
}

/** In all of the user's code, whether or not it can run. */
export const mentionsOf = (program: Program, declaration: Declaration): readonly Mention[] =>
  once(program, indexMentions).get(declaration) ?? [];

/** The function or modifier that runs for a mention when `contract` is deployed. */
function targetOf(contract: ContractDefinition, { body, node, declaration }: Mention): FunctionDefinition | undefined {
  if (declaration.kind !== 'FunctionDefinition') return undefined;
  const { semantics } = body.program;
  if (node.kind !== 'MemberAccess')
    return declaration.container?.form === 'library' ? declaration : semantics.dispatch(contract, declaration);
  const base = body.bindings.typeOf(node.base);
  if (base.kind !== 'contract' || declaration.container?.form === 'library' || !declaration.container)
    return declaration;
  return base.isSuper ? semantics.dispatch(contract, declaration, body.owner.container) : undefined;
}

/**
 * `first`, and the mentions in all that they name, as `contract` links it. Like the compiler, it takes no notice of
 * whether a branch can run. What is in `seen` is left out, and what is entered is added to it.
 */
export function reachedMentions(contract: ContractDefinition, first: Mention[], seen = new Set<Owner>()): Mention[] {
  const reached = [...first];
  for (const mention of reached) {
    const { declaration, body } = mention;
    const isConstant = declaration.kind === 'VariableDeclaration' && declaration.mutability === 'constant';
    const target = isConstant ? declaration : targetOf(contract, mention);
    if (!target || seen.has(target)) continue;
    seen.add(target);
    for (const next of mentionsIn(bodyOf(body.program, target))) reached.push(next);
  }
  return reached;
}

export const mentionsWithin = (body: Body, span: Span) => mentionsIn(body).filter(({ node }) => contains(span, node));

export const isExternal = ({ visibility }: Pick<FunctionDefinition, 'visibility'>) =>
  visibility === 'public' || visibility === 'external';

/** For each function or value, the deployable contracts and libraries whose code it becomes. */
function indexHolders(program: Program): Map<Owner, ContractDefinition[]> {
  const holders = new Map<Owner, ContractDefinition[]>();
  for (const { definition, model, isWhole } of program.contracts) {
    if (!isWhole && definition.form !== 'library') continue;
    const seen = new Set<Owner>([
      ...model.functions.filter(isExternal),
      ...model.stateVariables.filter((variable) => variable.mutability !== 'constant' || isExternal(variable)),
      ...model.linearization.flatMap((base) => [base, constructorOf(base) ?? base]),
    ]);
    const first = [...seen].flatMap((owner) => mentionsIn(bodyOf(program, owner)));
    reachedMentions(definition, first, seen);
    for (const owner of seen) append(holders, owner, definition);
  }
  return holders;
}

/** The contracts and libraries whose bytecode holds it. */
export const holdersOf = ({ program, owner }: Body): readonly ContractDefinition[] =>
  once(program, indexHolders).get(owner) ?? [];

/** Where nothing can be deployed, its users are elsewhere. */
function isKeptByCompiler(body: Body): boolean {
  const { program, owner } = body;
  const { container } = owner;
  const isDeployable = (contract: ContractDefinition) =>
    contract.form === 'contract' && program.semantics.contract(contract).deployable;
  const hasUsers =
    container?.form === 'contract'
      ? isDeployable(container) || program.heirsOf(container).some(isDeployable)
      : program.contracts.some(({ definition }) => isDeployable(definition));
  return !hasUsers || holdersOf(body).length > 0;
}

/** Code that the compiler leaves out costs nothing. */
export const isCompiled = (body: Body): boolean => once(body, isKeptByCompiler);
