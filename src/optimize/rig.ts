import { artifactId } from '../chain/artifact.ts';
import { CompileError, type CompileOptions, compile } from '../chain/compile.ts';
import type { Hardfork } from '../chain/evm/hardforks.ts';
import { replay } from '../chain/replay.ts';
import type { Level } from '../core/optimize-result.ts';
import type { Span } from '../core/source-file.ts';
import { overlap } from '../core/source-file.ts';
import type { SourceUnit } from '../syntax/tree.ts';
import type { Draft } from './draft.ts';
import { Measurement } from './measurement.ts';

/** Why a draft will not do. */
export interface Failure {
  reason: string;
  /** Whether code in a span of points can be the cause. Only a hint, to shorten the search. */
  implicates(region: Span): boolean;
}

export interface RigOptions extends Pick<CompileOptions, 'offline'> {
  hardfork?: Hardfork;
  /** Files that must go on compiling, though they are not run. */
  alsoCheck: readonly SourceUnit[];
}

/** Puts drafts through the calls that were generated for the first. */
export class Rig {
  constructor(
    readonly original: Measurement,
    private readonly options: RigOptions,
  ) {}

  /** Throws a `CompileError`. Without `itemise` the ledger has only totals, which is much cheaper. */
  async measure(draft: Draft, itemise: boolean, settings = this.original.build.settings): Promise<Measurement> {
    const { offline, hardfork, alsoCheck } = this.options;
    const { sources } = this.original.draft;
    const texts = new Map(
      sources.units.flatMap((unit) => {
        const revision = draft.revisions.get(unit.file.path);
        return revision ? [[unit, revision.text] as const] : [];
      }),
    );
    const contracts = new Set(
      this.original.runs.flatMap(({ subject: { definition, created } }) => [definition, ...created]),
    );
    const build = await compile(sources, [...contracts], { settings, texts, alsoCheck, offline });
    const runs = [];
    for (const { subject } of this.original.runs) {
      const id = artifactId(subject.definition);
      runs.push({
        subject,
        replay: await replay(build, id, subject.workload, { hardfork, steps: itemise && 'measured' }),
      });
    }
    return new Measurement(draft, build, runs);
  }

  /** The draft's measurement, if it compiles and behaves as the first draft does in all but what `levels` allow. */
  async test(draft: Draft, levels: ReadonlySet<Level>, itemise = false): Promise<Measurement | Failure> {
    let measurement: Measurement;
    try {
      measurement = await this.measure(draft, itemise);
    } catch (error) {
      if (error instanceof CompileError) return compileFailure(draft, error);
      throw error;
    }
    const difference = measurement.differenceFrom(this.original, levels);
    if (!difference) return measurement;
    const ran = difference.outcome && this.original.executed([difference.outcome]);
    return { reason: difference.reason, implicates: (region) => ran?.touches(region) ?? true };
  }
}

function compileFailure(draft: Draft, { messages }: CompileError): Failure {
  // A fault such as a stack too deep shows anywhere in the function that was changed.
  const culprits = messages
    .flatMap(({ span, related }) => (span ? [span, ...related] : related))
    .flatMap(({ file, start, end }) => {
      const unit = draft.sources.units.find((candidate) => candidate.file.path === file.path);
      const member = unit?.members
        .flatMap((outer): Span[] => (outer.kind === 'ContractDefinition' ? outer.members : [outer]))
        .find((inner) => inner.start <= start && start < inner.end);
      return unit ? draft.pointsOf({ unit, span: member ?? { start, end } }) : [];
    });
  return {
    reason: `it does not compile: ${messages[0]?.message.split('\n')[0]}`,
    implicates: (region) => culprits.some((culprit) => overlap(culprit, region)),
  };
}
