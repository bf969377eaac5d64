import { SourceFile, type Span } from '../../core/source-file.ts';
import type { SourceSet } from '../../project/source-set.ts';
import { STRINGS_AND_COMMENTS } from '../../syntax/comments.ts';
import { parse } from '../../syntax/parse.ts';
import type { ImportDirective, SourceUnit } from '../../syntax/tree.ts';
import { CompileError, type CompilerMessage } from '../compile-error.ts';

/** One file as the compiler gets it. */
export interface InputSource {
  /** A number, so that no path or remapping is left for the compiler to read its own way. */
  name: string;
  /** The tree of the text that is compiled, which is the replacement's if there is one. */
  unit: SourceUnit;
  /** That text with our resolution of its imports. Every character keeps its offset, but for `moves`. */
  content: string;
  /** Where declarations were put in another order: from `start` in `content` on, add `shift` for the text's offset. */
  moves: { start: number; shift: number }[];
}

type Edit = Span & { text: string };

/** Keyed by the original units. Throws a `CompileError` if an import leads nowhere. */
export function prepareSources(
  sources: SourceSet,
  units: readonly SourceUnit[],
  texts: ReadonlyMap<SourceUnit, string> | undefined,
  version: string,
): Map<SourceUnit, InputSource> {
  // The compiler numbers declarations in the order of the names, and its output can depend on those numbers.
  const sorted = units.toSorted((first, second) => (first.file.path < second.file.path ? -1 : 1));
  const width = units.length.toString(36).length;
  const names = new Map(sorted.map((unit, index) => [unit, index.toString(36).padStart(width, '0')]));
  const missing: CompilerMessage[] = [];
  const prepared = new Map<SourceUnit, InputSource>();
  for (const [original, name] of names) {
    const text = texts?.get(original);
    const unit = text === undefined ? original : parse(new SourceFile(original.file.path, text));
    const targets = new Map(original.imports.map((directive) => [directive.path, sources.imports.get(directive)]));
    const edits = unit.imports.flatMap((directive) => {
      const target = targets.get(directive.path);
      if (target) return redirect(unit.file, directive, names.get(target) ?? name);
      const span = { file: unit.file, start: directive.start, end: directive.end };
      missing.push({ type: 'ImportError', message: `cannot import "${directive.path}"`, span, related: [] });
      return [];
    });
    const content = applyInPlace(unit.file.text, [...edits, ...licenceTags(unit), ...repeats(unit)]);
    const isJoined = [...targets.values()].includes(original);
    prepared.set(original, { name, unit, ...(isJoined ? basesFirst(unit, content) : { content, moves: [] }) });
  }
  if (missing.length > 0) throw new CompileError(missing, version);
  return prepared;
}

function redirect(file: SourceFile, directive: ImportDirective, name: string): Edit[] {
  const path = [...file.slice(directive).matchAll(STRINGS_AND_COMMENTS)].find(([token]) => !token.startsWith('/'));
  if (!path) return [];
  const start = directive.start + path.index;
  return [{ start, end: start + path[0].length, text: `"${name}"` }];
}

/** Joined files repeat the tag, which solc refuses. It looks only between top-level declarations. */
function licenceTags({ file, members }: SourceUnit): Edit[] {
  return [...file.text.matchAll(/SPDX-License-Identifier/g)]
    .filter(({ index }) => !members.some(({ start, end }) => start <= index && index < end))
    .map(({ index }) => ({ start: index, end: index + 'SPDX'.length, text: '' }));
}

/** Joined files also repeat coder pragmas and whole contracts. Only exact copies go, each with the comments before it. */
function repeats(unit: SourceUnit): Edit[] {
  const seen = new Set<string>();
  const items = topLevel(unit);
  return items.flatMap((item, index) => {
    if (item.kind !== 'PragmaDirective' && item.kind !== 'ContractDefinition') return [];
    const isCoder = item.kind === 'PragmaDirective' && ['v2', 'ABIEncoderV2'].includes(item.value);
    const key = isCoder ? 'coder' : unit.file.slice(item);
    if (seen.has(key)) return [{ start: items[index - 1]?.end ?? 0, end: item.end, text: '' }];
    seen.add(key);
    return [];
  });
}

/** A joined file may list an heir before its bases, which solc allows only across files. */
function basesFirst(unit: SourceUnit, text: string): Pick<InputSource, 'content' | 'moves'> {
  const items = topLevel(unit);
  const indexes = new Map(items.map((item, index) => ['name' in item ? item.name : '', index] as const).reverse());
  for (const { name, alias } of unit.imports.flatMap(({ symbols = [] }) => symbols)) {
    if (alias && !indexes.has(alias)) indexes.set(alias, indexes.get(name) ?? -1);
  }
  const moves: InputSource['moves'] = [];
  const placed = new Set<number>();
  let content = '';
  const place = (index: number): void => {
    const item = items[index];
    if (!item || placed.has(index)) return;
    placed.add(index);
    for (const { path } of item.kind === 'ContractDefinition' ? item.bases : []) {
      place(indexes.get(path.names.at(-1) ?? '') ?? -1);
    }
    const from = items[index - 1]?.end ?? 0;
    moves.push({ start: content.length, shift: from - content.length });
    content += text.slice(from, item.end);
  };
  for (const index of items.keys()) place(index);
  moves.push({ start: content.length, shift: 0 });
  return { content: content + text.slice(content.length), moves };
}

function topLevel({ pragmas, imports, members }: SourceUnit) {
  return [...pragmas, ...imports, ...members].sort((first, second) => first.start - second.start);
}

function applyInPlace(text: string, edits: Edit[]): string {
  let result = '';
  for (const edit of edits.sort((first, second) => first.start - second.start)) {
    if (edit.start < result.length) continue;
    result += text.slice(result.length, edit.start) + edit.text.padEnd(edit.end - edit.start);
  }
  return result + text.slice(result.length);
}
