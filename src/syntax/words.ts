const SLOTS = 2 ** 15;
const LONGEST_KEPT = 64;

/** The last word that had each hash. */
const recent = new Array<string>(SLOTS).fill('');

/**
 * The word between two offsets, as the one string that V8 keeps for that spelling. Such strings are compared by
 * address and hashed once, where a slice of the text would be read again at every comparison and look-up.
 */
export function wordAt(text: string, start: number, end: number, hash: number): string {
  const slot = hash & (SLOTS - 1);
  const known = recent[slot] ?? '';
  if (known.length === end - start && text.startsWith(known, start)) return known;
  const slice = text.slice(start, end);
  if (slice.length > LONGEST_KEPT) return slice;
  // Only the keys of objects are kept that way.
  const [word = slice] = Object.keys({ __proto__: null, [slice]: true });
  recent[slot] = word;
  return word;
}
