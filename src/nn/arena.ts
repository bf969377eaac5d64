import { instantiateKernels, type Kernels } from './kernels.ts';

const PAGE_BYTES = 65_536;
const INITIAL_PAGES = 16;
const MAXIMUM_PAGES = 65_536;
const CACHE_LINE_BYTES = 64;

/**
 * The kernels with their memory, handed out like a stack. `Extra` declares a model's own kernels.
 * The memory is of the shared kind because arrays over it then stay valid when it grows.
 */
export class Arena<Extra = unknown> {
  readonly kernels: Kernels & Extra;
  private readonly memory = new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum: MAXIMUM_PAGES, shared: true });
  private buffer = this.memory.buffer;
  private top: number;

  constructor() {
    this.kernels = instantiateKernels<Extra>(this.memory);
    this.top = this.kernels.firstFreeByte();
  }

  /** Holds whatever was there before. */
  floats(count: number): Float32Array {
    const address = this.reserve(count);
    return new Float32Array(this.buffer, address, count);
  }

  /** Holds whatever was there before. */
  integers(count: number): Int32Array {
    const address = this.reserve(count);
    return new Int32Array(this.buffer, address, count);
  }

  zeros(count: number): Float32Array {
    const array = this.floats(count);
    this.kernels.clear(array.byteOffset, count);
    return array;
  }

  copy(values: ArrayLike<number>): Float32Array {
    const array = this.floats(values.length);
    array.set(values);
    return array;
  }

  /** Frees all that `work` allocates when it ends. */
  scope<Result>(work: () => Result): Result {
    const top = this.top;
    try {
      return work();
    } finally {
      this.top = top;
    }
  }

  private reserve(count: number): number {
    const address = this.top;
    const end = address + Math.ceil((count * 4) / CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
    if (end > this.buffer.byteLength) {
      const needed = Math.ceil(end / PAGE_BYTES);
      if (needed >= MAXIMUM_PAGES) throw new RangeError('The input needs more than the 4 GiB that a model can use');
      const pages = this.buffer.byteLength / PAGE_BYTES;
      this.memory.grow(Math.min(Math.max(needed, pages * 2), MAXIMUM_PAGES - 1) - pages);
      this.buffer = this.memory.buffer;
    }
    this.top = end;
    return address;
  }
}
