import type { Random } from '../core/random.ts';
import type { Arena } from './arena.ts';

export interface Parameter {
  readonly name: string;
  readonly rows: number;
  readonly columns: number;
  /** `xavier`: Glorot's uniform distribution. A number: that value throughout. */
  readonly initial: 'xavier' | number;
  values: Float32Array;
  gradients: Float32Array;
}

const UNPLACED = new Float32Array(0);

/**
 * A model's parameters, side by side in one array and their gradients in another, so that the optimiser, threads and
 * files each handle one vector. Layers `add` theirs, and the model then calls `allocate`.
 */
export class ParameterSet {
  readonly list: Parameter[] = [];
  values: Float32Array = UNPLACED;
  gradients: Float32Array = UNPLACED;
  /** Raise it after writing to `values`: layers then rebuild what they derive from them. */
  revision = 0;

  constructor(readonly arena: Arena) {}

  add(name: string, rows: number, columns: number, initial: Parameter['initial']): Parameter {
    const parameter = { name, rows, columns, initial, values: UNPLACED, gradients: UNPLACED };
    this.list.push(parameter);
    return parameter;
  }

  allocate(): void {
    const padded = ({ rows, columns }: Parameter) => Math.ceil((rows * columns) / 4) * 4;
    const total = this.list.reduce((sum, parameter) => sum + padded(parameter), 0);
    this.values = this.arena.zeros(total);
    this.gradients = this.arena.zeros(total);
    let start = 0;
    for (const parameter of this.list) {
      const end = start + parameter.rows * parameter.columns;
      parameter.values = this.values.subarray(start, end);
      parameter.gradients = this.gradients.subarray(start, end);
      start += padded(parameter);
    }
  }

  initialize(random: Random): void {
    for (const { rows, columns, initial, values } of this.list) {
      const bound = Math.sqrt(6 / (rows + columns));
      for (let at = 0; at < values.length; at++) {
        values[at] = initial === 'xavier' ? (random.next() * 2 - 1) * bound : initial;
      }
    }
    this.revision++;
  }

  assign(values: Float32Array): void {
    this.values.set(values);
    this.revision++;
  }

  clearGradients(): void {
    this.arena.kernels.clear(this.gradients.byteOffset, this.gradients.length);
  }

  /** Returns a getter that runs `derive` again only when the values have changed. */
  derived<Value>(derive: () => Value): () => Value {
    let cached: { revision: number; value: Value } | undefined;
    return () => {
      if (cached?.revision !== this.revision) cached = { revision: this.revision, value: derive() };
      return cached.value;
    };
  }
}
