// Whether the shipped GasGAT's paths are faithful, and how long it takes, on the test families of a corpus.
import { Command } from 'commander';
import { mean, median } from 'simple-statistics';
import { positiveInteger } from '../src/cli/options.ts';
import { Random } from '../src/core/random.ts';
import { gasSample } from '../src/engine/samples.ts';
import type { GraphNode, SemanticGraph } from '../src/graph/types.ts';
import { forecastOf, gradeGraph, networkForecast } from '../src/models/gasgat/index.ts';
import { heaviestPaths } from '../src/models/gasgat/paths.ts';
import type { CorpusRecord } from '../src/project/corpus.ts';
import { loadRecordSources } from '../src/project/record.ts';
import { parseTrainingRecord, readRecords } from '../src/training/records.ts';
import { type Part, partOf } from '../src/training/split.ts';
import { figure, percent, table } from '../src/training/tables.ts';
import { plantChain } from './planted-chain.ts';

const SEED = 42;

type Removal = Record<'top' | 'random', number>;

const program = new Command('bench/gas-paths.ts')
  .argument('<file...>', 'corpus records')
  .option('--limit <count>', 'contracts to use', positiveInteger, 300)
  .option('--part <name>', 'test, or validation while tuning', 'test')
  .parse();
const { limit, part } = program.opts<{ limit: number; part: Part }>();
const random = new Random(SEED);

const sampleOf = (record: CorpusRecord) => gasSample(loadRecordSources(record), record.contract);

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
  const end = heaviestPaths(graph, whole, networkForecast)[0]?.end;
  const paid = graph.charges.flatMap(({ entry, node }) => (whole.entries[entry]?.isPaid && graph.nodes[node]) || []);
  const [other] = random.shuffled(new Set(paid.filter(({ type }) => type === 'operation')));
  if (end?.type !== 'operation' || !other) return [];
  const moved = (node: GraphNode) => {
    const changed = sampleOf(edited(record, node, 'uint256(0)'));
    return Math.abs(whole.score - (changed ? forecastOf(changed.graph).score : whole.score));
  };
  return [{ top: moved(end), random: moved(other) }];
}

const graphs: SemanticGraph[] = [];
const trials: (Record<'isEfficient' | 'hasLoops' | 'isTop' | 'isShown', boolean> &
  Record<'planted' | 'natural', Removal[]>)[] = [];
for await (const { place, bytes } of readRecords(program.args)) {
  const { record, family } = parseTrainingRecord(bytes, place);
  const host = partOf(family, SEED) === part ? sampleOf(record) : undefined;
  if (host?.contract.definition.form !== 'contract') continue;
  const { name, unit, end } = host.contract.definition;
  const { text, isChain } = plantChain(random);
  const planted = edited(
    { ...record, contract: name },
    { file: unit.file, span: { start: end - 1, end: end - 1 } },
    text,
  );
  const graph = sampleOf(planted)?.graph;
  if (!graph) continue;
  const { paths } = gradeGraph(graph);
  const own = forecastOf(host.graph);
  trials.push({
    isEfficient: gradeGraph(host.graph, own).grade === 'efficient',
    hasLoops: own.entries.some(({ isPaid, avoidablePerItem }) => isPaid && avoidablePerItem > 0),
    isTop: isChain(paths[0]),
    isShown: paths.some(isChain),
    planted: removals(planted, graph),
    natural: removals(record, host.graph),
  });
  if (graphs.push(host.graph) === limit) break;
}

const share = (flags: boolean[]) => percent(flags.filter(Boolean).length / flags.length, 1);
const hosts = {
  'Efficient on their own': trials.filter(({ isEfficient }) => isEfficient),
  'With no dear loop of their own': trials.filter(({ hasLoops }) => !hasLoops),
  All: trials,
};
const found = Object.entries(hosts).map(([name, some]) => [
  name,
  some.length,
  share(some.map(({ isTop }) => isTop)),
  share(some.map(({ isShown }) => isShown)),
]);
console.log(table(['Hosts', 'Contracts', 'The chain is the top path, %', 'It is among the paths, %'], found), '\n');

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
  `The median graph has ${nodes} nodes: ${milliseconds(forecastOf)} ms to predict, ${milliseconds(gradeGraph)} ms with paths.`,
);
