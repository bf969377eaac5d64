import type { Span } from '../core/source-file.ts';
import type { Owner } from '../ir/instructions.ts';
import { firstFrom } from '../semantics/collections.ts';
import type { Bindings } from '../semantics/model.ts';
import { isStorageReference, locationOf, release } from '../semantics/semantics.ts';
import { UINT256 } from '../semantics/type-factory.ts';
import type {
  Assignment,
  Binary,
  Call,
  Expression,
  FunctionDefinition,
  Identifier,
  IndexAccess,
  Invocation,
  MemberAccess,
  SourceUnit,
  Unary,
  VariableDeclaration,
} from '../syntax/tree.ts';
import { type Node, walk } from '../syntax/walk.ts';
import { ASSEMBLY_EFFECTS, BUILTIN_EFFECTS, OPCODE_EFFECTS } from './builtin-effects.ts';
import { Effect, Footprint } from './footprint.ts';
import type { Footprints } from './footprints.ts';
import type { Region } from './region.ts';

/** What one node does itself, once its operands are evaluated. A store belongs to its assignment, not to its target. */
export interface Action {
  node: Exclude<Node, SourceUnit>;
  readonly footprint: Footprint;
}

const FAILS = Effect.Reverts | Effect.Jumps;
const OVERFLOWING = new Set(['+', '-', '*', '**', '++', '--']);

const startOf = ({ node }: Action) => node.start;

/** A call or a modifier. The code behind it is looked at only if someone asks. */
class Entry implements Action {
  private known: Footprint | undefined;

  constructor(
    readonly node: Call | Invocation,
    private readonly workOut: () => Footprint,
  ) {}

  get footprint(): Footprint {
    this.known ??= this.workOut();
    return this.known;
  }
}

/** The actions of one function, initial value or list of base arguments. */
export class Actions {
  /** Parents first, and otherwise by their start. */
  readonly all: Action[] = [];
  private readonly bindings: Bindings;
  private readonly reassigned = new Set<VariableDeclaration>();
  private readonly initialValues = new Map<VariableDeclaration, Expression>();
  /** Expressions that only name storage: containers, targets of `=`, and what a pointer is aimed at. */
  private readonly unread = new Set<Expression>();
  private uncheckedUntil = 0;

  constructor(
    private readonly footprints: Footprints,
    private readonly owner: Owner,
  ) {
    this.bindings = footprints.program.semantics.bind(owner);
    const nodes: Action['node'][] = [];
    for (const root of owner.kind === 'ContractDefinition' ? owner.bases : [owner])
      walk(root, (node) => node.kind === 'SourceUnit' || nodes.push(node));
    nodes.sort((first, second) => first.start - second.start || second.end - first.end);
    for (const node of nodes) this.noteAssignments(node);
    for (const node of nodes) {
      if (node.kind === 'Call') this.notePointers(node);
      if (node.kind === 'Call' || node.kind === 'Invocation') {
        this.all.push(new Entry(node, () => (node.kind === 'Call' ? this.ofCall(node) : this.ofInvocation(node))));
        continue;
      }
      const footprint = this.footprintOf(node);
      if (footprint) this.all.push({ node, footprint });
    }
  }

  /** Those that start from `start` up to `end`, wherever they end. */
  startingIn({ start, end }: Span): Action[] {
    return this.all.slice(firstFrom(this.all, startOf, start), firstFrom(this.all, startOf, end));
  }

  within(span: Span): Action[] {
    return this.startingIn(span).filter(({ node }) => node.end <= span.end);
  }

  /** Whether a local or parameter is given a value anywhere but in its declaration. */
  isReassigned(variable: VariableDeclaration): boolean {
    return this.reassigned.has(variable);
  }

  /** False for an expression that names storage or call data without loading it. */
  isRead(expression: Expression): boolean {
    return !this.unread.has(expression);
  }

