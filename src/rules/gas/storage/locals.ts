import { contains, type Span } from '../../../core/source-file.ts';
import type { Expression, VariableDeclaration } from '../../../syntax/tree.ts';
import { type Body, bare } from '../body.ts';
import { freshLocal } from '../editing/names.ts';

/** The legacy code generator reaches 16 slots down the stack, and expressions need at least two of them. */
const MOST_SLOTS = 14;

export const TOO_DEEP = 'one more local may make the stack too deep';

const capital = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

function camelCase(name: string): string {
  const plain = /[a-z]/.test(name) ? name : name.toLowerCase();
  const joined = plain.split(/[_$]+/).map(capital).join('');
  return joined.replace(/^[A-Z]+?(?=[A-Z][a-z]|[^A-Z]|$)/, (head) => head.toLowerCase()).replace(/^\d*$|^\d+/, 'value');
}

function singular(name: string): string {
  if (/ies$/.test(name)) return name.replace(/ies$/, 'y');
  return /(?:ss|x|ch)es$/.test(name) ? name.slice(0, -2) : name.replace(/(?<=[^sui])s$|(?<=.)(?:Of|List|Map)$/, '');
}

const RESULTS: Record<string, string> = {
  '+': 'sum',
  '-': 'difference',
  '*': 'product',
  '/': 'quotient',
  '%': 'remainder',
};

/** What a person would call its value: `balance` for `_balances[from]`, `poolsLength` for `pools.length`. */
function nounFor(expression: Expression): string {
  const node = bare(expression);
  switch (node.kind) {
    case 'Identifier':
      return camelCase(node.name);
    case 'MemberAccess':
      return node.name === 'length' ? `${nounFor(node.base)}Length` : camelCase(node.name);
    case 'IndexAccess':
      return singular(nounFor(node.base));
    case 'Call':
      if (node.callee.kind === 'TypeExpression' && node.arguments[0]) return nounFor(node.arguments[0]);
      // The name of an arithmetic function says nothing of its result.
      if (node.callee.kind === 'MemberAccess' && /^(?:add|sub|mul|div|mod)$/.test(node.callee.name)) return 'amount';
      return camelCase(nounFor(node.callee).replace(/^get(?=[A-Z])|(?<=.)Of$/, '')).replace(/^keccak256$/, 'hash');
    case 'Binary':
      return RESULTS[node.operator] ?? 'value';
    default:
      return 'value';
  }
}

/** Names the locals of one rewrite. */
export class Locals {
  private readonly names: string[] = [];

  constructor(private readonly body: Body) {}

  /** For `Rewrite.introduces`. Locals of different functions do not clash. */
  get introduces(): string[] {
    const { container, name } = this.body.owner;
    return this.names.map((local) => `${container?.name}.${name}.${local}`);
  }

  get count(): number {
    return this.names.length;
  }

  /** The first of `wanted` that is free. */
  named(...wanted: string[]): string {
    let name = freshLocal(this.body, ...wanted);
    for (let number = 2; this.names.includes(name); number++)
      name = freshLocal(this.body, ...wanted.filter((other) => !this.names.includes(other)), `${wanted[0]}${number}`);
    this.names.push(name);
    return name;
  }

  /** For the value of `expression`, which is `qualifier` if its own noun is taken. */
  holding(expression: Expression, qualifier = 'current'): string {
    const noun = nounFor(expression);
    const plain = qualifier === 'current' && bare(expression).kind !== 'Identifier' ? [noun] : [];
    return this.named(...plain, ...this.kindOf(expression), qualifier + capital(noun), `cached${capital(noun)}`);
  }

  /** A struct can go by the name of its type. */
  private kindOf(expression: Expression): string[] {
    const type = this.body.parentOf(expression) ? this.body.bindings.typeOf(expression) : undefined;
    return type?.kind === 'struct' ? [camelCase(type.definition.name)] : [];
  }
}

/** How many more locals the function can take. */
export function roomForLocals(body: Body): number {
  const { owner, program } = body;
  const slotsOf = (variable: VariableDeclaration) => (variable.location === 'calldata' ? 2 : 1);
  const scopeOf = (variable: VariableDeclaration): Span => {
    const isBlockScoped = variable.role === 'local' && body.compiler.lowest >= 5000;
    const scope = [...body.ancestorsOf(variable)].find(({ kind }) => kind === 'Block' || kind === 'Loop');
    return isBlockScoped && scope ? (scope as Span) : owner;
  };
  const open: { scope: Span; slots: number }[] = [];
  let deepest = 0;
  for (const variable of body.all('VariableDeclaration')) {
    while (open.length > 0 && !contains((open.at(-1) as { scope: Span }).scope, variable)) open.pop();
    const slots = (open.at(-1)?.slots ?? 0) + slotsOf(variable);
    open.push({ scope: scopeOf(variable), slots });
    deepest = Math.max(deepest, slots);
  }
  // A modifier's parameters lie on the stack between the function's parameters and its locals.
  const passed = body.all('Invocation').reduce((sum, invocation) => sum + (invocation.arguments?.length ?? 0), 0);
  return program.semantics.sources.settings?.viaIR ? MOST_SLOTS : MOST_SLOTS - deepest - passed;
}

/** Whether its names mean the same wherever in the function it is written, as long as its locals are in scope. */
export function isNeverShadowed(body: Body, expression: Expression): boolean {
  const declarations = body.all('VariableDeclaration');
  return body
    .all('Identifier', expression)
    .every((name) => declarations.every((other) => other.name !== name.name || other === body.variableOf(name)));
}

export function usesOf(body: Body, variable: VariableDeclaration): Expression[] {
  return body.all('Identifier').filter((name) => name.name === variable.name && body.variableOf(name) === variable);
}

export function isUsedInAssembly(body: Body, variable: VariableDeclaration): boolean {
  return body.all('YulIdentifier').some((name) => body.bindings.yulReferenceOf(name)?.target === variable);
}
