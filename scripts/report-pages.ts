import { mkdirSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { PAGE_KINDS, type PageAssets } from '../src/report/html/data.ts';
import { licencesIn } from './licences.ts';

const FOLDER = 'src/report/html/browser';

async function bundle(entry: string): Promise<{ text: string; licences: string }> {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    legalComments: 'none',
    target: ['chrome123', 'firefox120', 'safari17.5'],
  });
  return {
    text: outputFiles.map(({ text }) => text).join(''),
    licences: licencesIn(metafile),
  };
}

/** Each kind of page gets its own script, so that it carries only the libraries that it uses. */
export default async function buildReportPages(): Promise<void> {
  const { text: style } = await bundle(`${FOLDER}/styles/index.css`);
  mkdirSync('dist/report', { recursive: true });
  for (const kind of PAGE_KINDS) {
    const { text: script, licences } = await bundle(`${FOLDER}/${kind}/main.tsx`);
    const assets: PageAssets = { script, style, licences };
    writeFileSync(`dist/report/${kind}.json`, JSON.stringify(assets));
  }
}
