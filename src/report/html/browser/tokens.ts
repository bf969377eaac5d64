import Prism from 'prismjs/components/prism-core.js';
import 'prismjs/components/prism-clike.js';
import 'prismjs/components/prism-solidity.js';

export interface Token {
  text: string;
  /** Such as `keyword` or `comment`. */
  kind?: string;
}

/** Longer text is shown plain, since highlighting it would freeze the page. */
const LONGEST_HIGHLIGHTED = 1_000_000;

Prism.manual = true;
const GRAMMAR = Prism.languages.insertBefore('solidity', 'keyword', {
  digits: /\b\d+(?:_\d+)+\b/,
  'newer-keyword':
    /\b(?:abstract|catch|error|fallback|immutable|override|receive|transient|try|type|unchecked|virtual)\b/,
});

/** The tokens of each line. */
export function tokenLines(text: string): Token[][] {
  const lines: Token[][] = [[]];
  const add = (stream: Prism.TokenStream, kind?: string): void => {
    if (Array.isArray(stream)) for (const part of stream) add(part, kind);
    else if (typeof stream !== 'string') add(stream.content, stream.type);
    else {
      stream.split('\n').forEach((piece, at) => {
        if (at > 0) lines.push([]);
        if (piece !== '') lines.at(-1)?.push({ text: piece, kind });
      });
    }
  };
  add(text.length > LONGEST_HIGHLIGHTED ? text : Prism.tokenize(text, GRAMMAR));
  return lines;
}

/** A source file, highlighted when it is first shown. */
export class Listing {
  private tokens: Token[][] | undefined;

  constructor(private readonly text: string) {}

  get lines(): Token[][] {
    this.tokens ??= tokenLines(this.text.replace(/\n$/, ''));
    return this.tokens;
  }
}

export const textOf = (tokens: readonly Token[]) => tokens.map(({ text }) => text).join('');
