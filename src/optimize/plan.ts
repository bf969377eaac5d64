import { type ContractAnalysis, ownersIn } from '../analysis/contract.ts';
import type { Program } from '../analysis/program.ts';
import { importClosure } from '../project/import-graph.ts';
import { bare, bodiesOf } from '../rules/gas/body.ts';
import type { ContractDefinition, SourceUnit } from '../syntax/tree.ts';

/** Contracts that share code which may be rewritten, and so have to be tested together. */
export interface Group {
  contracts: ContractAnalysis[];
  units: Set<SourceUnit>;
}

/** The contracts that it deploys with `new`, and those that they do. */
export function createdBy(contract: ContractAnalysis): ContractDefinition[] {
  return contract.once(findCreated);
}

function findCreated(contract: ContractAnalysis): ContractDefinition[] {
  const { program } = contract;
  const found = new Set([contract.definition]);
  for (const definition of found) {
    const owners = ownersIn(program.analysisOf(definition)?.outerTraces ?? [], new Set());
    for (const unit of new Set([...owners].map((owner) => owner.unit))) {
      for (const body of bodiesOf(program, unit).filter(({ owner }) => owners.has(owner))) {
        for (const { target } of body.all('Call').map((call) => body.bindings.callOf(call)))
          if (target.kind === 'creation' && target.definition) found.add(target.definition);
      }
    }
  }
  return [...found].slice(1);
}

/** It, and the user's contracts that it deploys. */
export function partsOf(contract: ContractAnalysis): ContractAnalysis[] {
  return [contract, ...createdBy(contract).flatMap((created) => contract.program.analysisOf(created) ?? [])];
}

/** The files that its code comes from. */
export function unitsIn(contract: ContractAnalysis): Set<SourceUnit> {
  const owners = partsOf(contract).flatMap((part) => [
    ...part.model.linearization,
    ...ownersIn(part.outerTraces, new Set()),
  ]);
  return new Set(owners.map(({ unit }) => unit));
}

export function groupsOf(contracts: readonly ContractAnalysis[], editable: ReadonlySet<SourceUnit>): Group[] {
  let groups: Group[] = [];
  for (const contract of contracts) {
    const units = [...unitsIn(contract)].filter((unit) => editable.has(unit));
    const joined = groups.filter((group) => units.some((unit) => group.units.has(unit)));
    groups = groups.filter((group) => !joined.includes(group));
    groups.push({
      contracts: [...joined.flatMap((group) => group.contracts), contract],
      units: new Set([...joined.flatMap((group) => [...group.units]), ...units]),
    });
  }
  return groups;
}

/**
 * Files of which not a character may change, with the reason. A contract's bytecode ends in a hash of all the files
 * that it imports, and that bytecode decides where CREATE2 puts it.
 */
export function pinnedFiles(program: Program, readers: readonly SourceUnit[]): Map<string, string> {
  const pinned = new Map<string, string>();
  const pin = (contract: ContractDefinition) => {
    const reason = `the bytecode of ${contract.name} is read or decides an address, and any edit to this file changes it`;
    for (const { file } of importClosure(program.semantics.sources, [contract.unit])) pinned.set(file.path, reason);
  };
  for (const body of readers.flatMap((unit) => bodiesOf(program, unit))) {
    const { bindings } = body;
    for (const { target, salt } of body.all('Call').map((call) => bindings.callOf(call)))
      if (target.kind === 'creation' && target.definition && salt) pin(target.definition);
    for (const { base, name } of body.all('MemberAccess')) {
      const query = bare(base);
      const [named] = query.kind === 'Call' && /^(creation|runtime)Code$/.test(name) ? query.arguments : [];
      const reference = (named?.kind === 'Identifier' || named?.kind === 'MemberAccess') && bindings.referenceOf(named);
      if (reference && reference.kind === 'ContractDefinition') pin(reference);
    }
  }
  return pinned;
}
