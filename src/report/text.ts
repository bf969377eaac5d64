import picocolors from 'picocolors';
import { type CheckResult, type ContractResult, type Finding, RISK_THRESHOLD } from '../core/result.ts';
import type { SourceFile } from '../core/source-file.ts';
import { countBySeverity } from '../engine/results.ts';
import { assertionBlocks, evidenceLines, refutedBlocks } from './deep-text.ts';
import { excerpt } from './excerpt.ts';
import { gasWriter } from './gas-text.ts';
import {
  byCallGas,
  type Colours,
  counted,
  formatCounts,
  place,
  placedText,
  placeOfFinding,
  problemLine,
  SEVERITY_COLOURS,
  savingText,
  scopeText,
  suppressedText,
} from './phrases.ts';
import { columns, printable } from './printable.ts';
import { riskLines, riskText } from './risk-text.ts';

const GRADE_COLOURS = { efficient: 'green', moderate: 'yellow', inefficient: 'red' } as const;
const WIDEST_COLUMN = 44;
const RULE_HINT = '`solassay rules ID` gives the remedy for a finding, and the comment that accepts it.';

/** The report for a terminal. `sources` holds the text to quote, by the paths in the result. */
export function formatText(result: CheckResult, sources: ReadonlyMap<string, SourceFile>, useColour: boolean): string {
  const colours = picocolors.createColors(useColour);
  const findings = (...severities: Finding['severity'][]) =>
    severities
      .flatMap((severity) => result.findings.filter((finding) => finding.severity === severity))
      .sort(byCallGas)
      .map((finding) => findingLines(finding, sources, colours).join('\n'));
  const section = (title: string, blocks: string[]) =>
    blocks.some(Boolean) ? [colours.bold(colours.underline(title)), ...blocks] : [];

  const { deep } = result;
  const blocks = [
    ...section('Security', findings('high', 'medium', 'low')),
    ...section('Gas hot spots', findings('gas')),
    ...section('Notes', findings('info')),
    ...section('Refuted', deep ? refutedBlocks(deep, colours) : []),
    ...section('Assertions', deep ? assertionBlocks(deep, colours) : []),
    ...section('Contracts', [contractLines(result.contracts, sources, colours).join('\n')]),
    ...section('Problems', [result.problems.map((problem) => problemLine(problem, colours)).join('\n')]),
    ...section('Warnings', [(result.warnings ?? []).map((warning) => `  ${placedText(warning)}`).join('\n')]),
    ...section('Not tried', [(deep?.skipped ?? []).map((note) => `  ${printable(note)}`).join('\n')]),
    ...(result.findings.length > 0 ? [colours.dim(RULE_HINT)] : []),
    summary(result, colours),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function padded(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - columns(text)));
}

function widest(texts: string[]): number {
  return texts.reduce((width, text) => Math.max(width, Math.min(WIDEST_COLUMN, columns(text))), 0);
}

function findingLines(finding: Finding, sources: ReadonlyMap<string, SourceFile>, colours: Colours): string[] {
  const { bold, dim } = colours;
  const paint = colours[SEVERITY_COLOURS[finding.severity]];
  const file = finding.pc === undefined && sources.get(finding.file);
  const quoted = file ? excerpt(file, finding) : [];
  const gutter = String(quoted.at(-1)?.line ?? '').length + 2;
  const placeWidth = widest(finding.trace.map(place));
  return [
    `${bold(paint(finding.severity))} ${bold(finding.rule)} ${dim(`(${finding.confidence})`)}  ${placeOfFinding(finding)}`,
    `  ${printable(finding.message)}`,
    ...(finding.saving ? [dim(`  ${savingText(finding.saving)}`)] : []),
    ...quoted.flatMap(({ line, text, underline }) => [
      `${dim(`${String(line).padStart(gutter)} │`)} ${text}`,
      `${dim(`${' '.repeat(gutter)} │`)} ${paint(underline)}`,
    ]),
    ...finding.trace.map((step, index) => {
      const branch = index === finding.trace.length - 1 ? '└' : '├';
      return `${dim(`${' '.repeat(gutter)} ${branch} ${padded(place(step), placeWidth)}`)}  ${printable(step.message)}`;
    }),
    ...(finding.evidence ? evidenceLines(finding.evidence, colours) : []),
  ];
}

function contractLines(
  contracts: ContractResult[],
  sources: ReadonlyMap<string, SourceFile>,
  colours: Colours,
): string[] {
  const { bold, dim, red } = colours;
  const rows = contracts
    .filter(({ gas, risk, proxy }) => gas || risk || proxy)
    .map((contract) => ({
      contract,
      name: printable(contract.name),
      grade: contract.gas ? `${contract.gas.score.toFixed(2)} ${contract.gas.grade}` : '',
      risk: riskText(contract),
    }));
  if (rows.length === 0) return [];
  const gasLines = gasWriter(sources, colours);
  const titles = { name: 'Name', grade: 'Gas (GasGAT)', risk: 'Risk (GD-SAN)' };
  const column = (key: keyof typeof titles) => {
    const width = widest([titles, ...rows].map((row) => row[key]));
    return (row: typeof titles) => padded(row[key], width + 1);
  };
  const [name, grade, risk] = [column('name'), column('grade'), column('risk')];

  return [
    dim(`  ${name(titles)} ${grade(titles)} ${risk(titles)} File`),
    ...rows.flatMap((row) => {
      const { gas, file = '', risk: { score } = { score: 0 } } = row.contract;
      const cells = [
        bold(name(row)),
        gas ? colours[GRADE_COLOURS[gas.grade]](grade(row)) : grade(row),
        score > RISK_THRESHOLD ? red(risk(row)) : risk(row),
        dim(printable(file)),
      ];
      return [
        `  ${cells.join(' ')}`.trimEnd(),
        ...riskLines(row.contract, colours),
        ...(gas ? gasLines(gas, file) : []),
      ];
    }),
  ];
}

function deepText({ deep, findings }: CheckResult): string {
  const confirmed = findings.filter(({ evidence }) => evidence).length;
  return deep ? `${confirmed} confirmed; ${deep.refuted.length} more refuted. ` : '';
}

function summary(result: CheckResult, colours: Colours): string {
  const warn = (text: string) => colours.bold(colours.red(text));
  if (result.status === 'failed') return warn('Nothing could be analysed.');
  const line =
    `Checked ${scopeText(result)}: ${formatCounts(countBySeverity(result), colours)}. ${deepText(result)}${suppressedText(result)}`.trimEnd();
  if (result.status === 'ok') return line;
  return `${line}\n${warn(`Incomplete: ${counted(result.problems.length, 'problem')} kept some code from being analysed.`)}`;
}
