const MEBIBYTE = 2 ** 20;

/** Past any of these the answer is a quick refusal that names the limit. */
export const LIMITS = {
  sourceBytes: 16 * MEBIBYTE,
  recordBytes: 64 * MEBIBYTE,
  nesting: 1000,
  files: 50_000,
} as const;