  /** Undefined for anything that is not in storage. */
  regionOf(expression: Expression): Region | undefined {
    const type = this.bindings.typeOf(expression);
    const variable = this.variableOf(expression);
    if (variable?.role === 'state') {
      const isStored = variable.mutability === 'mutable' || variable.mutability === 'transient';
      return isStored ? this.footprints.regionOfVariable(variable) : undefined;
    }
    if (expression.kind === 'MemberAccess' || expression.kind === 'IndexAccess') {
      if (!isStorageReference(this.bindings.typeOf(expression.base))) return undefined;
      if (expression.kind === 'MemberAccess' && !variable && !this.isLength(expression)) return undefined;
      return this.regionOf(expression.base)?.child(expression.kind === 'IndexAccess' ? '[]' : expression.name, type);
    }
    if (!isStorageReference(type)) return undefined;
    const origin = variable && !this.reassigned.has(variable) ? this.initialValues.get(variable) : undefined;
    const isResolved = origin && origin.end <= expression.start;
    return (isResolved ? this.regionOf(origin) : undefined) ?? this.footprints.regionOfPointer(type);
  }

  /** Not for `other.total`, which is a getter. */
  private variableOf(expression: Expression): VariableDeclaration | undefined {
    if (expression.kind !== 'Identifier' && expression.kind !== 'MemberAccess') return undefined;
    if (expression.kind === 'MemberAccess' && this.bindings.typeOf(expression.base).kind === 'contract')
      return undefined;
    const reference = this.bindings.referenceOf(expression);
    return reference?.kind === 'VariableDeclaration' ? reference : undefined;
  }

  /** Before 0.5 a storage pointer may be used without a value, and then aims at slot 0. */
  private isStray(variable: VariableDeclaration): boolean {
    const isUnset = variable.role === 'return' || (variable.role === 'local' && !this.initialValues.has(variable));
    return isUnset && this.footprints.program.semantics.releasesOf(this.owner.unit).lowest < release(5);
  }

  private isLength(member: MemberAccess): boolean {
    const reference = this.bindings.referenceOf(member);
    return reference?.kind === 'Builtin' && reference.name === 'array.length';
  }

  private noteAssignments(node: Node): void {
    if (node.kind === 'VariableStatement' && node.value && node.variables.length === 1 && node.variables[0])
      this.initialValues.set(node.variables[0], node.value);
    for (const variable of targetsOf(node).flatMap((target) => this.variableOf(target) ?? []))
      this.reassigned.add(variable);
    for (const name of node.kind === 'YulAssignment' ? node.targets : []) {
      const target = this.bindings.yulReferenceOf(name)?.target;
      if (target?.kind === 'VariableDeclaration') this.reassigned.add(target);
    }
  }

  private footprintOf(node: Action['node']): Footprint | undefined {
    switch (node.kind) {
      case 'Identifier':
      case 'MemberAccess':
      case 'IndexAccess':
        return this.ofAccess(node);
      case 'Assignment':
      case 'Unary':
      case 'Binary':
        return this.ofOperation(node);
      case 'VariableDeclaration': {
        const footprint = new Footprint();
        footprint.addAssignment(node);
        const value = this.initialValues.get(node);
        if (value && node.location === 'storage') this.unread.add(value);
        return footprint;
      }
      case 'Block':
        if (node.unchecked) this.uncheckedUntil = node.end;
        return undefined;
      case 'Loop':
        // It may never end for values that an earlier test keeps away from it.
        return new Footprint(FAILS);
      case 'If':
      case 'Conditional':
        return new Footprint(Effect.Jumps);
      case 'Return':
      case 'Break':
      case 'Continue':
        return new Footprint(Effect.Leaves | Effect.Jumps);
      case 'Slice':
      case 'Throw':
      case 'Revert':
        return new Footprint(FAILS);
      case 'Placeholder':
        return new Footprint(Effect.Unknown | FAILS);
      case 'Assembly':
        return new Footprint(ASSEMBLY_EFFECTS);
      case 'YulIdentifier': {
        const target = this.bindings.yulReferenceOf(node)?.target;
        const footprint = new Footprint(target ? 0 : OPCODE_EFFECTS.get(node.name));
        if (target?.kind === 'VariableDeclaration') footprint.addUse(target);
        if (target?.kind === 'VariableDeclaration' && this.reassigned.has(target)) footprint.addAssignment(target);
        return footprint;
      }
      default:
        return undefined;
    }
  }

