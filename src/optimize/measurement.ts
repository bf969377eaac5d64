import type { Address } from 'ox/Address';
import { fromBytes } from 'ox/Hex';
import { type Artifact, artifactId, type Build, type SourceSpan } from '../chain/artifact.ts';
import { chargeSteps, executedSpans } from '../chain/attribution.ts';
import { bytesBySpan } from '../chain/code-size.ts';
import { artifactIn } from '../chain/evm/link.ts';
import { meanGas, measuredCalls, outcomesOf } from '../chain/measured.ts';
import type { Outcome, Replay, Workload } from '../chain/workload.ts';
import { GAS } from '../core/gas.ts';
import type { ContractSavings, Level } from '../core/optimize-result.ts';
import type { Span } from '../core/source-file.ts';
import type { ContractDefinition } from '../syntax/tree.ts';
import { type Difference, firstDifference, isCreation, type Side } from './compare.ts';
import type { Draft } from './draft.ts';
import type { Account, Ledger } from './ledger.ts';

/** A contract of the first draft, with the calls that every draft of it is put through. */
export interface Subject {
  definition: ContractDefinition;
  /** The contracts whose code it carries and deploys. */
  created: ContractDefinition[];
  workload: Workload;
  unreached: ContractSavings['unreached'];
}

export interface Run {
  subject: Subject;
  replay: Replay;
}

/** A set of points that can be asked about a whole span. */
export class PointSet {
  private readonly sorted: Int32Array;

  constructor(points: Iterable<number>) {
    this.sorted = Int32Array.from(new Set(points)).sort();
  }

  touches({ start, end }: Span): boolean {
    let low = 0;
    for (let high = this.sorted.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((this.sorted[middle] ?? 0) < start) low = middle + 1;
      else high = middle;
    }
    return (this.sorted[low] ?? end) < end;
  }

  union(other: PointSet): PointSet {
    return new PointSet([...this.sorted, ...other.sorted]);
  }
}

/** One draft, compiled and put through each subject's workload. */
export class Measurement {
  private readonly sides: Side[];
  private accounts: Ledger | undefined;

  constructor(
    readonly draft: Draft,
    readonly build: Build,
    readonly runs: readonly Run[],
  ) {
    this.sides = runs.map(({ subject, replay }) => ({
      artifact: this.artifactOf(subject.definition),
      workload: subject.workload,
      replay,
      layouts: new Map(
        [[replay.address, subject.definition] as const, ...this.createdIn(subject, replay)].map(
          ([address, contract]) => [address, draft.program.semantics.storageLayout(draft.contractLike(contract))],
        ),
      ),
    }));
  }

  /** The first thing that tells it from `earlier`, other than gas and what `levels` allow. */
  differenceFrom(earlier: Measurement, levels: ReadonlySet<Level>): Difference | undefined {
    for (const [index, side] of this.sides.entries()) {
      const difference = firstDifference(earlier.sides[index] as Side, side, levels);
      if (difference) return difference;
    }
    return undefined;
  }

  ledger(): Ledger {
    this.accounts ??= this.itemise();
    return this.accounts;
  }

  /** Where the compiler made code of the source. */
  compiled(): PointSet {
    return this.pointsOf(
      [...this.build.artifacts.values()].flatMap((artifact) => [
        ...bytesBySpan(artifact, 'runtime').keys(),
        ...bytesBySpan(artifact, 'creation').keys(),
      ]),
    );
  }

  executed(outcomes: readonly Outcome[] = this.runs.flatMap(({ replay }) => outcomesOf(replay))): PointSet {
    const frames = outcomes.flatMap(({ frames }) => frames);
    return this.pointsOf([...executedSpans(this.build, frames)]);
  }

  private itemise(): Ledger {
    const accounts = new Map<string, Account>();
    for (const { subject, replay } of this.runs) {
      const id = artifactId(subject.definition);
      const deployment: Account = {
        kind: 'deploy',
        total: replay.deployment.gasUsed,
        points: new Map(),
        lumps: new Map(),
      };
      this.chargeGas(deployment, replay.deployment, 1);
      for (const artifact of [subject.definition, ...subject.created].map((part) => this.artifactOf(part))) {
        this.charge(deployment.points, bytesBySpan(artifact, 'runtime'), GAS.codeByte);
        this.charge(deployment.points, bytesBySpan(artifact, 'creation'), GAS.calldataByte);
      }
      accounts.set(id, deployment);
      for (const [signature, outcomes] of measuredCalls(subject.workload, replay)) {
        const account: Account = { kind: 'calls', total: meanGas(outcomes), points: new Map(), lumps: new Map() };
        for (const outcome of outcomes) this.chargeGas(account, outcome, 1 / outcomes.length);
        accounts.set(`${id} ${signature}`, account);
      }
    }
    return accounts;
  }

  private pointsOf(spans: readonly SourceSpan[]): PointSet {
    return new PointSet(spans.map(({ file, start }) => this.draft.pointOf(file.path, start)));
  }

  private chargeGas({ points, lumps }: Account, { frames }: Outcome, factor: number): void {
    const [small, large] = [new Map<SourceSpan, number>(), new Map<SourceSpan, number>()];
    chargeSteps(this.build, frames, (span, gas) => {
      const lump = gas >= GAS.coldRead ? gas - GAS.warmRead : 0;
      small.set(span, (small.get(span) ?? 0) + gas - lump);
      if (lump > 0) large.set(span, (large.get(span) ?? 0) + lump);
    });
    this.charge(points, small, factor);
    this.charge(lumps, large, factor);
  }

  private charge(points: Map<number, number>, amounts: ReadonlyMap<SourceSpan, number>, factor: number): void {
    for (const [{ file, start }, amount] of amounts) {
      const point = this.draft.pointOf(file.path, start);
      points.set(point, (points.get(point) ?? 0) + amount * factor);
    }
  }

  private artifactOf(contract: ContractDefinition): Artifact {
    return artifactIn(this.build, artifactId(contract));
  }

  private createdIn({ created }: Subject, replay: Replay): (readonly [Address, ContractDefinition])[] {
    const creations = outcomesOf(replay).flatMap(({ calls }) => calls.filter(isCreation));
    return created.flatMap((contract) => {
      const code = fromBytes(this.artifactOf(contract).creation.bytes);
      return creations.flatMap(({ to, data }) => (to && data.startsWith(code) ? [[to, contract] as const] : []));
    });
  }
}
