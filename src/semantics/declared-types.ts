import type {
  ContractDefinition,
  DataLocation,
  FunctionDefinition,
  StructDefinition,
  TypeName,
  VariableDeclaration,
} from '../syntax/tree.ts';
import type { Entity } from './file-scopes.ts';
import type { Place } from './names.ts';
import type { Program } from './program.ts';
import { callableType, elementaryType, locationOf, UINT256, UNKNOWN, withLocation } from './type-factory.ts';
import type { FunctionType, Type } from './types.ts';

/** The types that declarations state. */
export class DeclaredTypes {
  private readonly variables = new Map<VariableDeclaration, Type>();
  private readonly entities = new Map<Entity, Type>();
  private readonly internalTypes = new Map<FunctionDefinition, FunctionType>();
  private readonly externalTypes = new Map<FunctionDefinition | VariableDeclaration, FunctionType>();
  private readonly externalParameters = new Map<ContractDefinition, Set<VariableDeclaration>>();
  private readonly fields = new Map<StructDefinition, Map<string, VariableDeclaration>>();

  constructor(private readonly program: Program) {}

  ofVariable(variable: VariableDeclaration): Type {
    const { typeName } = variable;
    if (typeName?.kind === 'ElementaryTypeName') {
      const type = elementaryType(typeName, variable.location ?? 'storage');
      return variable.location ? type : this.withDefaultLocation(type, variable);
    }
    let type = this.variables.get(variable);
    if (type || !typeName) return type ?? UNKNOWN;
    // An array's length may name the variable itself.
    if (typeName.kind !== 'NamePath') this.variables.set(variable, UNKNOWN);
    type = this.ofTypeName(typeName, variable, variable.location ?? 'storage');
    if (!variable.location) type = this.withDefaultLocation(type, variable);
    this.variables.set(variable, type);
    return type;
  }

  ofVariables(variables: VariableDeclaration[]): Type[] {
    return variables.map((variable) => this.ofVariable(variable));
  }

  /** Gives a `var` its type. */
  infer(variable: VariableDeclaration, type: Type): void {
    this.variables.set(variable, type);
  }

  ofTypeName(typeName: TypeName, place: Place, location: DataLocation): Type {
    switch (typeName.kind) {
      case 'ElementaryTypeName':
        return elementaryType(typeName, location);
      case 'NamePath': {
        const entity = this.program.names.resolvePath(typeName, place, 'type');
        const type = entity && this.ofEntity(entity);
        return type?.kind === 'type' ? withLocation(type.of, location) : UNKNOWN;
      }
      case 'ArrayTypeName': {
        const element = this.ofTypeName(typeName.element, place, location);
        const length = typeName.length && this.program.constants.integer(typeName.length, place);
        return typeName.length && length === undefined ? UNKNOWN : { kind: 'array', element, length, location };
      }
      case 'MappingTypeName': {
        const key = this.ofTypeName(typeName.key, place, 'memory');
        return { kind: 'mapping', key, value: this.ofTypeName(typeName.value, place, 'storage') };
      }
      case 'FunctionTypeName': {
        const { parameters, returns, mutability, visibility } = typeName;
        const type = callableType(this.ofVariables(parameters), this.ofVariables(returns), mutability);
        type.external = visibility === 'external';
        return type;
      }
    }
  }

  /** The type of an expression that names it. */
  ofEntity(entity: Entity): Type {
    if (entity.kind === 'VariableDeclaration') return this.ofVariable(entity);
    if (entity.kind === 'FunctionDefinition') return this.ofFunction(entity);
    let type = this.entities.get(entity);
    if (!type) {
      type = this.describe(entity);
      this.entities.set(entity, type);
    }
    return type;
  }

  ofFunction(definition: FunctionDefinition): FunctionType {
    let type = this.internalTypes.get(definition);
    if (!type) {
      const { parameters, returns, mutability } = definition;
      type = callableType(this.ofVariables(parameters), this.ofVariables(returns), mutability);
      type.definition = definition;
      this.internalTypes.set(definition, type);
    }
    return type;
  }

