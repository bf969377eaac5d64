import type { Level, MeasuredSaving, RewriteResult } from '../core/optimize-result.ts';
import type { Problem } from '../core/result.ts';
import type { Span } from '../core/source-file.ts';
import { overlap } from '../core/source-file.ts';
import type { Rule } from '../rules/rule.ts';
import { type Candidate, compatible, editsOf, keyOf, offersFor, type Refusal } from './candidates.ts';
import type { Draft } from './draft.ts';
import { type Ledger, sharesOf, totalSaving, weigh, without } from './ledger.ts';
import { Measurement, type PointSet } from './measurement.ts';
import type { Failure, Rig } from './rig.ts';

/** Rewrites of the same statements wait for one another, and one may uncover the next. */
const MOST_PASSES = 5;
/** For each pass. Halving finds a few faulty rewrites among hundreds within this. */
const MOST_TRIALS = 16;

export interface SearchOptions {
  rules: readonly Rule[];
  allowed: ReadonlySet<Level>;
  /** Why a file has to stay as it is. */
  keptBecause(path: string): string | undefined;
  /** Only rewrites found in these files are offered. */
  files: ReadonlySet<string>;
  /** Whether the user has turned a rule off at a place. */
  isSilenced?(rule: string, place: Candidate['place']): boolean;
  /** Leaves out, without a word, the rewrites for which it is false. */
  isWanted?(rule: string, place: Candidate['place']): boolean;
  /** The points of code whose results may depend on what it costs. */
  metered: readonly Span[];
  onProgress?(message: string): void;
}

export interface SearchResult {
  /** Of the text with every accepted rewrite. */
  final: Measurement;
  rewrites: RewriteResult[];
  /** What would have been tried at levels that are not allowed. */
  withheld: Candidate[];
  problems: Problem[];
}

/** Rewrites that passed together. */
interface Passed {
  candidates: Candidate[];
  measurement: Measurement | undefined;
}

/** Tries the rules' rewrites in passes, each on the text that the one before left. */
export class Search {
  private draft: Draft;
  /** Of `draft`. After a pass that undid some rewrites it is pieced together, to spare a compilation. */
  private ledger: Ledger;
  private last: Measurement;
  private compiled: PointSet;
  private executed: PointSet;
  private trials = 0;
  private readonly used = new Set<Level>();
  private readonly verdicts = new Map<string, RewriteResult>();
  private readonly problems: Problem[] = [];
  private readonly runs: number;

  constructor(
    private readonly rig: Rig,
    private readonly options: SearchOptions,
  ) {
    const { original } = rig;
    this.draft = original.draft;
    this.last = original;
    this.ledger = original.ledger();
    this.compiled = original.compiled();
    this.executed = original.executed();
    this.runs = original.build.settings.optimizer.runs;
  }

  async run(): Promise<SearchResult> {
    const { allowed } = this.options;
    const first = this.offers();
    const withheld = first.candidates.filter((one) => !allowed.has(one.rewrite.level) && !this.obstacleTo(one));
    let offers = first;
    for (let pass = 1; ; pass++) {
      const fresh = offers.candidates.filter((one) => allowed.has(one.rewrite.level) && !this.verdicts.has(keyOf(one)));
      const ready = fresh.filter((candidate) => {
        const obstacle = this.obstacleTo(candidate);
        if (obstacle) this.reject(candidate, obstacle);
        return !obstacle;
      });
      if (pass > MOST_PASSES) for (const late of ready) this.reject(late, 'it overlaps another rewrite; run again');
      if (pass > MOST_PASSES || ready.length === 0) break;
      // What becomes constant need not be cached, so the layout goes first.
      const isLayout = ({ rewrite }: Candidate) => Number(rewrite.level === 'layout');
      const batch = compatible(ready.toSorted((one, other) => isLayout(other) - isLayout(one)));
      this.options.onProgress?.(`pass ${pass}: testing ${batch.length} of ${ready.length} rewrites`);
      const before = this.draft;
      await this.pass(batch);
      if (this.draft !== before) offers = this.offers();
    }
    const final = await this.conclude();
    const refused = offers.refusals.map(
      ({ rule, summary, place, level, reason }): RewriteResult => ({
        rule,
        summary,
        ...place,
        level,
        accepted: false,
        reason,
      }),
    );
    return { final, rewrites: [...this.verdicts.values(), ...refused], withheld, problems: this.problems };
  }

  /** Source that none of the contracts contains, such as a library's unused functions, is not worth a word. */
  private offers(): { candidates: Candidate[]; refusals: Refusal[] } {
    const { candidates, refusals } = offersFor(this.draft, this.options.rules, (at) =>
      this.executed.touches(this.draft.pointsOf(at)),
    );
    const matters = ({ rule, place, regions }: Candidate | Refusal) =>
      this.options.files.has(place.file) &&
      this.options.isWanted?.(rule, place) !== false &&
      regions.some((region) => this.compiled.touches(region));
    if (this.draft !== this.rig.original.draft) this.problems.push(...this.draft.program.problems);
    return {
      candidates: candidates.filter(matters),
      refusals: refusals.filter((refusal) => this.options.allowed.has(refusal.level) && matters(refusal)),
    };
  }

