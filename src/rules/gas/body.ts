import type { Location } from '../../analysis/events.ts';
import type { Program } from '../../analysis/program.ts';
import { type Keeper, once } from '../../core/once.ts';
import { contains, type Span } from '../../core/source-file.ts';
import type { Owner } from '../../ir/instructions.ts';
import { append, NONE } from '../../semantics/collections.ts';
import type { Bindings } from '../../semantics/model.ts';
import type {
  ContractDefinition,
  Expression,
  Member,
  SourceUnit,
  Statement,
  VariableDeclaration,
} from '../../syntax/tree.ts';
import { type Node, walk } from '../../syntax/walk.ts';
import { type Compiler, compilerOf } from './compiler.ts';

export type NodeOf<Kind extends Node['kind']> = Extract<Node, { kind: Kind }>;

const STATEMENTS = new Set<Node['kind']>([
  'Block',
  'VariableStatement',
  'ExpressionStatement',
  'If',
  'Loop',
  'Return',
  'Break',
  'Continue',
  'Throw',
  'Placeholder',
  'Emit',
  'Revert',
  'Try',
  'Assembly',
]);

export const isStatement = (node: Node): node is Statement => STATEMENTS.has(node.kind);

/** Without the parentheses around it. */
export function bare(expression: Expression): Expression {
  let inner = expression;
  while (inner.kind === 'Tuple' && inner.components.length === 1 && inner.components[0]) inner = inner.components[0];
  return inner;
}

/** The syntax of a function, of a state variable's value or of a contract's base arguments, indexed for edits. */
export class Body implements Keeper {
  kept: Keeper['kept'] = undefined;
  readonly unit: SourceUnit;
  /** Parents first, in the order of the text. */
  readonly nodes: Node[] = [];

  constructor(
    readonly program: Program,
    readonly owner: Owner,
  ) {
    this.unit = owner.unit;
    for (const root of owner.kind === 'ContractDefinition' ? owner.bases : [owner])
      walk(root, (node) => this.nodes.push(node));
  }

  get bindings(): Bindings {
    return this.program.semantics.bind(this.owner);
  }

  get compiler(): Compiler {
    return compilerOf(this.program, this.unit);
  }

  all<Kind extends Node['kind']>(kind: Kind, within?: Span): readonly NodeOf<Kind>[] {
    const nodes = (once<Body, NodesByKind>(this, nodesByKind).get(kind) ?? NONE) as readonly NodeOf<Kind>[];
    return within ? nodes.filter((node) => contains(within, node as Span)) : nodes;
  }

  parentOf(node: Node): Node | undefined {
    return once<Body, Map<Node, Node>>(this, parentsIn).get(node);
  }

  /** The innermost first. */
  *ancestorsOf(node: Node): Generator<Node> {
    for (let outer = this.parentOf(node); outer; outer = this.parentOf(outer)) yield outer;
  }

  /** The statement that holds it, or itself; for all of a loop's header that is the loop. Undefined in a function's header. */
  statementOf(node: Node): Statement | undefined {
    for (let inner: Node | undefined = node; inner; inner = this.parentOf(inner)) {
      const outer = this.parentOf(inner);
      if (isStatement(inner) && !(outer?.kind === 'Loop' && outer.initial === inner)) return inner;
    }
    return undefined;
  }

  isUnchecked(node: Node): boolean {
    return once<Body, Span[]>(this, uncheckedBlocksIn).some((block) => block !== node && contains(block, node as Span));
  }

  /** The variable of any role that a name, or a member such as `Base.total` or `order.price`, stands for. */
  variableOf(expression: Expression): VariableDeclaration | undefined {
    const name = bare(expression);
    if (name.kind !== 'Identifier' && name.kind !== 'MemberAccess') return undefined;
    const reference = this.bindings.referenceOf(name);
    return reference?.kind === 'VariableDeclaration' ? reference : undefined;
  }

  text(span: Span): string {
    return this.unit.file.slice(span);
  }

  at(span: Span): Location {
    return { unit: this.unit, span };
  }
}

type NodesByKind = Map<Node['kind'], Node[]>;

function nodesByKind({ nodes }: Body): NodesByKind {
  const byKind: NodesByKind = new Map();
  for (const node of nodes) append(byKind, node.kind, node);
  return byKind;
}

const uncheckedBlocksIn = (body: Body) => body.all('Block').filter(({ unchecked }) => unchecked);

function parentsIn({ nodes }: Body): Map<Node, Node> {
  const parents = new Map<Node, Node>();
  for (const node of nodes) walk(node, (child) => child === node || (parents.set(child, node) && false));
  return parents;
}

const knownBodies = (_: Program) => new Map<Owner, Body>();

export function bodyOf(program: Program, owner: Owner): Body {
  const known = once(program, knownBodies);
  let body = known.get(owner);
  if (!body) {
    body = new Body(program, owner);
    known.set(owner, body);
  }
  return body;
}

const hasCode = (member: Member | ContractDefinition): member is Owner =>
  (member.kind === 'FunctionDefinition' && member.body !== undefined && !member.damaged) ||
  (member.kind === 'VariableDeclaration' && member.value !== undefined) ||
  (member.kind === 'ContractDefinition' && member.bases.some((base) => base.arguments));

/** All the code of a file that was read whole. */
export function bodiesOf(program: Program, unit: SourceUnit): Body[] {
  const bodies: Body[] = [];
  for (const outer of unit.members) {
    for (const member of outer.kind === 'ContractDefinition' ? [outer, ...outer.members] : [outer])
      if (hasCode(member)) bodies.push(bodyOf(program, member));
  }
  return bodies;
}
