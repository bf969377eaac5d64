import { type Hover, MarkupKind, type Position } from 'vscode-languageserver';
import { formatRulePage, ruleHelp, tagsOf } from '../report/rule-page.ts';
import type { RuleData } from '../rules/rule.ts';
import { rangeOf, touches } from './diagnostics.ts';
import type { Verdict } from './review.ts';

function ruleMarkdown(rule: RuleData): string {
  return `**${rule.title}** (${[rule.id, ...tagsOf(rule)].join(', ')})\n\n${ruleHelp(rule).markdown}`;
}

/** The page of each rule that has a finding at a position. */
export function hoverAt(
  { findings }: Verdict,
  position: Position,
  rules: readonly RuleData[],
  isMarkdown: boolean,
): Hover | null {
  const here = findings.filter((finding) => touches(rangeOf(finding), { start: position, end: position }));
  const shown = [...new Set(here.flatMap(({ rule }) => rules.find(({ id }) => id === rule) ?? []))];
  if (!here[0]) return null;
  return {
    range: rangeOf(here[0]),
    contents: isMarkdown
      ? { kind: MarkupKind.Markdown, value: shown.map(ruleMarkdown).join('\n\n---\n\n') }
      : { kind: MarkupKind.PlainText, value: shown.map((rule) => formatRulePage(rule, false)).join('\n') },
  };
}
