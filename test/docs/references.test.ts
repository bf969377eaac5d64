import { existsSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { HARMS } from '../../src/confirm/harms/index.ts';
import { configurationSchema } from '../../src/project/configuration-schema.ts';
import { ALL_RULES } from '../../src/rules/index.ts';
import { solassay } from '../cli/run.ts';
import { PAGES, pageAt } from './pages.ts';

const flagsIn = (text): string[] => text.match(/(?<![\w-])--[a-z][a-z-]*/g) ?? [];

/** The flags of each command, such as `train gasgat`, from its help. */
const COMMANDS = new Map<string, string[]>();
for (const pending = [[]]; pending.length > 0; ) {
  const words = pending.shift();
  const [help, listed = ''] = solassay([...words, '--help']).stdout.split('\nCommands:');
  COMMANDS.set(words.join(' '), (help.match(/^ {2}-.*?(?= {2}|$)/gm) ?? []).flatMap(flagsIn));
  for (const [, name] of listed.matchAll(/^ {2}(?!help)(\w[\w-]*)/gm)) pending.push([...words, name]);
}
const ALL_FLAGS = new Set([...COMMANDS.values()].flat());

const linesOf = ({ spans, blocks }) => [
  ...spans,
  ...blocks.flatMap(({ content }) => content.replaceAll('\\\n', '').split('\n')),
];
const isForeign = (line) => /^(?:\w+=\S+ )*(?:npm|npx|node|forge|slither|git|code|redis-server|pip)\b/.test(line);

test.each(PAGES)('every link and path in $path leads somewhere', ({ path, links, spans }) => {
  const broken = links.filter((link) => {
    if (/^https?:/.test(link)) return false;
    const [file, anchor] = link.split('#');
    const target = file ? posix.join(posix.dirname(path), file) : path;
    return !existsSync(target) || (anchor !== undefined && !pageAt(target)?.anchors.includes(anchor));
  });
  const ours = spans.filter((span) => /^(?:bench|docs|examples|weights|src\/[a-z]+)\/[\w./-]*$/.test(span));
  expect([...broken, ...ours.filter((span) => !existsSync(span))]).toEqual([]);
});

test('the README leads to every page', () => {
  const reached = new Set(['README.md']);
  for (const path of reached)
    for (const link of pageAt(path)?.links ?? []) reached.add(posix.join(posix.dirname(path), link.split('#')[0]));
  expect(PAGES.map(({ path }) => path).filter((path) => !reached.has(path))).toEqual([]);
});

test.each(PAGES)('every flag and script that $path names exists', (page) => {
  const lines = linesOf(page);
  // A page may explain the flags of another program that it runs, and Slither's stand in its table's first column.
  const others = [
    ...lines.filter(isForeign),
    ...(page.path === 'docs/slither.md' ? page.text.match(/^\| .*? \|/gm) : []),
  ];
  const foreign = new Set(others.flatMap(flagsIn));
  const unknown = lines.flatMap((line) => {
    const [, first = '', second] = /(?:^|\s)solassay(?: ([\w-]+))?(?: ([\w-]+))?(?= |$)/.exec(line) ?? [];
    const isOurs = first !== '' && !isForeign(line);
    const name = [`${first} ${second}`, first].find((words) => COMMANDS.has(words)) ?? 'check';
    return flagsIn(line).filter((flag) =>
      isOurs ? !COMMANDS.get(name).includes(flag) : !ALL_FLAGS.has(flag) && !foreign.has(flag),
    );
  });
  const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));
  const run = lines.flatMap((line) => /npm run ([\w:-]+)/.exec(line)?.[1] ?? []);
  const files = lines.flatMap((line) => /npx tsx (\S+)/.exec(line)?.[1] ?? []);
  expect([...unknown, ...run.filter((name) => !scripts[name]), ...files.filter((file) => !existsSync(file))]).toEqual(
    [],
  );
});

test('every command and flag is in the manual, apart from those of training', () => {
  const named = new Set(PAGES.flatMap(linesOf).flatMap(flagsIn));
  const used = [...COMMANDS].filter(([name]) => /^[\w-]+$/.test(name));
  const listed = pageAt('docs/commands.md').spans.map((span) => span.split(' ')[0]);
  expect(used.length).toBeGreaterThan(9);
  expect(used.map(([name]) => name).filter((name) => !listed.includes(name))).toEqual([]);
  expect(used.flatMap(([, flags]) => flags).filter((flag) => flag !== '--help' && !named.has(flag))).toEqual([]);
});

test.each([
  ['docs/api.md', 'export', async () => Object.keys(await import('../../src/index.ts'))],
  ['docs/configuration.md', 'key', () => Object.keys(configurationSchema(ALL_RULES.map(({ id }) => id)).shape)],
  ['docs/ci.md', "action's input", () => Object.keys(parse(readFileSync('action.yml', 'utf8')).inputs)],
  ['docs/reference/deep.md', 'rule that can be confirmed', () => Object.keys(HARMS)],
])('%s names every %s', async (path, _, names) => {
  const spans = pageAt(path).spans.map((span) => span.replace(/\(.*/, ''));
  expect((await names()).filter((name) => !spans.includes(name))).toEqual([]);
});
