// The wording that all formats share.
import picocolors from 'picocolors';
import type { BeforeAndAfter } from '../core/optimize-result.ts';
import {
  type CheckResult,
  type EvidenceCall,
  type Finding,
  type Problem,
  type Saving,
  SEVERITIES,
  type Warning,
} from '../core/result.ts';
import type { SeverityCounts } from '../engine/results.ts';
import { grouped, printable } from './printable.ts';

export type Colours = ReturnType<typeof picocolors.createColors>;

export const SEVERITY_COLOURS = { high: 'red', medium: 'yellow', low: 'blue', gas: 'cyan', info: 'gray' } as const;

/** Advice on the dearest calls comes first. */
export const byCallGas = (left: Finding, right: Finding) => (right.callGas ?? 0) - (left.callGas ?? 0);

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Such as `1 high, 3 gas`. */
export function formatCounts(counts: SeverityCounts, colours: Colours = picocolors.createColors(false)): string {
  const present = SEVERITIES.filter((severity) => counts[severity] > 0);
  const parts = present.map((severity) => colours[SEVERITY_COLOURS[severity]](`${counts[severity]} ${severity}`));
  return parts.join(', ') || 'no findings';
}

export function place({ file, line, column }: Pick<Problem, 'file' | 'line' | 'column'>): string {
  return printable([file, line, column].filter((part) => part !== undefined).join(':'));
}

/** Such as `Vault.sol:18:9`, or `Vault 0x3ccfd60b pc 412` in bytecode. */
export function placeOfFinding(finding: Finding): string {
  if (finding.pc === undefined) return place(finding);
  return `${printable(finding.contract)} ${finding.selector ?? 'fallback'} pc ${finding.pc}`;
}

/** Such as `Saves about 2,100 gas a call; costs about 400 gas at deployment.` */
export function savingText({ call = 0, iteration = 0, deploy = 0 }: Saving): string {
  const parts = Object.entries({ 'a call': call, 'an iteration': iteration, 'at deployment': deploy });
  const clause = (verb: string, sign: number) => {
    const amounts = parts
      .filter(([, gas]) => Math.sign(gas) === sign)
      .map(([when, gas]) => `${grouped(Math.abs(gas))} gas ${when}`);
    return amounts.length > 0 ? [`${verb} about ${amounts.join(' and ')}`] : [];
  };
  const text = [...clause('saves', 1), ...clause('costs', -1)].join('; ') || 'saves next to nothing';
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

export function problemLine(problem: Problem, { red }: Colours): string {
  return `  ${red(problem.kind)}  ${placedText(problem)}`;
}

export function placedText(warning: Warning): string {
  const where = place(warning);
  return `${where && `${where}: `}${printable(warning.message)}`;
}

/** Such as `Suppressed: 2 by comments, 1 by the baseline.` Empty when nothing is. */
export function suppressedText({ suppressed }: CheckResult): string {
  if (!suppressed) return '';
  const { comments, rules, baseline, lowered, files } = suppressed;
  const parts = [
    comments && `${comments} by comments`,
    rules && `${rules} by rules switched off`,
    baseline && `${baseline} by the baseline`,
    lowered && `${lowered} lowered by the configuration`,
    files && `${counted(files, 'file')} excluded`,
  ].filter(Boolean);
  return parts.length > 0 ? `Suppressed: ${parts.join(', ')}.` : '';
}

/** Such as `3 contracts in 2 files`. */
export function scopeText({ contracts, files }: CheckResult): string {
  return counted(contracts.length, 'contract') + (files.length > 0 ? ` in ${counted(files.length, 'file')}` : '');
}

/** Such as `-1.5%`. */
export function percent({ before, after }: BeforeAndAfter, decimals = 1): string {
  const change = before > 0 ? (after / before - 1) * 100 : 0;
  return `${after > before ? '+' : ''}${change.toFixed(decimals)}%`;
}

/** Such as `stranger: withdraw(1000) with 5 wei, after 2 days`. */
export function callText({ from, call, value, note }: EvidenceCall): string {
  return `${from}: ${call}${value ? ` with ${value} wei` : ''}${note ? `, ${note}` : ''}`;
}
