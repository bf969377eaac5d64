import type { ContractAnalysis } from '../analysis/contract.ts';
import type { Location } from '../analysis/events.ts';
import { STEP_FEATURES } from '../bytecode/features.ts';
import { STEP_NOTES } from '../bytecode/notes.ts';
import type { Code } from '../chain/artifact.ts';
import { rounded } from '../core/numbers.ts';
import { RISK_THRESHOLD, type Risk, type RiskReason } from '../core/result.ts';
import { attribute } from '../models/gdsan/attribution.ts';
import { BYTECODE_COLUMNS, type Columns, type Rated, SOURCE_COLUMNS } from '../models/gdsan/columns.ts';
import { riskModelAt } from '../models/gdsan/load.ts';
import type { RiskModel, Streams } from '../models/gdsan/model.ts';
import { paperFeatures } from '../models/gdsan/paper.ts';
import { PaperModel } from '../models/gdsan/paper-model.ts';
import { logOdds } from '../nn/sigmoid.ts';
import { locateUse } from '../rules/evidence.ts';
import { likeliestClass } from './risk-bands.ts';
import type { BytecodeStream, SourceStream } from './risk-streams.ts';

const MOST_REASONS = 4;
/** In log-odds. */
const LEAST_WEIGHT = 0.1;
const LEAST_CLUSTER_WEIGHT = 0.01;
/** The share of high findings in deployed contracts that proved real. */
const REAL_HIGH_FINDINGS = 0.64;

export interface RiskSubject {
  source?: { contract: ContractAnalysis; stream: SourceStream };
  /** `spanAt` is there if the code was compiled from the source. */
  bytecode?: { stream: BytecodeStream; spanAt?: Code['spanAt'] };
}

type BytecodeSubject = NonNullable<RiskSubject['bytecode']>;
type Place = Pick<RiskReason, 'file' | 'line' | 'pc'>;

/** Scores one contract with the shipped weights or those in a file, and says why if the score is high. */
export function assessRisk({ source, bytecode }: RiskSubject, weights?: string): Risk {
  const model = riskModelAt(weights);
  if (model instanceof PaperModel) return assessByPaper(model, { source, bytecode });
  const streams = { structure: source?.stream.counts, opcodes: bytecode?.stream };
  const risk = model.assess(streams);
  if (risk.score > RISK_THRESHOLD) risk.reasons = reasonsFor(risk, { source, bytecode }, model, streams);
  return withOtherClasses(risk, { source, bytecode });
}

/** Some classes, such as `selfdestruct`, have too few labels to learn from. A high finding of one sets a floor. */
function withOtherClasses(risk: Risk, { source, bytecode }: RiskSubject): Risk {
  const isUnlearned = ({ class: name, severity }: Rated) => severity === 'high' && !(name in risk.classes);
  const sign = source?.stream.signs.find(isUnlearned);
  const finding = source ? undefined : bytecode?.stream.findings.find(isUnlearned);
  const name = (sign ?? finding)?.class;
  if (!name || risk.score >= REAL_HIGH_FINDINGS) return risk;
  const place = sign ? lineOf(sign.at) : { pc: finding?.pc };
  const weight = rounded(logOdds(REAL_HIGH_FINDINGS) - logOdds(Math.max(risk.score, Number.EPSILON)), 2);
  return {
    ...risk,
    score: REAL_HIGH_FINDINGS,
    classes: { ...risk.classes, [name]: REAL_HIGH_FINDINGS },
    reasons: heaviest([{ name: `findings of class ${name}`, weight, ...place }, ...(risk.reasons ?? [])], MOST_REASONS),
  };
}

function reasonsFor(risk: Risk, { source, bytecode }: RiskSubject, model: RiskModel, streams: Streams): RiskReason[] {
  const { structure, metrics, steps } = attribute(model, streams, likeliestClass(risk) ?? 'other');
  const facts = [
    ...(source ? sourceReasons(source, structure) : []),
    ...(bytecode ? bytecodeReasons(bytecode, metrics) : []),
  ];
  // Only the network reads the sequence, so its weights are small, and its best cluster has a place of its own.
  const cluster = bytecode ? heaviest(clusterReasons(bytecode, steps), 1) : [];
  return heaviest([...heaviest(facts, MOST_REASONS - cluster.length), ...cluster], MOST_REASONS).map((reason) => ({
    ...reason,
    weight: rounded(reason.weight, 2),
  }));
}

