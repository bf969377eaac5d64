import { type ContractResult, type Forwarding, RISK_THRESHOLD, type RiskReason } from '../core/result.ts';
import { type BandCounts, likeliestClass, RISK_BANDS, type RiskBand } from '../engine/risk-bands.ts';
import type { Colours } from './phrases.ts';
import { printable } from './printable.ts';

const PROXIES: Record<Forwarding['kind'], string> = {
  clone: 'a clone of the code at',
  delegation: 'an account that delegates to',
  slot: 'a proxy for the code at',
  beacon: 'a proxy for the code named by the beacon at',
  diamond: 'a proxy that picks for each function the code at',
};

export function riskText({ risk }: ContractResult): string {
  if (!risk) return '';
  return `${risk.score.toFixed(2)} ${(risk.score > RISK_THRESHOLD && likeliestClass(risk)) || ''}`.trimEnd();
}

function proxyText({ kind, target, slot }: Forwarding): string {
  const address = target ?? (slot ? `the address in slot ${slot}` : 'an address that is set at deployment');
  return `${PROXIES[kind]} ${kind === 'diamond' ? 'a stored address' : address}; that code was not checked`;
}

/** A sentence for each proxy, whose lack of findings says nothing of the code that it runs. */
export function proxyNotes(contracts: readonly ContractResult[]): string[] {
  return contracts.flatMap(({ name, proxy }) => (proxy ? `${name} is ${proxyText(proxy)}.` : []));
}

/** The lines under a contract: where it sends its calls, and what raised its score. */
export function riskLines({ risk, proxy, file }: ContractResult, { dim }: Colours): string[] {
  const placeOf = (reason: RiskReason) => {
    const line = reason.file === file ? `line ${reason.line}` : `${printable(reason.file ?? '')}:${reason.line}`;
    const parts = [reason.line !== undefined && line, reason.pc !== undefined && `pc ${reason.pc}`].filter(Boolean);
    return parts.length > 0 ? dim(` (${parts.join(', ')})`) : '';
  };
  const reasons = risk?.reasons ?? [];
  return [
    ...(proxy ? [`    ${proxyText(proxy)}`] : []),
    ...reasons.map((reason) => `    ${dim(`risk +${reason.weight.toFixed(2)}`)}  ${reason.name}${placeOf(reason)}`),
  ];
}

/** Such as `Risk: 2 high (above 0.8), 5 elevated (above 0.5), 9 moderate (above 0.2), 84 low.` */
export function bandsText(counts: BandCounts): string {
  const parts = Object.entries(RISK_BANDS).map(
    ([band, floor]) => `${counts[band as RiskBand]} ${band}${floor > 0 ? ` (above ${floor})` : ''}`,
  );
  return `Risk: ${parts.join(', ')}.`;
}