  private ofAccess(node: Identifier | MemberAccess | IndexAccess): Footprint {
    const { bindings } = this;
    const footprint = new Footprint();
    const variable = this.variableOf(node);
    const region = this.regionOf(node);
    if (region && this.isRead(node)) footprint.addRead(region);
    if (region?.variable?.mutability === 'transient') footprint.effects |= Effect.Volatile;
    if (variable && variable.role !== 'field' && (variable.role !== 'state' || variable.mutability === 'immutable'))
      footprint.addUse(variable);
    if (variable && locationOf(bindings.typeOf(node)) === 'memory') footprint.effects |= Effect.ReadsMemory;
    if (node.kind !== 'IndexAccess') {
      const reference = bindings.referenceOf(node);
      if (reference?.kind === 'Builtin' && bindings.typeOf(node).kind !== 'function')
        footprint.effects |= BUILTIN_EFFECTS.get(reference.name) ?? 0;
      else if (!reference && bindings.typeOf(node).kind === 'unknown') footprint.effects |= Effect.Unknown;
    }
    if (variable && region && this.isStray(variable)) footprint.effects |= Effect.Unknown;
    // An array or struct in call data is validated when it is copied or encoded.
    const type = bindings.typeOf(node);
    const isComposite = type.kind === 'array' || type.kind === 'struct';
    if (isComposite && type.location === 'calldata' && this.isRead(node)) footprint.effects |= FAILS;
    if (node.kind === 'Identifier') return footprint;
    const container = bindings.typeOf(node.base);
    if (region || locationOf(container) === 'calldata') this.unread.add(node.base);
    if (node.kind === 'MemberAccess') {
      // A field of call data is validated when it is read.
      if (variable && locationOf(container) === 'calldata') footprint.effects |= FAILS;
    } else if (container.kind !== 'mapping' && container.kind !== 'type') {
      footprint.effects |= FAILS;
      const length = region && this.regionOf(node.base)?.child('length', UINT256);
      if (length) footprint.addRead(length);
    }
    return footprint;
  }

  private ofOperation(node: Assignment | Unary | Binary): Footprint {
    const defined = node.kind === 'Assignment' ? undefined : this.bindings.operatorOf(node);
    if (defined) return this.ofTargets([defined]);
    const footprint = new Footprint(this.effectsOfOperator(node));
    for (const target of targetsOf(node)) {
      if (node.operator === undefined || node.operator === 'delete') this.unread.add(target);
      const variable = this.variableOf(target);
      // Before 0.6 an array is resized by assigning its length.
      const written = target.kind === 'MemberAccess' && this.isLength(target) ? target.base : target;
      const isLocal = target.kind === 'Identifier' && variable?.role !== 'state';
      const region = isLocal ? undefined : this.regionOf(written);
      if (region) footprint.addWrite(region);
      else if (variable && variable.role !== 'field') footprint.addAssignment(variable);
      else footprint.effects |= this.bindings.typeOf(target).kind === 'unknown' ? Effect.Unknown : Effect.WritesMemory;
    }
    return footprint;
  }