  private obstacleTo({ rule, place, rewrite, witnesses, regions }: Candidate): string | undefined {
    if (this.options.isSilenced?.(rule, place)) return 'a comment or the configuration turns the rule off here';
    for (const { unit } of [...rewrite.edits, ...(rewrite.shared ?? [])]) {
      const reason = this.options.keptBecause(unit.file.path);
      if (reason) return reason;
    }
    if (regions.some((region) => this.options.metered.some((span) => overlap(region, span))))
      return 'a function that runs this code reads how much gas is left, so a saving would change what it sees';
    const ran = (span: Span) => this.executed.touches(span);
    const isTested = regions.some(ran) && witnesses.every((span) => ran(span) || !this.compiled.touches(span));
    return isTested ? undefined : 'no generated call ran all the code that it changes';
  }

  private async pass(batch: Candidate[]): Promise<void> {
    this.trials = 0;
    const { candidates, measurement } = await this.bisect({ candidates: [], measurement: undefined }, batch);
    if (!measurement) return;
    const ledger = measurement.ledger();
    const shares = sharesOf(this.ledger, ledger, candidates);
    const undone = new Map(
      [...shares].filter(([, { own, saving }]) => weigh(own, this.runs) < 1 || weigh(saving, this.runs) < 1),
    );
    for (const [candidate, { saving }] of shares) {
      if (undone.has(candidate)) this.reject(candidate, `it does not measurably save, over ${this.runs} calls`);
      else this.accept(candidate, saving);
    }
    if (undone.size === candidates.length) return;
    const kept = candidates.filter((candidate) => !undone.has(candidate));
    this.draft = undone.size === 0 ? measurement.draft : this.draft.with(editsOf(kept));
    this.ledger = without(this.ledger, ledger, undone);
    this.last = measurement;
    this.compiled = this.compiled.union(measurement.compiled());
    this.executed = this.executed.union(measurement.executed());
  }

  /** Adds to `passed` all of `batch` that it can. `known` is how the two are known to fail together. */
  private async bisect(passed: Passed, batch: Candidate[], known?: Failure): Promise<Passed> {
    if (!known && this.trials++ >= MOST_TRIALS) {
      for (const candidate of batch) this.reject(candidate, 'too many rewrites beside it failed; run again');
      return passed;
    }
    const candidates = [...passed.candidates, ...batch];
    const levels = new Set([...this.used, ...candidates.map(({ rewrite }) => rewrite.level)]);
    const result = known ?? (await this.rig.test(this.draft.with(editsOf(candidates)), levels, true));
    if (result instanceof Measurement) return { candidates, measurement: result };
    const [alone] = batch;
    if (alone && batch.length === 1) {
      this.reject(alone, result.reason);
      return passed;
    }
    const unsuspected = batch.filter(({ regions }) => !regions.some(result.implicates));
    const isHinted = unsuspected.length > 0 && unsuspected.length < batch.length;
    const head = isHinted ? unsuspected : batch.slice(0, batch.length >> 1);
    const tail = batch.filter((candidate) => !head.includes(candidate));
    const next = await this.bisect(passed, head);
    const isHeadSound = next.candidates.length === passed.candidates.length + head.length;
    return this.bisect(next, tail, isHeadSound ? result : undefined);
  }

  /** The text that the user gets is one that was tested as it stands, and that saves as a whole. */
  private async conclude(): Promise<Measurement> {
    const { original } = this.rig;
    if (this.draft === original.draft) return original;
    const result = this.last.draft === this.draft ? this.last : await this.rig.test(this.draft, this.used);
    if (result instanceof Measurement && weigh(totalSaving(original.ledger(), result.ledger()), this.runs) > 0)
      return result;
    const reason = `with the other rewrites, ${result instanceof Measurement ? 'it does not save' : result.reason}`;
    for (const [key, { rule, summary, file, line, column, level, accepted }] of this.verdicts) {
      if (accepted) this.verdicts.set(key, { rule, summary, file, line, column, level, accepted: false, reason });
    }
    return original;
  }

  private accept(candidate: Candidate, { deploy, calls }: MeasuredSaving): void {
    this.used.add(candidate.rewrite.level);
    const saving = { deploy: Math.round(deploy), calls: Math.round(calls) };
    this.verdicts.set(keyOf(candidate), { ...describe(candidate), accepted: true, saving });
  }

  private reject(candidate: Candidate, reason: string): void {
    this.verdicts.set(keyOf(candidate), { ...describe(candidate), accepted: false, reason });
  }
}

function describe({ rule, place, rewrite: { summary, level } }: Candidate) {
  return { rule, summary, ...place, level };
}
