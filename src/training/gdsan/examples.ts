import { SECURITY_CLASSES, type SecurityClass } from '../../core/result.ts';
import type { Input, Streams } from '../../models/gdsan/model.ts';
import type { Predicate } from './obfuscate.ts';

/** Who gave the labels. `nobody`: the contract has none, and is presumed to be sound. */
export type Labeller = 'people' | 'injection' | 'tool-vote' | 'nobody';

/** All but the streams and `paper` only select and group examples, and none of it is a feature. */
export interface Example extends Streams {
  family: string;
  dataset: string;
  /** 8 for Solidity 0.8, and 0 if the record names no version. */
  series: number;
  labeller: Labeller;
  /** Whether each class is present. A class that is left out is unknown. */
  verdicts: Partial<Record<SecurityClass, boolean>>;
  /** Who gave each verdict, where the record says. */
  studies: Partial<Record<SecurityClass, string>>;
  /** Shared by a sound contract and its flawed twin. */
  pair?: string;
  /** Its bytecode, if that came with people's labels and was not compiled for training. */
  code?: Uint8Array;
  /** The paper's 194 columns. */
  paper?: Float32Array;
  /** The same bytecode in disguise. */
  obfuscated?: Record<Predicate, Pick<Example, 'opcodes' | 'paper'>>;
  /** The same source, read as Solidity 0.7. */
  older?: Float32Array;
}

/** The streams of `input` alone, or undefined if the example lacks one of them. */
export function streamsOf({ structure, opcodes }: Streams, input: Input): Streams | undefined {
  if (input === 'source') return structure && { structure };
  if (input === 'bytecode') return opcodes && { opcodes };
  return structure && opcodes && { structure, opcodes };
}

export const FEWEST_FAMILIES = 20;

function hasBothVerdicts(examples: readonly Example[], name: SecurityClass, fewest: number): boolean {
  const families = (verdict: boolean) =>
    new Set(examples.filter(({ verdicts }) => verdicts[name] === verdict).map(({ family }) => family)).size;
  return Math.min(families(true), families(false)) >= fewest;
}

/**
 * The classes for which people marked enough families on both sides, or that enough twins differ in. From positives
 * alone a model learns what their data set looks like, and no test could tell. `other` is no one flaw.
 */
export function learnableClasses(examples: readonly Example[]): SecurityClass[] {
  const checked = examples.filter(({ labeller }) => labeller === 'people');
  const twins = (name: SecurityClass) => examples.filter(({ pair, verdicts }) => pair && verdicts[name]).length;
  return SECURITY_CLASSES.filter(
    (name) => name !== 'other' && (hasBothVerdicts(checked, name, FEWEST_FAMILIES) || twins(name) >= FEWEST_FAMILIES),
  );
}

/** A set in which people gave both verdicts, each to several families, for some classes. */
export interface Benchmark {
  dataset: string;
  classes: SecurityClass[];
}

const FEWEST_TO_SCORE = 12;

export function benchmarksIn(examples: readonly Example[]): Benchmark[] {
  const checked = examples.filter(({ labeller }) => labeller === 'people');
  return [...new Set(checked.map(({ dataset }) => dataset))].sort().flatMap((dataset) => {
    const members = checked.filter((example) => example.dataset === dataset && isScored(example));
    const classes = SECURITY_CLASSES.filter(
      (name) => name !== 'other' && hasBothVerdicts(members, name, FEWEST_TO_SCORE),
    );
    return classes.length > 0 ? { dataset, classes } : [];
  });
}

/** People labelled it, it came with source and bytecode, and its Solidity is one that Solassay reads. */
export function isScored({ labeller, structure, code, series }: Example): boolean {
  return labeller === 'people' && structure !== undefined && code !== undefined && (series === 0 || series >= 4);
}
