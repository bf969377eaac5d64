import type { EvidenceCall } from '../core/result.ts';

/** Such as `stranger: withdraw(1000) with 5 wei, after 2 days`. */
export function callText({ from, call, value, note }: EvidenceCall): string {
  return `${from}: ${call}${value ? ` with ${value} wei` : ''}${note ? `, ${note}` : ''}`;
}
