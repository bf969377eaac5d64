// Whether the shipped GasGAT's paths are faithful, and how long it takes, on the test families of a corpus.
import { Command } from 'commander';
import { mean, median } from 'simple-statistics';
import { positiveInteger } from '../src/cli/options.ts';
import { Random } from '../src/core/random.ts';
import { profileProgram } from '../src/engine/profile.ts';
import { gasSample } from '../src/engine/samples.ts';
import { estimatesOf } from '../src/graph/entry-features.ts';
import type { GraphNode, SemanticGraph } from '../src/graph/types.ts';
import { forecast } from '../src/models/gasgat/forecast.ts';
import { gradeGraph } from '../src/models/gasgat/index.ts';
import { type Forecaster, forecasterFor, gasModelAt } from '../src/models/gasgat/model.ts';
import { describePath, heaviestPaths } from '../src/models/gasgat/paths.ts';
import type { CorpusRecord } from '../src/project/corpus.ts';
import { loadRecordSources } from '../src/project/record.ts';
import { readMeasurements } from '../src/training/gasgat/label-files.ts';
import { parseTrainingRecord, readRecords } from '../src/training/records.ts';
import { type Part, partOf } from '../src/training/split.ts';
import { figure, percent, table } from '../src/training/tables.ts';
import { plantChain } from './planted-chain.ts';

const SEED = 42;

type Removal = Record<'top' | 'random', number>;

const program = new Command('bench/gas-paths.ts')
  .argument('<file...>', 'corpus records')
  .option('--measured <file...>', 'what `measure` wrote for them', [])
  .option('--weights <file>', 'from `train gasgat`, in place of the shipped ones')
  .option('--limit <count>', 'contracts to use', positiveInteger, 500)
  .option('--part <name>', 'test, or validation while tuning', 'test')
  .parse();
const { limit, part, measured, weights } = program.opts<{
  limit: number;
  part: Part;
  measured: string[];
  weights?: string;
}>();
const measurements = await readMeasurements(measured);
const model = gasModelAt(weights);
// Apart, so that every model meets the same chains.
const [planting, random] = [new Random(SEED), new Random(SEED + 1)];

const sampleOf = (record: CorpusRecord) => gasSample(loadRecordSources(record), record.contract);

const forecastOf = (graph: SemanticGraph) => forecasterFor(graph, model)(graph);
const pathsOf = (graph: SemanticGraph, run = forecasterFor(graph, model)) => heaviestPaths(graph, run(graph), run);
const staticEstimate: Forecaster = (graph) => forecast(estimatesOf(graph));

function dearestPath(graph: SemanticGraph, key: 'gas' | 'perItem') {
  const spent = graph.charges.filter(
    ({ entry, advice, node }) => entry >= 0 && !advice && graph.nodes[node]?.type === 'operation',
  );
  return describePath(graph, spent.sort((left, right) => right[key] - left[key]).slice(0, 1));
}

/** Each gives its top path. The second is the same method without the model, and the last two take one operation. */
const RANKINGS = {
  GasGAT: (graph: SemanticGraph) => gradeGraph(graph, forecasterFor(graph, model)).paths[0],
  'Static estimate': (graph: SemanticGraph) => gradeGraph(graph, staticEstimate).paths[0],
  'Most gas an item': (graph: SemanticGraph) => dearestPath(graph, 'perItem'),
  'Most gas': (graph: SemanticGraph) => dearestPath(graph, 'gas'),
};

const growthOf = (contracts: { functions: { growth: { perItem: number }[] }[] }[]) =>
  Math.max(
    0,
    ...contracts.flatMap(({ functions }) => functions.flatMap(({ growth }) => growth.map(({ perItem }) => perItem))),
  );
const chainGrowths = new Map<string, number>();

/** What each item costs the chain on the EVM. */
async function chainGrowth(members: string): Promise<number> {
  if (!chainGrowths.has(members)) {
    const sources = loadRecordSources({
      sources: { 'Chain.sol': `pragma solidity ^0.8.0; contract Chain {${members}}` },
    });
    const growth = growthOf((await profileProgram({ sources }, { effort: 0.2, sizes: [1, 4, 16] })).contracts);
    if (growth === 0) throw new Error(`The chain could not be measured: ${members}`);
    chainGrowths.set(members, growth);
  }
  return chainGrowths.get(members) ?? 0;
}

function edited(record: CorpusRecord, { file, span }: Pick<GraphNode, 'file' | 'span'>, text: string): CorpusRecord {
  const source = file.text.slice(0, span.start) + text + file.text.slice(span.end);
  return { ...record, sources: { ...record.sources, [file.path]: source } };
}

/**
 * How far the score moves when the operation that ends the top path is deleted from the source and all is analysed
 * again, and the same for a random operation of a paid call. The model's own removal plays no part in this.
 */
