import { hash } from 'node:crypto';

const SYMBOLS: [RegExp, string][] = [
  [/>=/g, ' at least '],
  [/<=/g, ' at most '],
  [/!==?/g, ' is not '],
  [/==?=?/g, ' is '],
  [/>/g, ' above '],
  [/</g, ' below '],
  [/%/g, ' percent '],
  [/(?<![\w!])!(?=\w)/g, ' not '],
  [/\bcan['’]?t\b/gi, 'cannot'],
  [/(?<=\w)['’](?=\w)/g, ''],
  [/(?<=\d)\.(?=\d)/g, ' point '],
];
const ARTICLE = /^(?:an?|the)$/i;
const MOST_WORDS = 10;

function capitalised(word: string, isShouted: boolean): string {
  const rest = isShouted && !/\d/.test(word) ? word.slice(1).toLowerCase() : word.slice(1);
  return word.charAt(0).toUpperCase() + rest;
}

/** A name for an error with this message. `isWhole` if it says all that the message does. */
export function errorName(message: string): { name: string; isWhole: boolean } {
  const spoken = SYMBOLS.reduce((text, [symbol, words]) => text.replace(symbol, words), message);
  const words = spoken.match(/[A-Za-z\d]+/g) ?? [];
  const kept = words.filter((word, index) => !ARTICLE.test(word) || word === 'A' || index === words.length - 1);
  const isShouted = (word: string) =>
    word === word.toUpperCase() && (word.length > 4 || !/[a-z]/.test(message.slice(message.lastIndexOf(':') + 1)));
  const name = kept
    .slice(0, MOST_WORDS)
    .map((word) => capitalised(word, isShouted(word)))
    .join('');
  const isWhole = kept.length <= MOST_WORDS && !/(?![\x20-\x7e])\p{L}/u.test(message) && name !== '';
  // What is left out may be all that tells two messages apart.
  const mark = isWhole ? '' : `_${hash('sha256', message).slice(0, 4)}`;
  return { name: (/^[A-Z]/.test(name) ? name : `Failure${name}`) + mark, isWhole };
}

export const LONGEST_SHORT = 32;

const PREFIX = /^(?:\w+(?:::?|#|\.(?=\w)) ?)+(?<=[: ])/;
const SHORTENINGS: [RegExp, string][] = [
  [/[.!\s]+$|(?<= ) +/g, ''],
  [PREFIX, ''],
  [/\b(?:the|an?|please|sorry,?|currently) /gi, ''],
  [/\b(?:greater|more|higher|larger|bigger) than or equal to\b/gi, '>='],
  [/\b(?:less|lower|smaller) than or equal to\b/gi, '<='],
  [/\b(?:greater|more|higher|larger|bigger) than\b/gi, '>'],
  [/\b(?:less|lower|smaller) than\b/gi, '<'],
  [/\b(?:is|are|has been|have been|was|has|have|does|did|do) (?=not\b|already\b|\w+ed\b)/gi, ''],
  [/\b(addr)ess(?:es)?\b|\b(max)imum\b|\b(min)imum\b|\b(func)tion\b/gi, '$1$2$3$4'],
  [/\binsufficient\b/gi, 'low'],
  [/\btransaction\b/gi, 'tx'],
  [/\bnon-?existent\b/gi, 'unknown'],
  [/\b(impl)ementation\b| implementer$/gi, '$1'],
  [/\bthrough\b/gi, 'via'],
  [/^(?:transfer|approve|burn|mint) (?=caller|amount)/i, ''],
  [/^func (?=must)/i, ''],
];

/** At most 32 bytes, by dropping what says least first. Undefined if that is not enough. */
export function shortened(message: string): string | undefined {
  const fits = (text: string) => Buffer.byteLength(text) <= LONGEST_SHORT;
  let text = message;
  for (const [pattern, replacement] of SHORTENINGS) if (!fits(text)) text = text.replace(pattern, replacement);
  return fits(text) && text !== '' ? text : undefined;
}
