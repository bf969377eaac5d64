import { LIMITS } from '../core/limits.ts';
import type { Problem } from '../core/result.ts';
import type { SourceUnit } from '../syntax/tree.ts';
import { emptySourceSet, exactCompiler, isUnit, link, parseSource, tooManyFiles } from './link.ts';
import { applyRemappings, parseRemapping, type Remapping, sourceUnitName } from './remappings.ts';
import type { SourceSet } from './source-set.ts';

export interface RecordSources {
  /** Text by source name. The names are never places on disk. */
  sources: Readonly<Record<string, string>>;
  /** `context:prefix=target`, as solc takes them. */
  remappings?: readonly string[];
  solc?: string;
}

/** Parses sources held in memory. Every one of them is the user's. */
export function loadRecordSources({ sources, remappings = [], solc }: RecordSources): SourceSet {
  const entries = Object.entries(sources);
  if (entries.length > LIMITS.files) return emptySourceSet([tooManyFiles()]);

  const problems: Problem[] = [];
  const units = new Map<string, SourceUnit>();
  for (const [name, text] of entries.sort(([a], [b]) => (a < b ? -1 : 1))) {
    const unit = parseSource(name, text);
    if (isUnit(unit)) units.set(name, unit);
    else problems.push(unit);
  }

  const rules: Remapping[] = [];
  const aliases = new Map<string, string>();
  for (const text of remappings) {
    const rule = parseRemapping(text);
    if (rule) {
      rules.push(rule);
      aliases.set(text.slice(0, text.indexOf('=')), rule.target);
    } else if (text.trim()) {
      problems.push({ kind: 'configuration', message: `the remapping "${text}" is not of the form prefix=target` });
    }
  }

  let byBaseName: Map<string, SourceUnit[]> | undefined;
  const resolve = (importer: SourceUnit, path: string): SourceUnit | string => {
    const unmapped = sourceUnitName(importer.file.path, path);
    const name = applyRemappings(rules, importer.file.path, unmapped);
    // solc never sees a relative path or a URL as a prefix, but archives remap those as whole strings.
    const exact = units.get(name) ?? units.get(unmapped) ?? units.get(aliases.get(path) ?? name);
    if (exact) return exact;
    if (Object.hasOwn(sources, name)) return 'that source could not be read';
    byBaseName ??= groupByBaseName(units.values());
    const namesakes = byBaseName.get(segmentsFromEnd(name)[0] ?? '') ?? [];
    return closestBySuffix(
      name,
      namesakes.filter((unit) => unit !== importer),
    );
  };
  return link([...units.values()], resolve, { compiler: exactCompiler(solc), problems });
}

function segmentsFromEnd(name: string): string[] {
  return name.split(/[/\\]/).reverse();
}

function groupByBaseName(units: Iterable<SourceUnit>): Map<string, SourceUnit[]> {
  const groups = new Map<string, SourceUnit[]>();
  for (const unit of units) {
    const [baseName = ''] = segmentsFromEnd(unit.file.path);
    const group = groups.get(baseName);
    if (group) group.push(unit);
    else groups.set(baseName, [unit]);
  }
  return groups;
}

/** Explorers drop folders and remappings, so the source whose name ends most like the import stands in for it. */
function closestBySuffix(name: string, namesakes: SourceUnit[]): SourceUnit | string {
  const wanted = segmentsFromEnd(name);
  const [best, next] = namesakes
    .map((unit) => {
      const segments = segmentsFromEnd(unit.file.path);
      const differing = wanted.findIndex((segment, index) => segment !== segments[index]);
      return { unit, shared: differing < 0 ? wanted.length : differing };
    })
    .sort((a, b) => b.shared - a.shared);
  if (!best) return 'no source has that name';
  if (next?.shared !== best.shared) return best.unit;
  return `it could be "${best.unit.file.path}" or "${next.unit.file.path}"`;
}