function removals(record: CorpusRecord, graph: SemanticGraph): Removal[] {
  const whole = forecastOf(graph);
  const end = pathsOf(graph)[0]?.end;
  const paid = graph.charges.flatMap(({ entry, node }) => (whole.entries[entry]?.isPaid && graph.nodes[node]) || []);
  const [other] = random.shuffled(new Set(paid.filter(({ type }) => type === 'operation')));
  if (end?.type !== 'operation' || !other) return [];
  const moved = (node: GraphNode) => {
    // A constant in its place could fail a check, and so remove the whole function.
    const changed = sampleOf(edited(record, node, 'block.number'));
    return Math.abs(whole.score - (changed ? forecastOf(changed.graph).score : whole.score));
  };
  return [{ top: moved(end), random: moved(other) }];
}

const graphs: SemanticGraph[] = [];
const trials: (Record<'hasLoops' | 'isSteepest' | 'isMeasured' | 'isShown', boolean> &
  Record<'planted' | 'natural', Removal[]> & { tops: boolean[] })[] = [];
for await (const { place, bytes } of readRecords(program.args)) {
  const { value, record, family } = parseTrainingRecord(bytes, place);
  const host = partOf(family, SEED) === part ? sampleOf(record) : undefined;
  if (host?.contract.definition.form !== 'contract') continue;
  const { name, unit, end } = host.contract.definition;
  const { text, alone, isChain } = plantChain(planting);
  const planted = edited(
    { ...record, contract: name },
    { file: unit.file, span: { start: end - 1, end: end - 1 } },
    text,
  );
  const graph = sampleOf(planted)?.graph;
  if (!graph) continue;
  const profile = measurements.get(String((value as { id?: unknown }).id));
  const estimates = estimatesOf(host.graph);
  const looping = host.graph.entries.filter(
    (_, entry) => estimates[entry]?.isPaid && estimates[entry].avoidablePerItem > 0,
  );
  const growing = profile?.flatMap(({ functions }) => functions).filter((one) => growthOf([{ functions: [one] }]) > 0);
  trials.push({
    hasLoops: looping.length > 0,
    isMeasured: looping.every(({ signature }) => growing?.some((one) => one.signature === signature)),
    isSteepest: profile !== undefined && growthOf(profile) < (await chainGrowth(alone)),
    tops: Object.values(RANKINGS).map((top) => isChain(top(graph))),
    isShown: gradeGraph(graph, forecasterFor(graph, model)).paths.some(isChain),
    planted: removals(planted, graph),
    natural: removals(record, host.graph),
  });
  if (graphs.push(host.graph) === limit) break;
}

const share = (flags: unknown[]) => percent(flags.filter(Boolean).length / flags.length, 1);
const hosts = {
  All: trials,
  'No measured function grows as fast as the chain': trials.filter(({ isSteepest }) => isSteepest),
  'Of those, every loop was measured': trials.filter(({ isSteepest, isMeasured }) => isSteepest && isMeasured),
  'No loop of their own over storage or calls': trials.filter(({ hasLoops }) => !hasLoops),
};
const found = Object.entries(hosts).map(([name, some]) => [
  name,
  some.length,
  ...Object.keys(RANKINGS).map((_, at) => share(some.map(({ tops }) => tops[at]))),
  share(some.map(({ isShown }) => isShown)),
]);
console.log('How often the chain is the top path, in percent:\n');
console.log(table(['Hosts', 'Contracts', ...Object.keys(RANKINGS), "Among GasGAT's three"], found), '\n');

const moves = (['planted', 'natural'] as const).map((kind) => {
  const all = trials.flatMap((trial) => trial[kind]);
  const [top = 0, other = 0] = (['top', 'random'] as const).map((key) =>
    all.length > 0 ? mean(all.map((one) => one[key])) : Number.NaN,
  );
  return [
    kind === 'planted' ? 'With the chain' : 'As deployed',
    all.length,
    figure(top),
    figure(other),
    figure(top / other, 1),
  ];
});
console.log(table(['Contracts', 'Cases', 'Top path', 'Random path', 'Ratio'], moves), '\n');

/** The fastest of three runs, for the median graph. */
function milliseconds(job: (graph: SemanticGraph) => unknown): string {
  const once = (graph: SemanticGraph) => {
    const start = performance.now();
    job(graph);
    return performance.now() - start;
  };
  return figure(median(graphs.map((graph) => Math.min(once(graph), once(graph), once(graph)))), 2);
}
const nodes = median(graphs.map(({ nodeCount }) => nodeCount));
console.log(
  `The median graph has ${nodes} nodes: ${milliseconds(forecastOf)} ms to predict, ${milliseconds((graph) => gradeGraph(graph, forecasterFor(graph, model)))} ms with paths.`,
);
