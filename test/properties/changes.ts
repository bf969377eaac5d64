import type { Random } from '../../src/core/random.ts';
import type { SourceSet } from '../../src/project/source-set.ts';
import { tokenize } from '../../src/syntax/tokenize.ts';
import { Token } from '../../src/syntax/tokens.ts';
import type { SourceUnit } from '../../src/syntax/tree.ts';
import { nodesOf } from '../syntax/support.ts';

export interface Changed {
  sources: Record<string, string>;
  /** The old files' declarations, in the order in which they now stand if the new files are read by name. */
  order: SourceUnit['members'];
}

/** Saves the same program in another way. Undefined where that cannot be done. */
export type Change = (set: SourceSet, random: Random) => Changed | undefined;

export const membersOf = (units: SourceUnit[]) => units.flatMap(({ members }) => members);

const inEachFile = (set: SourceSet, edit: (unit: SourceUnit) => string): Changed => ({
  sources: Object.fromEntries(set.units.map((unit) => [unit.file.path, edit(unit)])),
  order: membersOf(set.units),
});

export function tokensOf({ file: { text } }: SourceUnit) {
  const { kinds, starts, ends, count } = tokenize(text);
  return Array.from({ length: count }, (_, at) => ({
    kind: kinds[at],
    start: starts[at],
    text: text.slice(starts[at], ends[at]),
    gap: text.slice(ends[at - 1] ?? 0, starts[at]),
  }));
}

/** Comments that mean something: annotations, and characters that turn the text around. */
const MEANINGFUL = /memory-safe-assembly|@custom:|[\u202a-\u202e\u2066-\u2069]/;

/** Gives each token the gap before it that `choose` picks. It is told whether there must be one. */
function respaced(choose: (random: Random, isNeeded: boolean) => string): Change {
  return (set, random) =>
    inEachFile(set, (unit) => {
      const tokens = tokensOf(unit);
      const inAssembly = nodesOf(unit, 'Assembly');
      const within = (spans, at) => spans.some(({ start, end }) => start < at && at < end);
      const pieces = tokens.map(({ text, gap, start }, at) => {
        const [before, twoBefore] = [tokens[at - 1]?.text ?? '', tokens[at - 2]?.text];
        const isSign = (left, right) => left === '=' && (right === '+' || right === '-' || right === ':');
        // Versions and Yul's dotted names are not made of tokens, and a rule reports the spacing of `=+` itself.
        const isFixed =
          within(unit.pragmas, start) ||
          ((text === '.' || before === '.') && within(inAssembly, start)) ||
          isSign(before, text) ||
          isSign(twoBefore, before) ||
          MEANINGFUL.test(gap);
        const isNeeded = gap !== '' && !/^[(){}[\],;]$/.test(text) && !/^[(){}[\],;]$/.test(before);
        return (isFixed ? gap : choose(random, isNeeded)) + text;
      });
      return pieces.join('');
    });
}

const COMMENTS = [
  ' /* } " \' é😀 */ ',
  ' // selfdestruct(msg.sender); x.slot := 0; onlyOwner nft\n',
  ' /* S memory s = list[i]; a.call{value: 1}; x =+ 1; */ ',
  ' // /* {\n',
];

/** Names that the language gives a meaning, as a member or a global. */
const OF_THE_LANGUAGE = new Set(
  `_ abi addmod assert balance basefee block blockhash call callcode chainid code codehash coinbase concat creationCode
  data decode delegatecall difficulty ecrecover encode gas gasleft gaslimit gasprice interfaceId keccak256 length max min
  msg mulmod name now number offset origin pop push require ripemd160 runtimeCode salt selector selfdestruct send sender
  sha256 sha3 sig slot staticcall suicide super this timestamp transfer tx unwrap value wrap Error Panic let switch case
  default leave`.split(/\s+/),
);

/** The names that count by design: those of the ABI, by which standards are known, and those of code without a body. */
function fixedNames(node): string[] {
  const isPublic = node.visibility === 'public' || node.visibility === 'external';
  if (node.kind === 'YulCall') return [node.callee.name];
  if (node.kind === 'EventDefinition') return [node.name];
  if (node.kind === 'StructDefinition' && node.container?.form === 'interface')
    return node.fields.map(({ name }) => name);
  if (node.kind === 'VariableDeclaration') return isPublic && node.role === 'state' ? [node.name] : [];
  if (node.kind !== 'FunctionDefinition') return [];
  if (!node.body) return [node.name, ...node.parameters.map(({ name }) => name)];
  return isPublic && node.form === 'function' ? [node.name] : [];
}

