import type { Cell } from './cell.ts';
import type { ContractAnalysis } from './contract.ts';
import { CALLER_CHOSEN, Source, type Term } from './term.ts';
import { loadsIn } from './uses.ts';

/** What survives a stay in storage whoever wrote it. What a privileged caller chose is not an outsider's choice. */
const LASTING = Source.Time | Source.BlockNumber | Source.Entropy | Source.Balance | Source.Result | Source.Hash;

/** Where values come from, followed through storage and so across transactions, field by field. */
export class Taint {
  /** What was written to exactly this cell. */
  private readonly written = new Map<Cell, number>();
  /** The same for all cells inside it. */
  private readonly inside = new Map<Cell, number>();
  private readonly known = new Map<Term, number>();

  private isFollowed = false;

  constructor(private readonly contract: ContractAnalysis) {}

  private followStorage(): void {
    this.isFollowed = true;
    const { contract } = this;
    const { access } = contract;
    const flows = new Map<Cell, Flow[]>();
    const pending = new Set<Flow>();
    for (const trace of contract.allTraces) {
      for (const write of trace.writes) {
        const { value, cell } = write;
        if (value.sources === 0) continue;
        const isOpen = access.isOpen(trace, write) && !access.isOneTime(trace, write);
        // An outsider's value stays theirs even when a privileged call copies it to another cell.
        const flow = {
          cell,
          value,
          own: isOpen ? LASTING | CALLER_CHOSEN : LASTING,
          loads: value.sources & Source.State ? loadsIn(value).flatMap((load) => load.cell ?? []) : [],
        };
        pending.add(flow);
        for (const { root } of flow.loads) {
          const readers = flows.get(root);
          if (readers) readers.push(flow);
          else flows.set(root, [flow]);
        }
      }
    }
    for (const flow of pending) {
      pending.delete(flow);
      const before = this.written.get(flow.cell) ?? 0;
      let after = before | (flow.value.sources & flow.own);
      for (const cell of flow.loads) after |= this.ofCell(cell);
      if (after === before) continue;
      this.written.set(flow.cell, after);
      for (let whole = flow.cell.parent; whole; whole = whole.parent)
        this.inside.set(whole, (this.inside.get(whole) ?? 0) | after);
      for (const reader of flows.get(flow.cell.root) ?? []) pending.add(reader);
    }
  }

  /** The `Source` bits that earlier transactions can have left in a cell. */
  ofCell(cell: Cell): number {
    if (!this.isFollowed) this.followStorage();
    let sources = this.inside.get(cell) ?? 0;
    for (let whole: Cell | undefined = cell; whole; whole = whole.parent) sources |= this.written.get(whole) ?? 0;
    return sources;
  }

  /** The term's own sources, with those of the storage that it reads and of any callee that an outsider picked. */
  of(term: Term): number {
    if ((term.sources & (Source.State | Source.Result)) === 0) return term.sources;
    let sources = this.known.get(term);
    if (sources !== undefined) return sources;
    sources = term.sources;
    // A target that a loop takes from the last answer finds this.
    this.known.set(term, sources);
    for (const part of term.parts('data')) {
      if (part.kind === 'load' && part.cell) sources |= this.ofCell(part.cell);
      else if (part.kind === 'result' && part.operands[0]) sources |= this.of(part.operands[0]) & CALLER_CHOSEN;
    }
    this.known.set(term, sources);
    return sources;
  }

  /** Whether the caller, or an outsider in an earlier transaction, decides it. */
  isChosen(term: Term): boolean {
    return (this.of(term) & CALLER_CHOSEN) !== 0;
  }
}

interface Flow {
  cell: Cell;
  value: Term;
  /** Which of the value's own sources are kept. */
  own: number;
  loads: Cell[];
}
