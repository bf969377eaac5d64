import { strict as assert } from 'node:assert';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { brotliCompressSync, constants, crc32, gzipSync } from 'node:zlib';
import standIns from '../../src/chain/stand-ins/runtime.json' with { type: 'json' };
import { InputError } from '../../src/core/errors.ts';
import type { Random } from '../../src/core/random.ts';
import type { CheckResult, Problem } from '../../src/core/result.ts';
import { checkProgram, checkRecord, loadRecord } from '../../src/engine/check-record.ts';
import { readItem } from '../../src/engine/corpus/items.ts';
import { acceptedSites, readBaseline } from '../../src/engine/triage/baseline.ts';
import { FileSuppressions } from '../../src/engine/triage/suppressions.ts';
import { readArrayFile, writeArrayFile } from '../../src/nn/array-file.ts';
import { Configurations } from '../../src/project/configuration.ts';
import { readRecordLines } from '../../src/project/corpus.ts';
import { Disk } from '../../src/project/disk.ts';
import { readDocument } from '../../src/project/documents.ts';
import { loadRecordSources } from '../../src/project/record.ts';
import { loadTargets } from '../../src/project/targets.ts';
import { formatText } from '../../src/report/text.ts';
import { ALL_RULES } from '../../src/rules/index.ts';
import { NEW_SYNTAX, nodesOf, OLD_SYNTAX, parseText } from '../syntax/support.ts';
import { generateBytecode } from './bytecode-grammar.ts';
import { HARDHAT_FILES, JSON_FILES, REMAPPING_FILES, TOML_FILES } from './file-grammars.ts';
import { generate, pick } from './grammar.ts';
import { mutateJson, mutateText, mutateTree } from './mutate.ts';
import type { TargetName } from './shares.ts';
import { SOLIDITY } from './solidity-grammar.ts';

export interface Target {
  /** Bytes are given as Latin-1. */
  make(random: Random, index: number): string;
  /** Whether the input was accepted with no problem. Throws on a fault of ours. */
  run(input: string): boolean | Promise<boolean>;
}

const PROJECT = {
  '.git/HEAD': '',
  'src/A.sol': 'import "b/B.sol"; import "../lib/b/src/B.sol"; contract A is B {}',
  'lib/b/src/B.sol': 'contract B {}',
};
const ENGINE_ERROR = /Maximum call stack|Cannot (read propert|convert)|is not (a function|iterable)/;
const WEIGHTS = { name: 'fuzz', version: 1 };
const RULE_IDS = ALL_RULES.map(({ id }) => id);
const RULES = new Map(ALL_RULES.map((rule) => [rule.id, rule]));

/** A failure that was contained is a crash all the same. */
function isClean(problems: readonly Problem[]): boolean {
  for (const { kind, message } of problems) assert(kind !== 'internal' && !ENGINE_ERROR.test(message), message);
  return problems.length === 0;
}

