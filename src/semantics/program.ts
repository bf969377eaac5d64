import type { Problem } from '../core/result.ts';
import type { SourceSet } from '../project/source-set.ts';
import type {
  ContractDefinition,
  ErrorDefinition,
  EventDefinition,
  FunctionDefinition,
  SourceUnit,
  StructDefinition,
  VariableDeclaration,
} from '../syntax/tree.ts';
import { Attachments } from './attachments.ts';
import { ExpressionBinder } from './bind-expressions.ts';
import { FunctionBinder } from './bind-function.ts';
import { NONE } from './collections.ts';
import { Constants } from './constants.ts';
import { Contracts } from './contracts.ts';
import { DeclaredTypes } from './declared-types.ts';
import { type Entity, FileScopes } from './file-scopes.ts';
import { Inheritance } from './inheritance.ts';
import { Layouts } from './layout.ts';
import type { Bindings, ContractModel, ReleaseRange, Semantics, StorageEntry } from './model.ts';
import { Names } from './names.ts';
import { signatureOf } from './signatures.ts';
import { typeToString } from './type-text.ts';
import type { Type } from './types.ts';
import { UnitBindings } from './unit-bindings.ts';
import { ANY_RELEASE, releasesOfUnits } from './unit-releases.ts';

type Owner = FunctionDefinition | VariableDeclaration | ContractDefinition;

/** Joins the parts of this stage, which reach each other through it. Later stages see only `Semantics`. */
export class Program implements Semantics {
  readonly problems: Problem[] = [];
  readonly files: FileScopes;
  readonly names = new Names(this);
  readonly inheritance = new Inheritance(this);
  readonly declared = new DeclaredTypes(this);
  readonly constants = new Constants(this);
  readonly attachments = new Attachments(this);
  private readonly contracts = new Contracts(this);
  private readonly layouts = new Layouts(this);
  private readonly units = new Map<SourceUnit, UnitBindings>();
  private readonly bound = new Set<Owner>();
  private readonly reported = new Set<string>();
  private releases: Map<SourceUnit, ReleaseRange> | undefined;

  constructor(readonly sources: SourceSet) {
    this.files = new FileScopes(sources);
  }

  bind(owner: Owner): Bindings {
    if (!this.bound.has(owner)) {
      this.bound.add(owner);
      if (owner.kind === 'FunctionDefinition') new FunctionBinder(this, owner).bind();
      else if (owner.kind === 'VariableDeclaration') this.bindVariable(owner);
      else this.bindContract(owner);
    }
    return this.bindingsOf(owner.unit);
  }

  typeOfVariable(variable: VariableDeclaration): Type {
    return this.declared.ofVariable(variable);
  }

  contract(definition: ContractDefinition): ContractModel {
    return this.contracts.model(definition);
  }

  declarationsNamed(unit: SourceUnit, name: string): readonly Entity[] {
    return this.files.lookup(unit, name);
  }

  dispatch(
    contract: ContractDefinition,
    definition: FunctionDefinition,
    after?: ContractDefinition,
  ): FunctionDefinition {
    return this.contracts.dispatch(contract, definition, after);
  }

  storageLayout(contract: ContractDefinition, space: 'storage' | 'transient' = 'storage'): StorageEntry[] {
    return this.layouts.ofContract(contract, space);
  }

  structLayout(struct: StructDefinition): StorageEntry[] {
    return this.layouts.ofStruct(struct);
  }

  storageBytes(type: Type): bigint {
    return this.layouts.bytesOf(type);
  }

  signatureOf(
    definition: FunctionDefinition | VariableDeclaration | EventDefinition | ErrorDefinition,
  ): string | undefined {
    return signatureOf(this.declared, definition);
  }

  releasesOf(unit: SourceUnit): ReleaseRange {
    this.releases ??= releasesOfUnits(this.sources);
    return this.releases.get(unit) ?? ANY_RELEASE;
  }

  bindingsOf(unit: SourceUnit): UnitBindings {
    let bindings = this.units.get(unit);
    if (!bindings) {
      bindings = new UnitBindings(unit);
      this.units.set(unit, bindings);
    }
    return bindings;
  }

  /** Lists a fault once a file, however often it recurs. */
  report(unit: SourceUnit, offset: number, message: string): void {
    const key = `${unit.file.path}\n${message}`;
    if (this.reported.has(key)) return;
    this.reported.add(key);
    this.problems.push(unit.file.problem('semantic', offset, message));
  }

  reportUndeclared(unit: SourceUnit, offset: number, name: string): void {
    this.report(unit, offset, `${name} is not declared, or not visible here`);
  }

  reportMissingMember(unit: SourceUnit, offset: number, base: Type, name: string): void {
    this.report(unit, offset, `${typeToString(base)} has no member ${name}`);
  }

  private bindVariable(variable: VariableDeclaration): void {
    const place = { unit: variable.unit, container: variable.container };
    this.declared.ofVariable(variable);
    for (const path of variable.overrides ?? NONE) this.names.resolvePath(path, place, 'type');
    if (variable.value) new ExpressionBinder(this, place).bind(variable.value);
  }

  private bindContract(contract: ContractDefinition): void {
    this.inheritance.lineageOf(contract);
    const binder = new ExpressionBinder(this, { unit: contract.unit, container: contract });
    for (const base of contract.bases) for (const argument of base.arguments ?? NONE) binder.bind(argument);
    if (contract.layoutBase) binder.bind(contract.layoutBase);
  }
}
