import Range from 'semver/classes/range.js';
import type { SourceSet } from '../project/source-set.ts';
import type { SourceUnit } from '../syntax/tree.ts';
import type { Release, ReleaseRange } from './model.ts';
import { NEWEST_RELEASE, OLDEST_RELEASE, parseRelease, release } from './release.ts';
import { releasesBySyntax } from './syntax-releases.ts';

export const ANY_RELEASE: ReleaseRange = { lowest: OLDEST_RELEASE, highest: NEWEST_RELEASE };

/** The end of each closed series, by minor version. */
const LAST_PATCH: Partial<Record<number, number>> = { 4: 26, 5: 17, 6: 12, 7: 6 };
const PRAGMA_CACHE_SIZE = 2000;
const pragmaRanges = new Map<string, ReleaseRange | undefined>();

interface Node {
  unit: SourceUnit;
  /** What the unit and all that it imports allow. */
  allowed: ReleaseRange;
  /** What it may be compiled with, given who imports it. */
  compiled: ReleaseRange | undefined;
  imports: Node[];
  importers: Node[];
}

export function releasesOfUnits(sources: SourceSet): Map<SourceUnit, ReleaseRange> {
  const named = parseRelease(sources.compiler ?? '');
  const nodes = new Map<SourceUnit, Node>();
  for (const unit of sources.units) {
    nodes.set(unit, { unit, allowed: ownRange(unit, named), compiled: undefined, imports: [], importers: [] });
  }
  for (const node of nodes.values()) {
    for (const directive of node.unit.imports) {
      const unit = sources.imports.get(directive);
      const imported = unit && nodes.get(unit);
      if (!imported) continue;
      node.imports.push(imported);
      imported.importers.push(node);
    }
  }
  const all = [...nodes.values()];
  narrowByImports(all);
  narrowByImporters(all);
  return new Map(all.map((node) => [node.unit, node.compiled ?? node.allowed]));
}

function narrowByImports(nodes: Node[]): void {
  const pending = [...nodes];
  for (const node of pending) {
    for (const importer of node.importers) {
      const narrowed = intersect(importer.allowed, node.allowed);
      if (!narrowed || width(narrowed) === width(importer.allowed)) continue;
      importer.allowed = narrowed;
      pending.push(importer);
    }
  }
}

/** An importer allows no more than what it imports, so starting from the narrowest reaches libraries last. */
function narrowByImporters(nodes: Node[]): void {
  for (const root of nodes.toSorted((a, b) => width(a.allowed) - width(b.allowed))) {
    if (root.compiled) continue;
    root.compiled = root.allowed;
    const pending = [root];
    for (const node of pending) {
      for (const imported of node.imports) {
        const wanted = intersect(node.compiled ?? node.allowed, imported.allowed) ?? imported.allowed;
        const widened = hull(imported.compiled, wanted);
        if (imported.compiled && width(widened) === width(imported.compiled)) continue;
        imported.compiled = widened;
        pending.push(imported);
      }
    }
  }
}

function ownRange(unit: SourceUnit, named: Release | undefined): ReleaseRange {
  let range: ReleaseRange | undefined;
  let contradictory = false;
  // A flattened file ends with its main contract, so the last pragma wins a contradiction.
  for (const pragma of unit.pragmas.toReversed()) {
    const stated = pragma.name === 'solidity' ? pragmaRange(pragma.value) : undefined;
    if (!stated) continue;
    const narrowed = range ? intersect(range, stated) : stated;
    if (narrowed) range = narrowed;
    else contradictory = true;
  }
  if (named !== undefined && (!range || contradictory || (range.lowest <= named && named <= range.highest))) {
    return { lowest: named, highest: named };
  }
  const stated = range ? (intersect(range, ANY_RELEASE) ?? { ...range, highest: range.lowest }) : ANY_RELEASE;
  if (minorOf(stated.lowest) === minorOf(stated.highest)) return stated;
  return intersect(stated, releasesBySyntax(unit)) ?? stated;
}

function pragmaRange(text: string): ReleaseRange | undefined {
  if (pragmaRanges.has(text)) return pragmaRanges.get(text);
  if (pragmaRanges.size >= PRAGMA_CACHE_SIZE) pragmaRanges.clear();
  // Solidity needs no space between comparators, and ignores quotes and spaces around the dots.
  const spaced = text
    .replace(/\s+/g, ' ')
    .replace(/["']| (?=\.)|(?<=\.) /g, '')
    .replace(/(?<=[\dxX*])(?=[<>=^~])/g, ' ');
  const range = readRange(spaced);
  // The key is a copy: a slice of the source would keep the whole file alive.
  pragmaRanges.set(structuredClone(text), range);
  return range;
}

function readRange(text: string): ReleaseRange | undefined {
  let alternatives: Range['set'];
  try {
    alternatives = new Range(text, { loose: true }).set;
  } catch {
    return undefined;
  }
  let range: ReleaseRange | undefined;
  for (const comparators of alternatives) {
    let lowest = 0;
    let highest = Number.MAX_SAFE_INTEGER;
    for (const { operator, semver, value } of comparators) {
      if (value === '') continue;
      const bound = release(semver.major * 1000 + semver.minor, Math.min(semver.patch, 999));
      if (!operator.startsWith('<')) lowest = Math.max(lowest, operator === '>' ? bound + 1 : bound);
      if (!operator.startsWith('>')) highest = Math.min(highest, operator === '<' ? bound - 1 : bound);
    }
    if (lowest > lastOfSeries(lowest)) lowest = release(minorOf(lowest) + 1);
    highest = Math.min(highest, lastOfSeries(highest));
    if (lowest <= highest) range = hull(range, { lowest, highest });
  }
  return range;
}

function lastOfSeries(version: Release): Release {
  return release(minorOf(version), LAST_PATCH[minorOf(version)] ?? 999);
}

function minorOf(version: Release): number {
  return Math.floor(version / 1000);
}

function width(range: ReleaseRange): number {
  return range.highest - range.lowest;
}

function intersect(a: ReleaseRange, b: ReleaseRange): ReleaseRange | undefined {
  const lowest = Math.max(a.lowest, b.lowest);
  const highest = Math.min(a.highest, b.highest);
  return lowest <= highest ? { lowest, highest } : undefined;
}

function hull(a: ReleaseRange | undefined, b: ReleaseRange): ReleaseRange {
  return a ? { lowest: Math.min(a.lowest, b.lowest), highest: Math.max(a.highest, b.highest) } : b;
}
