import type { Location } from '../analysis/events.ts';
import type { SourceFile, Span } from '../core/source-file.ts';
import { headAt, membersAt } from '../syntax/heads.ts';
import { tokenize } from '../syntax/tokenize.ts';
import { Token } from '../syntax/tokens.ts';

/** Bounds the work for each finding in a giant statement. */
const MOST_CHARACTERS = 100_000;
const NEIGHBOUR_CHARACTERS = 24;

/** As most types and names are, which spares the tokenizer. */
const ONE_WORD = /^[a-z_$][\w$]*$/i;

/** What formatters add, drop or reorder, and the types that they write out. */
const RESPELT = new Map([
  ...[
    ...'(){};',
    ...['public', 'private', 'internal', 'external', 'constant', 'immutable', 'transient'],
    ...['view', 'pure', 'payable', 'virtual', 'override'],
  ].map((text) => [text, ''] as const),
  ['uint', 'uint256'],
  ['int', 'int256'],
  ['byte', 'bytes1'],
]);

function spelling(kind: Token | undefined, text: string): string {
  if (kind === Token.String || kind === Token.UnicodeString) return text.replace(/["'\\]/g, '');
  if (kind === Token.HexString) return text.replace(/["'_]/g, '').toLowerCase();
  if (kind !== Token.Number) return RESPELT.get(text) ?? text;
  const digits = text.replaceAll('_', '').toLowerCase();
  return digits.startsWith('0x') ? digits : digits.replace(/^0+|(\.\d*[1-9])0+(?=e|$)|\.0*(?=e|$)/g, '$1');
}

/** The code in one spelling, whichever way a formatter writes it. */
function plainCode(file: SourceFile, { start, end }: Span): string {
  const text = file.text.slice(start, Math.min(end, start + MOST_CHARACTERS));
  if (ONE_WORD.test(text)) return spelling(undefined, text);
  const { kinds, starts, ends, count } = tokenize(text);
  let code = '';
  for (let at = 0; at < count; at++) code += spelling(kinds[at], text.slice(starts[at], ends[at]));
  return code;
}

/** The contract and the function, with its parameter types, that a place lies in. */
export function ownersOf({ unit, span }: Location): string[] {
  return membersAt(unit, span.start).map((member) => {
    if (member.kind !== 'FunctionDefinition') return 'name' in member ? member.name : '';
    const types = member.parameters.map(({ typeName }) => typeName && plainCode(unit.file, typeName));
    return `${member.name || member.form}(${types})`;
  });
}

/** A little of the code before and after a place's statement, within its function. */
export function neighboursOf({ unit, span }: Location): [before: string, after: string] {
  const member = membersAt(unit, span.start).at(-1) ?? span;
  const head = headAt(unit, span.start) ?? span;
  return [
    plainCode(unit.file, { start: member.start, end: head.start }).slice(-NEIGHBOUR_CHARACTERS),
    plainCode(unit.file, { start: head.end, end: member.end }).slice(0, NEIGHBOUR_CHARACTERS),
  ];
}

/** What the code says, and which statement and declaration it is in. Lines, layout and the working folder do not count. */
export function identityOf(at: Location): string {
  const { unit, span } = at;
  const { file } = unit;
  const head = headAt(unit, span.start);
  // A span may take in a whole body, where any edit would otherwise make the finding a new one.
  const own = plainCode(file, { start: span.start, end: Math.min(span.end, head?.end ?? span.end) });
  const isWhole = span.start === head?.start && span.end >= head.end;
  const statement = !head?.isStatement ? '' : isWhole ? own : plainCode(file, head);
  return [file.stableName, ...ownersOf(at), own, statement].join('\n');
}
