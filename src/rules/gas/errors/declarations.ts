import type { Program } from '../../../analysis/program.ts';
import { once } from '../../../core/once.ts';
import { release, typeToString } from '../../../semantics/semantics.ts';
import type { ContractDefinition, ErrorDefinition, SourceUnit } from '../../../syntax/tree.ts';
import type { Edit } from '../../rewrite.ts';
import type { Body } from '../body.ts';
import { insert } from '../editing/edits.ts';
import { afterTrailingComment } from '../editing/indentation.ts';
import { addFirstMember, addMemberAfter } from '../editing/members.ts';
import { firstOf, isFreeName, relativesOf } from '../editing/names.ts';
import { isCompiled, userBodies } from '../mentions.ts';
import { textOf } from './messages.ts';
import { errorName } from './wording.ts';

export const CUSTOM_ERRORS = release(8, 4);
export const TOO_OLD = 'the pragma allows compilers before 0.8.4, which have no custom errors';

export interface Parameter {
  type: string;
  name: string;
}

/** An error that `body` can name once `shared` is made. */
export interface Declared {
  name: string;
  shared: Edit[];
}

/** For each name that a string would give an error, the contracts whose code has that string, in the order of the sources. */
function claimsOf(program: Program): Map<string, Set<ContractDefinition>> {
  const claims = new Map<string, Set<ContractDefinition>>();
  for (const body of userBodies(program)) {
    const { container } = body.owner;
    if (container?.form !== 'contract' || body.owner.kind !== 'FunctionDefinition' || !isCompiled(body)) continue;
    for (const argument of body.all('Call').flatMap((call) => call.arguments.at(-1) ?? [])) {
      const text = textOf(body, argument);
      if (!text) continue;
      const { name } = errorName(text);
      claims.set(name, (claims.get(name) ?? new Set()).add(container));
    }
  }
  return claims;
}

/** The furthest base that has the same message, so that heirs share its declaration. */
function homeOf(program: Program, contract: ContractDefinition, name: string): ContractDefinition {
  const claims = once(program, claimsOf).get(name);
  return program.semantics.contract(contract).linearization.findLast((base) => claims?.has(base)) ?? contract;
}

/** Two bases of one heir cannot both declare a name, so the first of them keeps it. */
function isClaimed(program: Program, home: ContractDefinition, name: string): boolean {
  const relatives = relativesOf(program, home);
  const claims = [...(once(program, claimsOf).get(name) ?? [])];
  const first = claims.find((other) => relatives.has(other) && homeOf(program, other, name) === other);
  return first !== undefined && first !== home;
}

const errorsIn = ({ members }: Pick<SourceUnit, 'members'>) =>
  members.filter((member) => member.kind === 'ErrorDefinition');

function visibleErrors({ program, owner, unit }: Body): ErrorDefinition[] {
  const bases = owner.container ? program.semantics.contract(owner.container).linearization : [];
  return [...bases, unit].flatMap(errorsIn);
}

function declare(unit: SourceUnit, home: ContractDefinition | undefined, lines: string[]): Edit[] {
  const last = errorsIn(home ?? unit).at(-1);
  if (last) return [addMemberAfter(last, lines, true)];
  if (home) return addFirstMember(home, lines);
  const directives = [...unit.pragmas, ...unit.imports].filter(({ end }) => end < (unit.members[0]?.start ?? 0));
  const end = Math.max(0, ...directives.map((directive) => afterTrailingComment(unit, directive.end)));
  return [insert(unit, end, end > 0 ? `\n\n${lines.join('\n')}` : `${lines.join('\n')}\n\n`)];
}

/** Finds or declares the error for a message. Where its name cannot say all of that, a comment keeps the text. */
export function errorFor(body: Body, message: string, parameters: Parameter[] = []): Declared {
  const { program, unit } = body;
  const { container } = body.owner;
  const { name: wanted, isWhole } = errorName(message);
  const home = container && homeOf(program, container, wanted);
  const types = parameters.map(({ type }) => type).join();
  const isDeclared = (name: string) =>
    visibleErrors(body).some(
      (error) =>
        error.name === name &&
        error.parameters.map((parameter) => typeToString(program.semantics.typeOfVariable(parameter))).join() === types,
    );
  const isContested = home !== undefined && isClaimed(program, home, wanted);
  const [suffixed, prefixed] = [`${wanted}Error`, `${home?.name ?? ''}${wanted}`];
  const name = isDeclared(wanted)
    ? wanted
    : firstOf(
        isContested ? [prefixed] : [wanted, suffixed, prefixed],
        (candidate) => isDeclared(candidate) || isFreeName(program, home, candidate),
      );
  if (isDeclared(name)) return { name, shared: [] };
  // The compiler takes `@` in documentation for a tag, and rejects unbalanced marks of direction anywhere.
  const comment = `${message.includes('@') ? '//' : '///'} ${message.replace(/[\s\p{C}]+/gu, ' ').trim()}`;
  const declaration = `error ${name}(${parameters.map((parameter) => `${parameter.type} ${parameter.name}`).join(', ')});`;
  return { name, shared: declare(home?.unit ?? unit, home, isWhole ? [declaration] : [comment, declaration]) };
}
