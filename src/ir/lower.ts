import { faultOf } from '../core/errors.ts';
import type { Problem } from '../core/result.ts';
import type { Semantics } from '../semantics/model.ts';
import type { FunctionDefinition, Invocation, VariableDeclaration } from '../syntax/tree.ts';
import { walk } from '../syntax/walk.ts';
import { Builder } from './builder.ts';
import { lowerArguments } from './calls.ts';
import { type Context, declared, leaveFunction } from './context.ts';
import { lowerValue } from './expressions.ts';
import type { IrFunction, Lowered, LoweredInvocation, Owner } from './instructions.ts';
import { lowerStatement } from './statements.ts';

const BLOCK_SCOPES = 5000;
const STATIC_CALLS = 5000;
const CHECKED_ARITHMETIC = 8000;

/** Lowers each function, state variable and base list once, on first use. */
export class Lowering {
  private readonly done = new Map<Owner, Lowered>();

  constructor(
    private readonly semantics: Semantics,
    private readonly problems: Problem[],
  ) {}

  of(owner: Owner): Lowered {
    let lowered = this.done.get(owner);
    if (lowered) return lowered;
    try {
      lowered = this.lower(owner);
    } catch (error) {
      const { kind, cause } = faultOf(error);
      const message = `${owner.name || 'this function'} could not be analysed: ${cause}`;
      this.problems.push(owner.unit.file.problem(kind, owner.nameStart, message));
      lowered = { body: undefined, invocations: [], parts: [] };
    }
    this.done.set(owner, lowered);
    return lowered;
  }

  private lower(owner: Owner): Lowered {
    const parts: IrFunction[] = [];
    if (owner.kind === 'VariableDeclaration') {
      if (!owner.value) return { body: undefined, invocations: [], parts };
      const context = this.open(owner, parts);
      context.builder.terminate({ kind: 'return', values: [lowerValue(context, owner.value)], span: owner });
      return { body: context.builder.result, invocations: [], parts };
    }
    if (owner.kind === 'ContractDefinition') {
      return {
        body: undefined,
        invocations: owner.bases.map((base) => this.lowerInvocation(owner, base, parts)),
        parts,
      };
    }
    const invocations = owner.modifiers.map((modifier) => this.lowerInvocation(owner, modifier, parts));
    return { body: this.lowerBody(owner, parts), invocations, parts };
  }

  private open(owner: Owner, parts: IrFunction[]): Context {
    const { semantics } = this;
    const { highest } = semantics.releasesOf(owner.unit);
    const builder = new Builder(owner, owner.name, semantics);
    const context: Context = {
      builder,
      semantics,
      bindings: semantics.bind(owner),
      overflow: highest >= CHECKED_ARITHMETIC ? 'checked' : 'legacy',
      hasStaticCalls: highest >= STATIC_CALLS,
      returns: owner.kind === 'FunctionDefinition' ? owner.returns : [],
      yulFunctions: new Map(),
      parts,
    };
    parts.push(builder.result);
    if (owner.kind === 'FunctionDefinition') {
      for (const [at, parameter] of owner.parameters.entries())
        builder.parameter(parameter, at, semantics.typeOfVariable(parameter));
    }
    return context;
  }

  private lowerBody(definition: FunctionDefinition, parts: IrFunction[]): IrFunction | undefined {
    if (!definition.body) return undefined;
    const context = this.open(definition, parts);
    const declare = (variable: VariableDeclaration) =>
      context.builder.write(variable, declared(context, 'default', variable, variable));
    definition.returns.forEach(declare);
    if (this.semantics.releasesOf(definition.unit).lowest < BLOCK_SCOPES) {
      walk(definition.body, (node) => {
        if (node.kind === 'VariableDeclaration' && node.role === 'local') declare(node);
      });
    }
    lowerStatement(context, definition.body);
    leaveFunction(context, { start: definition.end - 1, end: definition.end });
    return context.builder.result;
  }

  private lowerInvocation(owner: Owner, invocation: Invocation, parts: IrFunction[]): LoweredInvocation {
    const target = this.semantics.bind(owner).referenceOf(invocation.path);
    if (!invocation.arguments?.length) return { invocation, target, arguments: undefined };
    const context = this.open(owner, parts);
    const values = lowerArguments(
      context,
      invocation.arguments,
      target?.kind === 'FunctionDefinition' ? target.parameters : [],
    );
    context.builder.terminate({ kind: 'return', values, span: invocation });
    return { invocation, target, arguments: context.builder.result };
  }
}
