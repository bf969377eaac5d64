import { failingAs } from '../../core/errors.ts';
import { type ArrayFile, readArrayFile } from '../../nn/array-file.ts';
import { shippedWeights } from '../../nn/weights.ts';
import { GDSAN, type Metadata, RiskModel } from './model.ts';
import { type PaperMetadata, PaperModel } from './paper-model.ts';

const loaded = new Map<string | undefined, RiskModel | PaperModel>();

/** The model that `train gdsan` wrote to `path`, in either configuration. By default, the one in the package. */
export function riskModelAt(path?: string): RiskModel | PaperModel {
  return failingAs(`cannot use the weights ${path ?? 'of GD-SAN'}`, () => {
    const model = loaded.get(path) ?? read(path ?? shippedWeights(GDSAN));
    loaded.set(path, model);
    return model;
  });
}

function read(path: string): RiskModel | PaperModel {
  const { metadata, arrays } = readArrayFile<ArrayFile & { metadata: Metadata | PaperMetadata }>(path, GDSAN);
  return 'configuration' in metadata ? PaperModel.load(path, metadata, arrays) : RiskModel.load(path, metadata, arrays);
}
