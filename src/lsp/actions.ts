import { type CodeAction, CodeActionKind, type Range, TextEdit } from 'vscode-languageserver';
import { describeError } from '../core/errors.ts';
import type { SourceFinding } from '../core/result.ts';
import type { SourceFile } from '../core/source-file.ts';
import { suppressionComment } from '../engine/triage/directives.ts';
import { LEVEL_EFFECTS } from '../report/optimize.ts';
import { printable } from '../report/printable.ts';
import type { Rewrite } from '../rules/rewrite.ts';
import type { RuleObservation } from '../rules/run.ts';
import { diagnosticOf, rangeOf, touches } from './diagnostics.ts';
import type { Verdict } from './review.ts';
import type { Workspace } from './workspace.ts';

export const VERIFY_COMMAND = 'solassay.verifyAndApply';

export interface Offer {
  site: RuleObservation;
  rewrite: Rewrite;
}

/** The rewrites that mend a finding, one for each site with its cause, or why there is none. */
export function offersFor({ mendable, subject }: Verdict, finding: SourceFinding): Offer[] | string | undefined {
  const start = subject.unit?.file.offset(finding);
  const ofRule = mendable.filter(({ rule }) => rule.id === finding.rule);
  const first = ofRule.find(({ at }) => at.unit === subject.unit && at.span.start === start);
  const sites = ofRule.filter((site) => site === first || (site.cause !== undefined && site.cause === first?.cause));
  try {
    const answers = sites.map((site) => ({ site, rewrite: site.rewrite?.() }));
    const offers = answers.filter((answer): answer is Offer => typeof answer.rewrite === 'object');
    return offers.length > 0 ? offers : answers.map(({ rewrite }) => rewrite).find((why) => typeof why === 'string');
  } catch (error) {
    return `the rewrite failed: ${describeError(error)}`;
  }
}

function titleOf(offers: Offer[]): string {
  const summaries = [...new Set(offers.map(({ rewrite }) => rewrite.summary))];
  const more = summaries.length > 1 ? `, and ${summaries.length - 1} more` : '';
  const effects = new Set(offers.flatMap(({ rewrite: { level } }) => (level === 'safe' ? [] : LEVEL_EFFECTS[level])));
  const warning = effects.size > 0 ? ` (changes ${[...effects].join(' and ')})` : '';
  return printable(`Verify and apply: ${summaries[0]}${more}${warning}`);
}

/** A line that holds a comment, indented as the one that it goes above. */
function commentAbove(file: SourceFile, line: number, comment: string, lineEnd: string): TextEdit {
  const indentation = /^[ \t]*/.exec(file.lineText(line))?.[0];
  return TextEdit.insert({ line: line - 1, character: 0 }, `${indentation}${comment}${lineEnd}`);
}

export interface ActionRequest {
  uri: string;
  range: Range;
  lineEnd: string;
  /** Whether the client can show an action that cannot be taken. */
  showsDisabled: boolean;
}

export function actionsAt(verdict: Verdict, request: ActionRequest, workspace: Workspace): CodeAction[] {
  const { uri, range, lineEnd, showsDisabled } = request;
  const file = verdict.subject.unit?.file;
  // Whole lines, so that the cursor need not stand on the finding.
  const lines = { start: { ...range.start, character: 0 }, end: { ...range.end, character: Number.POSITIVE_INFINITY } };
  const [rewrites, suppressions]: [CodeAction[], CodeAction[]] = [[], []];
  for (const finding of verdict.findings) {
    if (!file || !touches(rangeOf(finding), lines)) continue;
    const { rule, line, fingerprint } = finding;
    const shared = { kind: CodeActionKind.QuickFix, diagnostics: [diagnosticOf(finding, verdict, workspace)] };
    const offers = offersFor(verdict, finding);
    if (typeof offers === 'object') {
      const title = titleOf(offers);
      rewrites.push({ ...shared, title, command: { title, command: VERIFY_COMMAND, arguments: [uri, fingerprint] } });
    } else if (offers && showsDisabled) {
      rewrites.push({ ...shared, title: `Verify and apply ${rule}`, disabled: { reason: printable(offers) } });
    }
    const suppress = (where: string, edit: TextEdit) =>
      suppressions.push({ ...shared, title: `Suppress ${rule} ${where}`, edit: { changes: { [uri]: [edit] } } });
    suppress('here', commentAbove(file, line, suppressionComment(rule), lineEnd));
    const top = /^\s*\/\/.*SPDX-License-Identifier/.test(file.lineText(1)) ? 2 : 1;
    suppress('in this file', commentAbove(file, top, suppressionComment(rule, 'file'), lineEnd));
  }
  const key = ({ title, edit, command }: CodeAction) => JSON.stringify([title, edit, command]);
  return [...new Map([...rewrites, ...suppressions].map((action) => [key(action), action])).values()];
}
