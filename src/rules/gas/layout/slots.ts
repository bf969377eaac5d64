export const WORD = 32;

/** The slot of each item, when they are laid out in this order after `taken` bytes. A size of 32 stands for whole slots. */
export function slotsOf(sizes: readonly number[], taken = 0): number[] {
  let slot = 0;
  let used = taken;
  return sizes.map((size) => {
    if (used + size > WORD) {
      slot++;
      used = 0;
    }
    used += size;
    return slot;
  });
}

/** Groups items that can share a slot, the largest first. */
export function packed<Item>(items: readonly Item[], sizeOf: (item: Item) => number): Item[][] {
  const slots: { items: Item[]; free: number }[] = [];
  for (const item of items.toSorted((first, second) => sizeOf(second) - sizeOf(first))) {
    const size = sizeOf(item);
    const slot = size < WORD ? slots.find(({ free }) => free >= size) : undefined;
    if (slot) {
      slot.items.push(item);
      slot.free -= size;
    } else slots.push({ items: [item], free: WORD - size });
  }
  return slots.map((slot) => slot.items);
}

export const sizeIn = ({ bytes }: { bytes: bigint }) => (bytes < WORD ? Number(bytes) : WORD);
