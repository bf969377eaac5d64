import { describeError } from '../../core/errors.ts';
import { gasSample } from '../../engine/samples.ts';
import { parseRecordLine, validateRecord } from '../../project/corpus.ts';
import { loadRecordSources } from '../../project/record.ts';
import type { Outcome } from './dataset.ts';

export default function analyseRecords({ items }: { items: Uint8Array[] }): Outcome[] {
  return items.map((bytes) => {
    try {
      const record = validateRecord(parseRecordLine(bytes));
      const sample = gasSample(loadRecordSources(record), record.contract);
      if (!sample) return { reason: 'no contract could be analysed' };
      const { nodeCount, features, edgeSources, edgeTargets, edgeTypes } = sample.graph;
      if (nodeCount === 0) return { reason: 'the contract is empty' };
      return { graph: { nodeCount, features, edgeSources, edgeTargets, edgeTypes }, score: sample.score };
    } catch (error) {
      return { reason: `internal error: ${describeError(error)}` };
    }
  });
}
