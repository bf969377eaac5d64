import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import manifest from '../../../package.json' with { type: 'json' };
import type { SourceFile } from '../../core/source-file.ts';
import { packageFile } from '../../package-file.ts';
import { printableLines } from '../printable.ts';
import type { Envelope, PageAssets, PageKind } from './data.ts';

export interface PageOptions {
  /** As on the command line. The heading names them. */
  targets: readonly string[];
  /** The text to quote, by the paths in the result. Only the files that the page names go into it. */
  sources: ReadonlyMap<string, SourceFile>;
}

/** Columns count into these, and a patch must still apply, so the script makes them printable as it shows them. */
const VERBATIM_KEYS = new Set(['text', 'diff']);

/** One file that needs nothing else. Users' text is only in the packed data, so none of it is ever parsed as markup. */
export function htmlDocument<Data>(kind: PageKind, data: Data, { targets, sources }: PageOptions): string {
  const { script, style, licences }: PageAssets = JSON.parse(
    readFileSync(packageFile(`dist/report/${kind}.json`), 'utf8'),
  );
  const named = [...filesIn(data, new Set())].flatMap((path) => {
    const file = sources.get(path);
    return file ? { path, text: file.text } : [];
  });
  const subject = targets.map((target) => basename(resolve(target))).join(', ');
  const envelope: Envelope<Data> = { subject, version: manifest.version, licences, sources: named, data };
  const json = JSON.stringify(envelope, (key, value) =>
    typeof value === 'string' && !VERBATIM_KEYS.has(key) ? printableLines(value) : value,
  );
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${hash('sha256', script, 'base64')}'`,
    `style-src 'sha256-${hash('sha256', style, 'base64')}'`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  // The empty icon spares a served page the browser's request for one.
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Solassay report</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript to be shown. Open it in a browser; it uses no network.</noscript>
<div id="report"></div>
<script id="data" type="application/gzip">${gzipSync(json).toString('base64')}</script>
<script>${script}</script>
</body>
</html>
`;
}

/** Every result names a place's path `file`. */
function filesIn(value: unknown, found: Set<string>): Set<string> {
  if (typeof value !== 'object' || value === null) return found;
  if ('file' in value && typeof value.file === 'string') found.add(value.file);
  for (const part of Object.values(value)) filesIn(part, found);
  return found;
}
