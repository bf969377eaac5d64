import type { ContractAnalysis } from '../analysis/contract.ts';
import type { Event, Frame, Location } from '../analysis/events.ts';
import type { Program } from '../analysis/program.ts';
import { Trace } from '../analysis/trace.ts';
import { once } from '../core/once.ts';
import type { SourceFinding } from '../core/result.ts';
import { locate, locateUse } from '../rules/evidence.ts';
import { RULES } from '../rules/index.ts';
import { type RuleObservation, runRules } from '../rules/run.ts';
import { append } from '../semantics/collections.ts';

/** One way to a flaw. Without an event, the whole entry point is at fault. */
export interface Site<Kind extends Event | undefined = Event | undefined> {
  contract: ContractAnalysis;
  trace: Trace;
  event: Kind;
}

/** A finding with the events behind it. */
export interface Suspect {
  finding: SourceFinding;
  /** Those that the rule reported, in any heir. */
  sites: Site[];
  /** The same code, as other callers reach it. */
  echoes: Site<Event>[];
  /** The other events that its trace tells of. */
  related: Site<Event>[];
}

const placeKey = ({ unit, span }: Location) => `${span.start}:${span.end}:${unit.file.path}`;
const rootOf = (frame: Frame): Frame => (frame.parent ? rootOf(frame.parent) : frame);

function indexRoots({ subjects }: Program): Map<Frame, Site[]> {
  const roots = new Map<Frame, Site[]>();
  for (const contract of subjects)
    for (const trace of contract.traces) append(roots, trace.root, { contract, trace, event: undefined });
  return roots;
}

/** Every event by the code that it comes from. */
export function sitesByPlace({ subjects }: Program): Map<string, Site<Event>[]> {
  const places = new Map<string, Site<Event>[]>();
  for (const contract of subjects)
    for (const trace of contract.traces)
      for (const event of trace.events) append(places, `${event.kind}:${placeKey(event)}`, { contract, trace, event });
  return places;
}

function sitesOf(program: Program, subject: Event | Trace): Site[] {
  const event = subject instanceof Trace ? undefined : subject;
  const root = subject instanceof Trace ? subject.root : rootOf(subject.frame);
  return (once(program, indexRoots).get(root) ?? []).map((site) => ({ ...site, event }));
}

export const hasEvent = (site: Site): site is Site<Event> => site.event !== undefined;

function subjectsOf({ subjects, steps = [], at }: RuleObservation): (Event | Trace)[] {
  const events = steps.flatMap(({ event }) => event ?? []);
  return subjects ?? [events.find((event) => placeKey(event) === placeKey(at)) ?? events[0] ?? []].flat();
}

function echoesOf(program: Program, { contract, event }: Site<Event>): Site<Event>[] {
  // A library's arithmetic is at fault wherever it is used, but its calls and writes only where they are asked for.
  const place = event.kind === 'operation' ? locate : locateUse;
  return (once(program, sitesByPlace).get(`${event.kind}:${placeKey(event)}`) ?? []).filter(
    (other) => placeKey(place(other.contract, other.event)) === placeKey(place(contract, event)),
  );
}

/** The findings that lie on a path through the code. The rules run again, since a result keeps no events. */
export function suspectsOf(program: Program, findings: readonly SourceFinding[]): Suspect[] {
  const ids = new Set(findings.filter((finding) => finding.class !== 'gas').map(({ rule }) => rule));
  const byRule = new Map(RULES.filter(({ id }) => ids.has(id)).map((rule) => [rule.id, runRules(program, [rule])]));
  return findings.flatMap((finding) => {
    const observations = byRule.get(finding.rule) ?? [];
    const first = observations.find(({ at: { unit, span }, message }) => {
      const { line, column } = unit.file.position(span.start);
      return (
        unit.file.path === finding.file &&
        line === finding.line &&
        column === finding.column &&
        message === finding.message
      );
    });
    if (!first) return [];
    const subjects = new Set([first, ...(first.merged ?? [])].flatMap(subjectsOf));
    const sites = [...subjects].flatMap((subject) => sitesOf(program, subject));
    const echoes = new Set(sites.filter(hasEvent).flatMap((site) => echoesOf(program, site)));
    const related = (first.steps ?? []).flatMap(({ event }) =>
      event && !subjects.has(event) ? sitesOf(program, event) : [],
    );
    if (sites.length === 0) return [];
    return {
      finding,
      sites,
      echoes: [...echoes].filter(({ event }) => !subjects.has(event)),
      related: related.filter(hasEvent),
    };
  });
}
