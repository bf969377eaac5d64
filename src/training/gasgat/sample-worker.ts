import { describeError } from '../../core/errors.ts';
import { gasSample } from '../../engine/samples.ts';
import { parseRecordLine, validateRecord } from '../../project/corpus.ts';
import { loadRecordSources } from '../../project/record.ts';
import { tensorsOf } from './columns.ts';
import type { Outcome } from './dataset.ts';
import { flatFeatures } from './flat-features.ts';

export default function analyseRecords({ items }: { items: Uint8Array[] }): Outcome[] {
  return items.map((bytes) => {
    try {
      const record = validateRecord(parseRecordLine(bytes));
      const sample = gasSample(loadRecordSources(record), record.contract);
      if (!sample) return { reason: 'no contract could be analysed' };
      const { contract, graph, score } = sample;
      if (graph.nodeCount === 0) return { reason: 'the contract is empty' };
      return {
        graph: tensorsOf({ ...graph, context: flatFeatures(contract, graph) }),
        contract: contract.definition.name,
        score,
        release: contract.program.semantics.releasesOf(contract.definition.unit).lowest,
        signatures: graph.entries.map(({ signature }) => signature),
        isIndirect: graph.charges.some(({ loop, frame, cause }) => cause >= 0 && loop && loop.frame !== frame),
      };
    } catch (error) {
      return { reason: `internal error: ${describeError(error)}` };
    }
  });
}
