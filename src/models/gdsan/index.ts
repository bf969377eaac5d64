import { STRUCTURE_FEATURES } from '../../analysis/features.ts';
import { opcodeFeatures } from '../../bytecode/features.ts';
import type { Risk } from '../../core/result.ts';
import { MAX_STEPS, RiskModel } from './model.ts';

let shipped: RiskModel | undefined;

/** Scores one contract with the shipped weights, from its `structureFeatures`, its deployed bytecode or both. */
export function assessRisk({ structure, runtime }: { structure?: Float32Array; runtime?: Uint8Array }): Risk {
  shipped ??= RiskModel.load(STRUCTURE_FEATURES);
  return shipped.assess({ structure, opcodes: runtime && opcodeFeatures(runtime, MAX_STEPS) });
}
