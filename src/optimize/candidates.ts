import type { Location } from '../analysis/events.ts';
import { describeError } from '../core/errors.ts';
import type { Level } from '../core/optimize-result.ts';
import type { Saving } from '../core/result.ts';
import { contains, overlap, type Span } from '../core/source-file.ts';
import { commentsIn } from '../rules/gas/editing/edits.ts';
import type { Edit, Rewrite, WasRun } from '../rules/rewrite.ts';
import type { Rule } from '../rules/rule.ts';
import { observe, type RuleObservation } from '../rules/run.ts';
import type { FunctionDefinition, SourceUnit } from '../syntax/tree.ts';
import { walk } from '../syntax/walk.ts';
import type { Draft } from './draft.ts';

/** A rewrite that a rule offers for one draft. Its spans are points. */
export interface Candidate {
  rule: string;
  /** The rule and the point. */
  site: string;
  place: { file: string; line: number; column: number };
  rewrite: Rewrite;
  estimate: Saving;
  /** Each of these has to run before the change counts as tested. */
  witnesses: Span[];
  /** What it edits, makes cheaper or relies on. */
  regions: Span[];
  /** The functions that it edits. */
  owners: FunctionDefinition[];
}

/** Something that a rule found and could mend, were it not for `reason`. */
export interface Refusal extends Pick<Candidate, 'rule' | 'site' | 'place' | 'regions'> {
  level: Level;
  summary: string;
  reason: string;
}

const STATEMENTS = new Set(['VariableStatement', 'ExpressionStatement', 'Return', 'Emit', 'Revert', 'Assembly']);

interface Surroundings {
  /** The least piece of code around a place that the compiler's source map can be trusted to tell from its neighbours. */
  span: Span;
  /** What has to run for a change there to have run. A new declaration has nothing. */
  witness: Span | undefined;
  owner: FunctionDefinition | undefined;
}

function surroundings({ unit, span }: Location): Surroundings {
  const isEmpty = span.start === span.end;
  const found: Surroundings = { span, witness: isEmpty ? undefined : span, owner: undefined };
  const widen = (around: Span) => Object.assign(found, { span: around, witness: around });
  const holds = (node: Span) => (isEmpty ? node.start < span.start && span.end < node.end : contains(node, span));
  walk(unit, (node) => {
    if (node.kind === 'SourceUnit') return true;
    if (!holds(node)) return false;
    if (node.kind === 'FunctionDefinition') widen(node).owner = node;
    else if (node.kind === 'VariableDeclaration' && node.role === 'state') widen(node);
    else if (node.kind === 'If') widen({ start: node.start, end: Math.max(node.condition.end + 1, span.end) });
    else if (node.kind === 'Loop' || node.kind === 'Try') widen(node);
    else if (STATEMENTS.has(node.kind)) widen(node);
    else if (node.kind === 'Block') widen(span);
    if (node.kind === 'Block' && isEmpty)
      found.witness = node.statements.find(({ start }) => start >= span.start) ?? node.statements.at(-1);
    if (node.kind !== 'Loop' || !contains(node.header, span)) return true;
    widen(node.header);
    return false;
  });
  return found;
}

function candidateOf(draft: Draft, { rule, at, saving = {} }: RuleObservation, rewrite: Rewrite): Candidate {
  const points = (unit: SourceUnit, span: Span) => draft.pointsOf({ unit, span });
  const edited = rewrite.edits.map((edit) => ({ unit: edit.unit, ...surroundings({ unit: edit.unit, span: edit }) }));
  const affected = (rewrite.affects ?? []).map((place) => ({ unit: place.unit, ...surroundings(place) }));
  return {
    rule: rule.id,
    site: siteOf(draft, rule, at),
    place: draft.placeOf(at),
    rewrite,
    estimate: saving,
    witnesses: edited.flatMap(({ unit, witness }) => (witness ? points(unit, witness) : [])),
    regions: [...edited, ...affected].map(({ unit, span }) => points(unit, span)),
    owners: [...new Set(edited.flatMap(({ owner }) => owner ?? []))],
  };
}

