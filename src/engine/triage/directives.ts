import type { SourceFile } from '../../core/source-file.ts';
import { tokenize } from '../../syntax/tokenize.ts';

/** A comment that addresses Solassay or Slither, as it is written. */
export interface Directive {
  tool: 'solassay' | 'slither';
  /** What follows the tool's name, such as `disable-next-line`. */
  verb: string;
  rules: string[];
  reason: string;
  offset: number;
  /** The first line of code after the comment. */
  nextLine: number;
}

const COMMENT = /\/\/.*|\/\*[\s\S]*?\*\//g;
const OURS = /^\/[/*][/*\s]*solassay-([\w-]*)([\s\S]*?)(?:\*\/)?$/;
/** Only commas go on with the list, so that no word of a reason, such as "all", is taken for a name. */
const LIST_AND_REASON = /^\s*(\w[\w/-]*(?:\s*,\s*\w[\w/-]*)*)?(?:\s*(?:--|:)([\s\S]*))?/;
/** Slither's list ends at the first space. */
const SLITHERS = /^\/\/\s*slither-(disable-(?:next-line|start|end))\s*([\w,-]*)/;

export function mayHoldDirectives({ text }: SourceFile): boolean {
  return text.includes('solassay-') || text.includes('slither-disable-');
}

function readComment(comment: string): Pick<Directive, 'tool' | 'verb' | 'rules' | 'reason'> | undefined {
  const names = (list: string) => list.split(/[\s,]+/).filter(Boolean);
  const [, slitherVerb, detectors = ''] = SLITHERS.exec(comment) ?? [];
  if (slitherVerb) return { tool: 'slither', verb: slitherVerb, rules: names(detectors), reason: '' };
  const [, verb, rest = ''] = OURS.exec(comment) ?? [];
  if (verb === undefined) return undefined;
  const [, list = '', reason = ''] = LIST_AND_REASON.exec(rest) ?? [];
  return { tool: 'solassay', verb, rules: names(list), reason: reason.trim() };
}

/** Comments are sought between tokens, so that text in a string is never taken for one. */
export function directivesIn(file: SourceFile): Directive[] {
  if (!mayHoldDirectives(file)) return [];
  const { starts, ends, count } = tokenize(file.text);
  const directives: Directive[] = [];
  for (let token = 0; token <= count; token++) {
    const [from, to] = [ends[token - 1] ?? 0, starts[token] ?? 0];
    if (to - from < '//slither-'.length) continue;
    for (const { 0: comment, index } of file.text.slice(from, to).matchAll(COMMENT)) {
      const directive = readComment(comment);
      if (directive) directives.push({ ...directive, offset: from + index, nextLine: file.position(to).line });
    }
  }
  return directives;
}

/** The comment that hides a finding when it stands on the line above, or anywhere in the file. */
export function suppressionComment(rule: string, reach: 'next-line' | 'file' = 'next-line'): string {
  return `// solassay-disable-${reach} ${rule} -- REASON`;
}
