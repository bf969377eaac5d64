import type { FunctionDefinition, Statement, VariableDeclaration, VariableStatement } from '../syntax/tree.ts';
import { bindCall } from './bind-calls.ts';
import { ExpressionBinder, type Locals } from './bind-expressions.ts';
import { YulBinder } from './bind-yul.ts';
import { NONE, ScopeStack } from './collections.ts';
import { mobileType } from './conversions.ts';
import type { Program } from './program.ts';
import { release } from './release.ts';
import { forEachStatement } from './statement-walk.ts';
import { UNKNOWN } from './type-factory.ts';

/** Binds the header and statements of one function, and keeps its scopes. */
export class FunctionBinder implements Locals {
  private readonly scopes = new ScopeStack<VariableDeclaration>();
  private readonly expressions: ExpressionBinder;
  private allLocals: Map<string, VariableDeclaration> | undefined;

  constructor(
    private readonly program: Program,
    private readonly definition: FunctionDefinition,
  ) {
    const place = { unit: definition.unit, container: definition.container };
    this.expressions = new ExpressionBinder(program, place, this);
  }

  bind(): void {
    const { definition, expressions } = this;
    const { names } = this.program;
    for (const parameter of definition.parameters) this.declare(parameter);
    for (const result of definition.returns) this.declare(result);
    for (const path of definition.overrides ?? NONE) names.resolvePath(path, expressions.place, 'type');
    for (const modifier of definition.modifiers) {
      names.resolvePath(modifier.path, expressions.place, 'modifier');
      for (const argument of modifier.arguments ?? NONE) expressions.bind(argument);
    }
    if (!definition.body) return;
    if (this.hasFunctionWideScope()) for (const local of this.locals().values()) this.scopes.declare(local);
    this.statement(definition.body);
  }

  get(name: string): VariableDeclaration | undefined {
    return this.scopes.get(name);
  }

  outOfScope(name: string): VariableDeclaration | undefined {
    return this.expressions.releases.lowest < release(5) ? this.locals().get(name) : undefined;
  }

  private hasFunctionWideScope(): boolean {
    if (this.expressions.releases.highest >= release(5)) return false;
    return !this.definition.unit.pragmas.some(({ name, value }) => name === 'experimental' && value.includes('v0.5.0'));
  }

  private locals(): Map<string, VariableDeclaration> {
    if (this.allLocals) return this.allLocals;
    const locals = new Map<string, VariableDeclaration>();
    const collect = (statement: Statement) => {
      if (statement.kind !== 'VariableStatement') return;
      for (const variable of statement.variables) if (variable) locals.set(variable.name, variable);
    };
    if (this.definition.body) forEachStatement(this.definition.body, collect);
    this.allLocals = locals;
    return locals;
  }

  private declare(variable: VariableDeclaration): void {
    if (variable.typeName?.kind !== 'ElementaryTypeName') this.program.declared.ofVariable(variable);
    if (variable.name) this.scopes.declare(variable);
  }

  private statement(statement: Statement): void {
    const { expressions, scopes } = this;
    const { mark } = scopes;
    switch (statement.kind) {
      case 'ExpressionStatement':
        expressions.bind(statement.expression);
        return;
      case 'VariableStatement':
        this.variables(statement);
        return;
      case 'Block':
        for (const inner of statement.statements) this.statement(inner);
        scopes.leave(mark);
        return;
      case 'If': {
        let branch: Statement | undefined = statement;
        for (; branch?.kind === 'If'; branch = branch.whenFalse) {
          expressions.bind(branch.condition);
          this.statement(branch.whenTrue);
        }
        if (branch) this.statement(branch);
        return;
      }
      case 'Return':
        if (statement.value) expressions.bind(statement.value);
        return;
      case 'Emit':
      case 'Revert':
        expressions.bindings.types[statement.call.id] = bindCall(
          expressions,
          statement.call,
          statement.kind === 'Emit',
        );
        return;
      case 'Loop':
        if (statement.initial) this.statement(statement.initial);
        if (statement.condition) expressions.bind(statement.condition);
        if (statement.step) expressions.bind(statement.step);
        this.statement(statement.body);
        scopes.leave(mark);
        return;
      case 'Try':
        expressions.bind(statement.call);
        for (const clause of statement.clauses) {
          for (const parameter of clause.parameters) this.declare(parameter);
          this.statement(clause.body);
          scopes.leave(mark);
        }
        return;
      case 'Assembly':
        new YulBinder(expressions).block(statement.body);
        return;
    }
  }

  private variables({ variables, value }: VariableStatement): void {
    const type = value ? this.expressions.bind(value) : UNKNOWN;
    for (let index = 0; index < variables.length; index++) {
      const variable = variables[index];
      if (!variable) continue;
      if (!variable.typeName) {
        const components = type.kind === 'tuple' ? type.components : [type];
        // A gap at the start of `var (, x)` stands for any number of values.
        const skipped = variables[0] ? 0 : components.length - variables.length;
        this.program.declared.infer(variable, mobileType(components[index + skipped] ?? UNKNOWN));
      }
      this.declare(variable);
    }
  }
}