/** A variable that a layout rewrite removes takes its comments with it. Nothing else may. */
function losesComment({ level, edits }: Rewrite): boolean {
  const comments = level === 'layout' ? [] : edits.flatMap((edit) => commentsIn(edit.unit, edit));
  const squeezed = (text: string) => text.replace(/\s+/g, '');
  return comments.some((comment) => !edits.some(({ text }) => squeezed(text).includes(squeezed(comment))));
}

function siteOf(draft: Draft, rule: Rule, at: Location): string {
  return `${rule.id} ${draft.pointsOf(at).start}`;
}

/** The same in every draft, so that nothing is tried twice. */
export const keyOf = ({ site, rewrite }: Candidate) => `${site} ${rewrite.summary}`;

/** In the order of the rules, and within one rule the most promising first. */
export function offersFor(
  draft: Draft,
  rules: readonly Rule[],
  wasRun?: WasRun,
): { candidates: Candidate[]; refusals: Refusal[] } {
  const { program } = draft;
  const candidates = new Map<string, Candidate>();
  const refusals = new Map<string, Refusal>();
  const promise = ({ saving }: RuleObservation) => (saving?.call ?? 0) + (saving?.iteration ?? 0);
  const observations = observe(program, rules).sort(
    (first, second) => rules.indexOf(first.rule) - rules.indexOf(second.rule) || promise(second) - promise(first),
  );
  for (const observation of observations) {
    const { rule, at, message } = observation;
    let offer: Rewrite | string | undefined;
    try {
      offer = observation.rewrite?.(wasRun);
    } catch (error) {
      const failure = `the rewrite of ${rule.id} failed here: ${describeError(error)}`;
      program.problems.push({ kind: 'internal', message: failure, ...draft.placeOf(at) });
    }
    if (typeof offer === 'object' && losesComment(offer)) offer = 'a comment would be lost';
    if (typeof offer === 'object') {
      const candidate = candidateOf(draft, observation, offer);
      if (!candidates.has(keyOf(candidate))) candidates.set(keyOf(candidate), candidate);
    } else if (offer !== undefined) {
      const site = siteOf(draft, rule, at);
      const regions = [draft.pointsOf({ unit: at.unit, span: surroundings(at).span })];
      const { id, level = 'safe' } = rule;
      refusals.set(site, { rule: id, level, site, place: draft.placeOf(at), regions, summary: message, reason: offer });
    }
  }
  return { candidates: [...candidates.values()], refusals: [...refusals.values()] };
}

function collide(first: Edit, second: Edit): boolean {
  return first.unit === second.unit && overlap(first, second);
}

function conflict(first: Candidate, second: Candidate): boolean {
  const [one, other] = [first.rewrite, second.rewrite];
  const editsOf = ({ edits, shared = [] }: Rewrite) => [...edits, ...shared];
  if (editsOf(one).some((edit) => editsOf(other).some((another) => collide(edit, another)))) return true;
  const isLocal = ({ edits, shared }: Rewrite, { owners }: Candidate) =>
    !shared?.length && edits.every((edit) => owners.some((owner) => contains(owner, edit)));
  const shareScope =
    !isLocal(one, first) || !isLocal(other, second) || first.owners.some((owner) => second.owners.includes(owner));
  const shareDeclaration = one.shared?.some((edit) => other.shared?.some((another) => isSame(edit, another)));
  if (shareScope && !shareDeclaration && one.introduces?.some((name) => other.introduces?.includes(name))) return true;
  return first.rule !== second.rule && first.regions.some((region) => second.regions.some((r) => overlap(region, r)));
}

/** As many as can be made at once and still be told apart when measured. The rest are offered again for the next draft. */
export function compatible(candidates: readonly Candidate[]): Candidate[] {
  const chosen: Candidate[] = [];
  for (const candidate of candidates) if (!chosen.some((other) => conflict(candidate, other))) chosen.push(candidate);
  return chosen;
}

function isSame(first: Edit, second: Edit): boolean {
  return first.unit === second.unit && first.start === second.start && first.text === second.text;
}

export function editsOf(candidates: readonly Candidate[]): Edit[] {
  const inOrder = candidates.toSorted((first, second) => first.place.line - second.place.line);
  const shared = inOrder.flatMap(({ rewrite }) => rewrite.shared ?? []);
  return [
    ...shared.filter((edit, index) => shared.findIndex((other) => isSame(edit, other)) === index),
    ...inOrder.flatMap(({ rewrite }) => rewrite.edits),
  ];
}
