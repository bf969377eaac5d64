/** Each name's place in the list. */
export function numbered<Name extends string>(names: readonly Name[]): Record<Name, number> {
  return Object.fromEntries(names.map((name, at) => [name, at])) as Record<Name, number>;
}

export function add(rows: Float32Array, at: number, value: number): void {
  rows[at] = (rows[at] ?? 0) + value;
}

/** From 0 to about 1.5, and flat below 100 gas. */
export const scaledGas = (gas: number) => Math.log1p(Math.max(gas, 0) / 100) / 6;
export const unscaledGas = (feature = 0) => (feature === 0 ? 0 : Math.expm1(feature * 6) * 100);
export const scaledCount = (count: number) => (count === 0 ? 0 : Math.log1p(count) / 3);
