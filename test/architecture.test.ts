import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

/** Data flows down this list: a folder imports only from the lines above its own. */
const LAYERS = [
  ['package-file.ts'],
  ['core'],
  ['syntax'],
  ['bytecode'],
  ['project'],
  ['semantics'],
  ['ir'],
  ['analysis'],
  ['graph'],
  ['nn'],
  ['models'],
  ['rules'],
  ['chain'],
  ['profile', 'optimize', 'confirm'],
  ['engine'],
  ['training'],
  ['report'],
  ['lsp'],
  ['cli', 'index.ts'],
];

const files = readdirSync('src', { recursive: true })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => /\.tsx?$/.test(file));
const folderOf = (file) => file.split('/')[0];
const layerOf = (file) => LAYERS.findIndex((layer) => layer.includes(folderOf(file)));
const imports = files.flatMap((file) =>
  [...readFileSync(`src/${file}`, 'utf8').matchAll(/\b(?:from|import)\s*\(?\s*'(\.[^']*\.tsx?)'/g)].map(([, path]) => ({
    file,
    target: posix.join(posix.dirname(file), path),
  })),
);

test('every folder has a place in the order', () => {
  expect(files.filter((file) => layerOf(file) < 0)).toEqual([]);
});

test('a folder imports only from folders above it', () => {
  const crossing = imports.filter(({ file, target }) => folderOf(file) !== folderOf(target));
  expect(crossing).toContainEqual({ file: 'project/link.ts', target: 'syntax/parse.ts' });
  expect(crossing.filter(({ file, target }) => layerOf(target) < 0 || layerOf(target) >= layerOf(file))).toEqual([]);
});
