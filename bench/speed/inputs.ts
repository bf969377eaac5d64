import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type CorpusRecord, parseRecordLine, validateRecord } from '../../src/project/corpus.ts';
import { loadTargets } from '../../src/project/targets.ts';
import type { SourceUnit } from '../../src/syntax/tree.ts';
import { readRecords } from '../../src/training/records.ts';

export const SIZES = ['small', 'medium', 'large'] as const;
export type Size = (typeof SIZES)[number];

export const OPENZEPPELIN = 'node_modules/@openzeppelin/contracts';
const LIBRARIES = [OPENZEPPELIN, 'node_modules/solady/src'];
/** In a project whose `src` is OpenZeppelin. */
const TARGETS: Record<Size, string> = { small: 'src/token/ERC20/ERC20.sol', medium: 'src/token', large: 'src' };

export type SourceRecord = Pick<CorpusRecord, 'sources' | 'contract'> & { id: string };

export const linesIn = (texts: string[]) => texts.reduce((sum, text) => sum + text.split('\n').length - 1, 0);

const sourcesOf = (units: Iterable<SourceUnit>) =>
  Object.fromEntries([...units].map(({ file }) => [file.path, file.text]));

function load(cwd: string, target: string) {
  const [program] = loadTargets([target], { cwd }).programs;
  if (!program) throw new Error(`${join(cwd, target)} is missing; run \`npm ci\``);
  return program.sources;
}

/** The files of a target with all that they import. */
export const recordOf = (cwd: string, target: string): SourceRecord => ({
  id: target,
  sources: sourcesOf(load(cwd, target).units),
});

/** What the parts are asked to work on, and a scratch folder for it. */
export class Inputs {
  constructor(
    private readonly scratch: string,
    readonly sizes: readonly Size[],
    readonly corpus: string[] | undefined,
    readonly python: string | undefined,
  ) {}

  /** A new folder that holds these files. */
  folder(files: Record<string, string> = {}): string {
    const root = mkdtempSync(join(this.scratch, 'input-'));
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
    return root;
  }

  /** A Foundry project with a copy of `source` as its `src`: linters skip whatever lies under node_modules. */
  project(source: string): string {
    const root = this.folder({ 'foundry.toml': '' });
    cpSync(source, join(root, 'src'), { recursive: true });
    return root;
  }

  /** One file of OpenZeppelin, one folder, and all of it. Lines do not count what is only imported. */
  targets(): { cwd: string; targets: { path: string; name: string; lines: number }[] } {
    const cwd = this.project(OPENZEPPELIN);
    const targets = this.sizes.map((size) => {
      const path = TARGETS[size];
      const lines = linesIn(Object.values(sourcesOf(load(cwd, path).userUnits)));
      return { path, name: path.replace(/^src/, 'OpenZeppelin'), lines };
    });
    return { cwd, targets };
  }

  /** The first records that `isWanted` accepts. */
  async records(count: number, isWanted: (record: SourceRecord) => boolean = () => true): Promise<SourceRecord[]> {
    const records: SourceRecord[] = [];
    for await (const record of this.allRecords()) if (isWanted(record) && records.push(record) === count) break;
    return records;
  }

  /** The corpus, or else a record for each file of the libraries that has more than interfaces. */
  private async *allRecords(): AsyncGenerator<SourceRecord> {
    for await (const { place, bytes } of readRecords(this.corpus ?? [])) {
      const { sources, contract } = validateRecord(parseRecordLine(bytes));
      yield { id: place, sources, contract };
    }
    for (const library of this.corpus ? [] : LIBRARIES) {
      for (const { file, members } of load(library, '.').userUnits) {
        const hasCode = members.some((member) => member.kind === 'ContractDefinition' && member.form !== 'interface');
        if (hasCode) yield recordOf(library, file.path);
      }
    }
  }

  /** Returns the file's path. Each record is a family of its own. */
  recordFile(records: readonly SourceRecord[]): string {
    const lines = records.map((record) => `${JSON.stringify({ ...record, family: record.id })}\n`);
    return join(this.folder({ 'records.jsonl': lines.join('') }), 'records.jsonl');
  }
}