function isSound(result: CheckResult, input: string): boolean {
  const isOk = isClean(result.problems);
  const isOutOfStack = result.problems.some(({ message }) => message.endsWith('it is nested too deeply'));
  assert(!isOutOfStack || input.length > 3000, 'a short input took all of the stack');
  assert(isOk || result.status !== 'ok', 'a result with problems is called ok');
  assert(result.problems.length > 0 || result.status === 'ok', 'an incomplete result names no problem');
  JSON.stringify([result.findings, result.contracts], (key, value) => {
    assert(typeof value !== 'number' || Number.isFinite(value), `${key} is ${value}`);
    const leak = typeof value === 'string' && /\bundefined\b|\bNaN\b|\[object /.exec(value)?.[0];
    assert(!leak || input.includes(leak), `${key} holds ${leak}: ${value}`);
    return value;
  });
  return isOk;
}

/** An `InputError` is how a loader turns bad input down. */
function unlessRefused(load: () => boolean): boolean {
  try {
    return load();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return isClean([{ kind: 'input', message: error.message }]);
  }
}

const sometimes = (random: Random, oneIn: number, mutate: typeof mutateText, text: string) =>
  random.below(oneIn) === 0 ? mutate(text, random) : text;

const text = (grammar, start: string) => (random: Random) =>
  sometimes(random, 2, mutateText, generate(grammar, start, random));

const json = (start: string) => (random: Random) => {
  const valid = generate(JSON_FILES, start, random).replace(/"«(.*?)»"/s, (_, inner) => JSON.stringify(inner));
  return sometimes(random, 3, mutateText, sometimes(random, 2, mutateJson, valid));
};

const document = (start: string): Target => ({
  make: json(start),
  run: (input) =>
    unlessRefused(() => {
      const read = readDocument(input, 'A');
      return read !== undefined && isClean(loadRecordSources(read, read).problems);
    }),
});

/** `folder` is an empty one of the fuzzer's own. `moreSeeds` are further Solidity files and hex. */
export function createTargets(folder: string, moreSeeds: readonly string[]): Record<TargetName, Target> {
  for (const [name, content] of Object.entries(PROJECT)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  const isHex = (seed: string) => /^(?:0x)?[\da-f]+\s*$/.test(seed);
  const examples = [OLD_SYNTAX, NEW_SYNTAX, ...ALL_RULES.flatMap(({ bad, good }) => [bad, good])];
  const sources = [examples, moreSeeds.filter((seed) => !isHex(seed))].filter((seeds) => seeds.length > 0);
  const codes = [standIns.Refuser, standIns.Scripted, ...moreSeeds.filter(isHex)];
  const solidity = (random: Random) =>
    random.below(3) === 0 ? generate(SOLIDITY, '#program', random, 90) : mutateTree(pick(random, sources), random);
  const unsaved = (name: string, input: string) => new Map([[join(folder, name), input]]);

  const project = (name: string, make: Target['make']): Target => ({
    make,
    run(input) {
      const loaded = loadTargets(['.'], { cwd: folder, env: {}, unsaved: unsaved(name, input) });
      // What is read here goes to the compiler as JSON.
      for (const { sources } of loaded.programs)
        JSON.stringify(sources.units.map((unit) => sources.choicesFor?.(unit)));
      return isClean([...loaded.problems, ...loaded.programs.flatMap(({ sources }) => sources.problems)]);
    },
  });
  const analysis = (models: boolean): Target => ({
    make(random) {
      const main = sometimes(random, 8, mutateText, solidity(random));
      return main.includes('import') ? `${main}\f${generate(SOLIDITY, '#top #top*', random, 20)}` : main;
    },
    run(input) {
      const [main, imported] = input.split('\f');
      const sources = loadRecordSources({ sources: { 'A.sol': main, ...(imported && { 'B.sol': imported }) } });
      const origins = new Map();
      const result = checkProgram({ sources }, { models, info: true, origins });
      isSound(result, input);
      assert(!models || result.contracts.every(({ risk, gas }) => risk && gas), 'the models gave no score');
      for (const { rewrite } of origins.values()) rewrite?.();
      if (models) formatText(result, new Map(sources.units.map(({ file }) => [file.path, file])), false);
      // Few inputs are well typed, so here one counts as accepted if it parses.
      return !result.problems.some(({ kind }) => kind === 'syntax');
    },
  });
  const weightsPath = join(folder, 'model');
  const arrays = { weights: Float32Array.of(1, 2, 3), roots: Int32Array.of(0) };
  writeArrayFile(weightsPath, WEIGHTS, { metadata: { width: 3 }, arrays });
  const weights = readFileSync(weightsPath, 'latin1');

  return {
    parser: {
      make: (random) => {
        const comment = `// solassay-disable-${pick(random, ['line', 'start', 'end'])} reentrancy, all -- why\n`;
        return mutateText(solidity(random).replace('\n', `\n${comment}`), random);
      },
      run(input) {
        const unit = parseText(input);
        for (const { kind, start, end } of nodesOf(unit).slice(1))
          assert(start >= 0 && start < end && end <= unit.file.text.length, `a ${kind} lies outside its file`);
        new FileSuppressions(unit, RULES).hides({
          rule: 'reentrancy',
          file: 'Test.sol',
          line: 3,
          column: 1,
          trace: [],
        });
        return isClean(unit.problems);
      },
    },
    analysis: analysis(false),
    models: analysis(true),
    bytecode: {
      make(random) {
        const code = random.below(100) === 0 ? pick(random, codes).trim() : generateBytecode(random);
        const bytes = Buffer.from(code.replace(/^0x/, ''), 'hex').toString('latin1');
        const hex = Buffer.from(sometimes(random, 2, mutateText, bytes), 'latin1').toString('hex');
        return sometimes(random, 20, mutateText, hex);
      },
      run: (runtime) => isSound(checkRecord({ runtime }, { models: runtime.length % 64 === 0, info: true }), runtime),
    },
    record: {
      make: json('#record'),
      run(input) {
        const { record, problem } = readItem({ file: 'a.jsonl', line: 1, bytes: Buffer.from(input) });
        const loaded = problem ? { problems: [problem] } : loadRecord(record);
        return isClean('sources' in loaded ? loaded.sources.problems : loaded.problems);
      },
    },
    'standard-json': document('#standard'),
    'explorer-answer': document('#answer'),
    artifact: document('#artifact'),
    foundry: project('foundry.toml', text(TOML_FILES, '#foundry')),
    remappings: project('remappings.txt', text(REMAPPING_FILES, '#file')),
    hardhat: project('hardhat.config.ts', text(HARDHAT_FILES, '#file')),
    configuration: {
      make: (random) => (random.below(2) ? json('#configuration') : text(TOML_FILES, '#configuration'))(random),
      run(input) {
        const disk = new Disk(folder, unsaved(input.startsWith('{') ? 'solassay.json' : 'solassay.toml', input));
        const configurations = new Configurations(disk, RULE_IDS);
        const source = join(folder, 'src/A.sol');
        configurations.above(source)?.excludes(source);
        configurations.above(source)?.levelOf('reentrancy', source);
        return isClean(configurations.problems);
      },
    },
    baseline: {
      make: json('#baseline'),
      run(input) {
        const entries = readBaseline(new Disk(folder, unsaved('baseline.json', input)), join(folder, 'baseline.json'));
        const finding = { rule: 'reentrancy', severity: 'high', fingerprint: '0', file: 'A.sol' };
        if (Array.isArray(entries)) acceptedSites([{ finding }], entries, ['A.sol']);
        return isClean(Array.isArray(entries) ? [] : [entries]);
      },
    },
    weights: {
      make(random) {
        const bytes = Buffer.from(mutateText(weights, random), 'latin1');
        // With the checksum made right, the damage reaches what lies behind it.
        if (bytes.length > 4 && random.below(4) > 0) bytes.writeUInt32LE(crc32(bytes.subarray(4)));
        return bytes.toString('latin1');
      },
      run(input) {
        writeFileSync(weightsPath, input, 'latin1');
        return unlessRefused(() => Boolean(readArrayFile(weightsPath, WEIGHTS)));
      },
    },
    corpus: {
      make(random) {
        const lines = Array.from({ length: 1 + random.below(3) }, () => generate(JSON_FILES, '#record', random));
        const quickly = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };
        const packed = pick(random, [gzipSync, (plain) => brotliCompressSync(plain, quickly)])(lines.join('\n'));
        return sometimes(random, 2, mutateText, packed.toString('latin1'));
      },
      async run(input) {
        const path = join(folder, input.startsWith('\x1f') ? 'a.jsonl.gz' : 'a.jsonl.br');
        writeFileSync(path, input, 'latin1');
        const problems = [];
        for await (const line of readRecordLines(path)) problems.push(readItem({ file: path, ...line }).problem);
        return isClean(problems.filter(Boolean));
      },
    },
  };
}
