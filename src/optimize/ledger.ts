import { sum } from 'simple-statistics';
import type { MeasuredSaving } from '../core/optimize-result.ts';
import type { Span } from '../core/source-file.ts';

/** What one deployment, or the mean call of one function, costs. */
export interface Account {
  kind: keyof MeasuredSaving;
  /** Exact. */
  total: number;
  /** By the point at which the source of each instruction starts. The optimizer blurs this a little. */
  points: Map<number, number>;
  /**
   * Apart from `points`: the price of cold access, of changing a slot, and of other contracts' work. A rewrite often
   * only moves such a lump to another statement, which must not pass for a saving of one and a loss of the other.
   */
  lumps: Map<number, number>;
}

/** By contract and function. */
export type Ledger = ReadonlyMap<string, Account>;

interface Claimant {
  regions: readonly Span[];
}

export interface Share {
  /** What its own regions saved. */
  own: MeasuredSaving;
  /** With an equal part of what no region accounts for, so that the shares add up to the exact totals. */
  saving: MeasuredSaving;
  byAccount: Map<string, number>;
}

const holds = ({ regions }: Claimant, point: number) => regions.some(({ start, end }) => start <= point && point < end);

/** As solc's optimizer weighs them: one deployment, and `runs` calls of each function. */
export function weigh({ deploy, calls }: MeasuredSaving, runs: number): number {
  return deploy + calls * runs;
}

/** Divides what was saved among rewrites that were made together, which spares a compilation for each. */
export function sharesOf<Rewrite extends Claimant>(
  before: Ledger,
  after: Ledger,
  rewrites: readonly Rewrite[],
): Map<Rewrite, Share> {
  const nothing = () => ({ deploy: 0, calls: 0 });
  const shares = rewrites.map((): Share => ({ own: nothing(), saving: nothing(), byAccount: new Map() }));
  const claims = new Map<number, Share[]>();
  const claimantsOf = (point: number) => {
    const known = claims.get(point) ?? shares.filter((_, index) => holds(rewrites[index] as Rewrite, point));
    claims.set(point, known);
    return known;
  };

  const savedBy = (old: ReadonlyMap<number, number>, revised: ReadonlyMap<number, number>) => {
    const claimed = new Map<Share, number>();
    let net = 0;
    for (const point of new Set([...old.keys(), ...revised.keys()])) {
      const claimants = claimantsOf(point);
      const saved = (old.get(point) ?? 0) - (revised.get(point) ?? 0);
      for (const share of claimants) claimed.set(share, (claimed.get(share) ?? 0) + saved / claimants.length);
      net += saved;
    }
    return { claimed, net };
  };

  for (const [name, old] of before) {
    const revised = after.get(name) ?? old;
    const own = savedBy(old.points, revised.points).claimed;
    const { claimed, net } = savedBy(old.lumps, revised.lumps);
    const causes = [...claimed].filter(([, saved]) => saved * net > 0);
    const ofCauses = sum(causes.map(([, saved]) => saved));
    for (const [share, saved] of causes) own.set(share, (own.get(share) ?? 0) + (net * saved) / ofCauses);
    const unexplained = old.total - revised.total - sum([...own.values()]);
    for (const [share, saved] of own) {
      const whole = saved + unexplained / own.size;
      share.own[old.kind] += saved;
      share.saving[old.kind] += whole;
      share.byAccount.set(name, whole);
    }
  }
  return new Map(rewrites.map((rewrite, index) => [rewrite, shares[index] as Share]));
}

/** `after` as it would be had some rewrites not been made. */
export function without(before: Ledger, after: Ledger, undone: ReadonlyMap<Claimant, Share>): Ledger {
  const rewrites = [...undone.keys()];
  const isUndone = (point: number) => rewrites.some((rewrite) => holds(rewrite, point));
  const pieced = (old: ReadonlyMap<number, number>, revised: ReadonlyMap<number, number>) =>
    new Map([...[...revised].filter(([point]) => !isUndone(point)), ...[...old].filter(([point]) => isUndone(point))]);
  return new Map(
    [...after].map(([name, { kind, total, points, lumps }]) => {
      const old = before.get(name) ?? { points, lumps };
      const lost = sum([...undone.values()].map(({ byAccount }) => byAccount.get(name) ?? 0));
      return [name, { kind, total: total + lost, points: pieced(old.points, points), lumps: pieced(old.lumps, lumps) }];
    }),
  );
}

export function totalSaving(before: Ledger, after: Ledger): MeasuredSaving {
  const saving = { deploy: 0, calls: 0 };
  for (const [name, { kind, total }] of before) saving[kind] += total - (after.get(name)?.total ?? total);
  return saving;
}
