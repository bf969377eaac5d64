import type {
  Binary,
  Call,
  Expression,
  FunctionDefinition,
  Identifier,
  MemberAccess,
  NamePath,
  SourceUnit,
  Unary,
  YulIdentifier,
} from '../syntax/tree.ts';
import type { Bindings, CallBinding, CallTarget, Reference, YulReference } from './model.ts';
import { UNKNOWN } from './type-factory.ts';
import type { Type } from './types.ts';

export const UNKNOWN_TARGET: CallTarget = { kind: 'unknown' };

/** A call with no receiver, options or known target. */
export function plainBinding(call: Call): CallBinding {
  return {
    target: UNKNOWN_TARGET,
    callee: call.callee,
    receiver: undefined,
    arguments: call.arguments,
    value: undefined,
    gas: undefined,
    salt: undefined,
  };
}

/** The facts about one unit's nodes, in arrays by node id. */
export class UnitBindings implements Bindings {
  readonly types: (Type | undefined)[];
  /** For an operator, the function behind it. */
  readonly references: (Reference | undefined)[];
  readonly calls: (CallBinding | undefined)[];
  private yulReferences: (YulReference | undefined)[] | undefined;

  constructor({ idCount }: SourceUnit) {
    this.types = new Array(idCount);
    this.references = new Array(idCount);
    this.calls = new Array(idCount);
  }

  typeOf(expression: Expression): Type {
    return this.types[expression.id] ?? UNKNOWN;
  }

  referenceOf(name: Identifier | MemberAccess | NamePath): Reference | undefined {
    return this.references[name.id];
  }

  callOf(call: Call): CallBinding {
    return this.calls[call.id] ?? plainBinding(call);
  }

  operatorOf(expression: Unary | Binary): FunctionDefinition | undefined {
    const reference = this.references[expression.id];
    return reference?.kind === 'FunctionDefinition' ? reference : undefined;
  }

  yulReferenceOf(name: YulIdentifier): YulReference | undefined {
    return this.yulReferences?.[name.id];
  }

  setYulReference(name: YulIdentifier, reference: YulReference): void {
    this.yulReferences ??= new Array(this.types.length);
    this.yulReferences[name.id] = reference;
  }
}
