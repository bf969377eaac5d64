import type { Problem } from '../core/result.ts';
import type { ImportDirective, SourceUnit } from '../syntax/tree.ts';

/** How the project is compiled, in the terms of solc's standard JSON. */
export interface CompilerSettings {
  optimizer: { enabled: boolean; runs: number; details?: Record<string, unknown> };
  viaIR: boolean;
  /** The compiler's own default if undefined. */
  evmVersion?: string;
  /** These three are undefined at solc's defaults. The first two decide how much metadata ends the code. */
  bytecodeHash?: string;
  appendCBOR?: false;
  revertStrings?: string;
}

/** A part of a choice that only running the project's configuration would give. */
export type Unknown = 'version' | 'settings';

/** One way in which a project may build a file. Without a version, the pragmas decide. */
export interface CompilerChoice {
  version: string | undefined;
  settings: CompilerSettings;
  unknown?: Unknown[];
}

/** Parsed sources with their imports followed: all that the later stages know of a project. */
export interface SourceSet {
  /** The user's files and everything that they import, in an order that does not depend on the file system. */
  units: SourceUnit[];
  /** The units to report on. The others are read for meaning. */
  userUnits: ReadonlySet<SourceUnit>;
  /** A missing import has no entry. In a concatenated file an import leads back to its own unit. */
  imports: ReadonlyMap<ImportDirective, SourceUnit>;
  /** The exact compiler, such as `0.8.24`, where the project or record names one. */
  compiler: string | undefined;
  /** Undefined where nothing states them, as for a lone file. */
  settings?: CompilerSettings;
  /** Where the project has several compilers or rules by file: those that may build this one. It may read files. */
  choicesFor?(unit: SourceUnit): CompilerChoice[];
  /** Whether the units' paths are places on disk, and not just names in a record or an explorer's answer. */
  isOnDisk?: boolean;
  /** Whether the code is trusted to hide findings, by a comment or by a test double's name. */
  isOwn?: boolean;
  /** Everything that went wrong while reading, syntax errors included. */
  problems: Problem[];
}
