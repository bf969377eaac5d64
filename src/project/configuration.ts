import { dirname, join } from 'node:path';
import picomatch from 'picomatch';
import { parse as parseToml, TomlError } from 'smol-toml';
import { describeError } from '../core/errors.ts';
import type { Problem, Severity } from '../core/result.ts';
import { configurationSchema, type Settings } from './configuration-schema.ts';
import { type Disk, isInside, portablePath, realPath, resolveNamed } from './disk.ts';
import { CONFIGURATION_LIMIT, enclosingFolders } from './project.ts';

export const CONFIGURATION_FILES = ['solassay.toml', 'solassay.json'];

export type Level = Severity | 'off';

/** Tests absolute paths. A glob that matches a folder matches all that is in it. */
export function globMatcher(folder: string, globs: readonly string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const trimmed = globs.map((glob) => glob.replace(/(?<=.)\/+$/, ''));
  const matches = picomatch(
    trimmed.flatMap((glob) => (glob === '.' ? '**' : [glob, `${glob}/**`])),
    { dot: true, nonegate: true },
  );
  return (path) => matches(portablePath(folder, path));
}

/** One configuration file. Its methods take absolute paths. */
export class Configuration {
  readonly baseline: string | undefined;
  /** Whether findings of severity `info` matter: it may raise one, or fail on one. */
  readonly needsInfo: boolean;
  readonly excludes: (path: string) => boolean;
  private readonly overrides: { matches: (path: string) => boolean; levels: Map<string, Level | undefined> }[];
  private readonly levels: Map<string, Level | undefined>;

  constructor(
    readonly folder: string,
    readonly settings: Settings,
  ) {
    const { baseline, include, exclude = [], rules = {}, overrides = [] } = settings;
    const isIncluded = include ? globMatcher(folder, include) : () => true;
    const isExcluded = globMatcher(folder, exclude);
    this.baseline = baseline && resolveNamed(folder, baseline);
    this.excludes = (path) => isExcluded(path) || !isIncluded(path);
    const levels = [rules, ...overrides.map((override) => override.rules)].flatMap(Object.values);
    this.needsInfo = settings.failOn === 'info' || levels.some((level) => level !== 'off');
    this.levels = new Map(Object.entries(rules));
    this.overrides = overrides.map(({ paths, rules }) => ({
      matches: globMatcher(folder, paths),
      levels: new Map(Object.entries(rules)),
    }));
  }

  /** Undefined leaves a finding as its rule rated it. Code that is not on disk has no `path`. */
  levelOf(rule: string, path: string | undefined): Level | undefined {
    const override = this.overrides.findLast(({ levels, matches }) => levels.has(rule) && path && matches(path));
    return (override?.levels ?? this.levels).get(rule);
  }
}

/** Finds and reads the configuration files of one run. A file with a fault is a problem, and none of it applies. */
export class Configurations {
  readonly problems: Problem[] = [];
  private readonly byFolder = new Map<string, Configuration | undefined>();
  private readonly byFile = new Map<string, Configuration | undefined>();

  constructor(
    private readonly disk: Disk,
    private readonly ruleIds: readonly string[],
  ) {}

  get files(): string[] {
    return [...this.byFile.keys()];
  }

  /** The nearest one above a source file, within its repository. */
  above(path: string): Configuration | undefined {
    const start = dirname(path);
    if (!this.byFolder.has(start)) this.byFolder.set(start, this.search(start));
    return this.byFolder.get(start);
  }

  read(path: string): Configuration | undefined {
    if (!this.byFile.has(path)) {
      const settings = this.settingsIn(path);
      this.byFile.set(path, settings && new Configuration(dirname(path), settings));
    }
    return this.byFile.get(path);
  }

  private search(start: string): Configuration | undefined {
    const folders = enclosingFolders(this.disk, start);
    for (const folder of folders) {
      const [name, second] = CONFIGURATION_FILES.filter((name) => this.disk.find(folder, name));
      if (name === undefined) continue;
      const path = join(folder, name);
      if (second !== undefined) return this.refuse(path, `${second} lies beside it; keep one of the two`);
      const root = folders.at(-1) ?? folder;
      if (!isInside(root, realPath(path) ?? path))
        return this.refuse(path, 'not read, because it lies outside the project');
      const found = this.read(path);
      const baseline = found?.baseline;
      if (baseline === undefined || isInside(root, realPath(baseline) ?? baseline)) return found;
      return this.refuse(path, '"baseline" lies outside the project; name such a file with --baseline');
    }
    return undefined;
  }

  private refuse(path: string, message: string, place?: Pick<Problem, 'line' | 'column'>): undefined {
    this.problems.push({ ...this.disk.problem('configuration', path, message), ...place });
  }

  private settingsIn(path: string): Settings | undefined {
    const text = this.disk.read(path, CONFIGURATION_LIMIT);
    if (typeof text !== 'string') return this.refuse(path, text.message);
    let value: unknown;
    try {
      value = path.endsWith('.json') ? JSON.parse(text) : parseToml(text);
    } catch (error) {
      if (!(error instanceof TomlError)) return this.refuse(path, `not valid JSON: ${describeError(error)}`);
      return this.refuse(path, error.message.split('\n')[0] ?? '', { line: error.line, column: error.column });
    }
    const schema = configurationSchema(this.ruleIds);
    const parsed = schema.safeParse(value);
    for (const issue of parsed.error?.issues ?? []) {
      const key = (...more: string[]) => `"${[...issue.path, ...more].join('.')}"`;
      if (issue.code === 'unrecognized_keys') {
        const known = issue.path.length === 0 ? `; the keys are ${Object.keys(schema.shape).slice(1).join(', ')}` : '';
        for (const name of issue.keys) this.refuse(path, `unknown key ${key(name)}${known}`);
      } else if (issue.code === 'invalid_key') this.refuse(path, `${key()} is no rule; \`solassay rules\` lists them`);
      else this.refuse(path, `${key()}: ${issue.message}`);
    }
    return parsed.data;
  }
}