function heaviest(reasons: RiskReason[], count: number): RiskReason[] {
  return reasons.toSorted((first, second) => second.weight - first.weight).slice(0, count);
}

/** It has no classes and gives no reasons. The columns of a missing stream are zero, as in the paper's data. */
function assessByPaper(model: PaperModel, { source, bytecode }: RiskSubject): Risk {
  const units = new Set(source?.contract.model.linearization.map(({ unit }) => unit));
  const score = model.probability(paperFeatures([...units], bytecode?.stream.bytes ?? new Uint8Array(0)));
  return {
    score,
    classes: {},
    inputs: [...(source ? ['source' as const] : []), ...(bytecode ? ['bytecode' as const] : [])],
  };
}

/** The levels of one class of findings are one reason. */
function staticReasons(
  columns: Columns,
  weights: Float32Array,
  placeOf: (column: number, name: Rated['class'] | undefined) => Place,
): RiskReason[] {
  const reasons = new Map<string, { column: number; weight: number }>();
  weights.forEach((weight, column) => {
    if (weight === 0) return;
    const findings = columns.classAt(column);
    const name = findings ? `findings of class ${findings}` : (columns.names[column] ?? '');
    reasons.set(name, { column, weight: weight + (reasons.get(name)?.weight ?? 0) });
  });
  return [...reasons].flatMap(([name, { column, weight }]) =>
    weight < LEAST_WEIGHT ? [] : { name, weight, ...placeOf(column, columns.classAt(column)) },
  );
}

const lineOf = (at: Location | undefined) =>
  at && { file: at.unit.file.path, line: at.unit.file.position(at.span.start).line };

function sourceReasons({ contract, stream }: NonNullable<RiskSubject['source']>, weights: Float32Array): RiskReason[] {
  return staticReasons(SOURCE_COLUMNS, weights, (column, name) => {
    const event = stream.witnesses[column];
    return lineOf(event ? locateUse(contract, event) : worstOf(stream.signs, name)?.at) ?? {};
  });
}

function worstOf<Sign extends Rated>(signs: readonly Sign[], name: Rated['class'] | undefined): Sign | undefined {
  const levels = (sign: Sign) => SOURCE_COLUMNS.columnsOf(sign).length;
  return signs.filter((sign) => sign.class === name).sort((first, second) => levels(second) - levels(first))[0];
}

function placeInCode({ spanAt }: BytecodeSubject, pc: number | undefined): Place {
  const span = pc ? spanAt?.(pc) : undefined;
  return { ...(span && { file: span.file.path, line: span.file.position(span.start).line }), ...(pc && { pc }) };
}

function bytecodeReasons(bytecode: BytecodeSubject, weights: Float32Array): RiskReason[] {
  const { places, findings } = bytecode.stream;
  return staticReasons(BYTECODE_COLUMNS, weights, (column, name) =>
    placeInCode(bytecode, name ? worstOf(findings, name)?.pc : places.metrics[column]),
  ).map((reason) => ({ ...reason, name: reason.name.replace(/^findings/, 'bytecode findings') }));
}

/** A cluster is a run of up to three steps of one function that each raise the score, named by the weightiest opcode of each. */
function clusterReasons(bytecode: BytecodeSubject, weights: Float32Array): RiskReason[] {
  const places = bytecode.stream.places.steps;
  const width = STEP_FEATURES.length;
  const runs: { names: string[]; weight: number; pc: number; top: number }[] = [];
  let run: (typeof runs)[number] | undefined;
  for (let start = 0; start < weights.length; start += width) {
    const row = weights.subarray(start, start + width);
    const weight = row.reduce((sum, part) => sum + part, 0);
    const top = Math.max(...row.subarray(0, STEP_NOTES.length));
    const startsFunction = row[width - 1] !== 0;
    if (weight <= 0 || top <= 0 || startsFunction || run?.names.length === 3) run = undefined;
    if (weight <= 0 || top <= 0) continue;
    if (!run) {
      run = { names: [], weight: 0, pc: 0, top: 0 };
      runs.push(run);
    }
    const column = row.indexOf(top);
    run.names.push(STEP_NOTES[column] ?? '');
    run.weight += weight;
    if (top > run.top) Object.assign(run, { top, pc: places[start + column] ?? 0 });
  }
  return runs.flatMap(({ names, weight, pc }) =>
    weight < LEAST_CLUSTER_WEIGHT
      ? []
      : { name: `opcodes: ${names.join(' then ')}`, weight, ...placeInCode(bytecode, pc) },
  );
}