const renamed: Change = (set, random) => {
  // Code that is missing is judged by its names.
  if (set.problems.length > 0) return undefined;
  const nodes = set.units.flatMap((unit) => nodesOf(unit));
  const kept = new Set(nodes.flatMap(fixedNames).map((name) => name.toLowerCase()));
  const declared = new Set<string>(nodes.flatMap((node) => ('nameStart' in node ? node.name : [])));
  const free = [...declared].filter((name) => !kept.has(name.toLowerCase()) && !OF_THE_LANGUAGE.has(name));
  const names = new Map(random.shuffled(free).map((name, at) => [name, `q${at}z`]));
  const rename = (text: string) => {
    const [, stem, suffix] = /^(.+)(_slot|_offset)$/.exec(text) ?? [];
    return names.get(text) ?? (names.has(stem) ? names.get(stem) + suffix : text);
  };
  return inEachFile(set, (unit) =>
    tokensOf(unit)
      .map(({ kind, start, gap, text }) => {
        const isPragma = unit.pragmas.some((pragma) => pragma.start < start && start < pragma.end);
        return (
          gap.replace(/(?<=write-protection=")\w+/, rename) +
          (kind === Token.Identifier && !isPragma ? rename(text) : text)
        );
      })
      .join(''),
  );
};

function withImports(unit: SourceUnit, write: (directive: SourceUnit['imports'][number]) => string): string {
  return unit.imports.reduceRight(
    (text, directive) => text.slice(0, directive.start) + write(directive) + text.slice(directive.end),
    unit.file.text,
  );
}

/** Whether every name means the same in every file, so that declarations can move between files. */
function hasOneScope({ units, problems }: SourceSet): boolean {
  const members = membersOf(units);
  const names = members.flatMap((member) => ('name' in member ? member.name : []));
  const imports = units.flatMap((unit) => unit.imports).flatMap((each) => [each, ...(each.symbols ?? [])]);
  return problems.length === 0 && new Set(names).size === members.length && imports.every(({ alias }) => !alias);
}

const flattened: Change = (set) => {
  if (set.units.length < 2 || !hasOneScope(set)) return undefined;
  const [seen, order] = [new Set(), []];
  const visit = (unit: SourceUnit) => {
    if (seen.has(unit)) return;
    seen.add(unit);
    for (const directive of unit.imports) visit(set.imports.get(directive));
    order.push(unit);
  };
  set.units.forEach(visit);
  return {
    sources: { 'Flat.sol': order.map((unit) => withImports(unit, () => '')).join('\n') },
    order: membersOf(order),
  };
};

const numbered = (at: number) => `${String(at).padStart(4, '0')}.sol`;

const split: Change = (set, random) => {
  const [unit] = set.units;
  if (set.units.length > 1 || unit.members.length < 2 || !hasOneScope(set)) return undefined;
  const pragmas = unit.pragmas.map((pragma) => unit.file.slice(pragma)).join('\n');
  const imports = unit.members.map((_, at) => `import "./${numbered(at)}";`);
  const order = random.shuffled(unit.members);
  const files = order.map((member, at) => [
    numbered(at),
    [
      pragmas,
      ...imports.toSpliced(at, 1),
      member.kind === 'VariableDeclaration' ? `${unit.file.slice(member)};` : unit.file.slice(member),
    ].join('\n'),
  ]);
  return { sources: Object.fromEntries(files), order };
};

/** Files are read in the order of their names, so they get others. */
const reordered: Change = (set, random) => {
  if (set.units.length < 2 || set.problems.length > 0) return undefined;
  const order = random.shuffled(set.units);
  const redirected = (unit: SourceUnit) =>
    withImports(unit, (directive) =>
      unit.file.slice(directive).replace(directive.path, numbered(order.indexOf(set.imports.get(directive)))),
    );
  return {
    sources: Object.fromEntries(order.map((unit, at) => [numbered(at), redirected(unit)])),
    order: membersOf(order),
  };
};

export const CHANGES: Record<string, Change> = {
  'other line ends and a byte order mark': (set, random) =>
    inEachFile(set, ({ file }) => `\uFEFF${file.text.replace(/\n/g, () => (random.below(4) ? '\r\n' : ' \r'))}`),
  'one line without comments': respaced((_, isNeeded) => (isNeeded ? ' ' : '')),
  'white space between any tokens': respaced((random) => [' ', '\n', '\t', '\n\n    '][random.below(4)]),
  'comments between any tokens': respaced((random) => COMMENTS[random.below(COMMENTS.length)]),
  'other names': renamed,
  flattening: flattened,
  'a file for each declaration, in any order': split,
  'another order of files': reordered,
};
