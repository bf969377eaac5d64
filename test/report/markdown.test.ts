import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { formatMarkdown } from '../../src/report/markdown.ts';
import { code, codeBlock, prose, table } from '../../src/report/markdown-text.ts';
import { fullRun } from './run.ts';

const renderer = new MarkdownIt({ html: true, linkify: true });
const tagsOf = (markdown) =>
  renderer
    .render(markdown)
    .replace(/<\/?code>/g, '')
    .match(/<\/?\w+/g)
    .join('');

test('the report holds the findings with their code, trace, remedy and links', () => {
  const text = formatMarkdown(fullRun(), { folder: 'pool', linkBase: 'https://git.example/blob/main' });
  expect(text).toMatch(/^# Solassay report\n\nChecked .* Suppressed: 2 by comments.\n\n\*\*Incomplete/);
  expect(text).toMatch(/### `reentrancy`[\s\S]*\*\*Remedy[\s\S]*```solidity\n.*call[\s\S]*1\. .*can call/);
  expect(renderer.render(text)).toMatch(/href="https:\/\/git.example\/blob\/main\/pool\/src\/StakingPool.sol#L\d+"/);
  for (const part of [
    'solassay-disable-next-line reentrancy',
    '0x3ccfd60b pc 412',
    'with 5 wei',
    '2,100 gas',
    '## Refuted',
  ])
    expect(text).toContain(part);
});

test('markup in names, messages and evidence adds no element', () => {
  const hostile = '# <img src=x> [a](b) ` **c** | \\| ```\n\n- https://x.example &lt; ~~d~~';
  const options = { linkBase: 'https://git.example/' };
  expect(tagsOf(formatMarkdown(fullRun(hostile), options))).toBe(tagsOf(formatMarkdown(fullRun(), options)));
});

test('no name leads a link out of the repository', () => {
  const text = formatMarkdown(fullRun('../../other/A.sol'), { linkBase: 'https://git.example/a/b/' });
  expect([text.includes('`../../other/A.sol:'), text.includes('/a/b/..')]).toEqual([true, false]);
});

test('any text stays text', () => {
  const pieces = [...'`*_[]()<>|\\#-+=!&~:. \n1a', '```', '<b>', 'http://a.example', '@a', '    '];
  const texts = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1 }).filter((text) => text.trim() !== '');
  const holds = (text) => {
    expect([prose(text), code(text)].map(tagsOf)).toEqual(['<p</p', '<p</p']);
    expect(tagsOf(codeBlock([text], ''))).toBe('<pre</pre');
    expect(renderer.render(table(['a', 'b', 'c'], [[prose(text), code(text), 'end']]))).toContain('<td>end</td>');
  };
  fc.assert(fc.property(texts, holds), { seed: 1, numRuns: 500 });
});

test('a mention or an issue number notifies nobody', () => {
  expect(prose('ask @team about #12')).toBe('ask `@team` about `#12`');
});
