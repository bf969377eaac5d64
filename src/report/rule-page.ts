import picocolors from 'picocolors';
import { suppressionComment } from '../engine/triage/directives.ts';
import type { RuleData } from '../rules/rule.ts';
import { printable } from './printable.ts';

const WIDTH = 100;
const LINE = new RegExp(`\\S.{0,${WIDTH - 3}}(?=\\s|$)|\\S+`, 'g');

const indented = (lines: string[]) => lines.map((line) => printable(`  ${line}`).trimEnd()).join('\n');
const wrapped = (text: string) => indented(text.match(LINE) ?? []);

export function tagsOf({ swc, cwe, owasp }: RuleData): string[] {
  return [...swc.map((id) => `SWC-${id}`), ...cwe.map((id) => `CWE-${id}`), ...owasp.map((id) => `OWASP-${id}`)];
}

/** Classes in the order of their first rules. */
export function byClass(rules: readonly RuleData[]): [RuleData['class'], RuleData[]][] {
  const classes = new Set(rules.map((rule) => rule.class));
  return [...classes].map((name) => [name, rules.filter((rule) => rule.class === name)]);
}

export function formatRuleList(rules: readonly RuleData[], useColour: boolean): string {
  const { bold } = picocolors.createColors(useColour);
  const width = Math.max(...rules.map(({ id }) => id.length));
  const blocks = byClass(rules).map(([name, members]) => {
    const rows = members.map(({ id, severity, title }) => `${id.padEnd(width)}  ${severity.padEnd(6)}  ${title}`);
    return `${bold(name)}\n${indented(rows)}`;
  });
  return `${blocks.join('\n\n')}\n\nRun \`solassay rules ID\` for a rule's page.\n`;
}

/** For a viewer that shows the title itself. */
export function ruleHelp(rule: RuleData): { text: string; markdown: string } {
  const examples = Object.entries({ Reported: rule.bad, 'Not reported': rule.good })
    .filter(([, code]) => code)
    .map(([title, code]) => `${title}:\n\n\`\`\`solidity\n${code.trim()}\n\`\`\``);
  const help = [
    rule.explanation,
    `Remedy: ${rule.remedy}`,
    `To accept a finding in your own source, put \`${suppressionComment(rule.id)}\` above it.`,
  ];
  return { text: help.join('\n\n'), markdown: [...help, ...examples].join('\n\n') };
}

export function formatRulePage(rule: RuleData, useColour: boolean): string {
  const { bold } = picocolors.createColors(useColour);
  const code = (source: string) => indented(source.trim().split('\n'));
  const severity = rule.severity === 'high' || rule.severity === 'medium' ? `up to ${rule.severity}` : rule.severity;
  const sections: [heading: string, body: string][] = [
    [`${rule.id}: ${rule.title}`, wrapped([`class ${rule.class}`, `severity ${severity}`, ...tagsOf(rule)].join(', '))],
    ['Why it matters', wrapped(rule.explanation)],
    ['Remedy', wrapped(rule.remedy)],
    [
      'To accept a finding',
      wrapped('scope' in rule ? suppressionComment(rule.id) : 'Bytecode has no comments: use a baseline.'),
    ],
    ['Reported', code(rule.bad)],
    ['Not reported', code(rule.good)],
    ['Stands in for', wrapped(rule.replaces.join(', '))],
  ];
  const blocks = sections.filter(([, body]) => body).map(([heading, body]) => `${bold(heading)}\n${body}`);
  return `${blocks.join('\n\n')}\n`;
}
