import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { isAddress } from '../core/address.ts';
import { describeError, InputError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Problem, Warning } from '../core/result.ts';
import type { SourceFile } from '../core/source-file.ts';
import { type Dependents, loadWithDependents } from './dependents.ts';
import { Disk, isSourceName, realPath, type Unsaved } from './disk.ts';
import { type Document, fromBytecode, readDocument } from './documents.ts';
import type { Environment } from './foundry.ts';
import { loadSelection, SOURCE_LIMIT } from './load-selection.ts';
import { loadRecordSources } from './record.ts';
import { Selector } from './selection.ts';
import type { SourceSet } from './source-set.ts';

/** What is analysed as a whole: one project, one explorer's answer or one piece of bytecode. */
export interface Program {
  sources: SourceSet;
  contract?: string;
  /** Deployed bytecode, as bare hex digits. */
  runtime?: string;
  /** For files on the disk, if they were asked for. */
  dependents?: Dependents;
}

export interface LoadOptions {
  /** Targets are found from here, and results show paths from here. By default, the process's working folder. */
  cwd?: string;
  /** Where `FOUNDRY_*` variables are read. By default, the process's environment. */
  env?: Environment;
  /** Also loads the files of each project that import the user's. */
  withDependents?: boolean;
  /** Whether a file found in a folder, given by its absolute path, is left out. */
  isExcluded?: (path: string) => boolean;
  /** What the services gave for the targets that are addresses. */
  fetched?: Fetched;
  unsaved?: Unsaved;
}

export interface Fetched {
  /** By address in lower case. The implementations behind proxies are among them. */
  documents: Map<string, Document>;
  problems: Problem[];
  warnings: Warning[];
}

const DOCUMENT_LIMIT = { bytes: LIMITS.recordBytes, of: 'one JSON or bytecode file' };

/** Reads the targets of a command, or without any the working folder. `problems` are those of targets that yielded no program. */
export function loadTargets(
  targets: string | readonly string[],
  { cwd = process.cwd(), env = process.env, withDependents, isExcluded, fetched, unsaved }: LoadOptions = {},
): { programs: Program[]; problems: Problem[]; warnings: Warning[] } {
  const disk = new Disk(realPath(cwd) ?? resolve(cwd), unsaved);
  const selector = new Selector(disk, env, isExcluded);
  const documents = new Map(fetched?.documents);
  const problems = [...(fetched?.problems ?? [])];

  const named = [targets].flat();
  for (const target of named.length > 0 ? named : ['.']) {
    if (fetched && isAddress(target)) continue;
    const given = resolve(disk.cwd, target);
    const isLiteral = /^0x[0-9a-f]*$/i.test(target) && realPath(given) === undefined;
    try {
      if (isLiteral) {
        documents.set(target, readLiteral(target));
        continue;
      }
      if (unsaved?.has(given)) {
        selector.addFile(given);
        continue;
      }
      const path = realpathSync.native(given);
      if (statSync(path).isDirectory()) {
        selector.addFolder(path);
        continue;
      }
      const text = disk.read(path, isSourceName(path) ? SOURCE_LIMIT : DOCUMENT_LIMIT);
      const document = typeof text === 'string' && readDocument(text, path);
      if (typeof text !== 'string') problems.push(text);
      else if (document) documents.set(disk.shown(path), document);
      else selector.addFile(path);
    } catch (error) {
      if (!(error instanceof InputError || (error instanceof Error && 'syscall' in error))) throw error;
      problems.push({ kind: 'input', message: describeError(error), file: isLiteral ? undefined : disk.shown(given) });
    }
  }

  const programs: Program[] = selector.selections.map((selection) =>
    withDependents ? loadWithDependents(disk, selection, env) : { sources: loadSelection(disk, selection) },
  );
  const isAlone = programs.length + documents.size === 1;
  for (const [file, document] of documents) {
    // Beside other targets a source's own name could be taken for another's.
    const shownAs = (name: string) => (isAlone ? '' : `${file}/`) + (document.shownAs?.(name) ?? name);
    const sources = loadRecordSources(document, { shownAs, isUsers: document.isUsers });
    programs.push({ sources, contract: document.contract, runtime: document.runtime });
  }
  return { programs, problems, warnings: fetched?.warnings ?? [] };
}

/** The text that was read, by the path that results show. */
export function filesByPath(programs: readonly Program[]): Map<string, SourceFile> {
  return new Map(programs.flatMap(({ sources }) => sources.units.map(({ file }) => [file.path, file] as const)));
}

function readLiteral(hex: string): Document {
  if (isAddress(hex)) throw new InputError(`${hex} is an address: name its chain, as in \`solassay check --chain 1\``);
  return fromBytecode(hex, 'Bytecode');
}
