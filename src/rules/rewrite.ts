import type { Location } from '../analysis/events.ts';
import type { Level } from '../core/optimize-result.ts';
import type { Span } from '../core/source-file.ts';
import type { SourceUnit } from '../syntax/tree.ts';

/** Replaces a span, or inserts where it is empty. Lines end in LF. */
export interface Edit extends Span {
  unit: SourceUnit;
  text: string;
}

/** Whether a generated call ran the code at a place. */
export type WasRun = (at: Location) => boolean;

/** A change whose static safety conditions hold. It is still to be compiled, compared and measured. */
export interface Rewrite {
  level: Level;
  /** One imperative sentence without a full stop, such as `Read total once, before the loop`. */
  summary: string;
  edits: Edit[];
  /** Insertions that other rewrites may ask for too, such as an error's declaration. Equal ones are made once. */
  shared?: Edit[];
  /** The names that it declares, so that two rewrites do not declare the same one. */
  introduces?: string[];
  /** Code whose cost changes though it is not edited, such as the uses of a variable that becomes constant. */
  affects?: Location[];
}
