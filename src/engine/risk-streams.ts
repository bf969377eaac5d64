import type { ContractAnalysis } from '../analysis/contract.ts';
import type { Event, Location } from '../analysis/events.ts';
import { structureFeatures } from '../analysis/features.ts';
import { BytecodeAnalysis } from '../bytecode/analysis.ts';
import { type OpcodeFeatures, type OpcodePlaces, opcodeFeatures } from '../bytecode/features.ts';
import type { BytecodeFinding } from '../core/result.ts';
import { BYTECODE_COLUMNS, MAX_STEPS, type Rated, SOURCE_COLUMNS } from '../models/gdsan/columns.ts';
import { runBytecodeRules } from '../rules/bytecode/run.ts';
import { RULES } from '../rules/index.ts';
import type { RuleObservation } from '../rules/run.ts';
import type { ContractDefinition } from '../syntax/tree.ts';
import type { CheckedBytecode } from './bytecode.ts';

/** The rules whose findings GD-SAN counts. Options, configuration and a user's own rules do not change them. */
export const RISK_RULES = RULES.filter((rule) => rule.class !== 'gas' && rule.severity !== 'info');
const COUNTED = new Set(RISK_RULES);

interface Sign extends Rated {
  at: Location;
}

export interface SourceStream {
  counts: Float32Array;
  witnesses: (Event | undefined)[];
  signs: Sign[];
}

export interface BytecodeStream extends OpcodeFeatures {
  bytes: Uint8Array;
  places: OpcodePlaces;
  findings: readonly BytecodeFinding[];
}

/** Gives each contract of one program its facts, and the findings that lie or start in it or in its bases. */
export function sourceStreams(observations: readonly RuleObservation[]): (contract: ContractAnalysis) => SourceStream {
  const signsIn = new Map<ContractDefinition, Sign[]>();
  for (const { rule, at, steps, severity = rule.severity } of observations) {
    const home = contractAt(at);
    // The unused functions of a library that is known to be quiet are skipped, and with them their notes.
    if (!COUNTED.has(rule) || (severity === 'info' && home?.form === 'library')) continue;
    const sign = { class: rule.class, severity, at };
    for (const definition of new Set([home, steps?.[0] && contractAt(steps[0].at)])) {
      if (definition && !signsIn.get(definition)?.push(sign)) signsIn.set(definition, [sign]);
    }
  }
  return (contract) => {
    const { counts, witnesses } = structureFeatures(contract);
    const all = [...new Set(contract.model.linearization.flatMap((base) => signsIn.get(base) ?? []))];
    // Rules lower a finding when a missing import may hold the check against it, and that is no sign of a flaw.
    const signs = hasMissingChecks(contract)
      ? all.filter(({ severity }) => severity === 'high' || severity === 'medium')
      : all;
    return { counts: SOURCE_COLUMNS.countsOf(counts, signs), witnesses, signs };
  };
}

const hasMissingChecks = ({ entries, access }: ContractAnalysis) =>
  entries.some((trace) => trace.unknowns.length > 0 && access.reachOf(trace) === 'unknown');

function contractAt({ unit, span }: Location): ContractDefinition | undefined {
  const member = unit.members.find(({ start, end }) => start <= span.start && span.start < end);
  return member?.kind === 'ContractDefinition' ? member : undefined;
}

/** A finding must not miss what could run, but a score must not be swayed by decoys, so it counts only witnessed paths. */
export function bytecodeStream(checked: Pick<CheckedBytecode, 'analysis' | 'findings'>): BytecodeStream {
  const { bytes, flow } = checked.analysis;
  const analysis = flow.hasDoubts ? new BytecodeAnalysis(bytes, 'witnessed') : checked.analysis;
  const findings = flow.hasDoubts ? runBytecodeRules(analysis, '') : checked.findings;
  const { metrics, steps, places } = opcodeFeatures(analysis, MAX_STEPS);
  return { metrics: BYTECODE_COLUMNS.countsOf(metrics, findings), steps, bytes, places, findings };
}
