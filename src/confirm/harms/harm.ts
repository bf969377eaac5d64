import type { Address } from 'ox/Address';
import { least } from '../../analysis/ranges-interval.ts';
import type { Call, Entry } from '../../chain/inputs/call.ts';
import type { Limits } from '../../chain/search/search.ts';
import { assetsOf, describeAmount } from '../gauges.ts';
import type { Hunt } from '../hunt.ts';
import { isStrangers, type Move } from '../moves.ts';
import type { Gauge, Proof } from '../proof.ts';
import type { Attempt, Goal, Start } from '../pursuit.ts';
import type { Stage } from '../stage.ts';
import type { Site, Suspect } from '../suspects.ts';

/** One site of a finding, on a deployed contract. */
export interface Case extends Site {
  suspect: Suspect;
  entry: Entry;
  hunt: Hunt;
  stage: Stage;
  limits: Limits;
}

/** How one kind of harm is looked for, and how it is told from honest use. */
export interface Harm {
  /** Whether its finding is as true of other callers of the same code. */
  takesEchoes?: boolean;
  /** Whether honest accounts may sign what the search asks them to. */
  usesSignatures?: boolean;
  /** Whether code behind a privilege is tried too: its caller is the victim, or a signature is the way in. */
  admitsPrivileged?: boolean;
  goal?: Omit<Goal, 'event'>;
  /** The guesses, most promising first. */
  starts(item: Case): AsyncIterable<Start>;
  judge(item: Case, attempt: Attempt): Promise<Proof | undefined>;
}

export type Experiment = Pick<Proof, 'setup' | 'attack' | 'controls'>;
export type Prefixes = Iterable<Move[]> | AsyncIterable<Move[]>;

export async function* combine(prefixes: Prefixes, calls: Call[], isAnySender = false): AsyncGenerator<Start> {
  for await (const prefix of prefixes) for (const call of calls) yield { prefix, call, isAnySender };
}

/** The moves, against the same without any of the stranger's. */
export function againstAbsence(moves: Move[]): Experiment {
  const isAttack = (move: Move) => move.kind !== 'force' && isStrangers(move);
  const first = Math.max(0, moves.findIndex(isAttack));
  const attack = moves.slice(first);
  return { setup: moves.slice(0, first), attack, controls: [attack.filter((move) => !isAttack(move))] };
}

export const runsOf = ({ setup, attack, controls }: Experiment) =>
  [attack, ...controls].map((moves) => [...setup, ...moves]);

/**
 * A proof that the attack leaves every gauge at least as high as each control does, and one higher; with `<=`, the reverse.
 * `describe` gets the margin over the nearest control, such as `2 ether`.
 */
export async function proveMargin(
  stage: Stage,
  experiment: Experiment,
  gauges: Gauge[],
  relation: '>=' | '<=',
  describe: (margin: string) => string,
): Promise<Proof | undefined> {
  const checks = gauges.map((gauge) => ({ gauge, relation }));
  const proof = { ...experiment, checks, differs: true };
  if (!(await stage.shows(proof))) return undefined;
  const { attack, controls } = await stage.figures(proof);
  const sign = relation === '>=' ? 1n : -1n;
  const moved = checks
    .map((check, at) => ({ check, gaps: controls.map((control) => sign * ((attack[at] ?? 0n) - (control[at] ?? 0n))) }))
    .filter(({ gaps }) => gaps.some(Boolean));
  // With several controls, the attack may beat each in another gauge.
  const steady = moved.find(({ gaps }) => gaps.every(Boolean));
  const margins = (steady ? [steady] : moved).map(({ check, gaps }) =>
    describeAmount(check.gauge, gaps.filter(Boolean).reduce(least)),
  );
  // Ether always stays, so that a fix which makes the stranger pay passes the test.
  const kept = checks.filter((check, at) => at === 0 || moved.some((other) => other.check === check));
  return { ...proof, checks: kept, harm: describe(margins.join(' or ')) };
}

/** That `accounts` end up with more ether or tokens, and with less of none. */
export async function proveGain(
  stage: Stage,
  experiment: Experiment,
  accounts: readonly Address[],
  describe: (margin: string) => string,
): Promise<Proof | undefined> {
  return proveMargin(stage, experiment, await assetsOf(stage, accounts, ...runsOf(experiment)), '>=', describe);
}

/** That the attack leaves one of `gauges` otherwise than each control does. */
export async function proveChange(
  stage: Stage,
  experiment: Experiment,
  gauges: readonly Gauge[],
  describe: (name: string) => string,
): Promise<Proof | undefined> {
  for (const gauge of gauges) {
    const name = gauge.unit ? `the ${gauge.name}` : `\`${gauge.name}\``;
    const proof: Proof = { ...experiment, checks: [{ gauge, relation: '!=' }], differs: false, harm: describe(name) };
    if (await stage.shows(proof)) return proof;
  }
  return undefined;
}
