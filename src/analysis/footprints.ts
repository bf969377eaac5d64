import { once } from '../core/once.ts';
import type { Span } from '../core/source-file.ts';
import type { Owner } from '../ir/instructions.ts';
import { isOverridable } from '../semantics/bind-calls.ts';
import { constructorOf } from '../semantics/semantics.ts';
import type { Type } from '../semantics/types.ts';
import type { ContractDefinition, FunctionDefinition, VariableDeclaration } from '../syntax/tree.ts';
import { walk } from '../syntax/walk.ts';
import { type Action, Actions } from './actions.ts';
import { Effect, Footprint } from './footprint.ts';
import type { Program } from './program.ts';
import { layoutName, Region } from './region.ts';

const DEEPEST_CALL = 100;
const AIMS_POINTER = /[._]slot\s*(?::=|,(?:[\w$.,\s]*(?::=|\/[/*]))|\/[/*])/;
const ANYTHING = new Footprint(Effect.Unknown | Effect.Reverts | Effect.Jumps);

const createFootprints = (program: Program) => new Footprints(program);

export const footprintsOf = (program: Program) => once(program, createFootprints);

/**
 * What source code can read, write or let others observe, for those who want to change it. Traces describe one
 * contract's successful runs; these hold for every heir and every path, and are tied to the syntax.
 */
export class Footprints {
  private readonly actions = new Map<Owner, Actions>();
  private readonly summaries = new Map<FunctionDefinition, Footprint>();
  private readonly roots = new Map<VariableDeclaration | string, Region>();
  private readonly lifetimes = new Map<ContractDefinition, { deployment: Footprint; entries: Footprint }>();
  private depth = 0;

  constructor(readonly program: Program) {}

  actionsOf(owner: Owner): Actions {
    const actions = this.actions.get(owner) ?? new Actions(this, owner);
    this.actions.set(owner, actions);
    return actions;
  }

  /** Of the code in a span of `owner`, with all that it calls. */
  within(owner: Owner, span: Span): Footprint {
    return sumOf(this.actionsOf(owner).within(span));
  }

  /** As its callers see it, with its modifiers. */
  ofFunction(definition: FunctionDefinition): Footprint {
    const known = this.summaries.get(definition);
    if (known) return known;
    if (!definition.body || definition.damaged || this.depth > DEEPEST_CALL) return ANYTHING;
    // A recursive call finds this.
    this.summaries.set(definition, ANYTHING);
    this.depth++;
    const summary = sumOf(this.actionsOf(definition).all.filter(({ node }) => node.kind !== 'Placeholder'));
    this.depth--;
    summary.effects = (summary.effects & ~(Effect.Leaves | Effect.Wraps)) | Effect.Jumps;
    summary.assigns = new Set();
    summary.uses = new Set([...summary.uses].filter(({ role }) => role === 'state'));
    this.summaries.set(definition, summary);
    return summary;
  }

  /** What a call or modifier written in `caller` may run, in any heir. Undefined if that is up to an heir that is not here. */
  targets(
    { definition, lookup }: { definition: FunctionDefinition; lookup: 'static' | 'virtual' | 'super' },
    { container }: Owner,
  ): FunctionDefinition[] | undefined {
    if (lookup === 'static' || !container || !isOverridable(definition)) return [definition];
    const { semantics } = this.program;
    const isSealed =
      lookup === 'virtual' && !definition.virtual && semantics.releasesOf(definition.unit).lowest >= 6000;
    if (isSealed && definition.body) return [definition];
    const after = lookup === 'super' ? container : undefined;
    const finals = this.finalsOf(container);
    return finals && [...new Set(finals.map((final) => semantics.dispatch(final, definition, after)))];
  }

  /** Whether a call back into `contract` cannot change it: deployment sets it, and no entry point does. */
  survivesCalls(contract: ContractDefinition | undefined, region: Region): boolean {
    if (!contract || !region.variable) return false;
    const { deployment, entries } = this.lifetimeOf(contract);
    // What deployment does not set may belong to a proxy, whose other implementations write it.
    const isSet = region.variable.value !== undefined || [...deployment.writes].some((set) => set.overlaps(region));
    return isSet && !entries.mayWrite(region);
  }

  regionOfVariable(variable: VariableDeclaration): Region {
    const region = this.roots.get(variable) ?? new Region(this.program.semantics.typeOfVariable(variable), variable);
    this.roots.set(variable, region);
    return region;
  }

  regionOfPointer(type: Type): Region {
    const name = layoutName(type);
    const region = this.roots.get(name) ?? new Region(type, undefined, once(this.program, forgedLayouts).has(name));
    this.roots.set(name, region);
    return region;
  }

  /** The contracts as which its code may be deployed, if all of them are known. */
  private finalsOf(contract: ContractDefinition): ContractDefinition[] | undefined {
    const { program } = this;
    const family = [contract, ...program.heirsOf(contract)].map((member) => program.semantics.contract(member));
    const isIncomplete = family.some(({ definition, hasMissingBase }) => hasMissingBase || definition.damaged);
    if (isIncomplete || !family.some(({ deployable }) => deployable)) return undefined;
    return family
      .filter(({ definition, deployable }) => deployable || program.heirsOf(definition).length === 0)
      .map(({ definition }) => definition);
  }

  private lifetimeOf(contract: ContractDefinition): { deployment: Footprint; entries: Footprint } {
    const known = this.lifetimes.get(contract);
    if (known) return known;
    const finals = this.finalsOf(contract);
    const lifetime = { deployment: new Footprint(), entries: new Footprint(finals ? 0 : Effect.Unknown) };
    for (const final of finals ?? []) {
      const { linearization, functions } = this.program.semantics.contract(final);
      for (const definition of linearization.flatMap((base) => constructorOf(base) ?? []))
        lifetime.deployment.add(this.ofFunction(definition));
      for (const definition of functions) {
        const isEntry = definition.visibility === 'public' || definition.visibility === 'external';
        if (isEntry && definition.body) lifetime.entries.add(this.ofFunction(definition));
      }
    }
    this.lifetimes.set(contract, lifetime);
    return lifetime;
  }
}

export function sumOf(actions: readonly Action[]): Footprint {
  return actions.reduce((sum, { footprint }) => sum.add(footprint), new Footprint());
}

/** The types of the pointers whose slot assembly sets. */
export function forgedLayouts({ semantics }: Program): Set<string> {
  const layouts = new Set<string>();
  for (const unit of semantics.sources.units) {
    if (!AIMS_POINTER.test(unit.file.text)) continue;
    for (const member of unit.members.flatMap((outer) =>
      outer.kind === 'ContractDefinition' ? outer.members : outer,
    )) {
      if (member.kind !== 'FunctionDefinition' || !AIMS_POINTER.test(unit.file.slice(member))) continue;
      walk(member, (node) => {
        for (const name of node.kind === 'YulAssignment' ? node.targets : []) {
          const reference = semantics.bind(member).yulReferenceOf(name);
          if (reference?.suffix === 'slot' && reference.target.kind === 'VariableDeclaration')
            layouts.add(layoutName(semantics.typeOfVariable(reference.target)));
        }
      });
    }
  }
  return layouts;
}
