import { resolve, sep } from 'node:path';
import {
  bySeverity,
  type CheckResult,
  type Finding,
  type Problem,
  SEVERITIES,
  type Severity,
  type SourceFinding,
  type Suppressed,
} from '../../core/result.ts';
import { type Configuration, Configurations, globMatcher, type Level } from '../../project/configuration.ts';
import { Disk, isInside, realPath } from '../../project/disk.ts';
import type { SourceSet } from '../../project/source-set.ts';
import { findingKey, type Origins } from '../../rules/findings.ts';
import type { Rule } from '../../rules/rule.ts';
import { distinct, withProblems } from '../results.ts';
import { acceptedSites, formatBaseline, readBaseline } from './baseline.ts';
import { mayHoldDirectives } from './directives.ts';
import { type Site, sitesOf } from './sites.ts';
import { FileSuppressions, type KnownRules } from './suppressions.ts';

export interface TriageOptions {
  cwd?: string;
  /** Whether findings of severity `info` are kept. They are not by default. */
  info?: boolean;
  /** False distrusts the project: its comments, its configuration files and the names of its test doubles. */
  suppress?: boolean;
  /** A configuration file to use in place of the project's own. */
  config?: string;
  /** A file of accepted findings, in place of the one that the configuration names. False uses none. */
  baseline?: string | false;
  /** Globs of files that are not reported on, relative to `cwd`. */
  exclude?: readonly string[];
  /** The only rules to report. */
  only?: readonly string[];
  /** Rules not to report. */
  skip?: readonly string[];
}

/** `path` is absolute, and undefined for code that is not on disk. */
type PlacedSite = Site & { path: string | undefined };

const isLower = (severity: Severity, than: Severity) => SEVERITIES.indexOf(severity) > SEVERITIES.indexOf(than);

/** Decides which findings of one run are shown, and how severe they are. It counts all that it hides. */
export class Triage {
  private readonly disk: Disk;
  private readonly rules: KnownRules;
  private readonly configurations: Configurations;
  private readonly chosen: Configuration | undefined;
  private readonly matchesExclude: (path: string) => boolean;
  /** Undefined stands for code that has no configuration. */
  private readonly used = new Set<Configuration | undefined>();
  private readonly excluded = new Set<string>();
  /** For each finding that is shown, its sites that nothing hides. */
  private readonly sites = new Map<Finding, PlacedSite[]>();
  private readonly hidden = { comments: new Set<string>(), rules: new Set<string>(), lowered: new Set<string>() };

  constructor(
    rules: readonly Pick<Rule, 'id' | 'replaces'>[],
    private readonly options: TriageOptions,
  ) {
    const { cwd = process.cwd(), config, exclude = [] } = options;
    this.disk = new Disk(realPath(cwd) ?? resolve(cwd));
    this.rules = new Map(rules.map((rule) => [rule.id, rule]));
    this.configurations = new Configurations(this.disk, [...this.rules.keys()]);
    const chosen = config === undefined ? undefined : resolve(this.disk.cwd, config);
    this.chosen = chosen === undefined ? undefined : this.configurations.read(realPath(chosen) ?? chosen);
    // A shell on Windows completes a path with backslashes, which in a glob are escapes.
    this.matchesExclude = globMatcher(
      this.disk.cwd,
      exclude.map((glob) => glob.replaceAll(sep, '/')),
    );
  }

  /** For `loadTargets`: whether the file at an absolute path is left out. */
  readonly isExcluded = (path: string): boolean => {
    const isLeftOut = this.matchesExclude(path) || (this.configurationAt(path)?.excludes(path) ?? false);
    if (isLeftOut) this.excluded.add(path);
    return isLeftOut;
  };

  /** Whether these sources must be analysed with `info`: a comment may name such a finding, and a setting raise it. */
  needsInfo(sources: SourceSet): boolean {
    return [...sources.userUnits].some(
      ({ file }) =>
        this.configurationAt(this.pathOf(sources, file.path))?.needsInfo ||
        (sources.isOwn && file.text.includes('solassay-')),
    );
  }

  /** Applies comments and rule levels to the result for one set of sources. */
  apply(sources: SourceSet, result: CheckResult, origins: Origins): CheckResult {
    for (const file of result.files.length > 0 ? result.files : [undefined])
      this.used.add(this.configurationAt(this.pathOf(sources, file)));
    const comments = this.commentsIn(sources);
    const isCommentedOut = (finding: Finding) => {
      if (finding.pc !== undefined || comments.size === 0) return false;
      const files = new Set([finding, ...finding.trace].map(({ file }) => file));
      return [...files].filter((file) => comments.get(file)?.hides(finding)).length > 0;
    };
    const showsInfo = this.options.info || this.failOn === 'info';
    const isShown = (level: Level): level is Severity => level !== 'off' && (level !== 'info' || showsInfo);

    const findings = result.findings.flatMap((finding) => {
      const key = findingKey(finding);
      let isCommented = false;
      const sites = sitesOf(finding, origins).flatMap((site): PlacedSite | never[] => {
        const path = this.pathOf(sources, site.finding.file);
        const level = this.levelOf(site.finding, path);
        if (isCommentedOut(site.finding)) isCommented ||= isShown(site.finding.severity) || isShown(level);
        else if (isShown(level)) {
          if (isLower(level, site.finding.severity)) this.hidden.lowered.add(key);
          return { ...site, path, finding: { ...site.finding, severity: level } };
        }
        return [];
      });
      if (isCommented) this.hidden.comments.add(key);
      else if (sites.length === 0 && isShown(finding.severity)) this.hidden.rules.add(key);
      return this.show(sites);
    });
    findings.sort(bySeverity);
    // A run without `--deep` still needs the comment on a finding that this one refuted.
    for (const refuted of result.deep?.refuted ?? []) isCommentedOut(refuted);
    const warnings = [...(result.warnings ?? []), ...[...comments.values()].flatMap((file) => file.warnings)];
    return { ...result, findings, ...(warnings.length > 0 && { warnings }) };
  }

