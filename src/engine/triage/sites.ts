import type { Finding } from '../../core/result.ts';
import { findingKey, type Origins, toFindings } from '../../rules/findings.ts';
import { type RuleObservation, rank } from '../../rules/run.ts';

/** One of the flaws that a finding stands for. Comments and baselines judge each, so that an old one hides no new one. */
export interface Site {
  /** As it would be reported if it stood alone. */
  finding: Finding;
  /** Undefined in bytecode. */
  origin?: RuleObservation;
}

/** In these classes, another function that leads to an accepted statement is another flaw. */
const BY_ENTRY = new Set(['access-control', 'reentrancy', 'delegatecall', 'selfdestruct', 'tx-origin']);

/** Where the attack starts, if that tells one site from another. */
export const entryOf = ({ rule, steps }: RuleObservation) => (BY_ENTRY.has(rule.class) ? steps?.[0]?.at : undefined);

const placeKey = (origin: RuleObservation) =>
  [origin.at, entryOf(origin)].map((at) => at && `${at.span.start} ${at.unit.file.path}`).join('\n');

/** The finding's own site, then the others, worst first. Advice on gas is taken or left as a whole. */
export function sitesOf(finding: Finding, origins: Origins): Site[] {
  const origin = origins.get(findingKey(finding));
  if (!origin?.merged || finding.class === 'gas') return [{ finding, origin }];
  const sites = new Map<string, Site>([[placeKey(origin), { finding, origin }]]);
  for (const other of origin.merged.toSorted((first, second) => rank(first) - rank(second))) {
    // Heirs repeat a site.
    const [alone] = sites.has(placeKey(other)) ? [] : toFindings([other]);
    if (alone) sites.set(placeKey(other), { finding: { ...alone, fingerprint: finding.fingerprint }, origin: other });
  }
  return [...sites.values()];
}
