import { printable } from './printable.ts';

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(shortest, longest + 1));
}

/** Any text as a code span, in which nothing is markup. */
export function code(text: string): string {
  const line = printable(text);
  const fence = fenceFor(line, 1);
  const padding = /^[` ]|[` ]$|^$/.test(line) ? ' ' : '';
  return `${fence}${padding}${line}${padding}${fence}`;
}

export function codeBlock(lines: readonly string[], language: string): string {
  const fence = fenceFor(lines.join('\n'), 3);
  return [fence + language, ...lines, fence].join('\n');
}

/** What a code host turns into a link or a notification even when it is escaped. */
const LIVE_WORD = /\S*(?:@|:\/\/|www\.|#\d)\S*/;
const VERBATIM = new RegExp(`(\`[^\`]+\`|${LIVE_WORD.source.replaceAll('\\S', '[^\\s`]')})`, 'i');

/** A sentence that may quote source text. Its own code spans are kept, and nothing else in it is markup. */
export function prose(text: string): string {
  const parts = printable(text).trim().split(VERBATIM);
  const written = parts.map((part, at) => {
    if (at % 2 === 1) return code(part.replaceAll('`', ''));
    // Two spans that touch would run their fences together.
    if (part === '' && at > 0 && at < parts.length - 1) return ' ';
    return part.replace(/[\\`*_[\]<>&~$#!]|^[-+=]|(?<=^\d+)[.)]/g, '\\$&');
  });
  return written.join('');
}

export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const row = (cells: readonly string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(row).join('\n');
}
