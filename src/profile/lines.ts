import type { LineGas } from '../core/profile-result.ts';

/** Dearest first. */
export function totalsByLine(entries: readonly LineGas[]): LineGas[] {
  const totals = new Map<string, LineGas>();
  for (const entry of entries) {
    const key = `${entry.line}:${entry.file}`;
    totals.set(key, { ...entry, gas: entry.gas + (totals.get(key)?.gas ?? 0) });
  }
  return [...totals.values()].sort((first, second) => second.gas - first.gas);
}
