import type { Program } from '../../../analysis/program.ts';
import { once } from '../../../core/once.ts';
import { release } from '../../../semantics/semantics.ts';
import { withoutComments } from '../../../syntax/comments.ts';
import type { Call, Expression, FunctionDefinition, Statement, VariableDeclaration } from '../../../syntax/tree.ts';
import { type Body, bare, bodyOf } from '../body.ts';
import { isExternal } from '../mentions.ts';

export type Operator = '+' | '-' | '*' | '/' | '%';

/** A function that gives the result of one operator, and reverts exactly when the checked operator would. */
export interface Wrapper {
  operator: Operator;
  /** It reverts with the operator's own panic, and not with a message. */
  panics: boolean;
}

/** The conditions that hold exactly when the operation succeeds, over the parameters `a` and `b`. */
const GUARDS: Record<Operator, string[]> = {
  '+': ['((a+b)>=a)', '((a+b)>=b)', '(a<=(a+b))', '(b<=(a+b))'],
  '-': ['(b<=a)', '(a>=b)', '((a-b)<=a)'],
  '*': ['(((a*b)/a)==b)', '((a==0)||(((a*b)/a)==b))', '((b==0)||(((a*b)/b)==a))'],
  '/': ['(b>0)', '(b!=0)'],
  '%': ['(b>0)', '(b!=0)'],
};
const OPERATION = /^\(a([-+*/%])b\)$/;
const DEEPEST = 8;

/** Runs a short function on the names `a` and `b`, and keeps what it checks and computes. */
class Reading {
  readonly guards: string[] = [];
  readonly operations = new Set<string>();
  result: string | undefined;
  isChecked = false;
  /** A guard comes before the checked operation, so it is the one to fail. */
  isGuardedFirst = false;
  skipsZero = false;
  /** It, or the function that it hands on to, has an `unchecked` block. */
  isWrapping = false;
  private readonly values = new Map<VariableDeclaration | undefined, string>();

  run(
    body: Body,
    { parameters, returns, body: block, modifiers, virtual }: FunctionDefinition,
    depth: number,
  ): boolean {
    const [a, b] = parameters;
    const isWord = (variable: VariableDeclaration | undefined) => {
      const type = variable && body.program.semantics.typeOfVariable(variable);
      return type?.kind === 'integer' && type.bits === 256 && !type.signed;
    };
    const locals = body.all('VariableDeclaration').filter(({ role }) => role === 'local');
    if (!block || virtual || modifiers.length > 0 || returns.length !== 1 || depth > 1) return false;
    if (![a, b, ...returns, ...locals].every(isWord)) return false;
    this.isWrapping ||= body.all('Block').some(({ unchecked }) => unchecked);
    this.values.set(a, 'a').set(b, 'b');
    if (!this.step(body, block, depth)) return false;
    this.result ??= this.values.get(returns[0]);
    return true;
  }

  private step(body: Body, statement: Statement, depth: number): boolean {
    if (this.result) return false;
    switch (statement.kind) {
      case 'Block':
        return statement.statements.every((inner) => this.step(body, inner, depth));
      case 'VariableStatement': {
        const value = statement.value ? this.value(body, statement.value) : '';
        this.values.set(statement.variables[0], value);
        return OPERATION.test(value);
      }
      case 'If':
        this.skipsZero =
          !statement.whenFalse && this.guards.length === 0 && this.value(body, statement.condition) === '(a==0)';
        return this.skipsZero && /^\{?\s*return\s+0\s*;\s*\}?$/.test(withoutComments(body.text(statement.whenTrue)));
      case 'Return':
        return statement.value !== undefined && this.finish(body, bare(statement.value), depth);
      case 'ExpressionStatement':
        return this.perform(body, statement.expression);
      default:
        return false;
    }
  }

  private perform(body: Body, expression: Expression): boolean {
    if (expression.kind !== 'Call')
      return expression.kind === 'Assignment' && OPERATION.test(this.value(body, expression));
    const { target } = body.bindings.callOf(expression);
    const [condition, message] = expression.arguments;
    if (target.kind !== 'builtin' || !/^(?:require|assert)$/.test(target.name) || !condition) return false;
    this.guards.push(this.value(body, condition));
    this.isGuardedFirst ||= !this.isChecked;
    return !message || message.kind === 'Literal' || message.kind === 'Identifier';
  }

  private finish(body: Body, value: Expression, depth: number): boolean {
    const { target, arguments: values = [] } = value.kind === 'Call' ? body.bindings.callOf(value) : {};
    if (target?.kind !== 'internal') {
      this.result = this.value(body, value);
      return true;
    }
    const [a, b, ...others] = values;
    const isHandedOn = a && b && this.value(body, a) === 'a' && this.value(body, b) === 'b';
    const { definition } = target;
    return (
      !!isHandedOn &&
      others.every(({ kind }) => kind === 'Literal') &&
      this.run(bodyOf(body.program, definition), definition, depth + 1)
    );
  }

  /** A `?` stands for what it cannot follow. */
  private value(body: Body, expression: Expression, depth = 0): string {
    const node = bare(expression);
    if (node.kind === 'Literal') return node.text === '0' ? '0' : '?';
    if (node.kind === 'Identifier') return this.values.get(body.variableOf(node)) ?? '?';
    if (node.kind === 'Assignment' && !node.operator && body.variableOf(node.target)?.role === 'return') {
      const value = this.value(body, node.value, depth + 1);
      this.values.set(body.variableOf(node.target), value);
      return value;
    }
    if (node.kind !== 'Binary' || depth > DEEPEST) {
      this.operations.add('?');
      return '?';
    }
    const text = `(${this.value(body, node.left, depth + 1)}${node.operator}${this.value(body, node.right, depth + 1)})`;
    if (node.operator in GUARDS || node.operator === '**') {
      this.operations.add(text);
      this.isChecked ||= !body.isUnchecked(node) || node.operator === '/' || node.operator === '%';
    }
    return text;
  }
}

function readWrapper(body: Body): Wrapper | undefined {
  const { owner } = body;
  if (owner.kind !== 'FunctionDefinition' || owner.parameters.length !== 2 || owner.damaged || isExternal(owner))
    return undefined;
  const reading = new Reading();
  if (body.compiler.lowest < release(8) || !reading.run(body, owner, 0)) return undefined;
  const { result = '', guards, operations, isChecked, isGuardedFirst, skipsZero, isWrapping } = reading;
  const operator = OPERATION.exec(result)?.[1] as Operator | undefined;
  if (!operator || (skipsZero && operator !== '*')) return undefined;
  const allowed = GUARDS[operator].slice(operator === '*' && !skipsZero ? 1 : 0);
  const isExplained = (text: string) => text === result || guards.some((guard) => guard.includes(text));
  if (!guards.every((guard) => allowed.includes(guard)) || ![...operations].every(isExplained)) return undefined;
  if (guards.length === 0 && (!isChecked || (isWrapping && operator !== '/' && operator !== '%'))) return undefined;
  return { operator, panics: guards.length === 0 || (!isGuardedFirst && !isWrapping) };
}

const wrapperIn = (program: Program, definition: FunctionDefinition) => once(bodyOf(program, definition), readWrapper);

/** What a call does, if it is one to SafeMath or its like, whatever that is named. */
export function wrapperCalled(body: Body, call: Call): Wrapper | undefined {
  const { target } = body.bindings.callOf(call);
  return target.kind === 'internal' ? wrapperIn(body.program, target.definition) : undefined;
}