  /** Tells whether a comment or the configuration turns a rule off at a place in these sources. */
  silencerFor(sources: SourceSet): (rule: string, place: Pick<SourceFinding, 'file' | 'line' | 'column'>) => boolean {
    const comments = this.commentsIn(sources);
    const levels = new Map(
      [...sources.userUnits].map(({ file }) => {
        const path = this.pathOf(sources, file.path);
        const configuration = this.configurationAt(path);
        return [file.path, (rule: string) => configuration?.levelOf(rule, path)];
      }),
    );
    return (rule, place) =>
      levels.get(place.file)?.(rule) === 'off' ||
      (comments.get(place.file)?.hides({ rule, ...place, trace: [] }) ?? false);
  }

  /** The faults of the configuration files that have been read. */
  get problems(): Problem[] {
    return this.configurations.problems;
  }

  /** Applies baselines to the result of the whole run, and adds the counts and the faults of the settings. */
  finish(result: CheckResult): CheckResult {
    const { only = [], skip = [] } = this.options;
    const problems: Problem[] = [...only, ...skip]
      .filter((id) => !this.rules.has(id))
      .map((id) => ({ kind: 'configuration', message: `there is no rule "${id}"; \`solassay rules\` lists them` }));
    const sites = this.sitesIn(result);
    const open = new Set<Site>(sites);
    for (const [path, folders] of this.baselines) {
      const entries = readBaseline(this.disk, path);
      const isCovered = (site: PlacedSite) =>
        folders.some((folder) => folder === undefined || (site.path !== undefined && isInside(folder, site.path)));
      if (!Array.isArray(entries)) problems.push(entries);
      else for (const site of acceptedSites(sites.filter(isCovered), entries, result.files)) open.delete(site);
    }
    const findings = result.findings
      .flatMap((finding) => this.show(this.sitesIn({ findings: [finding] }).filter((site) => open.has(site))))
      .sort(bySeverity);
    const suppressed: Suppressed = {
      comments: this.hidden.comments.size,
      rules: this.hidden.rules.size,
      baseline: result.findings.length - findings.length,
      lowered: this.hidden.lowered.size,
      files: this.excluded.size,
    };
    return withProblems({ ...result, findings, suppressed }, distinct([...this.configurations.problems, ...problems]));
  }

  /** The text of a baseline that accepts what `finish` has left. */
  baselineOf(result: CheckResult): string {
    return formatBaseline(this.sitesIn(result));
  }

  /** The strictest that any part of the run asks for. Ask after `apply`. */
  get failOn(): Severity | 'none' {
    const asked = [...this.used].map((configuration) => configuration?.settings.failOn ?? 'medium');
    return SEVERITIES.findLast((severity) => asked.includes(severity)) ?? asked[0] ?? 'medium';
  }

  /** The absolute paths of the files that steer the run. */
  get inputs(): string[] {
    return [...this.configurations.files, ...this.baselines.keys()];
  }

  /** Each with the folders in which it counts. Undefined stands for all code: only the user can ask for that. */
  private get baselines(): Map<string, (string | undefined)[]> {
    const { baseline } = this.options;
    if (baseline !== undefined)
      return new Map(baseline === false ? [] : [[resolve(this.disk.cwd, baseline), [undefined]]]);
    const named = new Map<string, (string | undefined)[]>();
    for (const configuration of this.used) {
      if (configuration?.baseline === undefined) continue;
      const folder = configuration === this.chosen ? undefined : configuration.folder;
      named.set(configuration.baseline, [...(named.get(configuration.baseline) ?? []), folder]);
    }
    return named;
  }

  /** A finding is shown at the first of its sites that are left. */
  private show(sites: PlacedSite[]): Finding[] {
    const [first] = sites;
    if (first) this.sites.set(first.finding, sites);
    return first ? [first.finding] : [];
  }

  private sitesIn({ findings }: Pick<CheckResult, 'findings'>): PlacedSite[] {
    return findings.flatMap((finding) => this.sites.get(finding) ?? []);
  }

  private commentsIn(sources: SourceSet): Map<string, FileSuppressions> {
    const units = sources.isOwn ? [...sources.userUnits].filter(({ file }) => mayHoldDirectives(file)) : [];
    return new Map(units.map((unit) => [unit.file.path, new FileSuppressions(unit, this.rules)]));
  }

  private levelOf({ rule, severity }: Finding, path: string | undefined): Level {
    const { only, skip } = this.options;
    if (skip?.includes(rule) || (only && !only.includes(rule))) return 'off';
    const level = this.configurationAt(path)?.levelOf(rule, path) ?? severity;
    return only && level === 'off' ? severity : level;
  }

  /** The names in a record or an explorer's answer are no places on disk. */
  private pathOf({ isOnDisk }: SourceSet, file: string | undefined): string | undefined {
    return isOnDisk && file !== undefined ? resolve(this.disk.cwd, file) : undefined;
  }

  private configurationAt(path: string | undefined): Configuration | undefined {
    const { config, suppress = true } = this.options;
    if (config !== undefined) return this.chosen;
    return suppress && path !== undefined ? this.configurations.above(path) : undefined;
  }
}
