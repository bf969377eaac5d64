import { type Keeper, once } from '../core/once.ts';
import type { Owner } from '../ir/instructions.ts';
import type { ContractModel } from '../semantics/model.ts';
import type { ContractDefinition, FunctionDefinition } from '../syntax/tree.ts';
import { Access } from './access.ts';
import type { Cell } from './cell.ts';
import { CellIndex, type Occurrence } from './cell-index.ts';
import type { ReadEvent, WriteEvent } from './events.ts';
import type { Program } from './program.ts';
import { Taint } from './taint.ts';
import type { Trace } from './trace.ts';

export type { Occurrence };

const VISIBILITY_ORDER = { external: 0, public: 0, internal: 1, private: 2 };

/** A base with a longer linearisation is seen only in its heirs. Judging every level of a chain takes quadratic time. */
const DEEPEST_BASE = 32;

/** One contract or library, as it is linearised. Every part is worked out on first use. */
export class ContractAnalysis implements Keeper {
  readonly definition: ContractDefinition;
  kept: Keeper['kept'] = undefined;

  constructor(
    readonly program: Program,
    readonly model: ContractModel,
  ) {
    this.definition = model.definition;
  }

  once<Result>(analysis: (contract: ContractAnalysis) => Result): Result {
    return once<ContractAnalysis, Result>(this, analysis);
  }

  /** No contract of the user's inherits from it, so what it lacks is really lacking. */
  get isLeaf(): boolean {
    return this.program.heirsOf(this.definition).length === 0;
  }

  /** Whether rules see its entry points. Those of an abstract base are seen in its heirs. */
  get isWhole(): boolean {
    return this.definition.form === 'contract' && (this.isLeaf || (this.model.deployable && !this.isDeepBase));
  }

  /** The contract whose scores it is given: itself, or for a base that lies too deep, a final heir. */
  get representative(): ContractAnalysis {
    if (!this.isDeepBase) return this;
    const { program } = this;
    const final = program.heirsOf(this.definition).findLast((heir) => program.heirsOf(heir).length === 0);
    return (final && program.analysisOf(final)) ?? this;
  }

  private get isDeepBase(): boolean {
    return this.model.linearization.length > DEEPEST_BASE;
  }

  /**
   * Traces its own functions that are not in `reached`, public before private, so that helpers are seen with their
   * callers' checks.
   */
  traceRemaining(reached: Set<Owner>, isSpared?: (definition: FunctionDefinition) => boolean): Trace[] {
    const traces: Trace[] = [];
    for (const rank of [0, 1, 2]) {
      for (const member of this.definition.members) {
        if (member.kind !== 'FunctionDefinition' || VISIBILITY_ORDER[member.visibility] !== rank) continue;
        if (!member.body || member.form === 'constructor' || reached.has(member) || isSpared?.(member)) continue;
        const trace = this.program.trace(member, this.definition, 'internal');
        if (!trace) continue;
        ownersIn([trace], reached);
        traces.push(trace);
      }
    }
    return traces;
  }

  /** The deployment and the entry points. */
  get outerTraces(): Trace[] {
    return this.deployment ? [this.deployment, ...this.entries] : this.entries;
  }

  /** Public and external functions, `fallback` and `receive`. Getters have no trace. */
  get entries(): Trace[] {
    return this.once(traceEntries);
  }

  /** Initial values and all constructors. */
  get deployment(): Trace | undefined {
    return this.once(traceDeployment);
  }

  /** The deployment, the entry points and `unreached`. */
  get allTraces(): Trace[] {
    return this.once(listTraces);
  }

  /** What rules look at: `allTraces`, less what they see in an heir. */
  get traces(): Trace[] {
    return this.isWhole ? this.allTraces : this.unreached;
  }

  /** Its functions that no entry point of any contract reaches. */
  get unreached(): Trace[] {
    return this.program.unreachedIn(this);
  }

  /** All of its code, whoever else reaches it: what the models look at. */
  get ownTraces(): Trace[] {
    return this.once(listOwnTraces);
  }

  get access(): Access {
    return this.once(analyseAccess);
  }

  get taint(): Taint {
    return this.once(analyseTaint);
  }

  /** The writes in `allTraces` that can change any part of `cell`. */
  writesTo(cell: Cell): readonly Occurrence<WriteEvent>[] {
    return this.once(indexWrites).overlapping(cell);
  }

  readsOf(cell: Cell): readonly Occurrence<ReadEvent>[] {
    return this.once(indexReads).overlapping(cell);
  }
}

function traceEntries({ program, model, definition }: ContractAnalysis): Trace[] {
  if (definition.form !== 'contract') return [];
  return model.functions
    .filter(
      (entry) =>
        entry.body && entry.form !== 'modifier' && (entry.visibility === 'public' || entry.visibility === 'external'),
    )
    .flatMap((entry) => program.trace(entry, definition, 'entry') ?? []);
}

function traceDeployment({ program, definition }: ContractAnalysis): Trace | undefined {
  return definition.form === 'contract' ? program.traceDeployment(definition) : undefined;
}

function listTraces(contract: ContractAnalysis): Trace[] {
  return [...contract.outerTraces, ...contract.unreached];
}

function listOwnTraces(contract: ContractAnalysis): Trace[] {
  const traces = contract.outerTraces;
  return [...traces, ...contract.traceRemaining(ownersIn(traces, new Set()))];
}

export function ownersIn(traces: Trace[], owners: Set<Owner>): Set<Owner> {
  for (const trace of traces) for (const frame of trace.frames) owners.add(frame.owner);
  return owners;
}

const analyseAccess = (contract: ContractAnalysis) => new Access(contract);
const analyseTaint = (contract: ContractAnalysis) => new Taint(contract);
const indexWrites = (contract: ContractAnalysis) => new CellIndex(contract.allTraces, (trace) => trace.writes);
const indexReads = (contract: ContractAnalysis) => new CellIndex(contract.allTraces, (trace) => trace.reads);
