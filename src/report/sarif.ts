import type * as Sarif from 'sarif';
import manifest from '../../package.json' with { type: 'json' };
import { type Finding, SEVERITIES, type Severity, type Warning } from '../core/result.ts';
import type { CheckRun } from '../engine/check.ts';
import { callText, placeOfFinding, savingText, suppressedText } from './phrases.ts';
import { printable, printableJson } from './printable.ts';
import { repositoryUrl } from './repository-path.ts';
import { proxyNotes } from './risk-text.ts';
import { ruleHelp } from './rule-page.ts';

export interface SarifOptions {
  /** The working folder, from the root of its repository. */
  folder?: string;
}

type RuleData = CheckRun['rules'][number];

/** GitHub rejects a file that goes past one of these. */
const MOST = { results: 25_000, flowSteps: 10_000, tags: 20, description: 1024 };

const LEVELS = { high: 'error', medium: 'warning', low: 'note', gas: 'note', info: 'note' } as const;
/** Within GitHub's bands. A score makes a rule a security rule, so gas and notes have none. */
const SECURITY_SCORES: Partial<Record<Severity, string>> = { high: '8.0', medium: '5.0', low: '2.0' };

/** In a message, braces would mark placeholders and `[text](target)` a link. */
function message(...sentences: string[]): Sarif.Message {
  const text = sentences.filter(Boolean).map(printable).join('\n').replace(/[{}]/g, '$&$&');
  return { text: text.includes('](') ? text.replace(/[\\[\]]/g, '\\$&') : text };
}

function description(text: string): Sarif.MultiformatMessageString {
  return { text: text.length > MOST.description ? `${text.slice(0, MOST.description - 1)}…` : text };
}

/** GitHub takes severity from the rule alone, so `severity` is that of the rule's worst finding in this run. */
function describeRule(rule: RuleData, severity: Severity): Sarif.ReportingDescriptor {
  const score = rule.class === 'gas' ? undefined : SECURITY_SCORES[severity];
  const tags = [
    ...(score ? ['security'] : []),
    rule.class,
    ...rule.cwe.map((id) => `external/cwe/cwe-${String(id).padStart(3, '0')}`),
    ...rule.swc.map((id) => `SWC-${id}`),
    ...rule.owasp.map((id) => `OWASP-${id}`),
  ];
  return {
    id: rule.id,
    shortDescription: description(rule.title.replaceAll('`', '')),
    fullDescription: description(rule.explanation),
    help: ruleHelp(rule),
    defaultConfiguration: { level: LEVELS[severity] },
    properties: { tags: [...new Set(tags)].slice(0, MOST.tags), ...(score && { 'security-severity': score }) },
  };
}

/** SARIF 2.1.0, within what GitHub code scanning asks for. Suppressed findings are counted and not listed. */
export function formatSarif({ result, rules }: Pick<CheckRun, 'result' | 'rules'>, { folder = '' }: SarifOptions = {}) {
  const physical = (file: string, region: Sarif.Region | undefined): Sarif.PhysicalLocation => ({
    artifactLocation: { uri: repositoryUrl(folder, file), uriBaseId: '%SRCROOT%' },
    region,
  });

  const locationOf = (finding: Finding): Sarif.Location => {
    if (finding.pc === undefined) {
      const { file, line: startLine, column: startColumn, endLine, endColumn } = finding;
      return { physicalLocation: physical(file, { startLine, startColumn, endLine, endColumn }) };
    }
    const name = finding.selector ?? 'fallback';
    return {
      // GitHub shows no result that lacks a file and a line.
      physicalLocation: { ...physical(finding.contract, { startLine: 1 }), address: { absoluteAddress: finding.pc } },
      logicalLocations: [{ name, fullyQualifiedName: `${finding.contract}.${name}`, kind: 'function' }],
    };
  };

  const flowOf = (finding: Finding): Sarif.CodeFlow => {
    const steps = finding.trace.slice(0, MOST.flowSteps - 1).map((step) => ({
      physicalLocation: physical(step.file, { startLine: step.line }),
      message: message(step.message),
    }));
    const last = { ...locationOf(finding), message: message(finding.message) };
    return { threadFlows: [{ locations: [...steps, last].map((location) => ({ location })) }] };
  };

  const findings = result.findings.slice(0, MOST.results);
  const worst = new Map<string, Severity>();
  for (const severity of SEVERITIES.toReversed()) {
    for (const finding of findings) if (finding.severity === severity) worst.set(finding.rule, severity);
  }
  const reported = rules.filter(({ id }) => worst.has(id));

  const results = findings.map((finding): Sarif.Result => {
    const { rule, severity, confidence, fingerprint, saving, evidence } = finding;
    return {
      ruleId: rule,
      ruleIndex: reported.findIndex(({ id }) => id === rule),
      level: LEVELS[severity],
      message: message(
        finding.message,
        finding.pc === undefined ? '' : `In bytecode: ${placeOfFinding(finding)}.`,
        saving ? savingText(saving) : '',
        ...(evidence ? [`Confirmed on a local EVM: ${evidence.harm}`, ...evidence.calls.map(callText)] : []),
      ),
      locations: [locationOf(finding)],
      // GitHub matches alerts by this key alone, and its own hash of the lines would change with their layout.
      partialFingerprints: { primaryLocationLineHash: fingerprint },
      ...(finding.trace.length > 0 && { codeFlows: [flowOf(finding)] }),
      properties: { severity, confidence, class: finding.class, saving, evidence },
    };
  });

  const notify = (
    level: Sarif.Notification.level,
    { message: text, file, line, column }: Warning,
  ): Sarif.Notification => ({
    level,
    message: message(text),
    ...(file && {
      locations: [{ physicalLocation: physical(file, line ? { startLine: line, startColumn: column } : undefined) }],
    }),
  });
  const leftOut = result.findings.length - findings.length;
  const notes = [
    suppressedText(result),
    ...proxyNotes(result.contracts),
    ...(result.deep?.skipped ?? []).map((text) => `Not tried: ${text}`),
  ];
  const notifications = [
    ...result.problems.map((problem) => notify('error', problem)),
    ...(result.warnings ?? []).map((warning) => notify('warning', warning)),
    ...(leftOut > 0 ? [notify('warning', { message: `The ${leftOut} least severe findings are left out.` })] : []),
    ...notes.filter(Boolean).map((text) => notify('note', { message: text })),
    ...(result.deep?.refuted ?? []).map((finding) =>
      notify('note', { ...finding, message: `A finding of ${finding.rule} was refuted: ${finding.reason}` }),
    ),
  ];

  const driver = {
    name: 'Solassay',
    semanticVersion: manifest.version,
    rules: reported.map((rule) => describeRule(rule, worst.get(rule.id) ?? rule.severity)),
  };
  const run: Sarif.Run = {
    tool: { driver },
    invocations: [{ executionSuccessful: result.status === 'ok', toolExecutionNotifications: notifications }],
    columnKind: 'utf16CodeUnits',
    results,
    properties: { status: result.status, suppressed: result.suppressed },
  };
  return printableJson({
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [run],
  } satisfies Sarif.Log);
}
