import type { Abi } from 'ox/Abi';
import type { SourceFile, Span } from '../core/source-file.ts';
import type { CompilerSettings } from '../project/source-set.ts';
import type { ContractDefinition } from '../syntax/tree.ts';

/** A place in the text that was compiled. */
export interface SourceSpan extends Span {
  file: SourceFile;
}

/** Creation or runtime code, with where each instruction came from. */
export interface Code {
  /** Library addresses and immutables are zero. The metadata's hash is a constant, so it adds no noise to gas. */
  bytes: Uint8Array;
  /** Where the address of each library goes, by the library's `Artifact.id`. */
  links: ReadonlyMap<string, number[]>;
  /** Where the instructions end, and constants, other contracts' code and metadata begin. */
  dataStart: number;
  /** Undefined for helpers that the compiler generated, and for data. Within a build, equal spans are one object. */
  spanAt(pc: number): SourceSpan | undefined;
}

export interface Artifact {
  /** `path:Name`, with the path that results show. */
  id: string;
  name: string;
  file: string;
  /** The whole definition, which is where the compiler says that the dispatcher comes from. */
  span: SourceSpan;
  abi: Abi;
  creation: Code;
  runtime: Code;
}

/** The contracts that were asked for, and the libraries that they link. */
export interface Build {
  settings: CompilerSettings & { version: string };
  artifacts: ReadonlyMap<string, Artifact>;
}

export function artifactId({ unit, name }: Pick<ContractDefinition, 'unit' | 'name'>): string {
  return `${unit.file.path}:${name}`;
}
