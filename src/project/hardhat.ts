export const HARDHAT_FILES = ['ts', 'js', 'cjs', 'mjs', 'cts', 'mts'].map((ending) => `hardhat.config.${ending}`);

export interface HardhatSettings {
  sources: string[];
  tests: string[];
  /** Undefined unless the configuration names exactly one version. */
  solc: string | undefined;
}

const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`/g;
const STRING_OR_COMMENT = new RegExp(`(${STRING.source})|//.*|/\\*[^]*?(?:\\*/|$)`, 'g');

/** The configuration is the analysed project's code, so it is never run: only its literal values are read. */
export function readHardhatSettings(text: string): HardhatSettings {
  const code = text.replace(STRING_OR_COMMENT, '$1');
  const paths = propertyValue(code, 'paths');
  const sources = strings(propertyValue(paths, 'sources'));
  const versions = new Set(
    strings(propertyValue(code.replace(paths, ''), 'solidity')).filter((value) => /^0\.\d+\.\d+$/.test(value)),
  );
  return {
    sources: sources.length > 0 ? sources : ['contracts'],
    tests: strings(propertyValue(paths, 'tests')),
    solc: versions.size === 1 ? [...versions][0] : undefined,
  };
}

/** The code of the first property called `key`, up to the comma or bracket that ends it. */
function propertyValue(code: string, key: string): string {
  const property = new RegExp(`\\b${key}["']?\\s*:`).exec(code);
  if (!property) return '';
  const rest = code.slice(property.index + property[0].length);
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(new RegExp(`${STRING.source}|[[\\]{}(),]`, 'g'))) {
    if ('[{('.includes(token)) depth += 1;
    else if (']})'.includes(token)) depth -= 1;
    if (depth < 0 || (depth === 0 && token === ',')) return rest.slice(0, index);
  }
  return rest;
}

function strings(code: string): string[] {
  return (code.match(STRING) ?? []).map((literal) => literal.slice(1, -1));
}
