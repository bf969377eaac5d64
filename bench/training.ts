// GasGAT's training rate beside PyTorch Geometric's, on the same graphs, weights, batch size and threads.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { positiveInteger, share } from '../src/cli/options.ts';
import { Random } from '../src/core/random.ts';
import { FEATURE_SETS } from '../src/graph/features.ts';
import { PAPER } from '../src/models/gasgat/architecture.ts';
import { GasGat } from '../src/models/gasgat/network.ts';
import { Adam } from '../src/nn/adam.ts';
import { toColumns } from '../src/training/gasgat/columns.ts';
import { buildDataset } from '../src/training/gasgat/dataset.ts';
import { type LabelledGraph, PAPER_RECIPE, runEpoch } from '../src/training/gasgat/fit.ts';
import { quartileCuts } from '../src/training/gasgat/labels.ts';
import { outerQuartiles } from '../src/training/gasgat/study/tasks.ts';
import { Team } from '../src/training/gasgat/team.ts';
import { paragraphs, type Row, table } from './speed/timing.ts';

/** The fastest counts, for both sides. */
const EPOCHS = 3;
const GRADIENT_TOLERANCE = 1e-3;
/** Stops glibc from handing memory back after every step, which makes the peer about a quarter faster. */
const PEER_TUNING = { MALLOC_MMAP_THRESHOLD_: String(2 ** 30), MALLOC_TRIM_THRESHOLD_: String(2 ** 31) };

interface Run {
  name: string;
  /** Of the first batch, with dropout off. */
  loss: number;
  gradients: number[];
  epochs: { wall: number; cpu: number }[];
}

function freshModel(): GasGat {
  const model = new GasGat(PAPER);
  model.initialize(new Random(1));
  return model;
}

async function runOurs(samples: LabelledGraph[], threads: number): Promise<Run> {
  const model = freshModel();
  const team = new Team(
    model,
    samples.map(({ graph }) => graph),
    threads,
  );
  const first = samples.slice(0, PAPER_RECIPE.batchSize);
  const loss = await team.learn(
    first.map(({ target }, graph) => ({ graph, target, weight: 1 / first.length, seed: 0 })),
    0,
  );
  const gradients = model.parameters.list.flatMap((parameter) => [...parameter.gradients]);
  const adam = new Adam(model.parameters, PAPER_RECIPE);
  const epochs = [];
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    const [wall, cpu] = [performance.now(), process.cpuUsage()];
    await runEpoch(team, adam, samples, PAPER_RECIPE, new Random(epoch));
    const { user, system } = process.cpuUsage(cpu);
    epochs.push({ wall: (performance.now() - wall) / 1e3, cpu: (user + system) / 1e6 });
  }
  await team.close();
  return { name: 'Solassay', loss, gradients, epochs };
}

function writePeerInput(folder: string, samples: LabelledGraph[]): void {
  const values = Float32Array.from(freshModel().parameters.list.flatMap((parameter) => [...parameter.values]));
  const edgeCounts = Int32Array.from(samples, ({ graph }) => graph.edgeSources.length);
  const arrays = { ...toColumns(samples.map(({ graph }) => graph)), edgeCounts, values };
  for (const [name, array] of Object.entries(arrays)) writeFileSync(join(folder, name), array);
  const labels = samples.map(({ target }) => ('label' in target ? target.label : 0));
  writeFileSync(join(folder, 'job.json'), JSON.stringify({ ...PAPER_RECIPE, epochs: EPOCHS, labels }));
}

function runPeer(python: string, folder: string, threads: number): Run {
  const script = fileURLToPath(new URL('training.py', import.meta.url));
  const env = { ...process.env, ...PEER_TUNING, OMP_NUM_THREADS: String(threads) };
  return JSON.parse(
    execFileSync(python, [script, folder, String(threads)], { env, encoding: 'utf8', maxBuffer: 2 ** 26 }),
  );
}

/** Throws unless both sides compute the same model. */
function gradientError(ours: Run, peer: Run): number {
  const norm = (values: number[]) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
  const differences = peer.gradients.map((value, at) => value - (ours.gradients[at] ?? Number.NaN));
  const error = norm(differences) / norm(peer.gradients);
  if (error < GRADIENT_TOLERANCE) return error;
  throw new Error(`The two sides do not compute the same model: their losses are ${ours.loss} and ${peer.loss}`);
}

function rowOf(graphs: number, threads: number, ours: Run, peer: Run | undefined): Row {
  const rate = ({ epochs }: Run, clock: 'wall' | 'cpu') => graphs / Math.min(...epochs.map((epoch) => epoch[clock]));
  return {
    Graphs: graphs,
    Threads: threads,
    'Graphs a wall s': rate(ours, 'wall'),
    "The peer's": peer && rate(peer, 'wall'),
    'Times, wall': peer && rate(ours, 'wall') / rate(peer, 'wall'),
    'Times, CPU': peer && rate(ours, 'cpu') / rate(peer, 'cpu'),
    'Gradients differ by': peer && gradientError(ours, peer).toExponential(1),
  };
}

const program = new Command('bench/training.ts')
  .argument('<file...>', 'corpus records')
  .option('--python <path>', 'an interpreter that has torch_geometric')
  .option('--limit <count>', 'records to draw, of which about half get a label', positiveInteger, 2000)
  .option('--shares <shares...>', 'shares of the graphs to train on', ['1'])
  .option('--threads <counts...>', 'thread counts for the largest share; the others get one thread', ['1', '2'])
  .parse();
const { python, limit, shares, threads } = program.opts<{
  python?: string;
  limit: number;
  shares: string[];
  threads: string[];
}>();

const folder = mkdtempSync(join(tmpdir(), 'solassay-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

const dataset = await buildDataset(program.args, {
  wanted: [],
  limit,
  cacheFolder: join(folder, 'cache'),
  threads: cpus().length,
  log: console.error,
});
const labelled = outerQuartiles(dataset.samples, quartileCuts(dataset.samples.map(({ score }) => score)));
const samples: LabelledGraph[] = new Random(1).shuffled(labelled).map(({ graph, actual }) => ({
  graph: { ...graph, features: graph.features.filter((_, at) => at % FEATURE_SETS.all < PAPER.features) },
  target: { label: actual },
  weight: 1 / labelled.filter((other) => other.actual === actual).length,
}));
const mean = (size: (sample: LabelledGraph) => number) =>
  (samples.reduce((sum, sample) => sum + size(sample), 0) / samples.length).toFixed(0);
const sizes = `${mean(({ graph }) => graph.nodeCount)} nodes and ${mean(({ graph }) => graph.edgeSources.length)} edges`;

const rows: Row[] = [];
let peer: Run | undefined;
for (const part of shares.map(share)) {
  const chosen = samples.slice(0, Math.ceil(part * samples.length));
  writePeerInput(folder, chosen);
  for (const count of part === Math.max(...shares.map(share)) ? threads.map(positiveInteger) : [1]) {
    const ours = await runOurs(chosen, count);
    peer = python === undefined ? undefined : runPeer(python, folder, count);
    rows.push(rowOf(chosen.length, count, ours, peer));
  }
}
const against = peer
  ? `The peer is ${peer.name}.`
  : '**PyTorch Geometric is missing**, so it was not timed. `--python` names an interpreter that has it.';
console.log(paragraphs(table(rows), `The paper's GasGAT, on graphs with a mean of ${sizes}. ${against}`));
