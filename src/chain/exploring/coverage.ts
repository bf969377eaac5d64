import { JUMPI } from '../../bytecode/opcodes.ts';
import type { Code } from '../artifact.ts';
import { actionOf, type Plan } from '../inputs/call.ts';
import { withInput } from '../search/edits.ts';
import type { Limits, Search } from '../search/search.ts';
import { Turns } from '../search/turns.ts';
import type { Branch } from '../solving/shadow.ts';
import { edgesOf } from '../solving/solve.ts';
import type { Recording } from './recording.ts';

const BOTH_WAYS = 3;
/** Each part of `a && b && c` has to be turned in turn. */
const LONGEST_CONDITION = 5;
const MOST_TRIES = 2;
const WORK = { branch: 120_000, repair: 80_000 };

/** Turns the branches that the kept calls have taken only one way. */
export class Coverage {
  /**
   * For each branch, bits that say whether a run went straight on and whether one jumped. Two more say the same of
   * runs that succeeded, since only those show what the code computed.
   */
  private readonly ways = new Map<Code, Uint8Array>();
  private readonly codes: Map<string | undefined, Code>;
  private readonly tries = new Map<string, number>();
  private readonly branchesTaken = new Map<Plan, [number, Code][]>();
  private readonly traced = new Set<string>();
  private readonly bounded = new Set<string>();

  constructor(
    private readonly search: Search,
    private readonly recording: Recording,
  ) {
    const { artifact, libraries } = search.session;
    this.codes = new Map([artifact, ...libraries].map(({ id, runtime }) => [id, runtime]));
  }

  /** New code is worth more than a new way to fail, so checks that only other state can fail come last. */
  async extend(limits: Limits): Promise<void> {
    const { search, recording } = this;
    for (const plan of recording.plans) await this.add(plan);
    for (const failsChecks of [false, true]) {
      this.tries.clear();
      const done = new Set<Plan>();
      while (!search.isSpent(limits)) {
        let best: { plan: Plan; wanted: Set<number> } | undefined;
        for (const [plan, taken] of this.branchesTaken) {
          if (done.has(plan)) continue;
          const wanted = new Set(taken.flatMap(([pc, code]) => (this.isWanted(plan, code, pc) ? pc : [])));
          if (wanted.size === 0) done.add(plan);
          else if (wanted.size > (best?.wanted.size ?? 0)) best = { plan, wanted };
        }
        if (!best) break;
        done.add(best.plan);
        await this.turnBranchesOf(best.plan, best.wanted, failsChecks, limits);
      }
    }
  }

  /** Gives whether the run took any branch a new way. */
  private async add(plan: Plan): Promise<boolean> {
    const frame = await this.search.attempt(plan);
    const fingerprint = this.search.fingerprint(frame);
    if (this.traced.has(fingerprint) || !(await this.search.isTraceable(plan))) return false;
    this.traced.add(fingerprint);
    const taken = new Map<number, Code>();
    let isNew = false;
    for (const { artifact, pcs } of await this.search.session.frames(plan.history, actionOf(plan.call))) {
      const code = this.codes.get(artifact);
      if (!code) continue;
      const ways = this.ways.get(code) ?? new Uint8Array(code.bytes.length);
      this.ways.set(code, ways);
      pcs.forEach((pc, step) => {
        if (code.bytes[pc] !== JUMPI) return;
        const before = ways[pc] ?? 0;
        const way = pcs[step + 1] === pc + 1 ? 1 : 2;
        ways[pc] = before | way | (frame.error ? 0 : way << 2);
        isNew ||= ways[pc] !== before;
        taken.set(pc, code);
      });
    }
    if (isNew) this.branchesTaken.set(plan, [...taken]);
    return isNew;
  }

  /** The compiler's own branches are left to the probes with edge values. */
  private isOpen(code: Code | undefined, pc: number): boolean {
    const span = code?.spanAt(pc);
    const isWritten = span !== undefined && span !== this.search.session.artifact.span;
    return isWritten && code !== undefined && ((this.ways.get(code)?.[pc] ?? 0) & BOTH_WAYS) !== BOTH_WAYS;
  }

  private isWanted({ call }: Plan, code: Code, pc: number): boolean {
    const hasTries = (key: string) => (this.tries.get(key) ?? 0) < MOST_TRIES;
    return this.isOpen(code, pc) && hasTries(`${pc}`) && hasTries(`${pc} ${call.entry.signature}`);
  }

  private async turnBranchesOf(plan: Plan, wanted: Set<number>, failsChecks: boolean, limits: Limits): Promise<void> {
    const { search, tries } = this;
    const count = (key: string) => tries.set(key, (tries.get(key) ?? 0) + 1);
    for (const pc of wanted) count(`${pc} ${plan.call.entry.signature}`);
    for (const branch of await search.branches(plan)) {
      if (search.isSpent(limits)) return;
      if (!failsChecks) await this.probeEdges(plan, branch);
      if (!wanted.delete(branch.pc) || !this.isOpen(branch.code, branch.pc)) continue;
      count(`${branch.pc}`);
      const allowed = { ...search.allow(WORK.branch, limits), depth: branch.isRequired && !failsChecks ? 0 : 3 };
      await this.turn(plan, branch, allowed, LONGEST_CONDITION);
    }
  }

  private async turn(plan: Plan, branch: Branch, limits: Limits, left: number): Promise<void> {
    const { search, recording } = this;
    const turns = new Turns(search, plan, await search.branches(plan), branch, limits);
    const isOver = () => !this.isOpen(branch.code, branch.pc) || search.isSpent(limits);
    const seen = new Set([search.fingerprint(await search.attempt(plan))]);
    const follow = async (next: Plan): Promise<void> => {
      const fingerprint = search.fingerprint(await search.attempt(next));
      if (seen.has(fingerprint)) return;
      seen.add(fingerprint);
      if (await this.add(next)) await recording.keep(next, 'probe');
      if (branch.isRequired) return;
      // The new way may lead into checks of its own.
      const done = await search.reach(next, { ...search.allow(WORK.repair, limits), keepsAccounts: true });
      if (done && done !== next && (await this.add(done))) await recording.keep(done, 'probe');
      if (!done || isOver() || left === 0) return;
      const again = (await search.branches(done)).find(({ pc }) => pc === branch.pc);
      if (again) await this.turn(done, again, limits, left - 1);
    };
    for (const next of await turns.byInputs(true)) {
      await follow(next);
      if (isOver()) return;
    }
    for await (const next of turns.bySetUp()) {
      await follow(next);
      if (isOver()) return;
    }
  }

  /** Both sides of an inequality's edge, which tell `<` from `<=`. */
  private async probeEdges({ history, call }: Plan, branch: Branch): Promise<void> {
    const span = branch.code?.spanAt(branch.pc);
    if (!span || span === this.search.session.artifact.span || this.bounded.has(`${branch.pc}`)) return;
    for (const leaf of branch.condition.leaves) {
      const calls = edgesOf(branch, leaf).flatMap((value) => withInput(this.search.draw, call, leaf, value) ?? []);
      if (calls.length === 0) continue;
      this.bounded.add(`${branch.pc}`);
      for (const call of calls) await this.recording.keep({ history, call }, 'probe');
      return;
    }
  }
}
