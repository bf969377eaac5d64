import type { Call, ContractDefinition, Identifier, MemberAccess, VariableDeclaration } from '../syntax/tree.ts';
import type { ExpressionBinder } from './bind-expressions.ts';
import { type BuiltinMeaning, builtinsOf, builtinValue, EVENT_SELECTOR } from './builtins.ts';
import { NONE } from './collections.ts';
import { type Entity, isOverloadable } from './file-scopes.ts';
import { nearestCopy } from './names.ts';
import { release } from './release.ts';
import { withLocation } from './type-factory.ts';
import type { Type } from './types.ts';

/** One thing that a name may stand for, and the way it was reached. */
export type Meaning =
  | BuiltinMeaning
  | {
      /** `qualified` is through a contract's name or a module; `attached` is through `using for`. */
      access: 'plain' | 'qualified' | 'super' | 'external' | 'attached';
      reference: Entity;
      type: Type;
    };

/** All that a plain name may mean. Reports it if that is nothing. */
export function meaningsOfName(binder: ExpressionBinder, { name, start }: Identifier): readonly Meaning[] {
  const { program, place } = binder;
  const local = binder.locals?.get(name);
  const entities = local ? [local] : program.names.lookup(place, name);
  if (entities.length > 0) return meaningsOf(binder, entities, 'plain', start);
  const builtin = binder.builtins.globals.get(name);
  if (builtin) return [builtin];
  if (place.container && (name === 'this' || name === 'super')) {
    return [builtinValue(name, { kind: 'contract', definition: place.container, isSuper: name === 'super' })];
  }
  const outOfScope = binder.locals?.outOfScope(name);
  if (outOfScope) return meaningsOf(binder, [outOfScope], 'plain', start);
  if (!program.names.mayHide(place, name)) program.reportUndeclared(place.unit, start, name);
  return NONE;
}

/** All that a member may mean, given that its base is bound. Reports it if that is nothing. */
export function meaningsOfMember(binder: ExpressionBinder, access: MemberAccess, call?: Call): readonly Meaning[] {
  const { program, place } = binder;
  const { name } = access;
  const base = binder.bindings.typeOf(access.base);
  if (base.kind === 'unknown') return NONE;
  const meanings = nativeMeanings(binder, access, base, call);
  if (base.kind !== 'magic' && base.kind !== 'type' && (call || meanings.length === 0)) {
    for (const reference of program.attachments.find(place, base, name)) {
      meanings.push({ access: 'attached', reference, type: libraryType(binder, reference) });
    }
  }
  if (meanings.length === 0 && !mayBeHidden(binder, base, name)) {
    program.reportMissingMember(place.unit, access.end - name.length, base, name);
  }
  return meanings;
}

function nativeMeanings(binder: ExpressionBinder, access: MemberAccess, base: Type, call: Call | undefined): Meaning[] {
  const { declared, names } = binder.program;
  const { name, start } = access;
  if (base.kind === 'struct') {
    const field = declared.fieldOf(base.definition, name);
    return field
      ? [{ access: 'plain', reference: field, type: withLocation(declared.ofVariable(field), base.location) }]
      : [];
  }
  if (base.kind === 'contract') {
    return base.isSuper
      ? superMeanings(binder, base.definition, name)
      : externalMeanings(binder, base.definition, name);
  }
  if (base.kind === 'module') return meaningsOf(binder, names.membersOf(base.unit, name), 'qualified', start);
  if (base.kind === 'type' && base.of.kind === 'contract') {
    return meaningsOf(binder, names.membersOf(base.of.definition, name), 'qualified', start);
  }
  if (base.kind === 'type' && base.of.kind === 'enum') {
    const value = base.of.definition.values.find((each) => each.name === name);
    return value ? [{ access: 'qualified', reference: value, type: base.of }] : [];
  }
  if (name === 'selector' && binder.bindings.references[access.base.id]?.kind === 'EventDefinition') {
    return [EVENT_SELECTOR];
  }
  if (base.kind === 'function' && (name === 'value' || name === 'gas') && binder.releases.lowest >= release(7))
    return [];
  // Where the release is open, forms that only old compilers take stay valid: `push` with a result, `call` with a list.
  const count = call?.arguments.length;
  const oldForm = name === 'push' || (base.kind === 'address' && call !== undefined && count !== 1);
  const builtin = (oldForm ? builtinsOf(binder.releases.lowest) : binder.builtins).member(base, name, count);
  return builtin ? [builtin] : [];
}

function meaningsOf(
  binder: ExpressionBinder,
  entities: readonly Entity[],
  access: 'plain' | 'qualified',
  offset: number,
): Meaning[] {
  const [first] = entities;
  const repeated =
    first && entities.length > 1 && !isOverloadable(first) && first.kind !== 'SourceUnit' && !first.container;
  const chosen = repeated ? [nearestCopy(first, entities, binder.place.unit, offset)] : entities;
  return chosen.map((reference) => ({
    access,
    reference,
    type: access === 'plain' ? binder.program.declared.ofEntity(reference) : libraryType(binder, reference),
  }));
}

/** From outside its library a public function is a delegate call, which passes nothing in calldata. */
function libraryType({ program: { declared } }: ExpressionBinder, entity: Entity): Type {
  if (entity.kind !== 'FunctionDefinition') return declared.ofEntity(entity);
  const external = entity.container?.form === 'library' ? isPublic(entity) : entity.visibility === 'external';
  return external ? declared.ofExternal(entity) : declared.ofFunction(entity);
}

function externalMeanings(binder: ExpressionBinder, contract: ContractDefinition, name: string): Meaning[] {
  const { names, declared } = binder.program;
  const meanings: Meaning[] = [];
  for (const reference of names.membersOf(contract, name)) {
    if ((reference.kind === 'FunctionDefinition' || reference.kind === 'VariableDeclaration') && isPublic(reference)) {
      meanings.push({ access: 'external', reference, type: declared.ofExternal(reference) });
    }
  }
  const ofAddress = binder.releases.lowest < release(5) && binder.builtins.address.get(name);
  if (ofAddress) meanings.push(ofAddress);
  return meanings;
}

function superMeanings(binder: ExpressionBinder, contract: ContractDefinition, name: string): Meaning[] {
  const { inheritance, declared } = binder.program;
  const implemented: Meaning[] = [];
  const others: Meaning[] = [];
  for (const reference of inheritance.members(inheritance.lineageOf(contract).rest, name)) {
    const isFunction = reference.kind === 'FunctionDefinition';
    if (isFunction && (reference.visibility === 'private' || reference.visibility === 'external')) continue;
    const list = isFunction && reference.body ? implemented : others;
    list.push({ access: 'super', reference, type: declared.ofEntity(reference) });
  }
  return implemented.concat(others);
}

function mayBeHidden({ program, place }: ExpressionBinder, base: Type, name: string): boolean {
  const { names, attachments } = program;
  if (base.kind === 'module') return names.mayHideMember(base.unit, name);
  const owner = base.kind === 'type' ? base.of : base;
  if (owner.kind === 'unknown') return true;
  const declared = owner.kind === 'contract' || owner.kind === 'struct' || owner.kind === 'enum';
  if (declared && names.mayHideMember(owner.definition, name)) return true;
  // A missing base or a damaged file may have held a `using` directive.
  if (place.unit.problems.length > 0 || (place.container && names.mayHideMember(place.container, name))) return true;
  return attachments.mayHide(place, base, name);
}

function isPublic({ visibility }: Pick<VariableDeclaration, 'visibility'>): boolean {
  return visibility === 'public' || visibility === 'external';
}
