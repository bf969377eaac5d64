import type { Problem } from '../core/result.ts';

export interface Remapping {
  context: string;
  prefix: string;
  target: string;
}

/** Reads lines of the form `context:prefix=target`. Each other line, unless blank or a comment, adds a problem. */
export function parseRemappings(lines: readonly string[], problems: Problem[], file?: string): Remapping[] {
  return lines.flatMap((line) => {
    const text = line.trim();
    if (text === '' || text.startsWith('#')) return [];
    const [, context = '', prefix, target = ''] = /^(?:([^:=]*):)?([^=]+)=(.*)$/s.exec(text) ?? [];
    if (prefix !== undefined) return [{ context, prefix, target }];
    problems.push({ kind: 'configuration', message: `the remapping "${text}" is not of the form prefix=target`, file });
    return [];
  });
}

/** As solc does: one remapping applies, chosen by longest context, then longest prefix, then last listed. */
export function applyRemappings(remappings: readonly Remapping[], importer: string, name: string): string {
  let best: Remapping | undefined;
  for (const remapping of remappings) {
    if (!name.startsWith(remapping.prefix) || !importer.startsWith(remapping.context)) continue;
    const lead = best
      ? remapping.context.length - best.context.length || remapping.prefix.length - best.prefix.length
      : 0;
    if (lead >= 0) best = remapping;
  }
  return best ? best.target + name.slice(best.prefix.length) : name;
}

export function isRelativeImport(path: string): boolean {
  return path.startsWith('./') || path.startsWith('../');
}

/** The name that solc gives an import before remapping. It leaves the importer's own name unnormalised. */
export function sourceUnitName(importer: string, path: string): string {
  if (!isRelativeImport(path)) return path;
  const segments = importer.split('/').slice(0, -1);
  for (const segment of path.split('/')) {
    if (segment === '..') segments.pop();
    else if (segment !== '.' && segment !== '') segments.push(segment);
  }
  return segments.join('/');
}
