import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { failingAs, InputError } from '../core/errors.ts';
import type { ContractGraph } from '../core/graph-result.ts';
import { replaceFile } from '../core/replace-files.ts';
import type { CheckRun } from '../engine/check.ts';
import { printable, printableJson } from '../report/printable.ts';
import type { formatText as FormatText } from '../report/text.ts';
import { wantsColour, writeOutput } from './output.ts';

export const FORMATS = ['text', 'json', 'sarif', 'markdown', 'html'] as const;
type Format = (typeof FORMATS)[number];

export interface OutputFlags {
  format: Format;
  out?: string;
  sarif?: string;
  markdown?: string;
  linkBase?: string;
  writeBaseline?: string;
}

/** The working folder as its repository knows it, since code hosts take paths from the repository's root. */
async function folderInRepository(): Promise<string> {
  const { ancestors, portablePath } = await import('../project/disk.ts');
  const root = ancestors(process.cwd()).find((folder) => existsSync(resolve(folder, '.git')));
  return root === undefined ? '' : portablePath(root, process.cwd());
}

/** `formatText` is passed in because the one in the bundle is already compiled. */
export async function writeReports(
  run: CheckRun & { graphs: readonly ContractGraph[] },
  flags: OutputFlags,
  targets: readonly string[],
  formatText: typeof FormatText,
): Promise<void> {
  const formats: Record<Format, () => string | Promise<string>> = {
    text: () => formatText(run.result, run.sources, wantsColour(flags.out)),
    json: () => printableJson(run.result),
    sarif: async () => (await import('../report/sarif.ts')).formatSarif(run, { folder: await folderInRepository() }),
    html: async () => (await import('../report/html/index.ts')).checkPage(run, run.graphs, targets),
    async markdown() {
      const { formatMarkdown } = await import('../report/markdown.ts');
      return formatMarkdown(run, { folder: await folderInRepository(), linkBase: flags.linkBase });
    },
  };
  const kept = [...targets, ...run.inputs, ...(flags.writeBaseline === undefined ? [] : [flags.writeBaseline])];
  const extras = (['sarif', 'markdown'] as const).filter((format) => flags[format] !== undefined);
  const files = [flags.out, flags.writeBaseline, ...extras.map((format) => flags[format])].flatMap((file) =>
    file === undefined ? [] : resolve(file),
  );
  if (new Set(files).size < files.length) throw new InputError('two outputs name the same file; give each its own');
  writeOutput(await formats[flags.format](), flags.out, kept);
  for (const format of extras) writeOutput(await formats[format](), flags[format], kept);
}

export async function writeBaseline({ result, baseline }: CheckRun, file: string): Promise<void> {
  const { status, findings } = result;
  if (status !== 'ok') throw new InputError('no baseline is written from an incomplete run; mend its problems first');
  const { isBaseline } = await import('../engine/triage/baseline.ts');
  failingAs(`cannot write the baseline ${file}`, () => {
    if (existsSync(file) && !isBaseline(readFileSync(file, 'utf8'))) throw new Error('it holds something else');
    replaceFile(file, baseline());
  });
  process.stderr.write(`Accepted in ${printable(file)}: ${findings.length}.\n`);
}
