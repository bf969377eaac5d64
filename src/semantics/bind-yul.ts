import type {
  VariableDeclaration,
  YulBlock,
  YulFunction,
  YulIdentifier,
  YulStatement,
  YulVariable,
} from '../syntax/tree.ts';
import type { ExpressionBinder } from './bind-expressions.ts';
import { ScopeStack } from './collections.ts';
import type { YulReference } from './model.ts';
import { release } from './release.ts';

const SUFFIXES = ['slot', 'offset', 'length', 'selector', 'address'] as const;

/** Before 0.6 these may go without parentheses, and then win over a Solidity variable of the same name. */
const BARE_OPCODES = new Set([
  'address',
  'calldatasize',
  'caller',
  'callvalue',
  'codesize',
  'coinbase',
  'difficulty',
  'gas',
  'gaslimit',
  'gasprice',
  'msize',
  'number',
  'origin',
  'pc',
  'returndatasize',
  'timestamp',
]);

/** Binds the names in one assembly block. */
export class YulBinder {
  private readonly scopes = new ScopeStack<YulVariable | YulFunction>();

  constructor(private readonly solidity: ExpressionBinder) {}

  block(block: YulBlock): void {
    const { mark } = this.scopes;
    this.statements(block);
    this.scopes.leave(mark);
  }

  private statements({ statements }: YulBlock): void {
    for (const statement of statements) if (statement.kind === 'YulFunction') this.scopes.declare(statement);
    for (const statement of statements) this.statement(statement);
  }

  private statement(statement: YulStatement): void {
    const { scopes } = this;
    const { mark } = scopes;
    switch (statement.kind) {
      case 'YulCall': {
        const target = scopes.get(statement.callee.name);
        if (target?.kind === 'YulFunction') {
          this.solidity.bindings.setYulReference(statement.callee, { target, suffix: undefined });
        }
        for (const argument of statement.arguments) this.statement(argument);
        return;
      }
      case 'YulIdentifier':
        this.identifier(statement);
        return;
      case 'YulLet':
        if (statement.value) this.statement(statement.value);
        for (const variable of statement.variables) scopes.declare(variable);
        return;
      case 'YulAssignment':
        if (statement.value) this.statement(statement.value);
        for (const target of statement.targets) this.identifier(target);
        return;
      case 'YulBlock':
        this.block(statement);
        return;
      case 'YulIf':
        this.statement(statement.condition);
        this.block(statement.body);
        return;
      case 'YulSwitch':
        this.statement(statement.subject);
        for (const { body } of statement.cases) this.block(body);
        return;
      case 'YulFor':
        this.statements(statement.initial);
        this.statement(statement.condition);
        this.block(statement.step);
        this.block(statement.body);
        scopes.leave(mark);
        return;
      case 'YulFunction':
        for (const variable of statement.parameters) scopes.declare(variable);
        for (const variable of statement.returns) scopes.declare(variable);
        this.block(statement.body);
        scopes.leave(mark);
        return;
    }
  }

  private identifier(identifier: YulIdentifier): void {
    const reference = this.resolve(identifier.name);
    if (reference) this.solidity.bindings.setYulReference(identifier, reference);
  }

  private resolve(name: string): YulReference | undefined {
    const own = this.scopes.get(name);
    if (own) return { target: own, suffix: undefined };
    if (this.solidity.releases.highest < release(6) && BARE_OPCODES.has(name)) return undefined;
    const whole = this.variable(name);
    if (whole) return { target: whole, suffix: undefined };
    const suffix = SUFFIXES.find((each) => name.endsWith(each));
    if (!suffix) return undefined;
    const split = name.length - suffix.length - 1;
    const target = name[split] === '.' || name[split] === '_' ? this.variable(name.slice(0, split)) : undefined;
    return target && { target, suffix };
  }

  private variable(name: string): VariableDeclaration | undefined {
    const { locals, program, place } = this.solidity;
    return (
      locals?.get(name) ?? program.names.lookup(place, name).find((entity) => entity.kind === 'VariableDeclaration')
    );
  }
}
