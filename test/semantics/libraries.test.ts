import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compareWithSolc } from './oracle.ts';

function readLibrary(folder) {
  const root = join(import.meta.dirname, '../../node_modules', folder);
  const paths = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.sol'));
  return Object.fromEntries(paths.map((path) => [path.replaceAll('\\', '/'), readFileSync(join(root, path), 'utf8')]));
}

test.each(['@openzeppelin/contracts', 'solady/src'])('%s means what it means to solc', (folder) => {
  const { counts, differences } = compareWithSolc(readLibrary(folder));
  expect(differences).toEqual([]);
  expect(counts.references).toBeGreaterThan(5000);
  for (const count of Object.values(counts)) expect(count).toBeGreaterThan(50);
});
