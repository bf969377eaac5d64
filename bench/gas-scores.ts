// How near GasGAT's weights come to measured gas, on the test families of a corpus.
import { Command } from 'commander';
import { gasSample } from '../src/engine/samples.ts';
import { gasModelAt } from '../src/models/gasgat/model.ts';
import { loadRecordSources } from '../src/project/record.ts';
import { type MeasuredGraph, scoreModels, scoreTable } from '../src/training/gasgat/gas-scores.ts';
import { measuredOf, readMeasurements } from '../src/training/gasgat/label-files.ts';
import { parseTrainingRecord, readRecords } from '../src/training/records.ts';
import { partOf } from '../src/training/split.ts';

const SEED = 42;

const program = new Command('bench/gas-scores.ts')
  .argument('<file...>', 'corpus records')
  .requiredOption('--measured <file...>', 'what `measure` wrote for them')
  .option('--weights <file>', 'from `train gasgat`, in place of the shipped ones')
  .parse();
const { measured, weights } = program.opts<{ measured: string[]; weights?: string }>();
const measurements = await readMeasurements(measured);

const unseen: MeasuredGraph[] = [];
for await (const { place, bytes } of readRecords(program.args)) {
  const { value, record, family } = parseTrainingRecord(bytes, place);
  const id = String((value as { id?: unknown }).id);
  if (!measurements.has(id) || partOf(family, SEED) !== 'test') continue;
  const sample = gasSample(loadRecordSources(record), record.contract);
  if (!sample) continue;
  const { graph, contract } = sample;
  const signatures = graph.entries.map(({ signature }) => signature);
  const target = measuredOf({ id, contract: contract.definition.name, signatures }, measurements);
  if (target.entries.some(Number.isFinite)) unseen.push({ graph, target });
}
console.log(`${unseen.length} contracts:\n\n${scoreTable(scoreModels([{ model: gasModelAt(weights), unseen }]))}`);