  /** A function or getter as another contract sees it. */
  ofExternal(definition: FunctionDefinition | VariableDeclaration): FunctionType {
    let type = this.externalTypes.get(definition);
    if (!type) {
      const own = definition.kind === 'FunctionDefinition' ? this.ofFunction(definition) : this.ofGetter(definition);
      type = callableType(own.parameters.map(outOfCalldata), own.returns.map(outOfCalldata), own.mutability);
      type.external = true;
      type.definition = own.definition;
      this.externalTypes.set(definition, type);
    }
    return type;
  }

  fieldOf(struct: StructDefinition, name: string): VariableDeclaration | undefined {
    let fields = this.fields.get(struct);
    if (!fields) {
      fields = new Map();
      for (const field of struct.fields) fields.set(field.name, field);
      this.fields.set(struct, fields);
    }
    return fields.get(name);
  }

  private ofGetter(variable: VariableDeclaration): FunctionType {
    const parameters: Type[] = [];
    let type = this.ofVariable(variable);
    while (type.kind === 'mapping' || type.kind === 'array') {
      parameters.push(type.kind === 'mapping' ? type.key : UINT256);
      type = type.kind === 'mapping' ? type.value : type.element;
    }
    const returns =
      type.kind === 'struct'
        ? this.ofVariables(type.definition.fields).filter(({ kind }) => kind !== 'mapping' && kind !== 'array')
        : [type];
    const copied = returns.map((each) => withLocation(each, 'memory'));
    return callableType(parameters, copied, 'view');
  }

  private describe(entity: Exclude<Entity, VariableDeclaration | FunctionDefinition>): Type {
    switch (entity.kind) {
      case 'SourceUnit':
        return { kind: 'module', unit: entity };
      case 'ContractDefinition':
        return { kind: 'type', of: { kind: 'contract', definition: entity, isSuper: false } };
      case 'StructDefinition':
        return { kind: 'type', of: { kind: 'struct', definition: entity, location: 'storage' } };
      case 'EnumDefinition':
        return { kind: 'type', of: { kind: 'enum', definition: entity } };
      case 'ValueTypeDefinition': {
        const name = entity.underlying;
        const underlying = name.kind === 'ElementaryTypeName' ? elementaryType(name, 'memory') : UNKNOWN;
        return { kind: 'type', of: { kind: 'valueType', definition: entity, underlying } };
      }
      case 'EventDefinition':
        return callableType(this.ofVariables(entity.parameters), [], 'nonpayable');
      case 'ErrorDefinition':
        return callableType(this.ofVariables(entity.parameters), []);
      case 'EnumValue':
        // Only reached through its enum, which gives the type.
        return UNKNOWN;
    }
  }

  /** Before 0.5 any variable may leave its location out, and a local one then points to storage. */
  private withDefaultLocation(type: Type, variable: VariableDeclaration): Type {
    if (!locationOf(type)) return type;
    if (variable.role === 'parameter') return withLocation(type, this.isExternal(variable) ? 'calldata' : 'memory');
    return variable.role === 'return' || variable.mutability === 'constant' ? withLocation(type, 'memory') : type;
  }

  private isExternal(parameter: VariableDeclaration): boolean {
    const { container } = parameter;
    if (!container) return false;
    let parameters = this.externalParameters.get(container);
    if (!parameters) {
      parameters = new Set(
        container.members.flatMap((member) =>
          member.kind === 'FunctionDefinition' && member.visibility === 'external' ? member.parameters : [],
        ),
      );
      this.externalParameters.set(container, parameters);
    }
    return parameters.has(parameter);
  }
}

function outOfCalldata(type: Type): Type {
  return locationOf(type) === 'calldata' ? withLocation(type, 'memory') : type;
}
