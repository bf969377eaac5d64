/** Controls, which a terminal obeys, and the invisible marks that reorder or hide text. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const UNSAFE = /[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]/g;
const LONGEST_TEXT = 600;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** One line that a terminal shows and does not act on, cut if it is giant. */
export function printable(text: string): string {
  const line = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  return line.replaceAll('\t', '    ').replace(UNSAFE, escaped);
}

/** Lines that a terminal shows and does not act on. Tabs, line ends and a byte order mark stay, so that a diff still applies. */
export function printableLines(text: string): string {
  const isHarmless = (at: number) => /^(\t|\r?\n|\ufeff)/.test(text.slice(at, at + 2));
  return text.replace(UNSAFE, (character, at: number) => (isHarmless(at) ? character : escaped(character)));
}

/** JSON with the same value, in which a terminal finds nothing to act on. */
export function printableJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2).replace(UNSAFE, (character) => (character === '\n' ? character : escaped(character)))}\n`;
}

/** How many columns a terminal gives to printable text. */
export function columns(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  const wide = /[\p{Ideographic}\p{Emoji_Presentation}\u3000-\u30ff\uac00-\ud7a3\uff01-\uff60]/gu;
  return [...text.replace(/\p{Mark}/gu, '').replace(wide, '..')].length;
}

/** Such as `22,100`. `toLocaleString` would spend longer loading its tables than a small check takes. */
export function grouped(figure: number): string {
  return String(Math.round(figure)).replace(/\B(?=(\d{3})+$)/g, ',');
}
