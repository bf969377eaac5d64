import type { SourceUnit } from '../syntax/tree.ts';

/** In instructions. Real programs take less than 0.4 for each character of their text. */
const AMPLE = { base: 40_000, perCharacter: 1 };
const MOST = { base: 200_000, perCharacter: 10 };

/**
 * What all the traces of a program may cost. Each entry point can reach all of the code, so without it
 * densely linked functions would take time that is quadratic in their number.
 */
export class Budget {
  spent = 0;
  /** Whether `problems` says yet that it is gone. */
  isReported = false;
  private readonly ample: number;
  private readonly most: number;

  constructor(units: readonly SourceUnit[]) {
    const characters = units.reduce((sum, { file }) => sum + file.text.length, 0);
    this.ample = AMPLE.base + AMPLE.perCharacter * characters;
    this.most = MOST.base + MOST.perCharacter * characters;
  }

  /** From here on a trace expands each function once, and repeats little. */
  get isTight(): boolean {
    return this.spent > this.ample;
  }

  /** From here on a trace does not follow calls. */
  get isGone(): boolean {
    return this.spent > this.most;
  }
}
