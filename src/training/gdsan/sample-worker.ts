import { opcodeFeatures } from '../../bytecode/features.ts';
import { decodeBytecode } from '../../bytecode/hex.ts';
import { describeError } from '../../core/errors.ts';
import { riskSample } from '../../engine/samples.ts';
import { MAX_STEPS } from '../../models/gdsan/model.ts';
import type { CorpusRecord } from '../../project/corpus.ts';
import { loadRecordSources } from '../../project/record.ts';
import type { Example } from './examples.ts';

export interface Job {
  record: CorpusRecord;
  mainFile: string | undefined;
  labels: Pick<Example, 'family' | 'labeller' | 'verdicts'>;
}

export type Outcome = Example | { reason: string };

export default function analyseRecords({ items }: { items: Job[] }): Outcome[] {
  return items.map(({ record, mainFile, labels }) => {
    try {
      const hasSource = Object.keys(record.sources).length > 0;
      const structure = hasSource ? riskSample(loadRecordSources(record), record.contract, mainFile) : undefined;
      const opcodes = record.runtime ? opcodeFeatures(decodeBytecode(record.runtime), MAX_STEPS) : undefined;
      return structure || opcodes ? { ...labels, structure, opcodes } : { reason: 'no contract could be analysed' };
    } catch (error) {
      return { reason: `internal error: ${describeError(error)}` };
    }
  });
}
