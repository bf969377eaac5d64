import type { Random } from '../../src/core/random.ts';
import { nodesOf, parseText } from '../syntax/support.ts';
import { JSON_FILES } from './file-grammars.ts';
import { generate, pick } from './grammar.ts';
import { SOLIDITY } from './solidity-grammar.ts';

const SCRAPS = [
  ...'{}()[]<>"\'`\\/*=:;,.-_$#@\0\t\r\n \u00e9\u202e\u2028\ufeff\ud800',
  ...'/* */ // 0x 1e 9e99999 -> => := __proto__ pragma import assembly function contract hex" unicode"'.split(' '),
];

/** Damage with no regard for the format: cuts, copies, repeats and stray characters. */
export function mutateText(text: string, random: Random): string {
  const start = random.below(text.length + 1);
  const end = start + random.below(pick(random, [2, 4, 16, 64]));
  const [head, piece, tail] = [text.slice(0, start), text.slice(start, end), text.slice(end)];
  const from = random.below(text.length);
  const changed = pick(random, [
    () => head,
    () => head + tail,
    () => head + pick(random, SCRAPS) + tail,
    () => head + pick(random, SCRAPS) + piece + tail,
    () => head + String.fromCharCode(random.below(256)) + text.slice(start + 1),
    () => head + text.slice(from, from + random.below(40)) + tail,
    () => head + piece.repeat(random.below(50) === 0 ? 2000 : 3) + tail,
  ])();
  return changed.length < 300_000 && random.below(3) === 0 ? mutateText(changed, random) : changed;
}

const RULES_BY_KIND = Object.entries({
  expression: 'Identifier Literal MemberAccess IndexAccess Call Unary Binary Assignment Conditional Tuple ArrayLiteral',
  statement: 'VariableStatement ExpressionStatement If Loop Return Emit Revert Try Assembly Placeholder',
  type: 'ElementaryTypeName ArrayTypeName MappingTypeName FunctionTypeName NamePath',
  member: 'FunctionDefinition StructDefinition EnumDefinition EventDefinition ErrorDefinition UsingDirective',
  pragma: 'PragmaDirective',
  yul: 'YulLet YulAssignment YulIf YulSwitch YulFor YulFunction',
  word: 'YulIdentifier YulLiteral YulCall',
}).flatMap(([rule, kinds]) => kinds.split(' ').map((kind) => [kind, rule] as const));
const RULE_OF = new Map(RULES_BY_KIND);
const WRAPPERS = {
  expression: ['(§)', '(§ #operator #atom)', '#builtin(§)', '(#atom ? § : §)'],
  statement: [
    '§ §',
    '§ #statement',
    '',
    'if (#expression) { § }',
    'for (uint i; i < #atom; i++) { § }',
    'unchecked { § }',
  ],
  member: ['§ §', '§ #member', ''],
};

type Part = { start: number; end: number; rule: string };
const partsBySeed = new Map<string, Part[]>();

function partsOf(seed: string): Part[] {
  const parts =
    partsBySeed.get(seed) ??
    nodesOf(parseText(seed)).flatMap(({ kind, start, end }) =>
      RULE_OF.has(kind) ? { start, end, rule: RULE_OF.get(kind) } : [],
    );
  partsBySeed.set(seed, parts);
  return parts;
}

/** Swaps a few nodes of a seed for others of their sort, so that it mostly still parses and the later stages see it. */
export function mutateTree(seeds: readonly string[], random: Random): string {
  const seed = pick(random, seeds);
  const parts = partsOf(seed);
  const borrow = (donor: string, rule: string) => {
    const part = pick(
      random,
      partsOf(donor).filter((other) => other.rule === rule),
    );
    return part ? donor.slice(part.start, part.end) : '';
  };
  const chosen = Array.from({ length: Math.min(parts.length, 1 + random.below(4)) }, () => pick(random, parts));
  let text = seed;
  let free = seed.length;
  for (const { start, end, rule } of chosen.sort((first, second) => second.start - first.start)) {
    if (end > free) continue;
    const own = seed.slice(start, end);
    const replacement = pick(random, [
      () => borrow(seed, rule),
      () => borrow(pick(random, seeds), rule) || own,
      () => generate(SOLIDITY, `#${rule}`, random, 8),
      () => generate(SOLIDITY, pick(random, WRAPPERS[rule] ?? ['§']), random, 8).replaceAll('§', () => own),
    ])();
    text = text.slice(0, start) + replacement + text.slice(end);
    free = start;
  }
  return text;
}

/** Puts a value of any shape, or a very deep one, in the place of one value. */
export function mutateJson(text: string, random: Random): string {
  const [count, hole] = [text.split(/[:,]/).length, '§hole§'];
  let left = random.below(count);
  const holed = JSON.stringify(JSON.parse(text), (_, value) => (left-- === 0 ? hole : value));
  const [open, close] = pick(random, [
    ['[', ']'],
    ['{"a":', '}'],
    ['{"result":[', ']}'],
  ]);
  const depth = random.below(200) === 0 ? 20_000 : 0;
  return holed.replace(
    `"${hole}"`,
    () => open.repeat(depth) + generate(JSON_FILES, '#any', random) + close.repeat(depth),
  );
}
