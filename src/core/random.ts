function scramble(value: number): number {
  let mixed = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
  return (mixed ^ (mixed >>> 15)) >>> 0;
}

/** A 32-bit seed that depends on every part, so that each epoch, sample or family gets a stream of its own. */
export function deriveSeed(...parts: (number | string)[]): number {
  const text = parts.join('\0');
  let seed = 0;
  for (let at = 0; at < text.length; at++) seed = scramble(seed + 0x9e3779b9 + text.charCodeAt(at));
  return seed;
}

/** SplitMix32: the same numbers from the same seed on every platform. Not for secrets. */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = deriveSeed(seed);
  }

  uint32(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    return scramble(this.state);
  }

  /** In [0, 1). */
  next(): number {
    return this.uint32() / 2 ** 32;
  }

  /** A whole number in [0, `bound`). */
  below(bound: number): number {
    return Math.floor(this.next() * bound);
  }

  shuffled<Item>(items: Iterable<Item>): Item[] {
    return Array.from(items, (item) => ({ item, key: this.uint32() }))
      .sort((left, right) => left.key - right.key)
      .map(({ item }) => item);
  }
}
