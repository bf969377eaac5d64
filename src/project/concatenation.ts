import { posix } from 'node:path';
import type { ImportDirective, SourceUnit } from '../syntax/tree.ts';

/**
 * Explorers and archives join a project's files into one and leave the imports in.
 * Returns a test of whether an import asks for something that `unit` itself holds.
 */
export function importsHeldBy(unit: SourceUnit): (directive: ImportDirective) => boolean {
  const declared = new Set(unit.members.flatMap((member) => ('name' in member ? [member.name] : [])));
  const holdsNames = ({ symbols, path }: ImportDirective) =>
    symbols ? symbols.every(({ name }) => declared.has(name)) : declared.has(posix.basename(path, '.sol'));
  const isRenamed = ({ alias, symbols }: ImportDirective) =>
    alias !== undefined || (symbols?.some((symbol) => symbol.alias !== undefined) ?? false);

  // An ordinary file may declare a name that it also imports, but only by renaming the import.
  const firstDeclaration = unit.members[0]?.start ?? Number.POSITIVE_INFINITY;
  const versions = unit.pragmas.filter(({ name }) => name === 'solidity');
  const isJoined =
    unit.imports.some((directive) => holdsNames(directive) && !isRenamed(directive)) ||
    versions.slice(1).some(({ start }) => start > firstDeclaration);
  if (!isJoined) return () => false;

  // A file need not be named after what it declares, so a bare import is also judged by what the code builds on.
  for (const { symbols = [] } of unit.imports) {
    for (const { name, alias } of symbols) if (alias && declared.has(name)) declared.add(alias);
  }
  const holdsBases = unit.members.every(
    (member) =>
      member.kind !== 'ContractDefinition' || member.bases.every(({ path }) => declared.has(path.names.at(-1) ?? '')),
  );
  const words = new Set(unit.file.text.match(/\b[A-Za-z_]\w*(?=\s*(?:\(|\.(?!sol\b)|for\b))/g));
  return (directive) =>
    holdsNames(directive) || (!directive.symbols && holdsBases && !words.has(posix.basename(directive.path, '.sol')));
}
