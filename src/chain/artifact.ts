import type { Abi } from 'ox/Abi';
import type { SourceFile, Span } from '../core/source-file.ts';
import type { CompilerSettings } from '../project/source-set.ts';

/** A place in the text that was compiled. */
export interface SourceSpan extends Span {
  file: SourceFile;
}

/** Creation or runtime code, with where each instruction came from. */
export interface Code {
  /** Library addresses and immutables are zero. */
  bytes: Uint8Array;
  /** Where the address of each library goes, by the library's `Artifact.id`. */
  links: ReadonlyMap<string, number[]>;
  /** Undefined for helpers that the compiler generated, and for data. */
  spanAt(pc: number): SourceSpan | undefined;
}

export interface Artifact {
  /** `path:Name`, with the path that results show. */
  id: string;
  name: string;
  file: string;
  abi: Abi;
  creation: Code;
  runtime: Code;
}

/** The contracts that were asked for, and the libraries that they link. */
export interface Build {
  settings: CompilerSettings & { version: string };
  artifacts: ReadonlyMap<string, Artifact>;
}
