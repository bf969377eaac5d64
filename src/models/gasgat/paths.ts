import type { Frame, LoopEvent } from '../../analysis/events.ts';
import type { AttentionPath, AttentionStep } from '../../core/result.ts';
import type { SourceFile, Span } from '../../core/source-file.ts';
import type { Charge, GraphNode, GraphTensors, SemanticGraph } from '../../graph/types.ts';
import { withoutCause } from '../../graph/without-cause.ts';
import type { Forecast } from './forecast.ts';

const MOST_PATHS = 3;
/** Each costs a run of the network. */
const MOST_TRIALS = 4;
const LEAST_WEIGHT = 0.005;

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
 * The paths that the score owes most to. Attention would mislead, as it is near 1 wherever a node has one neighbour.
 * So each likely cause is taken out of the graph, the network runs again, and the path weighs what the score lost.
 */
export function heaviestPaths(
  graph: SemanticGraph,
  whole: Forecast,
  run: (graph: GraphTensors) => Forecast,
): WeightedPath[] {
  const paths = likelyCauses(graph, whole).flatMap(({ cause, charges }) => {
    const weight = whole.score - run(withoutCause(graph, cause)).score;
    return weight < LEAST_WEIGHT ? [] : { weight, ...describe(graph, charges) };
  });
  return paths.sort((left, right) => right.weight - left.weight).slice(0, MOST_PATHS);
}

/** The two largest savings and the two dearest loops, as the score is made of those two parts. */
function likelyCauses({ charges }: SemanticGraph, { entries }: Forecast) {
  const causes = new Map<number, { cause: number; charges: Charge[]; saving: number; perItem: number }>();
  for (const charge of charges) {
    const { cause, entry, advice, gas, perItem } = charge;
    if (cause < 0 || !entries[entry]?.isPaid) continue;
    const group = causes.get(cause) ?? { cause, charges: [], saving: 0, perItem: 0 };
    causes.set(cause, group);
    group.charges.push(charge);
    if (advice) group.saving += gas;
    else group.perItem += perItem;
  }
  const top = (key: 'perItem' | 'saving') =>
    [...causes.values()].filter((group) => group[key] > 0).sort((left, right) => right[key] - left[key]);
  return [...new Set([...top('perItem').slice(0, MOST_TRIALS / 2), ...top('saving')])].slice(0, MOST_TRIALS);
}

/** The route to the dearest operation among the charges. A write stands for the read that goes with it. */
function describe({ nodes }: SemanticGraph, charges: Charge[]): Omit<WeightedPath, 'weight'> {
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
