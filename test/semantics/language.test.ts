import { expect, test } from 'vitest';
import { compareWithSolc } from './oracle.ts';
import { MODERN, VERSION_4, VERSION_5 } from './programs.ts';

test.each([
  ['solc', MODERN],
  ['solc-0.5', { 'Main.sol': VERSION_5 }],
  ['solc-0.4', { 'Main.sol': VERSION_4 }],
])('rare features mean what they mean to %s', (compiler, texts) => {
  const { counts, differences } = compareWithSolc(texts, compiler);
  expect(differences).toEqual([]);
  expect(counts.references).toBeGreaterThan(30);
  expect(counts.yul).toBeGreaterThan(0);
});
