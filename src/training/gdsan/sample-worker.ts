import { structureFeatures } from '../../analysis/features.ts';
import { opcodeFeatures } from '../../bytecode/features.ts';
import { decodeBytecode } from '../../bytecode/hex.ts';
import { describeError } from '../../core/errors.ts';
import { deriveSeed } from '../../core/random.ts';
import { mainContract, programOf } from '../../engine/program.ts';
import { riskSample } from '../../engine/samples.ts';
import { MAX_STEPS } from '../../models/gdsan/model.ts';
import type { CorpusRecord } from '../../project/corpus.ts';
import { loadRecordSources } from '../../project/record.ts';
import type { Example } from './examples.ts';

export interface Job {
  record: CorpusRecord;
  mainFile: string | undefined;
  labels: Pick<Example, 'family' | 'isRecent' | 'labeller' | 'verdicts'>;
}

export type Outcome = Example[] | { reason: string };

export default function analyseRecords({ items }: { items: Job[] }): Outcome[] {
  return items.map(({ record, mainFile, labels }) => {
    try {
      const sources = loadRecordSources(record);
      const structure = riskSample(sources, record.contract, mainFile);
      const opcodes = record.runtime ? opcodeFeatures(decodeBytecode(record.runtime), MAX_STEPS) : undefined;
      if (!structure && !opcodes) return { reason: 'no contract could be analysed' };
      const examples: Example[] = [{ ...labels, structure, opcodes }];
      if (labels.labeller === 'nobody') {
        // `check` also scores bases and libraries, which look like no deployed contract.
        const program = programOf(sources);
        const main = mainContract(program, record.contract, mainFile);
        const others = program.contracts.filter((contract) => contract !== main);
        const other = others[deriveSeed('other contract', labels.family) % others.length];
        if (other) examples.push({ ...labels, structure: structureFeatures(other) });
      }
      return examples;
    } catch (error) {
      return { reason: `internal error: ${describeError(error)}` };
    }
  });
}
