import type { ContractDefinition, FunctionDefinition, VariableDeclaration } from '../syntax/tree.ts';
import { constructorOf, isOverridable } from './bind-calls.ts';
import { append } from './collections.ts';
import type { Lineage } from './inheritance.ts';
import type { ContractModel } from './model.ts';
import type { Program } from './program.ts';
import { typeToString } from './type-text.ts';

/** A function, a modifier or a getter. */
type Callable = FunctionDefinition | VariableDeclaration;

/** Works out which function overrides which. */
export class Contracts {
  private readonly models = new Map<ContractDefinition, ContractModel>();
  private readonly dispatched = new Map<Lineage, Map<FunctionDefinition, FunctionDefinition>>();
  private readonly keys = new Map<Callable, string>();

  constructor(private readonly program: Program) {}

  model(definition: ContractDefinition): ContractModel {
    let model = this.models.get(definition);
    if (!model) {
      model = this.build(definition);
      this.models.set(definition, model);
    }
    return model;
  }

  dispatch(
    contract: ContractDefinition,
    definition: FunctionDefinition,
    after?: ContractDefinition,
  ): FunctionDefinition {
    const { inheritance } = this.program;
    if (!isOverridable(definition)) return definition;
    const lineage = after ? inheritance.from(contract, after)?.rest : inheritance.lineageOf(contract);
    if (!lineage) return definition;
    const members = inheritance.members(lineage, definition.name);
    if (members.length < 2) return definition;
    let known = this.dispatched.get(lineage);
    if (!known) {
      known = new Map();
      this.dispatched.set(lineage, known);
    }
    let target = known.get(definition);
    if (!target) {
      const key = this.keyOf(definition);
      const overrides = (member: FunctionDefinition) =>
        member.body && isOverridable(member) && this.keyOf(member) === key;
      const functions = members.includes(definition)
        ? members.filter((each) => each.kind === 'FunctionDefinition')
        : [];
      target = functions.find(overrides) ?? definition;
      known.set(definition, target);
    }
    return target;
  }

  private build(definition: ContractDefinition): ContractModel {
    const { inheritance } = this.program;
    const linearization = inheritance.linearization(definition);
    const { hasMissingBase } = inheritance.lineageOf(definition);
    const byName = new Map<string, Callable[]>();
    const all: FunctionDefinition[] = [];
    for (const contract of linearization) {
      for (const member of contract.members) {
        if (member.kind === 'VariableDeclaration' && member.visibility === 'public')
          append(byName, member.name, member);
        if (member.kind !== 'FunctionDefinition' || member.form === 'constructor') continue;
        all.push(member);
        if (isOverridable(member)) append(byName, member.name, member);
      }
    }
    const overridden = new Set<Callable>();
    for (const namesakes of byName.values()) if (namesakes.length > 1) this.findOverridden(namesakes, overridden);
    const functions = all.filter((each) => !overridden.has(each));
    const stateVariables: VariableDeclaration[] = [];
    for (const contract of linearization.toReversed()) {
      for (const member of contract.members) if (member.kind === 'VariableDeclaration') stateVariables.push(member);
    }
    // An internal constructor is how a contract was made abstract before the keyword.
    const abstract = definition.abstract || constructorOf(definition)?.visibility === 'internal';
    const deployable =
      definition.form === 'contract' && !abstract && (hasMissingBase || functions.every(isImplemented));
    return { definition, linearization, hasMissingBase, deployable, functions, stateVariables };
  }

  /** The most derived implementation wins: before 0.6 an interface may come earlier in the order than its implementer. */
  private findOverridden(namesakes: Callable[], overridden: Set<Callable>): void {
    const winners = new Map<string, Callable>();
    for (const callable of namesakes) {
      const key = this.keyOf(callable);
      const rival = winners.get(key);
      if (rival && (isImplemented(rival) || !isImplemented(callable))) overridden.add(callable);
      else {
        if (rival) overridden.add(rival);
        winners.set(key, callable);
      }
    }
  }

  /** Equal for namesakes of which one overrides the other. */
  private keyOf(callable: Callable): string {
    if (callable.kind === 'FunctionDefinition' && callable.form !== 'function') return `${callable.form} `;
    let key = this.keys.get(callable);
    if (key === undefined) {
      const { declared } = this.program;
      const isFunction = callable.kind === 'FunctionDefinition';
      const { parameters } = isFunction ? declared.ofFunction(callable) : declared.ofExternal(callable);
      const texts = parameters.map((type, index) => {
        const text = typeToString(type);
        // Missing types are told apart by how they are written.
        const typeName = isFunction && text.includes('unknown') && callable.parameters[index]?.typeName;
        return typeName ? callable.unit.file.slice(typeName).replace(/\s|\w+\./g, '') : text;
      });
      key = texts.join();
      this.keys.set(callable, key);
    }
    return key;
  }
}

function isImplemented(callable: Callable): boolean {
  return callable.kind === 'VariableDeclaration' || callable.body !== undefined || callable.damaged;
}
