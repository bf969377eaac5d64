import type { DeepResult, Evidence } from '../core/result.ts';
import type { Colours } from './phrases.ts';
import { callText } from './phrases.ts';
import { printable } from './printable.ts';

/** A reproduction, to go under its finding. */
export function evidenceLines({ harm, calls, changes, test }: Evidence, { bold, dim }: Colours): string[] {
  return [
    `  ${bold('Reproduced on a local EVM.')} ${printable(harm)}`,
    ...calls.map((call, at) => `    ${dim(`${at + 1}.`)} ${printable(callText(call))}`),
    ...changes.map(({ name, before, after }) => `    ${printable(`${name}: ${before} → ${after}`)}`),
    ...(test ? [`    ${dim('Test:')} ${printable(test)}`] : []),
  ];
}

export function refutedBlocks({ refuted }: DeepResult, { bold }: Colours): string[] {
  return refuted.map(
    ({ rule, file, line, reason }) => `${bold(rule)}  ${printable(`${file}:${line}`)}\n  ${printable(reason)}`,
  );
}

/** Those that fail, and then the count of each verdict. */
export function assertionBlocks({ assertions }: DeepResult, colours: Colours): string[] {
  if (assertions.length === 0) return [];
  const count = (wanted: string) => assertions.filter(({ verdict }) => verdict === wanted).length;
  const failing = assertions.flatMap(({ file, line, evidence }) =>
    evidence
      ? [`${colours.bold('fails')}  ${printable(`${file}:${line}`)}`, ...evidenceLines(evidence, colours)].join('\n')
      : [],
  );
  return [...failing, `${count('holds')} proved, ${count('fails')} made to fail, ${count('unknown')} undecided.`];
}
