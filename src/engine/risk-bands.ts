import { type CheckResult, RISK_THRESHOLD, type Risk, type SecurityClass } from '../core/result.ts';

/** Each with the score that it starts above, riskiest first. */
export const RISK_BANDS = {
  high: 0.8,
  elevated: RISK_THRESHOLD,
  moderate: 0.2,
  low: Number.NEGATIVE_INFINITY,
} as const;
export type RiskBand = keyof typeof RISK_BANDS;

/** How many records lie in each band. One with no score is in none. */
export type BandCounts = Record<RiskBand, number>;

/** A record's riskiest contract. */
export interface QueueEntry extends Pick<Risk, 'score' | 'reasons'> {
  id: string | number;
  band: RiskBand;
  contract: string;
  class?: SecurityClass;
}

export function likeliestClass({ classes }: Risk): SecurityClass | undefined {
  const [first] = Object.entries(classes).sort(([, left], [, right]) => right - left);
  return first?.[0] as SecurityClass | undefined;
}

export function riskiestOf({ contracts }: CheckResult): Omit<QueueEntry, 'id'> | undefined {
  const scored = contracts.flatMap(({ name, risk }) => (risk ? { name, risk } : []));
  const [top] = scored.sort((first, second) => second.risk.score - first.risk.score);
  if (!top) return undefined;
  const { score, reasons } = top.risk;
  const band = (Object.keys(RISK_BANDS) as RiskBand[]).find((name) => score > RISK_BANDS[name]) ?? 'low';
  return { band, score, contract: top.name, class: likeliestClass(top.risk), reasons };
}
