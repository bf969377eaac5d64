import { sigmoid } from '../../nn/sigmoid.ts';
/** For each output: 1 present, 0 absent, undefined unknown. */
export type Targets = readonly (0 | 1 | undefined)[];

/**
 * Binary cross-entropy with logits, summed over the known targets and averaged over the rows.
 * Replaces `logits` by their gradients, which are zero for the unknown ones.
 */
export function maskedCrossEntropy(logits: Float32Array, rows: readonly Targets[]): number {
  let loss = 0;
  for (const [at, target] of rows.flat().entries()) {
    const logit = logits[at] ?? 0;
    logits[at] = target === undefined ? 0 : (sigmoid(logit) - target) / rows.length;
    if (target !== undefined) loss += Math.max(logit, 0) - logit * target + Math.log1p(Math.exp(-Math.abs(logit)));
  }
  return loss / rows.length;
}
