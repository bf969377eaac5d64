import type { Program } from '../../../analysis/program.ts';
import { once } from '../../../core/once.ts';
import { builtinsOf } from '../../../semantics/builtins.ts';
import { NEWEST_RELEASE, release } from '../../../semantics/release.ts';
import { locationOf, mobileType, typeToString } from '../../../semantics/semantics.ts';
import type { Type } from '../../../semantics/types.ts';
import { STRINGS_AND_COMMENTS } from '../../../syntax/comments.ts';
import { keywords } from '../../../syntax/tokens.ts';
import type { ContractDefinition, Member } from '../../../syntax/tree.ts';
import { type Body, bodyOf } from '../body.ts';

/** Reserved for the future, or with a meaning that the tokenizer leaves to later stages. */
const SET_ASIDE =
  'after alias apply auto case copyof default define final hex implements in inline let macro match mutable now null of partial promise reference relocatable sealed sizeof static super supports switch this typedef typeof unicode _';
const reservedWords = (_: Program) => new Set([...keywords().map(([, word]) => word), ...SET_ASIDE.split(' ')]);

const wordsOf = (text: string) => text.match(/[A-Za-z_$][\w$]*/g) ?? [];
const nameOf = (member: Member | ContractDefinition) => (member.kind === 'UsingDirective' ? [] : member.name);

function fileLevelNames({ semantics }: Program): Set<string> {
  return new Set(
    semantics.sources.units.flatMap(({ members, imports }) => [
      ...members.flatMap(nameOf),
      ...imports.flatMap((directive) => [directive, ...(directive.symbols ?? [])]).flatMap(({ alias }) => alias ?? []),
    ]),
  );
}

function isUnreserved(program: Program, name: string): boolean {
  const { globals } = builtinsOf(NEWEST_RELEASE);
  return !once(program, reservedWords).has(name) && !globals.has(name) && !once(program, fileLevelNames).has(name);
}

/** The first of `wanted` that `suits`, or else the first with a number. */
export function firstOf(wanted: readonly string[], suits: (name: string) => boolean): string {
  let name = wanted.find(suits);
  for (let number = 2; name === undefined; number++) name = [`${wanted[0]}${number}`].find(suits);
  return name;
}

/** The first of `wanted`, or else a numbered one, that a new local can have without hiding or meeting any name. */
export function freshLocal(body: Body, ...wanted: string[]): string {
  const { program, owner } = body;
  const used = new Set([
    ...body.nodes.flatMap((node) => {
      if (node.kind === 'Assembly') return wordsOf(body.text(node));
      if (node.kind === 'NamePath') return node.names;
      return node.kind === 'Identifier' || node.kind === 'VariableDeclaration' ? node.name : [];
    }),
    ...(owner.container ? program.semantics.contract(owner.container).linearization : []).flatMap(({ members }) =>
      members.flatMap(nameOf),
    ),
  ]);
  return firstOf(wanted, (name) => isUnreserved(program, name) && !used.has(name));
}

/** The contract, its heirs, and all the bases of any of them: where a new member's name must be free. */
export function relativesOf(program: Program, contract: ContractDefinition): Set<ContractDefinition> {
  return new Set(
    [contract, ...program.heirsOf(contract)].flatMap((member) => program.semantics.contract(member).linearization),
  );
}

function wordsInContract({ owner }: Body): Set<string> {
  return new Set(wordsOf(owner.unit.file.slice(owner).replace(STRINGS_AND_COMMENTS, ' ')));
}

/** Whether a new member of `contract`, or without one a new name at file level, would neither meet nor hide another. */
export function isFreeName(program: Program, contract: ContractDefinition | undefined, name: string): boolean {
  const relatives = contract ? relativesOf(program, contract) : program.contracts.map(({ definition }) => definition);
  return (
    isUnreserved(program, name) &&
    [...relatives].every((relative) => !once(bodyOf(program, relative), wordsInContract).has(name))
  );
}

/** As `freshLocal`, for a new member of `contract`. */
export function freshMember(program: Program, contract: ContractDefinition, ...wanted: string[]): string {
  return firstOf(wanted, (name) => isFreeName(program, contract, name));
}

/**
 * A type as a declaration in `body` writes it, with its data location unless another is given.
 * Undefined if it is unknown, or declared in a file from which this one may not have imported the name.
 */
export function typeText(body: Body, type: Type, location = locationOf(mobileType(type))): string | undefined {
  const name = typeName(body, mobileType(type));
  return name && location ? `${name} ${location}` : name;
}

function typeName(body: Body, type: Type): string | undefined {
  switch (type.kind) {
    case 'bool':
    case 'integer':
    case 'fixedBytes':
    case 'bytes':
    case 'string':
      return typeToString(type);
    case 'address':
      return body.compiler.lowest < release(5) ? 'address' : typeToString(type);
    case 'array': {
      const element = typeName(body, type.element);
      return element && `${element}[${type.length ?? ''}]`;
    }
    case 'mapping': {
      const [key, value] = [typeName(body, type.key), typeName(body, type.value)];
      return key && value && `mapping(${key} => ${value})`;
    }
    case 'struct':
    case 'enum':
    case 'valueType':
    case 'contract': {
      const { container, name } = type.definition;
      const here = body.owner.container;
      if (container && here && body.program.semantics.contract(here).linearization.includes(container)) return name;
      return isInScope(body, container ?? type.definition) ? typeToString(type) : undefined;
    }
    default:
      return undefined;
  }
}

/** Whether a file-level declaration goes by its own name in the body's file. */
function isInScope(
  { program, unit }: Pick<Body, 'program' | 'unit'>,
  declaration: Pick<ContractDefinition, 'name' | 'unit'>,
): boolean {
  const reached = new Set([unit]);
  for (const next of reached) {
    for (const directive of next.imports) {
      const target = program.semantics.sources.imports.get(directive);
      const bringsName = directive.symbols?.some(({ name, alias }) => name === declaration.name && !alias);
      if (target && (bringsName ?? !directive.alias)) reached.add(target);
    }
  }
  return reached.has(declaration.unit);
}
