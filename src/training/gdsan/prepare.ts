import { CompileError, compile } from '../../chain/compile.ts';
import { failingAs } from '../../core/errors.ts';
import { deriveSeed, Random } from '../../core/random.ts';
import { replaceFile } from '../../core/replace-files.ts';
import { refuseToOverwrite, requireWritable } from '../../engine/output-file.ts';
import { mainContract, programOf } from '../../engine/program.ts';
import type { CorpusRecord } from '../../project/corpus.ts';
import { loadRecordSources } from '../../project/record.ts';
import type { SourceSet } from '../../project/source-set.ts';
import { edited } from '../../rules/gas/editing/edits.ts';
import type { Edit } from '../../rules/rewrite.ts';
import { NEWEST_RELEASE, release, releaseText } from '../../semantics/release.ts';
import { parseTrainingRecord, readRecords } from '../records.ts';
import type { Labeller } from './examples.ts';
import { INJECTORS } from './flaws.ts';
import { readLabels } from './labels.ts';

export interface PrepareOptions {
  out: string;
  seed: number;
  /** The share of the unlabelled families that is taken. */
  share: number;
  /** How many short records without bytecode to compile, and how many pairs of long twins. */
  compile: number;
  longPairs: number;
  log(line: string): void;
}

/** A record with the fields of its labels. */
type Entry = CorpusRecord & { family: string; main?: string | null; [field: string]: unknown };

const TWINNED_SHARE = 0.6;
/** Compiling is the slow part: these bound it, and keep two compilers warm. */
const LONGEST_SHORT = 48_000;
const COMPILERS: Record<string, string> = { 4: '0.4.26', 8: releaseText(NEWEST_RELEASE) };
const OPTIMIZED_SHARE = 0.4;
const UNLABELLED_WAIT = 0.2;

/** Writes the records to train on: the labelled ones, a sample of the rest, flawed twins of those, and bytecode. */
export async function prepareRecords(files: readonly string[], options: PrepareOptions): Promise<void> {
  const { out, log } = options;
  refuseToOverwrite(out, files);
  requireWritable(out);
  const pieces: Buffer[] = [];
  let compiled = 0;
  for await (const group of compiledSample(files, options)) {
    for (const entry of group) {
      if (entry.compiled && ++compiled % 100 === 0) log(`Compiled ${compiled} records.`);
      pieces.push(Buffer.from(`${JSON.stringify(entry)}\n`));
    }
  }
  // Only at the end: a part of the records would train a model without any sign that some are missing.
  failingAs(`cannot write ${out}`, () => replaceFile(out, { pieces }));
}

async function* compiledSample(files: readonly string[], options: PrepareOptions): AsyncGenerator<Entry[]> {
  const short: Entry[][] = [];
  const long: Entry[][] = [];
  for await (const group of chooseGroups(files, options)) {
    const isCompilable = group.every((entry) => !entry.runtime && compilerOf(entry));
    if (isCompilable && group.every(isShort)) short.push(group);
    else if (isCompilable && group.length > 1) long.push(group);
    else yield group;
  }
  yield* compileSome(short, options.compile, options.seed);
  yield* compileSome(long, 2 * options.longPairs, options.seed);
}

/** Gives every group, and bytecode to `count` of their records. */
async function* compileSome(groups: Entry[][], count: number, seed: number): AsyncGenerator<Entry[]> {
  let compiled = 0;
  // By family, so that a run with other counts finds its builds in the cache.
  const draw = (purpose: string, [first]: Entry[]) => deriveSeed(purpose, seed, first?.family ?? '') / 2 ** 32;
  // Twins and presumed contracts are the only sound modern bytecode, so they tend to come first.
  const turnOf = (group: Entry[]) => draw('turn', group) * (group[0]?.labels ? 1 : UNLABELLED_WAIT);
  for (const group of groups.toSorted((left, right) => turnOf(left) - turnOf(right))) {
    const isOptimized = draw('optimizer', group) < OPTIMIZED_SHARE;
    for (const entry of group) {
      if (compiled >= count) break;
      entry.runtime = await runtimeOf(entry, isOptimized);
      if (!entry.runtime) break;
      compiled++;
    }
    // A flaw that does not compile is no twin.
    yield group[0]?.runtime && compiled < count ? group.filter(({ runtime }) => runtime) : group;
  }
}

