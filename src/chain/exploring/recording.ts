import type { CallFrame } from '../evm/chain.ts';
import { type Action, isDeployment } from '../evm/session.ts';
import { type Plan, transactionOf } from '../inputs/call.ts';
import type { Search } from '../search/search.ts';
import type { Transaction } from '../workload.ts';

/** The calls that are kept for the workload. */
export class Recording {
  readonly sequences: Transaction[][] = [];
  /** In the order in which they were kept. */
  readonly plans: Plan[] = [];
  private readonly purposes = new Map<CallFrame, Transaction['purpose']>();
  private readonly fingerprints = new Set<string>();
  /** For each history, the sequence that gathers the calls after it that change nothing. */
  private readonly shared = new Map<CallFrame, Transaction[]>();

  constructor(private readonly search: Search) {}

  /** Whether no call that was kept has taken the same path. */
  async isNovel(plan: Plan): Promise<boolean> {
    return !this.fingerprints.has(this.search.fingerprint(await this.search.attempt(plan)));
  }

  /** `after` are sent next, to show what it left behind. A call that was kept before is kept again only to be measured. */
  async keep(plan: Plan, purpose: Transaction['purpose'], after: Transaction[] = []): Promise<void> {
    const { search } = this;
    const { history, call } = plan;
    const frame = await search.attempt(plan);
    const kept = this.purposes.get(frame);
    if (kept === 'measure' || kept === purpose) return;
    this.purposes.set(frame, purpose);
    this.fingerprints.add(search.fingerprint(frame));
    this.plans.push(plan);
    const transaction = transactionOf(call, frame.error || call.entry.isView ? 'probe' : purpose);
    const last = history.at(-1);
    const leavesNoMark = (frame.error || call.entry.isView) && !call.wait && !call.install && after.length === 0;
    if (!leavesNoMark || !last) return void this.add(history, [transaction, ...after]);
    const state = await search.session.attempt(history.slice(0, -1), last);
    const sequence = this.shared.get(state) ?? this.add(history, []);
    this.shared.set(state, sequence);
    sequence.push(transaction);
  }

  add(history: readonly Action[], transactions: Transaction[]): Transaction[] {
    const sequence = [...history.flatMap((action) => (isDeployment(action) ? [] : action)), ...transactions];
    this.sequences.push(sequence);
    return sequence;
  }
}
