import { STRUCTURE_FEATURES, WRAPPING_FEATURES } from '../../analysis/features.ts';
import { BYTECODE_METRICS, WRAPPING_METRICS } from '../../bytecode/features.ts';
import { type FindingClass, SEVERITIES, type Severity } from '../../core/result.ts';

/** The length that the opcode stream is pooled to. A change needs a new version of the weights. */
export const MAX_STEPS = 64;

/** A finding counts in each level that it reaches. */
const LEVELS = [
  ['medium', 'high and medium'],
  ['low', 'shown'],
  ['info', 'all'],
] as const;

const BYTECODE_CLASSES = [
  'reentrancy',
  'unchecked-call',
  'bad-randomness',
  'tx-origin',
  'delegatecall',
  'selfdestruct',
] as const;
const SOURCE_CLASSES = [
  ...BYTECODE_CLASSES,
  ...([
    'access-control',
    'arithmetic',
    'denial-of-service',
    'front-running',
    'time-manipulation',
    'locked-ether',
  ] as const),
];

export interface Rated {
  class: FindingClass;
  severity: Severity;
}

/** The static inputs of one stream: the analyses' facts, and then the findings of the rules by class and level. */
export class Columns {
  readonly names: readonly string[];
  /** The columns about arithmetic that wraps. They tell the version, so only the class `arithmetic` may see them. */
  private readonly wrapping: number[];

  constructor(
    private readonly facts: readonly string[],
    private readonly classes: readonly FindingClass[],
    wrappingFacts: readonly string[],
  ) {
    this.names = [...facts, ...classes.flatMap((name) => LEVELS.map(([, level]) => `${name} findings (${level})`))];
    this.wrapping = [
      ...wrappingFacts.map((name) => facts.indexOf(name)),
      ...this.columnsOf({ class: 'arithmetic', severity: 'high' }),
    ];
  }

  /** Clears those columns in a row where these start at `start`. */
  hideWrapping(row: Float32Array, start: number): void {
    for (const column of this.wrapping) row[start + column] = 0;
  }

  countsOf(facts: Float32Array, findings: Iterable<Rated>): Float32Array {
    const counts = new Float32Array(this.names.length);
    counts.set(facts);
    for (const finding of findings)
      for (const column of this.columnsOf(finding)) counts[column] = (counts[column] ?? 0) + 1;
    return counts;
  }

  columnsOf({ class: name, severity }: Rated): number[] {
    const place = this.classes.indexOf(name);
    const start = this.facts.length + place * LEVELS.length;
    const reaches = (level: Severity) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(level);
    return LEVELS.flatMap(([level], at) => (place >= 0 && reaches(level) ? start + at : []));
  }

  /** The class whose findings a column counts. */
  classAt(column: number): FindingClass | undefined {
    return this.classes[Math.floor((column - this.facts.length) / LEVELS.length)];
  }

  /** How many levels the worst finding of a class reaches: 3 for high or medium, 2 for low, 1 for info. */
  levelIn(counts: Float32Array, name: FindingClass): number {
    return this.columnsOf({ class: name, severity: 'high' }).filter((column) => counts[column]).length;
  }
}

export const SOURCE_COLUMNS = new Columns(STRUCTURE_FEATURES, SOURCE_CLASSES, WRAPPING_FEATURES);
export const BYTECODE_COLUMNS = new Columns(BYTECODE_METRICS, BYTECODE_CLASSES, WRAPPING_METRICS);
