import { hash } from 'node:crypto';
import type { BytecodeAnalysis } from '../../bytecode/analysis.ts';
import { type BytecodeFinding, bySeverity } from '../../core/result.ts';
import { BYTECODE_RULES } from './index.ts';

/** By severity, then by offset. An instruction that several functions share is one finding: the most severe. */
export function runBytecodeRules(analysis: BytecodeAnalysis, contract: string): BytecodeFinding[] {
  const found = new Map<string, BytecodeFinding>();
  for (const code of analysis.functions) {
    if (code.actions.length === 0) continue;
    for (const rule of BYTECODE_RULES) {
      for (const { pc, message, severity = rule.severity, confidence = 'likely' } of rule.check(code, analysis)) {
        const place = { contract, pc, ...(code.name && { selector: code.name }) };
        const finding = {
          rule: rule.id,
          class: rule.class,
          severity,
          confidence,
          ...place,
          message,
          fingerprint: '',
          trace: [],
        };
        const earlier = found.get(`${rule.id} ${pc}`);
        if (!earlier || bySeverity(finding, earlier) < 0) found.set(`${rule.id} ${pc}`, finding);
      }
    }
  }
  // Offsets move with every build, so a finding is known by its turn within its function.
  const turns = new Map<string, number>();
  const findings = [...found.values()].sort((first, second) => bySeverity(first, second) || first.pc - second.pc);
  for (const finding of findings) {
    const identity = `${finding.rule}\n${contract}\n${finding.selector}`;
    const turn = turns.get(identity) ?? 0;
    turns.set(identity, turn + 1);
    finding.fingerprint = hash('sha256', `${identity}\n${turn}`).slice(0, 32);
  }
  return findings;
}
