import type { Event } from '../analysis/events.ts';
import type { Program } from '../analysis/program.ts';
import type { Plan } from '../chain/inputs/call.ts';
import type { Limits } from '../chain/search/search.ts';
import { Turns } from '../chain/search/turns.ts';
import { once } from '../core/once.ts';
import { quote } from '../rules/evidence.ts';
import { SUCCESS } from './gauges.ts';
import type { Hunt } from './hunt.ts';
import type { Proof } from './proof.ts';
import { type Attempt, Pursuit } from './pursuit.ts';
import { seeded } from './reproduce.ts';
import { liesIn } from './run.ts';
import type { Seed } from './solver/questions.ts';
import type { Stage } from './stage.ts';
import { STRANGER } from './stranger.ts';
import { type Site, sitesByPlace } from './suspects.ts';

/** `Panic(1)` */
const FAILED_ASSERTION = `0x4e487b71${'1'.padStart(64, '0')}`;

/** One `assert` of the user's, wherever it runs. */
export interface Assertion {
  sites: [Site<Event>, ...Site<Event>[]];
  /** Whether `sites` has it for every call of its function. A trace drops it where it is constant, true or false. */
  isComplete: boolean;
}

export function assertionsOf(program: Program): Assertion[] {
  const frames = program.subjects.flatMap(({ traces }) => traces.flatMap((trace) => trace.frames));
  return [...once(program, sitesByPlace).values()].flatMap(([first, ...others]) => {
    if (first?.event.kind !== 'condition' || first.event.form !== 'assert' || !program.isUsers(first.event.unit))
      return [];
    const sites: Assertion['sites'] = [first, ...others];
    const seen = new Set(sites.map(({ event }) => event.frame));
    const isComplete = frames.every((frame) => frame.owner !== first.event.frame.owner || seen.has(frame));
    return { sites, isComplete };
  });
}

async function failsAt(stage: Stage, { setup, act }: Attempt, event: Event): Promise<boolean> {
  const { error, output } = await stage.frame([...setup, act]);
  if (output !== FAILED_ASSERTION && !/invalid/i.test(error ?? '')) return false;
  const last = (await stage.moments(...stage.split([...setup, act]))).at(-1);
  return last !== undefined && liesIn(last.span, event);
}

/** Searches for a stranger's call that fails the assertion: the solver's, or one that passes it and is then turned. */
export async function breakAssertion(
  hunt: Hunt,
  { trace, event }: Site<Event>,
  seed: Seed | undefined,
  limits: Limits,
): Promise<Proof | undefined> {
  const { stage, search } = hunt;
  const entry = hunt.entryOf(trace);
  if (!entry) return undefined;
  const start = { prefix: await hunt.deposits(), call: search.draw.call(entry, STRANGER) };
  const pursuit = new Pursuit(stage, search, start, { event }, limits);
  async function* plans(): AsyncGenerator<Plan> {
    const first = { history: stage.historyOf(start.prefix), call: start.call };
    if (seed?.site.trace === trace) yield { ...first, call: seeded(start.call, seed) };
    yield first;
    const passing = await pursuit.find();
    if (!passing) return;
    const branches = await search.branches(passing);
    for (const branch of branches) {
      const span = branch.code?.spanAt(branch.pc);
      if (span && liesIn(span, event))
        yield* await new Turns(search, passing, branches, branch, { ...limits, keepsSender: true }).byInputs(true);
    }
  }
  for await (const plan of plans()) {
    let attempt = pursuit.attemptOf(plan);
    if (!(await failsAt(stage, attempt, event))) continue;
    for (const move of attempt.setup) {
      const shorter = { ...attempt, setup: attempt.setup.filter((other) => other !== move) };
      if (await failsAt(stage, shorter, event)) attempt = shorter;
    }
    const harm = `A stranger's call to ${entry.name} fails ${quote(event)}.`;
    return {
      setup: attempt.setup,
      attack: [attempt.act],
      controls: [],
      checks: [{ gauge: SUCCESS, relation: '==', value: 0n }],
      differs: false,
      harm,
    };
  }
  return undefined;
}
