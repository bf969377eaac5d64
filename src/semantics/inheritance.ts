import type { ContractDefinition, Declaration } from '../syntax/tree.ts';
import { append, NONE } from './collections.ts';
import { sameDefinition } from './conversions.ts';
import type { Program } from './program.ts';

/** A C3 order as a linked list. An heir shares its base's tail, so deep inheritance takes linear space. */
export interface Lineage {
  contract: ContractDefinition;
  own: Map<string, Declaration[]>;
  rest: Lineage | undefined;
  /** These two are meaningful at the head of a contract's own list. */
  hasMissingBase: boolean;
  /** A missing base or a syntax error may have cost it members. */
  incomplete: boolean;
  found: Map<string, readonly Declaration[]> | undefined;
}

interface Frame {
  contract: ContractDefinition;
  bases: Lineage[];
  next: number;
}

export class Inheritance {
  private readonly lineages = new Map<ContractDefinition, Lineage>();
  /** How many of the contracts seen so far declare each name. */
  private readonly declarers = new Map<string, number>();

  constructor(private readonly program: Program) {}

  lineageOf(contract: ContractDefinition): Lineage {
    return this.lineages.get(contract) ?? this.linearize(contract);
  }

  linearization(contract: ContractDefinition): ContractDefinition[] {
    return toArray(this.lineageOf(contract)).map((link) => link.contract);
  }

  /** Every member of that name, the most derived first, whatever its visibility and overridden or not. */
  members(lineage: Lineage | undefined, name: string): readonly Declaration[] {
    let remaining = this.declarers.get(name);
    if (!lineage || !remaining) return NONE;
    const cached = lineage.found?.get(name);
    if (cached) return cached;
    let found: readonly Declaration[] = NONE;
    for (let link: Lineage | undefined = lineage; link && remaining > 0; link = link.rest) {
      const known = link.found?.get(name);
      const more = known ?? link.own.get(name);
      if (!more) continue;
      found = found.length === 0 ? more : found.concat(more);
      remaining = known ? 0 : remaining - 1;
    }
    lineage.found ??= new Map();
    lineage.found.set(name, found);
    return found;
  }

  /** The part of the contract's order that starts at `base`. */
  from(contract: ContractDefinition, base: ContractDefinition): Lineage | undefined {
    let link: Lineage | undefined = this.lineageOf(contract);
    while (link && link.contract !== base) link = link.rest;
    return link;
  }

  derives(contract: ContractDefinition, base: ContractDefinition): boolean {
    let link: Lineage | undefined = this.lineageOf(contract);
    while (link && !sameDefinition(link.contract, base)) link = link.rest;
    return link !== undefined;
  }

  /** Bases first, without recursion: inheritance may be deeper than the stack. */
  private linearize(root: ContractDefinition): Lineage {
    const waiting: Frame[] = [];
    const open = new Set([root]);
    let frame: Frame = { contract: root, bases: [], next: 0 };
    for (;;) {
      const { contract } = frame;
      const path = contract.bases[frame.next++]?.path;
      if (!path) {
        const lineage = this.finish(frame);
        const heir = waiting.pop();
        if (!heir) return lineage;
        heir.bases.push(lineage);
        frame = heir;
        continue;
      }
      const base = this.program.names.resolvePath(path, contract, 'base');
      if (base?.kind !== 'ContractDefinition') continue;
      const known = this.lineages.get(base);
      if (known) frame.bases.push(known);
      else if (open.has(base)) this.program.report(contract.unit, path.start, `${contract.name} inherits from itself`);
      else {
        open.add(base);
        waiting.push(frame);
        frame = { contract: base, bases: [], next: 0 };
      }
    }
  }

  private finish({ contract, bases }: Frame): Lineage {
    const own = new Map<string, Declaration[]>();
    for (const member of contract.members) {
      if (member.kind !== 'UsingDirective' && member.name) append(own, member.name, member);
    }
    for (const name of own.keys()) this.declarers.set(name, (this.declarers.get(name) ?? 0) + 1);
    const hasMissingBase = bases.length < contract.bases.length || bases.some((base) => base.hasMissingBase);
    const incomplete = hasMissingBase || contract.unit.problems.length > 0 || bases.some((base) => base.incomplete);
    const direct = bases.length > 1 ? [...new Set(bases)].reverse() : bases;
    let rest = direct[0];
    if (direct.length > 1 && !firstCoversAll(direct)) {
      const { order, consistent } = merge([...direct.map(toArray), direct]);
      if (!consistent && !hasMissingBase) {
        const message = `The bases of ${contract.name} cannot be put in one order; list the most basic first`;
        this.program.report(contract.unit, contract.nameStart, message);
      }
      rest = undefined;
      for (const link of order.reverse()) {
        rest = link.rest === rest ? link : { ...link, rest, found: undefined };
      }
    }
    const lineage = { contract, own, rest, hasMissingBase, incomplete, found: undefined };
    this.lineages.set(contract, lineage);
    return lineage;
  }
}

function toArray(lineage: Lineage): Lineage[] {
  const links: Lineage[] = [];
  for (let link: Lineage | undefined = lineage; link; link = link.rest) links.push(link);
  return links;
}

/** Whether the first base's order already holds all the others as they require, as in `is Context, ERC20`. */
function firstCoversAll(bases: Lineage[]): boolean {
  let position = bases[0];
  for (const base of bases) {
    while (position && position.contract !== base.contract) position = position.rest;
    let wanted: Lineage | undefined = base;
    for (let link = position; wanted && wanted !== link; link = link.rest) {
      if (!link) return false;
      if (link.contract === wanted.contract) wanted = wanted.rest;
    }
  }
  return true;
}

/** The C3 merge. Where no head is free it takes the first, so that every base still appears once. */
export function merge<Link extends Pick<Lineage, 'contract'>>(lists: Link[][]): { order: Link[]; consistent: boolean } {
  const inTails = new Map<ContractDefinition, number>();
  const count = (link: Link | undefined, change: number) => {
    if (link) inTails.set(link.contract, (inTails.get(link.contract) ?? 0) + change);
  };
  for (const list of lists) {
    list.reverse();
    for (let index = 0; index < list.length - 1; index++) count(list[index], 1);
  }
  const order = new Map<ContractDefinition, Link>();
  let consistent = true;
  for (;;) {
    let first: Link | undefined;
    let free: Link | undefined;
    for (const list of lists) {
      let head = list.at(-1);
      while (head && order.has(head.contract)) {
        list.pop();
        head = list.at(-1);
        count(head, -1);
      }
      first ??= head;
    }
    if (!first) return { order: [...order.values()], consistent };
    for (const list of lists) {
      const head = list.at(-1);
      if (!head || inTails.get(head.contract)) continue;
      free = head;
      break;
    }
    consistent &&= free !== undefined;
    const next = free ?? first;
    order.set(next.contract, next);
  }
}
