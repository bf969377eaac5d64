import type { ContractDefinition, Declaration, NamePath, SourceUnit } from '../syntax/tree.ts';
import { NONE } from './collections.ts';
import type { Entity } from './file-scopes.ts';
import type { Program } from './program.ts';

/** Where a name is written. */
export interface Place {
  unit: SourceUnit;
  container: ContractDefinition | undefined;
}

const TYPE_KINDS: Entity['kind'][] = [
  'ContractDefinition',
  'StructDefinition',
  'EnumDefinition',
  'ValueTypeDefinition',
];

/** Old compilers let a function or event share its name with a type, so a path says what it is looking for. */
const WANTED = {
  base: (entity: Entity) => entity.kind === 'ContractDefinition',
  type: (entity: Entity) => TYPE_KINDS.includes(entity.kind),
  scope: (entity: Entity) => entity.kind === 'ContractDefinition' || entity.kind === 'SourceUnit',
  function: (entity: Entity) => entity.kind === 'FunctionDefinition',
  modifier: (entity: Entity) =>
    entity.kind === 'ContractDefinition' || (entity.kind === 'FunctionDefinition' && entity.form === 'modifier'),
};

/** Looks up names in contracts and files. */
export class Names {
  constructor(private readonly program: Program) {}

  /** What a plain name may mean, the most derived first. A member hides all file-level names like it. */
  lookup({ unit, container }: Place, name: string): readonly Entity[] {
    if (container) {
      const members = this.membersOf(container, name);
      const visible = members.every((member) => isVisibleIn(container, member))
        ? members
        : members.filter((member) => isVisibleIn(container, member));
      if (visible.length > 0) return visible;
    }
    return this.program.files.lookup(unit, name);
  }

  membersOf(scope: Entity, name: string): readonly Entity[] {
    const { files, inheritance } = this.program;
    if (scope.kind === 'SourceUnit') return files.lookup(scope, name);
    return scope.kind === 'ContractDefinition' ? inheritance.members(inheritance.lineageOf(scope), name) : NONE;
  }

  /** Records the answer in the unit's bindings, or reports that there is none. */
  resolvePath(path: NamePath, place: Place, wanted: keyof typeof WANTED): Entity | undefined {
    const { unit } = place;
    let scope: Entity | undefined;
    let remaining = path.names.length;
    for (const name of path.names) {
      const accepts = --remaining === 0 ? WANTED[wanted] : WANTED.scope;
      let found: Entity | undefined;
      // Asking a contract for its members while bases are being resolved could go round in circles.
      if (!scope) found = choose(this.lookup(place, name), accepts, unit, path.start);
      else if (wanted !== 'base' || scope.kind === 'SourceUnit') found = this.membersOf(scope, name).find(accepts);
      if (!scope) found ??= choose(this.program.files.lookup(unit, name), accepts, unit, path.start);
      if (!found) {
        const hidden = scope ? wanted !== 'base' && this.mayHideMember(scope, name) : this.mayHide(place, name);
        if (!hidden) this.program.reportUndeclared(unit, path.start, path.names.join('.'));
        return undefined;
      }
      scope = found;
    }
    this.program.bindingsOf(unit).references[path.id] = scope;
    return scope;
  }

  /** Whether a missing import or base, or a syntax error, may be why a plain name is not found. */
  mayHide({ unit, container }: Place, name: string): boolean {
    return (container !== undefined && this.mayHideMember(container, name)) || this.program.files.mayHide(unit, name);
  }

  mayHideMember(scope: Entity, name: string): boolean {
    if (scope.kind === 'SourceUnit') return this.program.files.mayHide(scope, name);
    if (scope.kind !== 'ContractDefinition') return scope.unit.problems.length > 0;
    return this.program.inheritance.lineageOf(scope).incomplete;
  }
}

/** Of the copies of a declaration in a flattened file, a use means the last that starts before it. */
export function nearestCopy(first: Entity, entities: readonly Entity[], unit: SourceUnit, offset: number): Entity {
  if (first.kind === 'SourceUnit' || first.container || first.unit !== unit) return first;
  const nearest = entities.findLast(
    (entity) =>
      entity.kind === first.kind && entity.unit === unit && entity.start <= offset && !inBases(entity, offset),
  );
  return nearest ?? first;
}

function inBases(entity: Declaration, offset: number): boolean {
  return entity.kind === 'ContractDefinition' && entity.bases.some((base) => base.path.start === offset);
}

function choose(
  entities: readonly Entity[],
  accepts: (entity: Entity) => boolean,
  unit: SourceUnit,
  offset: number,
): Entity | undefined {
  const first = entities.find(accepts);
  return first && entities.length > 1 ? nearestCopy(first, entities, unit, offset) : first;
}

function isVisibleIn(contract: ContractDefinition, member: Entity): boolean {
  if (member.kind !== 'FunctionDefinition' && member.kind !== 'VariableDeclaration') return true;
  return member.visibility !== 'external' && (member.visibility !== 'private' || member.container === contract);
}
