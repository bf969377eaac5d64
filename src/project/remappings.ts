export interface Remapping {
  context: string;
  prefix: string;
  target: string;
}

/** Reads `context:prefix=target`. Undefined when the text is not of that form. */
export function parseRemapping(text: string): Remapping | undefined {
  const [, context = '', prefix, target = ''] = /^(?:([^:=]*):)?([^=]+)=(.*)$/s.exec(text.trim()) ?? [];
  return prefix === undefined ? undefined : { context, prefix, target };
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