const compilerOf = ({ solc }: Entry) => COMPILERS[/0\.(\d+)/.exec(solc ?? '')?.[1] ?? ''];
const isShort = ({ sources }: Entry) => Object.values(sources).join().length <= LONGEST_SHORT;

async function* readEntries(files: readonly string[]): AsyncGenerator<{ entry: Entry; labeller: Labeller }> {
  for await (const { place, bytes } of readRecords(files)) {
    const { value, record, family } = parseTrainingRecord(bytes, place);
    const { labeller, remappings, fields } = readLabels(value, place);
    yield {
      entry: { ...fields, ...record, remappings: [...(record.remappings ?? []), ...remappings], family },
      labeller,
    };
  }
}

/** Each group is one record, or a sound twin and its flawed one. */
async function* chooseGroups(files: readonly string[], { seed, share, log }: PrepareOptions): AsyncGenerator<Entry[]> {
  const taken = new Set<string>();
  const pairs = new Map(Object.keys(INJECTORS).map((name) => [name as keyof typeof INJECTORS, 0]));
  for await (const { entry, labeller } of readEntries(files)) {
    const { family } = entry;
    if (labeller === 'nobody' && deriveSeed('presumed', seed, family) / 2 ** 32 >= share) continue;
    // Near-copies with weak labels teach nothing new.
    if (labeller !== 'people' && taken.size === taken.add(`${labeller} ${family}`).size) continue;
    yield labeller === 'nobody' ? withTwin(entry, pairs, new Random(deriveSeed('flaw', seed, family))) : [entry];
  }
  log(`Injected ${[...pairs].map(([name, count]) => `${count} ${name}`).join(', ')}.`);
}

/** Injects a flaw of the class that has the fewest pairs so far and a place in this contract. */
function withTwin(entry: Entry, pairs: Map<keyof typeof INJECTORS, number>, random: Random): Entry[] {
  if (random.next() >= TWINNED_SHARE) return [entry];
  const sources = loadRecordSources(entry);
  const contract = mainContract(programOf(sources), entry.contract);
  if (!contract || sources.problems.length > 0) return [entry];
  const { lowest } = contract.program.semantics.releasesOf(contract.definition.unit);
  const host = { ...entry, contract: contract.definition.name, solc: entry.solc ?? releaseText(lowest) };
  for (const [name, count] of [...pairs].sort(([, left], [, right]) => left - right)) {
    // The payment that both twins get is written in the syntax of 0.6.2.
    if (name === 'reentrancy' && lowest < release(6, 2)) continue;
    const [injection] = random.shuffled(INJECTORS[name](contract));
    if (!injection) continue;
    pairs.set(name, count + 1);
    const twin = (edits: Edit[]) => ({ ...host, sources: applied(host, sources, edits), pair: entry.family });
    const labels = [{ class: name, present: true }];
    return [twin(injection.sound), { ...twin(injection.flawed), labels, labelled_by: 'injection' }];
  }
  return [host];
}

function applied(entry: Entry, { units }: SourceSet, edits: readonly Edit[]): Entry['sources'] {
  const texts = units.map((unit) => {
    const own = edits.filter((edit) => edit.unit === unit);
    return [unit.file.path, edited(unit, { start: 0, end: unit.file.text.length }, own)];
  });
  return { ...entry.sources, ...Object.fromEntries(texts) };
}

/** With the last compiler of the record's series, whatever its pragmas pin. */
async function runtimeOf(entry: Entry, isOptimized: boolean): Promise<string | undefined> {
  const sources = loadRecordSources(entry);
  const definition = mainContract(programOf(sources), entry.contract, entry.main ?? undefined)?.definition;
  if (!definition || sources.problems.length > 0) return undefined;
  const texts = new Map(sources.units.map((unit) => [unit, unit.file.text.replace(/pragma\s+solidity[^;]*;/g, '')]));
  const settings = { version: compilerOf(entry) ?? '', optimizer: { enabled: isOptimized, runs: 200 }, viaIR: false };
  try {
    const [artifact] = (await compile(sources, [definition], { texts, settings })).artifacts.values();
    if (!artifact?.runtime.bytes.length) return undefined;
    Object.assign(entry, { contract: definition.name, compiled: true });
    return Buffer.from(artifact.runtime.bytes).toString('hex');
  } catch (error) {
    if (error instanceof CompileError) return undefined;
    throw error;
  }
}
