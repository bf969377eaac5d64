import type { Frame, LoopEvent } from '../../analysis/events.ts';
import type { AttentionPath, AttentionStep } from '../../core/result.ts';
import type { SourceFile, Span } from '../../core/source-file.ts';
import { estimatesOf } from '../../graph/entry-features.ts';
import type { Charge, GraphNode, SemanticGraph } from '../../graph/types.ts';
import { withoutCause } from '../../graph/without-cause.ts';
import type { Forecast } from './forecast.ts';
import type { Forecaster } from './model.ts';

const MOST_PATHS = 3;
/** Each costs a run of the network. */
const MOST_TRIALS = 4;
const LEAST_WEIGHT = 0.005;
/** To weigh loops against fixed savings, a list is taken to be this long. */
const ITEMS = 10;

const REFACTORINGS: Record<string, string> = {
  SSTORE:
    'Gather the change in a local variable and write it once after the loop. If each item needs its own slot, pack its fields or let each account make its own call.',
  SLOAD: 'Read the value once before the loop, or keep a running total in storage so that no call walks the list.',
};
const CALL_REFACTORING = 'Make the call once for all items, or let each account make its own call.';

export interface WeightedPath extends AttentionPath {
  end: GraphNode;
}

/**
 * The paths that the forecast owes most to. Attention would mislead, as it is near 1 wherever a node has one neighbour.
 * So each likely cause is taken out of the graph, the network runs again, and the path weighs the share of the gas at
 * stake that goes with it. The score would not do for that: it levels off, and a loop dilutes the recoverable share.
 */
export function heaviestPaths(graph: SemanticGraph, whole: Forecast, run: Forecaster): WeightedPath[] {
  const stake = savingOf(whole) + ITEMS * paidOf(whole).reduce((sum, entry) => sum + entry.avoidablePerItem, 0);
  const paths = likelyCauses(graph, whole).flatMap(({ cause, charges }) => {
    const rest = run(withoutCause(graph, cause));
    // A loop that several entry points run is no dearer for that.
    const drop = whole.entries.reduce(
      (most, { isPaid, avoidablePerItem }, entry) =>
        isPaid ? Math.max(most, avoidablePerItem - (rest.entries[entry]?.avoidablePerItem ?? 0)) : most,
      0,
    );
    const weight = Math.min((savingOf(whole) - savingOf(rest) + ITEMS * drop) / stake, 1);
    return weight >= LEAST_WEIGHT ? { weight, ...describePath(graph, charges) } : [];
  });
  return paths.sort((left, right) => right.weight - left.weight).slice(0, MOST_PATHS);
}

const paidOf = ({ entries }: Forecast) => entries.filter(({ isPaid }) => isPaid);

/** In gas, over one call of each entry point. */
function savingOf(forecast: Forecast): number {
  return forecast.recoverable * paidOf(forecast).reduce((sum, { gas }) => sum + gas, 0);
}

/** The two largest savings and the two dearest loops, as the score is made of those two parts. */
function likelyCauses(graph: SemanticGraph, { entries }: Forecast) {
  const estimates = estimatesOf(graph);
  const causes = new Map<number, { cause: number; charges: Charge[]; saving: number; perItem: number }>();
  for (const charge of graph.charges) {
    const { cause, entry, advice, gas, perItem } = charge;
    const predicted = entries[entry];
    if (cause < 0 || !predicted?.isPaid) continue;
    const group = causes.get(cause) ?? { cause, charges: [], saving: 0, perItem: 0 };
    causes.set(cause, group);
    group.charges.push(charge);
    if (advice) group.saving += gas;
    else group.perItem += (perItem * predicted.perItem) / (estimates[entry]?.perItem || 1);
  }
  const top = (key: 'perItem' | 'saving') =>
    [...causes.values()].filter((group) => group[key] > 0).sort((left, right) => right[key] - left[key]);
  const loops = top('perItem');
  return [...new Set([...loops.slice(0, MOST_TRIALS / 2), ...top('saving'), ...loops])].slice(0, MOST_TRIALS);
}

/** The route to the dearest operation among the charges. A write stands for the read that goes with it. */
export function describePath({ nodes }: SemanticGraph, charges: Charge[]): Omit<WeightedPath, 'weight'> {
  const nodeOf = ({ node }: Charge) => nodes[node] as GraphNode;
  const worth = (charge: Charge) => (charge.gas + charge.perItem) * (nodeOf(charge).name === 'SSTORE' ? 4 : 1);
  const byWorth = charges.toSorted((left, right) => worth(right) - worth(left));
  const dearest = byWorth[0] as Charge;
  const end = nodeOf(dearest);
  const steps = route(dearest.frame, dearest.loop);
  if (end.type !== 'function' && end.kind !== 'loop') steps.push(step(end.kind, end.name, end.file, end.span));
  const advice = byWorth.find((charge) => charge.advice && charge.node === dearest.node)?.advice;
  return { steps, end, refactoring: advice?.rule.remedy ?? REFACTORINGS[end.name] ?? CALL_REFACTORING };
}

/** From the entry point through each call and loop. */
function route(innermost: Frame, innermostLoop: LoopEvent | undefined): AttentionStep[] {
  const steps: AttentionStep[] = [];
  let loop = innermostLoop;
  for (let frame: Frame | undefined = innermost; frame; frame = frame.parent) {
    for (; loop?.frame === frame; loop = loop.loop)
      steps.push(step('loop', loop.source.form, loop.unit.file, loop.span));
    const { owner, name } = frame;
    const kind = owner.kind === 'FunctionDefinition' && owner.form === 'modifier' ? 'modifier' : 'function';
    steps.push(step(kind, name, owner.unit.file, owner));
  }
  return steps.reverse();
}

function step(kind: string, name: string, file: SourceFile, span: Span): AttentionStep {
  return { kind, name, file: file.path, line: file.position(span.start).line };
}
