import type { ContractDefinition, FunctionDefinition, SourceUnit, UsingDirective } from '../syntax/tree.ts';
import { append, NONE } from './collections.ts';
import { sameType } from './conversions.ts';
import type { Lineage } from './inheritance.ts';
import type { Place } from './names.ts';
import type { Program } from './program.ts';
import { release } from './release.ts';
import type { Type } from './types.ts';

/** A `using` directive with its names resolved. */
interface Directive {
  /** Undefined for `*`. */
  target: Type | undefined;
  global: boolean;
  library: ContractDefinition | undefined;
  /** By name, or by operator. */
  functions: Map<string, FunctionDefinition[]>;
  /** A function or library that it names is missing. */
  incomplete: boolean;
}

interface Attachment {
  target: Type | undefined;
  definition: FunctionDefinition;
}

interface Table {
  directives: Directive[];
  byName: Map<string, Attachment[]>;
}

/** The functions that `using for` attaches to types. */
export class Attachments {
  private readonly written = new Map<ContractDefinition | SourceUnit, Directive[]>();
  private readonly tables = new Map<ContractDefinition | SourceUnit, Table>();
  private readonly globalTables = new Map<SourceUnit, Table>();

  constructor(private readonly program: Program) {}

  /** The functions that `value.name` may mean for a value of this type; `name` may be an operator. */
  find(place: Place, type: Type, name: string): FunctionDefinition[] {
    const found: FunctionDefinition[] = [];
    this.collect(this.tableOf(place), type, name, found);
    const global = this.globalTableOf(type);
    if (global) this.collect(global, type, name, found);
    return found;
  }

  /** Whether a missing library, function or type may be why a member is not found. */
  mayHide(place: Place, type: Type, name: string): boolean {
    const directives = this.tableOf(place).directives.concat(this.globalTableOf(type)?.directives ?? NONE);
    return directives.some(
      ({ incomplete, library, target }) =>
        incomplete || target?.kind === 'unknown' || (library && this.program.names.mayHideMember(library, name)),
    );
  }

  writtenIn(owner: ContractDefinition | SourceUnit): Directive[] {
    let directives = this.written.get(owner);
    if (directives) return directives;
    directives = [];
    this.written.set(owner, directives);
    const place =
      owner.kind === 'SourceUnit' ? { unit: owner, container: undefined } : { unit: owner.unit, container: owner };
    for (const member of owner.members) {
      if (member.kind === 'UsingDirective') directives.push(this.resolve(member, place));
    }
    return directives;
  }

  private collect(table: Table, type: Type, name: string, found: FunctionDefinition[]): void {
    let attachments = table.byName.get(name);
    if (!attachments) {
      attachments = [];
      for (const { target, library, functions } of table.directives) {
        for (const definition of library
          ? this.program.names.membersOf(library, name)
          : (functions.get(name) ?? NONE)) {
          if (definition.kind === 'FunctionDefinition' && definition.parameters.length > 0) {
            attachments.push({ target, definition });
          }
        }
      }
      table.byName.set(name, attachments);
    }
    for (const { target, definition } of attachments) {
      if ((!target || sameType(target, type)) && !found.includes(definition)) found.push(definition);
    }
  }

  private tableOf({ unit, container }: Place): Table {
    let table = this.tables.get(container ?? unit);
    if (table) return table;
    const directives: Directive[] = [];
    const inherits = this.program.releasesOf(unit).lowest < release(7);
    let link: Lineage | undefined = container && this.program.inheritance.lineageOf(container);
    for (; link; link = inherits ? link.rest : undefined) directives.push(...this.writtenIn(link.contract));
    table = { directives: directives.concat(this.writtenIn(unit)), byName: new Map() };
    this.tables.set(container ?? unit, table);
    return table;
  }

  /** A global directive stands in the file that defines its type. */
  private globalTableOf(type: Type): Table | undefined {
    if (type.kind !== 'struct' && type.kind !== 'enum' && type.kind !== 'valueType' && type.kind !== 'contract') {
      return undefined;
    }
    const { unit } = type.definition;
    let table = this.globalTables.get(unit);
    if (!table) {
      table = { directives: this.writtenIn(unit).filter((directive) => directive.global), byName: new Map() };
      this.globalTables.set(unit, table);
    }
    return table;
  }

  private resolve(directive: UsingDirective, place: Place): Directive {
    const { names, declared } = this.program;
    const named = directive.library && names.resolvePath(directive.library, place, 'type');
    const library = named?.kind === 'ContractDefinition' ? named : undefined;
    let incomplete = directive.library !== undefined && !library;
    const functions = new Map<string, FunctionDefinition[]>();
    for (const { path, operator } of directive.functions) {
      const definition = names.resolvePath(path, place, 'function');
      if (definition?.kind === 'FunctionDefinition') append(functions, operator ?? path.names.at(-1), definition);
      else incomplete = true;
    }
    const target = directive.typeName && declared.ofTypeName(directive.typeName, place, 'storage');
    return { target, global: directive.global, library, functions, incomplete };
  }
}
