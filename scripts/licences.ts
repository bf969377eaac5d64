import { existsSync, readdirSync, readFileSync } from 'node:fs';
import type { Metafile } from 'esbuild';

function filesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => `${folder}/${name}`) : [];
}

/** A bundle is passed on, and so are the libraries in it, whose licences ask that their notices go along. */
export function licencesIn({ outputs }: Metafile): string {
  const folders = Object.values(outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .flatMap(
      ([path, { bytesInOutput }]) => (bytesInOutput > 0 && /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)) || [],
    );
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const texts = [folder, `${folder}/licenses`]
      .flatMap(filesIn)
      .filter((file) => /\/(?:LICENSE|NOTICE)\b[^/]*$/i.test(file))
      .sort()
      .map((file) => readFileSync(file, 'utf8').trim());
    if (texts.length === 0) throw new Error(`${name} has no licence file`);
    return [`${name} ${version}`, ...texts].join('\n\n');
  });
  return [...new Set(notices)].join('\n\n\n');
}
