export const NONE: readonly never[] = [];

export function append<Key, Value>(map: Map<Key, Value[]>, key: Key, value: Value): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

/** What `map` has for `key`, worked out on first use. */
export function remembered<Key, Value>(map: Map<Key, Value>, key: Key, workOut: () => Value): Value {
  if (!map.has(key)) map.set(key, workOut());
  return map.get(key) as Value;
}

/** The position of the first item whose key is at least `key`, in a list that is sorted by it. */
export function firstFrom<Item>(items: readonly Item[], keyOf: (item: Item) => number, key: number): number {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (keyOf(items[middle] as Item) < key) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Nested scopes in one map, so that a look-up costs the same at any depth. */
export class ScopeStack<Value extends { name: string }> {
  private readonly visible = new Map<string, Value | undefined>();
  private readonly names: string[] = [];
  private readonly shadowed: (Value | undefined)[] = [];

  /** Marks the start of a scope, for `leave`. */
  get mark(): number {
    return this.names.length;
  }

  get(name: string): Value | undefined {
    return this.visible.get(name);
  }

  declare(value: Value): void {
    this.names.push(value.name);
    this.shadowed.push(this.visible.get(value.name));
    this.visible.set(value.name, value);
  }

  leave(mark: number): void {
    while (this.names.length > mark) this.visible.set(this.names.pop() ?? '', this.shadowed.pop());
  }
}
