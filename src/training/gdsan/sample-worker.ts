import type { ContractAnalysis } from '../../analysis/contract.ts';
import type { Program } from '../../analysis/program.ts';
import { decodeBytecode } from '../../bytecode/hex.ts';
import { describeError } from '../../core/errors.ts';
import { deriveSeed, Random } from '../../core/random.ts';
import { checkBytecode } from '../../engine/bytecode.ts';
import { mainContract, programOf } from '../../engine/program.ts';
import { QuietLibraries } from '../../engine/quiet-libraries.ts';
import { bytecodeStream, RISK_RULES, sourceStreams } from '../../engine/risk-streams.ts';
import { paperFeatures } from '../../models/gdsan/paper.ts';
import type { CorpusRecord } from '../../project/corpus.ts';
import { loadRecordSources } from '../../project/record.ts';
import { runRules } from '../../rules/run.ts';
import { type Example, isScored } from './examples.ts';
import type { Labels } from './labels.ts';

export interface Job {
  record: CorpusRecord;
  family: string;
  labels: Labels;
}

export type Outcome = Example[] | { reason: string };

/** Of the unlabelled 0.8 records, those that are also read as 0.7. */
const OLDER_SHARE = 0.1;
const OTHER_CONTRACTS = 2;

export default function analyseRecords({ items }: { items: Job[] }): Outcome[] {
  return items.map((job) => {
    try {
      return examplesOf(job);
    } catch (error) {
      return { reason: `internal error: ${describeError(error)}` };
    }
  });
}

function examplesOf({ record, family, labels: { labeller, verdicts, studies, fields } }: Job): Outcome {
  const { program, streamOf } = readSources(record);
  const contract = labelledContract(program, record.contract, fields, streamOf);
  const bytes = record.runtime ? decodeBytecode(record.runtime) : undefined;
  const series = Number(/0\.(\d+)/.exec(record.solc ?? '')?.[1] ?? 0);
  const shared = { family, dataset: fields.dataset ?? '', series, labeller, verdicts, studies };
  const example: Example = {
    ...shared,
    pair: fields.pair ?? undefined,
    structure: contract && streamOf(contract).counts,
    opcodes: bytes && opcodesOf(bytes),
  };
  if (!example.structure && !example.opcodes) return { reason: 'no contract could be analysed' };
  if (example.opcodes && !fields.compiled && labeller === 'people') example.code = bytes;

  if (bytes && isScored(example)) example.paper = paperFeatures(program.userUnits, bytes);
  if (labeller !== 'nobody' || !contract) return [example];

  const random = new Random(deriveSeed('variants', family));
  if (series === 8 && random.next() < OLDER_SHARE) example.older = asOlder(record, contract.definition.name);
  // `check` also scores bases and libraries, which look like no deployed contract.
  const others = random.shuffled(program.contracts.filter((other) => other !== contract)).slice(0, OTHER_CONTRACTS);
  return [example, ...others.map((other) => ({ ...shared, structure: streamOf(other).counts }))];
}

function readSources(record: CorpusRecord) {
  const libraries = new QuietLibraries();
  const program = programOf(loadRecordSources(record), libraries);
  const observations = runRules(program, RISK_RULES);
  libraries.learn(program, observations);
  return { program, streamOf: sourceStreams(observations) };
}

export function opcodesOf(bytes: Uint8Array): Example['opcodes'] {
  const checked = checkBytecode(bytes, '');
  if ('message' in checked) return undefined;
  const { metrics, steps } = bytecodeStream(checked);
  return { metrics, steps };
}

/** Where labels are about a file, its deployable contract with the most findings stands for it. No label decides. */
function labelledContract(
  program: Program,
  name: string | undefined,
  { main, labels }: Labels['fields'],
  streamOf: ReturnType<typeof sourceStreams>,
): ContractAnalysis | undefined {
  const largest = mainContract(program, name, main ?? undefined);
  if (!largest || largest.definition.name === name || !labels) return largest;
  const { unit } = largest.definition;
  const findings = (contract: ContractAnalysis) =>
    streamOf(contract).signs.filter(({ severity }) => severity !== 'info').length;
  const rivals = program.contracts.filter((other) => other.definition.unit === unit && other.isLeaf && other.isWhole);
  return rivals.reduce((best, other) => (findings(other) > findings(best) ? other : best), largest);
}

function asOlder(record: CorpusRecord, name: string): Float32Array | undefined {
  const texts = Object.entries(record.sources).map(([path, text]) => [
    path,
    text.replace(/pragma\s+solidity[^;]*;/g, 'pragma solidity 0.7.6;'),
  ]);
  const { program, streamOf } = readSources({ ...record, sources: Object.fromEntries(texts), solc: '0.7.6' });
  const contract = mainContract(program, name);
  return contract && streamOf(contract).counts;
}
