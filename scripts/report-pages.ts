import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { PAGE_KINDS, type PageAssets } from '../src/report/html/data.ts';

const FOLDER = 'src/report/html/browser';

async function bundle(entry: string): Promise<{ text: string; inputs: string[] }> {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    legalComments: 'none',
    target: ['chrome123', 'firefox120', 'safari17.5'],
  });
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.entries(output.inputs));
  return {
    text: outputFiles.map(({ text }) => text).join(''),
    inputs: inputs.filter(([, { bytesInOutput }]) => bytesInOutput > 0).map(([path]) => path),
  };
}

/** A report is passed on, and so are the libraries in it, whose licences ask that their notices go along. */
function licencesOf(inputs: readonly string[]): string {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const texts = readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((file) => /^(?:licenses[\\/])?(?:LICENSE|NOTICE)\b/.test(file))
      .sort()
      .map((file) => readFileSync(`${folder}/${file}`, 'utf8').trim());
    if (texts.length === 0) throw new Error(`${name} has no licence file`);
    return [`${name} ${version}`, ...texts].join('\n\n');
  });
  return [...new Set(notices)].join('\n\n\n');
}

/** Each kind of page gets its own script, so that it carries only the libraries that it uses. */
export default async function buildReportPages(): Promise<void> {
  const { text: style } = await bundle(`${FOLDER}/styles/index.css`);
  mkdirSync('dist/report', { recursive: true });
  for (const kind of PAGE_KINDS) {
    const { text: script, inputs } = await bundle(`${FOLDER}/${kind}/main.tsx`);
    const assets: PageAssets = { script, style, licences: licencesOf(inputs) };
    writeFileSync(`dist/report/${kind}.json`, JSON.stringify(assets));
  }
}
