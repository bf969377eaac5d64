import type { ArrayFile } from '../../nn/array-file.ts';
import { sigmoid } from '../../nn/sigmoid.ts';
import { assignWeights, type Manifest, saveWeights } from '../../nn/weights.ts';
import { GDSAN } from './model.ts';
import { GdSan } from './network.ts';
import { encodePaper, PAPER_SHAPE, paperScores } from './paper.ts';
import type { Scaler } from './scaler.ts';

export interface PaperMetadata {
  configuration: 'paper';
  scaler: Scaler;
  moments: number[];
}

/** GD-SAN as the paper has it: 194 columns in, and one probability out. */
export class PaperModel {
  readonly network = new GdSan(PAPER_SHAPE);

  constructor(private readonly scaler: Scaler) {}

  static load(path: string, { scaler, moments }: PaperMetadata, arrays: ArrayFile['arrays']): PaperModel {
    const model = new PaperModel(scaler);
    assignWeights(path, GDSAN, model.network.parameters, arrays);
    model.network.norm.moments.set(moments);
    return model;
  }

  save(folder: string, manifest: Manifest): void {
    const { parameters, norm } = this.network;
    const metadata: PaperMetadata = { configuration: 'paper', scaler: this.scaler, moments: [...norm.moments] };
    saveWeights(folder, GDSAN, parameters, manifest, metadata);
  }

  probability(features: Float32Array): number {
    const input = encodePaper(paperScores(features, this.scaler), features);
    return this.network.arena.scope(() => sigmoid(this.network.forward([input]).output[0] ?? 0));
  }
}
