import type { Lowering } from '../ir/lower.ts';
import type { FunctionDefinition } from '../syntax/tree.ts';

/** Checked arithmetic, casts and `min` are far below this; square roots, `mulDiv` and decoders are above it. */
const LONG_CALCULATION = 100;
const DEEPEST_MEASURED = 50;
/** Guards are built from these, so a function that has one must be seen through. */
const TELLING_OPERATIONS = new Set(['ecrecover', 'keccak256', 'sha256', 'return', 'stop']);
const NEVER = Number.NEGATIVE_INFINITY;

/**
 * Long pure functions of libraries. A caller learns nothing from their insides, which would be most of every
 * trace, so a call to one is a single operation and the function is traced once, alone.
 */
export class Calculations {
  private readonly sizes = new Map<FunctionDefinition, number>();
  private readonly numbers = new Map<FunctionDefinition, number>();

  constructor(private readonly lowering: Lowering) {}

  includes(definition: FunctionDefinition): boolean {
    return definition.mutability === 'pure' && this.sizeOf(definition, 0) > LONG_CALCULATION;
  }

  /** Tells one calculation's terms from another's. */
  numberOf(definition: FunctionDefinition): number {
    if (!this.numbers.has(definition)) this.numbers.set(definition, this.numbers.size);
    return this.numbers.get(definition) ?? 0;
  }

  /** Its instructions and those of its callees; `NEVER` if it does more than calculate. */
  private sizeOf(definition: FunctionDefinition, depth: number): number {
    let size = this.sizes.get(definition);
    if (size !== undefined) return size;
    const { container, parameters, returns, mutability } = definition;
    const isPlain = mutability === 'pure' && container?.form !== 'contract' && definition.modifiers.length === 0;
    const handsOnStorage = [...parameters, ...returns].some(
      ({ location, typeName }) => location === 'storage' || typeName?.kind === 'FunctionTypeName',
    );
    size = isPlain && !handsOnStorage && depth < DEEPEST_MEASURED ? 0 : NEVER;
    this.sizes.set(definition, size);
    for (const { instructions } of size === 0 ? this.lowering.of(definition).parts : []) {
      size += instructions.length;
      for (const { opcode, name, callee } of instructions) {
        if (opcode === 'operation' && TELLING_OPERATIONS.has(name)) size = NEVER;
        else if (callee && 'definition' in callee)
          size += Math.min(this.sizeOf(callee.definition, depth + 1), LONG_CALCULATION);
      }
    }
    this.sizes.set(definition, size);
    return size;
  }
}
