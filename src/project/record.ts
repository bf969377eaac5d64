import { LIMITS } from '../core/limits.ts';
import type { Problem } from '../core/result.ts';
import type { SourceUnit } from '../syntax/tree.ts';
import { emptySourceSet, exactCompiler, isUnit, link, parseSource, tooManyFiles } from './link.ts';
import { applyRemappings, parseRemappings, sourceUnitName } from './remappings.ts';
import type { CompilerSettings, SourceSet } from './source-set.ts';

export interface RecordSources {
  /** Text by source name. The names are never places on disk. */
  sources: Readonly<Record<string, string>>;
  /** `context:prefix=target`, as solc takes them. */
  remappings?: readonly string[];
  solc?: string;
  settings?: CompilerSettings;
}

export interface RecordView {
  /** The path that results show for a source. By default, its name. */
  shownAs?: (name: string) => string;
  /** By default every source is the user's. */
  isUsers?: (name: string) => boolean;
}

/** Parses sources held in memory. */
export function loadRecordSources(
  { sources, remappings = [], solc, settings }: RecordSources,
  { shownAs = (name) => name, isUsers = () => true }: RecordView = {},
): SourceSet {
  const names = Object.keys(sources).sort();
  if (names.length > LIMITS.files) return emptySourceSet([tooManyFiles()]);

  const problems: Problem[] = [];
  const units = new Map<string, SourceUnit | undefined>();
  const unitNames = new Map<SourceUnit, string>();
  const load = (name: string): SourceUnit | undefined => {
    if (units.has(name)) return units.get(name);
    const unit = parseSource(shownAs(name), sources[name] ?? '', name);
    units.set(name, isUnit(unit) ? unit : undefined);
    if (isUnit(unit)) unitNames.set(unit, name);
    else problems.push(unit);
    return units.get(name);
  };

  const rules = parseRemappings(remappings, problems);
  // solc never sees a relative path or a URL as a prefix, but archives remap those as whole strings.
  const aliases = new Map(
    rules.map(({ context, prefix, target }) => [context ? `${context}:${prefix}` : prefix, target]),
  );
  let byBaseName: Map<string, string[]> | undefined;

  const resolve = (unit: SourceUnit, path: string): SourceUnit | string => {
    const importer = unitNames.get(unit) ?? '';
    const unmapped = sourceUnitName(importer, path);
    const name = applyRemappings(rules, importer, unmapped);
    let found = [name, unmapped, aliases.get(path) ?? name].filter((key) => Object.hasOwn(sources, key)).slice(0, 1);
    if (found.length === 0) {
      byBaseName ??= groupByBaseName(names);
      const namesakes = byBaseName.get(segmentsFromEnd(name)[0] ?? '') ?? [];
      found = closestBySuffix(
        name,
        namesakes.filter((namesake) => namesake !== importer),
      );
    }
    const [first, second] = found;
    if (first === undefined) return 'no source has that name';
    if (second !== undefined) return `it could be "${first}" or "${second}"`;
    return load(first) ?? 'that source could not be read';
  };
  const userUnits = names.filter(isUsers).flatMap((name) => load(name) ?? []);
  return { ...link(userUnits, resolve, { compiler: exactCompiler(solc), problems }), settings };
}

function segmentsFromEnd(name: string): string[] {
  return name.split(/[/\\]/).reverse();
}

function groupByBaseName(names: string[]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const name of names) {
    const [baseName = ''] = segmentsFromEnd(name);
    const group = groups.get(baseName);
    if (group) group.push(name);
    else groups.set(baseName, [name]);
  }
  return groups;
}

/** Explorers drop folders and remappings, so the sources whose names end most like the import stand in for it. */
function closestBySuffix(name: string, namesakes: string[]): string[] {
  const wanted = segmentsFromEnd(name);
  const shared = namesakes.map((namesake) => {
    const segments = segmentsFromEnd(namesake);
    const differing = wanted.findIndex((segment, index) => segment !== segments[index]);
    return differing < 0 ? wanted.length : differing;
  });
  const most = Math.max(...shared);
  return namesakes.filter((_, index) => shared[index] === most);
}