  private effectsOfOperator(node: Assignment | Unary | Binary): number {
    const { operator = '' } = node;
    if (operator === '&&' || operator === '||') return Effect.Jumps;
    if (this.bindings.typeOf(node).kind === 'rational') return 0;
    const isUnchecked = node.start < this.uncheckedUntil;
    if (node.kind !== 'Unary' && (operator === '/' || operator === '%')) {
      const divisor = this.bindings.typeOf(node.kind === 'Binary' ? node.right : node.value);
      if (divisor.kind === 'rational' && divisor.numerator > 0n) return Effect.Jumps;
      return FAILS | (isUnchecked ? Effect.Wraps : 0);
    }
    if (!OVERFLOWING.has(operator)) return 0;
    if (isUnchecked) return Effect.Wraps;
    return this.footprints.program.semantics.releasesOf(this.owner.unit).highest >= release(8) ? FAILS : 0;
  }

  private notePointers(call: Call): void {
    const { target, arguments: values } = this.bindings.callOf(call);
    if (target.kind !== 'internal') return;
    for (const [index, value] of values.entries())
      if (target.definition.parameters[index]?.location === 'storage') this.unread.add(value);
  }

  private ofInvocation({ path }: Invocation): Footprint {
    const definition = this.bindings.referenceOf(path);
    if (definition?.kind === 'ContractDefinition') return new Footprint();
    if (definition?.kind !== 'FunctionDefinition') return this.ofTargets(undefined);
    const lookup = path.names.length > 1 ? 'static' : 'virtual';
    return this.ofTargets(this.footprints.targets({ definition, lookup }, this.owner));
  }

  private ofCall(call: Call): Footprint {
    const { target, receiver } = this.bindings.callOf(call);
    const { semantics } = this.footprints.program;
    switch (target.kind) {
      case 'internal': {
        const { container, visibility } = target.definition;
        const footprint = this.ofTargets(this.footprints.targets(target, this.owner));
        const isLinked = container?.form === 'library' && (visibility === 'public' || visibility === 'external');
        if (isLinked) footprint.effects |= Effect.Volatile | FAILS;
        // The caller may copy all that a returned pointer is aimed at.
        const returned = this.isRead(call) && this.regionOf(call);
        if (returned) footprint.addRead(returned);
        return footprint;
      }
      case 'external': {
        const { definition } = target;
        const isView =
          definition.kind === 'VariableDeclaration' ||
          definition.mutability === 'view' ||
          definition.mutability === 'pure';
        const isStatic = isView && semantics.releasesOf(this.owner.unit).lowest >= release(5);
        return new Footprint(FAILS | (isStatic ? Effect.Queries : Effect.Calls));
      }
      case 'builtin': {
        const footprint = new Footprint(BUILTIN_EFFECTS.get(target.name));
        const array = receiver && target.name.startsWith('array.') ? this.regionOf(receiver) : undefined;
        if (array) footprint.addWrite(array);
        return footprint;
      }
      case 'conversion':
        return new Footprint(this.bindings.typeOf(call).kind === 'enum' ? FAILS : 0);
      case 'event':
        return new Footprint(Effect.Logs);
      case 'creation':
        return new Footprint(FAILS | Effect.Calls);
      case 'allocation':
        return new Footprint(FAILS);
      case 'struct':
      case 'error':
        return new Footprint();
      default:
        return this.ofTargets(undefined);
    }
  }

  private ofTargets(targets: FunctionDefinition[] | undefined): Footprint {
    const footprint = new Footprint(targets ? 0 : Effect.Unknown | FAILS);
    for (const target of targets ?? []) footprint.add(this.footprints.ofFunction(target));
    return footprint;
  }
}

/** What an assignment, `++`, `--` or `delete` changes, with tuples opened. */
export function targetsOf(node: Node): Expression[] {
  const open = (target: Expression | undefined): Expression[] =>
    target?.kind === 'Tuple' ? target.components.flatMap(open) : target ? [target] : [];
  if (node.kind === 'Assignment') return open(node.target);
  const changes = node.kind === 'Unary' && ['++', '--', 'delete'].includes(node.operator);
  return changes ? open(node.operand) : [];
}
