import type { Event } from '../../analysis/events.ts';
import type { Term } from '../../analysis/term.ts';
import { quote } from '../../rules/evidence.ts';
import { hasEvent, type Site, type Suspect } from '../suspects.ts';
import { Formula } from './formula.ts';
import { mayHaveHiddenPath } from './hidden.ts';
import { Trust } from './trust.ts';
import type { Solver } from './z3.ts';

/** Code with more callers than this is left alone: one of them will nearly always be beyond the solver. */
const MOST_SITES = 24;
/** The rules that claim that an operation gives a wrong number and the call goes on. */
const WRAP_RULES = new Set(['integer-overflow', 'lossy-cast']);

/** Arguments and ether with which the solver thinks that a site can be reached. */
export interface Seed {
  site: Site;
  inputs: Map<Term, bigint>;
}

export type Verdict = { kind: 'impossible' | 'unknown' | 'timed-out' } | { kind: 'possible'; seed: Seed };

type Goal = (formula: Formula, event: Event) => string[];

const reached: Goal = (formula, event) => [formula.reaches(event)];

const wrapped: Goal = (formula, event) =>
  event.kind === 'operation' ? [formula.reaches(event), formula.survives(event), formula.wraps(event)] : ['true'];

const broken: Goal = (formula, event) =>
  event.kind === 'condition' ? [formula.reaches(event), `(not ${formula.holds(event.term, event)})`] : ['true'];

/** Impossible only if it is so at every site, and there can be no other. */
async function decide(solver: Solver, sites: Site<Event>[], goal: Goal): Promise<Verdict> {
  if (sites.length === 0) return { kind: 'unknown' };
  // Heirs share their events.
  const distinct = [...new Map(sites.toReversed().map((site) => [site.event, site])).values()].reverse();
  for (const site of distinct.slice(0, MOST_SITES)) {
    const formula = new Formula(site.trace, new Trust(site.trace, site.contract.program));
    const script = formula.script(`(and ${goal(formula, site.event).join(' ')})`);
    const names = formula.inputs();
    const answer = await solver(script);
    if (answer.verdict === 'impossible') continue;
    if (answer.verdict !== 'possible') return { kind: answer.verdict };
    const inputs = new Map([...names].map(([term, name]) => [term, answer.values.get(name) ?? 0n]));
    return { kind: 'possible', seed: { site, inputs } };
  }
  const isPartial =
    distinct.length > MOST_SITES || distinct.some(({ contract, event }) => mayHaveHiddenPath(contract.program, event));
  return { kind: isPartial ? 'unknown' : 'impossible' };
}

/** Whether any run can take the finding's path. */
export async function judgeFinding(solver: Solver, { finding, sites, echoes }: Suspect): Promise<Verdict> {
  if (!sites.every(hasEvent)) return { kind: 'unknown' };
  return decide(solver, [...sites, ...echoes], WRAP_RULES.has(finding.rule) ? wrapped : reached);
}

/** Why a finding that was judged impossible is so. */
export function reasonAgainst({ finding, sites }: Suspect): string {
  const event = sites[0]?.event;
  const code = event ? quote(event) : 'it';
  return WRAP_RULES.has(finding.rule)
    ? `The checks around ${code} rule out every value for which it would wrap.`
    : `The conditions on every path to ${code} contradict each other.`;
}

/** Whether any run can fail the `assert` that all of `sites` come from. */
export function judgeAssertion(solver: Solver, sites: Site<Event>[]): Promise<Verdict> {
  return decide(solver, sites, broken);
}
