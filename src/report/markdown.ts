import type { ContractResult, DeepResult, Evidence, Finding, Problem, Severity } from '../core/result.ts';
import type { CheckRun } from '../engine/check.ts';
import { countBySeverity } from '../engine/results.ts';
import { suppressionComment } from '../engine/triage/directives.ts';
import { excerpt } from './excerpt.ts';
import { code, codeBlock, prose, table } from './markdown-text.ts';
import {
  byCallGas,
  callText,
  counted,
  formatCounts,
  place,
  placedText,
  placeOfFinding,
  savingText,
  scopeText,
  suppressedText,
} from './phrases.ts';
import { repositoryUrl } from './repository-path.ts';
import { proxyNotes } from './risk-text.ts';

export interface MarkdownOptions {
  /** The working folder, from the root of its repository. */
  folder?: string;
  /** The URL under which the repository's files are shown. Without it places are not links. */
  linkBase?: string;
}

type Reported = Pick<CheckRun, 'result' | 'sources' | 'ownFiles' | 'rules'>;
type Linker = (at: Pick<Problem, 'file' | 'line'>) => string;

const SECTIONS: Record<Severity, string> = { high: 'High', medium: 'Medium', low: 'Low', gas: 'Gas', info: 'Notes' };
const MOST_REASONS = 3;

const bullets = (items: readonly string[]) => items.map((item) => `- ${item}`).join('\n');
const numbered = (items: readonly string[]) => items.map((item, at) => `${at + 1}. ${item}`).join('\n');
const section = (title: string, blocks: string[]) => (blocks.some(Boolean) ? [`## ${title}`, ...blocks] : []);

/** The report for a pull request or an audit, in GitHub's Markdown. What matters most comes first, in case it is cut. */
export function formatMarkdown(run: Reported, { folder = '', linkBase }: MarkdownOptions = {}): string {
  const { result, rules } = run;
  const link: Linker = ({ file, line }) => {
    const text = code(place({ file, line }));
    if (linkBase === undefined || file === undefined) return text;
    const path = repositoryUrl(folder, file);
    // A name that an explorer gave could otherwise lead to another repository of the host.
    if (path.split('/').includes('..')) return text;
    const base = linkBase.replace(/\/*$/, '/').replace(/[\s<>]/g, encodeURIComponent);
    return `[${text}](<${base}${path}${line ? `#L${line}` : ''}>)`;
  };

  const groups = Object.entries(SECTIONS).map(([severity, title]) => {
    const findings = result.findings.filter((finding) => finding.severity === severity).sort(byCallGas);
    const byRule = [...new Set(findings.map(({ rule }) => rule))].map((id) => ({
      id,
      rule: rules.find((rule) => rule.id === id),
      findings: findings.filter(({ rule }) => rule === id),
    }));
    return { severity, title, byRule };
  });
  const overview = groups.flatMap(({ severity, byRule }) =>
    byRule.map(({ id, rule, findings }) => [severity, code(id), prose(rule?.title ?? ''), `${findings.length}`]),
  );
  const details = groups.flatMap(({ title, byRule }) =>
    section(
      title,
      byRule.flatMap(({ id, rule, findings }) => [
        `### ${code(id)}${rule ? `: ${prose(rule.title)}` : ''}`,
        rule ? `${prose(rule.explanation)}\n\n**Remedy.** ${prose(rule.remedy)}` : '',
        ...findings.flatMap((finding) => findingBlocks(finding, run, link)),
        findings.some(({ file }) => file !== undefined && run.ownFiles.has(file))
          ? `To accept a finding, put ${code(suppressionComment(id))} above it.`
          : '',
      ]),
    ),
  );

  const blocks = [
    '# Solassay report',
    ...summary(run),
    overview.length > 0 ? table(['Severity', 'Rule', 'Finds', 'Count'], overview) : '',
    ...section('Problems', [
      bullets(result.problems.map((problem) => `${problem.kind}: ${code(placedText(problem))}`)),
    ]),
    ...section('Warnings', [bullets((result.warnings ?? []).map((warning) => code(placedText(warning))))]),
    ...section('Proxies', [bullets(proxyNotes(result.contracts).map(prose))]),
    ...details,
    ...(result.deep ? deepBlocks(result.deep, link) : []),
    ...section('Contracts', [contractTable(result.contracts, link)]),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function summary({ result }: Reported): string[] {
  const { status, problems } = result;
  if (status === 'failed') return ['**Nothing could be analysed.**'];
  return [
    `Checked ${scopeText(result)}: **${formatCounts(countBySeverity(result))}**. ${suppressedText(result)}`.trimEnd(),
    status === 'ok' ? '' : `**Incomplete: ${counted(problems.length, 'problem')} kept some code from being analysed.**`,
  ];
}

function findingBlocks(finding: Finding, { sources }: Reported, link: Linker): string[] {
  const { pc, confidence, message, saving, trace, evidence } = finding;
  const file = pc === undefined && sources.get(finding.file);
  const quoted = file ? excerpt(file, finding).map(({ text }) => text) : [];
  return [
    `#### ${pc === undefined ? link(finding) : code(placeOfFinding(finding))} (${confidence})`,
    prose(message) + (saving ? ` ${savingText(saving)}` : ''),
    quoted.length > 0 ? codeBlock(quoted, 'solidity') : '',
    numbered(trace.map((step) => `${link(step)}: ${prose(step.message)}`)),
    ...(evidence ? evidenceBlocks(evidence) : []),
  ];
}

function evidenceBlocks({ contract, harm, calls, changes, test }: Evidence): string[] {
  const rows = changes.map(({ name, before, after }) => [prose(name), code(before), code(after)]);
  return [
    `**Confirmed on a local EVM**, on ${code(contract)}. ${prose(harm)}`,
    numbered(calls.map((call) => code(callText(call)))),
    rows.length > 0 ? table(['Changed', 'Before', 'After'], rows) : '',
    test ? `The Foundry test ${code(test)} repeats it.` : '',
  ];
}

function deepBlocks({ refuted, assertions, skipped }: DeepResult, link: Linker): string[] {
  const refutations = refuted.map((finding) => `${link(finding)}, ${code(finding.rule)}: ${prose(finding.reason)}`);
  const verdicts = assertions.map((assertion) => [link(assertion), assertion.verdict]);
  return [
    ...section('Refuted findings', [bullets(refutations)]),
    ...section('Assertions', [
      verdicts.length > 0 ? table(['Assertion', 'Verdict'], verdicts) : '',
      ...assertions.flatMap(({ evidence, ...at }) =>
        evidence ? [`### ${link(at)} fails`, ...evidenceBlocks(evidence)] : [],
      ),
    ]),
    ...section('Not tried', [bullets(skipped.map(prose))]),
  ];
}

function contractTable(contracts: readonly ContractResult[], link: Linker): string {
  const rows = contracts
    .filter(({ gas, risk }) => gas || risk)
    .map(({ name, file, gas, risk }) => [
      code(name),
      file === undefined ? 'bytecode' : link({ file }),
      gas ? `${gas.score.toFixed(2)} ${gas.grade}` : '',
      risk?.score.toFixed(2) ?? '',
      (risk?.reasons ?? [])
        .slice(0, MOST_REASONS)
        .map((reason) => prose(reason.name))
        .join('; '),
    ]);
  return rows.length > 0 ? table(['Name', 'File', 'Gas (GasGAT)', 'Risk (GD-SAN)', 'Raised by'], rows) : '';
}
