import { opcodeName } from '../bytecode/opcodes.ts';
import type { Build, SourceSpan } from '../chain/artifact.ts';
import { chargeSteps } from '../chain/attribution.ts';
import { meanGas } from '../chain/measured.ts';
import type { Outcome } from '../chain/workload.ts';
import type { GasKind, LineGas } from '../core/profile-result.ts';
import { totalsByLine } from './lines.ts';

const PATTERNS: [GasKind, RegExp][] = [
  ['storage', /^[ST](?:LOAD|STORE)$/],
  ['calls', /CALL$|^(?:CALLCODE|CREATE2?|EXTCODE\w+|BALANCE|SELFDESTRUCT)$/],
  ['memory', /^M(?:LOAD|STORE8?)$|COPY$/],
  ['logs', /^LOG/],
];

const KIND_BY_OPCODE = Array.from(
  { length: 256 },
  (_, opcode) => PATTERNS.find(([, pattern]) => pattern.test(opcodeName(opcode)))?.[0] ?? 'other',
);

/** The mean gas of `outcomes` by kind of instruction and by line. */
export function breakdown(
  build: Build,
  outcomes: readonly Outcome[],
): { kinds: Record<GasKind, number>; lines: LineGas[] } {
  const totals = { storage: 0, calls: 0, memory: 0, logs: 0, other: 0 };
  const bySpan = new Map<SourceSpan, number>();
  for (const { frames } of outcomes) {
    chargeSteps(build, frames, (span, gas, opcode) => {
      totals[(KIND_BY_OPCODE[opcode] ?? 'other') as keyof typeof totals] += gas;
      bySpan.set(span, (bySpan.get(span) ?? 0) + gas);
    });
  }
  const mean = (total: number) => Math.round(total / outcomes.length);
  const spent = mean(Object.values(totals).reduce((sum, gas) => sum + gas));
  const [storage, calls, memory, logs] = [
    mean(totals.storage),
    mean(totals.calls),
    mean(totals.memory),
    mean(totals.logs),
  ];
  const charged = Math.round(meanGas(outcomes));
  const refund = Math.min(0, charged - spent);
  // Taking the rest, and not its own sum, keeps rounding from spoiling the total.
  const other = charged - refund - storage - calls - memory - logs;

  const lines = totalsByLine([...bySpan].map(([{ file, start }, gas]) => ({ ...file.place(start), gas })))
    .map((entry) => ({ ...entry, gas: mean(entry.gas) }))
    .filter(({ gas }) => gas > 0);
  return { kinds: { storage, calls, memory, logs, other, refund }, lines };
}
