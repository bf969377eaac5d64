import { keywords, Token } from './tokens.ts';

export interface Word {
  spelling: string;
  kind: Token;
}

const SLOTS = 2 ** 15;
const LONGEST_KEPT = 64;
const KEYWORDS = new Map(Array.from(keywords(), ([kind, spelling]) => [spelling, kind]));

/** The last word that had each hash. */
const recent = new Array<Word>(SLOTS).fill({ spelling: '', kind: Token.Identifier });

/** The word between two offsets. `codes` are those of `text`. */
export function wordAt(text: string, codes: Uint16Array, start: number, end: number, hash: number): Word {
  const slot = hash & (SLOTS - 1);
  const known = recent[slot] as Word;
  const { spelling } = known;
  if (spelling.length === end - start) {
    let at = start;
    while (at < end && spelling.charCodeAt(at - start) === codes[at]) at++;
    if (at === end) return known;
  }
  if (end - start > LONGEST_KEPT) return { spelling: text.slice(start, end), kind: Token.Identifier };
  const word = classify(interned(text.slice(start, end)));
  recent[slot] = word;
  return word;
}

/** V8 compares the keys of objects by address and hashes them once, where it reads a slice again at every use. */
function interned(slice: string): string {
  const holder = Object.create(null);
  holder[slice] = true;
  return Object.keys(holder)[0] ?? slice;
}

function classify(spelling: string): Word {
  return {
    spelling,
    kind: KEYWORDS.get(spelling) ?? (isFixedType(spelling) ? Token.ElementaryType : Token.Identifier),
  };
}

function isFixedType(word: string): boolean {
  const match = /^u?fixed([1-9]\d*)x(0|[1-9]\d*)$/.exec(word);
  return match !== null && Number(match[1]) % 8 === 0 && Number(match[1]) <= 256 && Number(match[2]) <= 80;
}
