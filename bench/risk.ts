// CPU time of GD-SAN for one contract. Usage: tsx bench/risk.ts FILE, a file of records with sources and "runtime".
import { decodeBytecode } from '../src/bytecode/hex.ts';
import { checkBytecode } from '../src/engine/bytecode.ts';
import { mainContract, programOf } from '../src/engine/program.ts';
import { assessRisk } from '../src/engine/risk.ts';
import { bytecodeStream, RISK_RULES, sourceStreams } from '../src/engine/risk-streams.ts';
import { riskModelAt } from '../src/models/gdsan/load.ts';
import type { RiskModel } from '../src/models/gdsan/model.ts';
import { type CorpusRecord, parseRecordLine, validateRecord } from '../src/project/corpus.ts';
import { loadRecordSources } from '../src/project/record.ts';
import { runRules } from '../src/rules/run.ts';
import { readRecords } from '../src/training/records.ts';

function subjectOf(record: CorpusRecord) {
  const program = programOf(loadRecordSources(record));
  const contract = mainContract(program, record.contract);
  const code = record.runtime && decodeBytecode(record.runtime);
  const checked = code && checkBytecode(code, '');
  if (!contract || !checked || 'message' in checked) return [];
  const streamOf = sourceStreams(runRules(program, RISK_RULES));
  const source = { contract, stream: streamOf(contract) };
  return [{ code, checked, streamOf, source, bytecode: { stream: bytecodeStream(checked) } }];
}

type Subject = ReturnType<typeof subjectOf>[number];
const subjects: Subject[] = [];
for await (const { bytes } of readRecords(process.argv.slice(2))) {
  subjects.push(...subjectOf(validateRecord(parseRecordLine(bytes))));
}

const model = riskModelAt() as RiskModel;
const jobs: Record<string, (subject: Subject) => unknown> = {
  'Score alone, from both': ({ source, bytecode }) =>
    model.assess({ structure: source.stream.counts, opcodes: bytecode.stream }),
  'Score and reasons, from source': ({ source }) => assessRisk({ source }),
  'Score and reasons, from both': ({ source, bytecode }) => assessRisk({ source, bytecode }),
  "Counting the source's facts": ({ streamOf, source }) => streamOf(source.contract),
  "Counting the bytecode's facts": ({ checked }) => bytecodeStream(checked),
  'Analysing the bytecode, with its rules': ({ code }) => checkBytecode(code, ''),
};
const meanBytes = subjects.reduce((sum, { code }) => sum + code.length, 0) / subjects.length;
console.log(`${subjects.length} contracts of ${Math.round(meanBytes)} bytes on average`);
for (const [name, job] of Object.entries(jobs)) {
  // The first pass warms the code up.
  for (const subject of subjects) job(subject);
  const start = process.cpuUsage();
  for (const subject of subjects) job(subject);
  const { user, system } = process.cpuUsage(start);
  console.log(`${name}: ${((user + system) / 1000 / subjects.length).toFixed(2)} ms`);
}
