import { readdirSync, readFileSync } from 'node:fs';
import MarkdownIt from 'markdown-it';

const inDocs = readdirSync('docs', { recursive: true }).map((name) => `docs/${name.replaceAll('\\', '/')}`);

function read(path) {
  const text = readFileSync(path, 'utf8');
  const tokens = new MarkdownIt().parse(text, {});
  const inline = tokens.flatMap(({ children }) => children ?? []);
  const titles = tokens.filter((_, at) => tokens[at - 1]?.type === 'heading_open').map(({ content }) => content);
  return {
    path,
    text,
    /** As GitHub makes them. */
    anchors: titles.map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    ),
    links: inline.flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? []),
    spans: inline.filter(({ type }) => type === 'code_inline').map(({ content }) => content),
    blocks: tokens
      .filter(({ type }) => type === 'fence' || type === 'code_block')
      .map(({ info, content }) => ({ language: info.split(' ')[0], file: info.split(' ')[1], content })),
  };
}

export const PAGES = ['README.md', 'CHANGELOG.md', ...inDocs.filter((path) => path.endsWith('.md'))].map(read);

export const pageAt = (path) => PAGES.find((page) => page.path === path);
