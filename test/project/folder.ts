import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A temporary folder with these files, removed after the test. `{ link }` makes a symbolic link. */
export function folderWith(files: Record<string, string | Uint8Array | { link: string }>): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'solassay-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === 'object' && 'link' in content) symlinkSync(content.link, path);
    else writeFileSync(path, content);
  }
  return root;
}

export const importing = (...paths: string[]) => `${paths.map((path) => `import "${path}";\n`).join('')}contract C {}`;

export const CODE = 'contract D {}';
