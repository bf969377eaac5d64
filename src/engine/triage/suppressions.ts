import type { SourceFinding, Warning } from '../../core/result.ts';
import type { Rule } from '../../rules/rule.ts';
import { headAt, membersAt } from '../../syntax/heads.ts';
import type { SourceUnit } from '../../syntax/tree.ts';
import { type Directive, directivesIn } from './directives.ts';

export type KnownRules = ReadonlyMap<string, Pick<Rule, 'replaces'>>;

type Placed = Pick<SourceFinding, 'rule' | 'file' | 'line' | 'column' | 'trace'>;

/** One name in a comment, and the lines that it covers. */
interface Suppression {
  directive: Directive;
  name: string;
  first: number;
  last: number;
  isUsed: boolean;
}

const FORMS = ['disable-next-line', 'disable-line', 'disable-start', 'disable-end', 'disable-file'];

/** The suppression comments of one file. */
export class FileSuppressions {
  private readonly faults: Warning[] = [];
  private readonly suppressions: Suppression[] = [];

  constructor(
    private readonly unit: SourceUnit,
    private readonly rules: KnownRules,
  ) {
    let open: Suppression[] = [];
    for (const directive of directivesIn(unit.file)) {
      const { tool, verb, rules: names } = directive;
      const { line } = unit.file.position(directive.offset);
      if (!FORMS.includes(verb)) {
        this.warn(directive, `"solassay-${verb}" is unknown; the forms are ${FORMS.join(', ')}`);
      } else if (verb === 'disable-end') {
        const isEnded = (range: Suppression) =>
          range.directive.tool === tool && (names.length === 0 || names.includes('all') || names.includes(range.name));
        if (!open.some(isEnded)) this.warn(directive, 'no solassay-disable-start above is ended by this comment');
        for (const range of open.filter(isEnded)) range.last = line;
        open = open.filter((range) => !isEnded(range));
      } else {
        const first = verb === 'disable-file' ? 1 : verb === 'disable-next-line' ? directive.nextLine : line;
        const last = verb.endsWith('line') ? first : Number.POSITIVE_INFINITY;
        const added = this.namesIn(directive).map((name) => ({ directive, name, first, last, isUsed: false }));
        this.suppressions.push(...added);
        if (verb === 'disable-start') open.push(...added);
      }
    }
    for (const directive of new Set(open.map((range) => range.directive)))
      this.warn(directive, 'no solassay-disable-end follows, so this covers the rest of the file');
  }

  /** Whether a comment hides a finding that lies in this file, or whose trace passes through it. */
  hides(finding: Placed): boolean {
    const named = this.suppressions.filter((suppression) => this.names(suppression, finding.rule));
    const covering = named.filter((suppression) => this.covers(suppression, finding));
    for (const suppression of covering) suppression.isUsed = true;
    return covering.length > 0;
  }

  /** Ask after every finding has been tried. Slither's comments may serve Slither alone, and get none. */
  get warnings(): Warning[] {
    const unused = this.suppressions
      .filter(({ directive, isUsed }) => directive.tool === 'solassay' && !isUsed)
      .map(({ directive, name }) => this.warning(directive, `the suppression of ${name} hides nothing`));
    return [...this.faults, ...unused].sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  }

  private namesIn(directive: Directive): string[] {
    if (directive.tool === 'slither') return directive.rules;
    if (directive.rules.length === 0) this.warn(directive, 'the suppression names no rule, and hides nothing');
    else if (directive.reason === '')
      this.warn(
        directive,
        'the suppression gives no reason; write its rules parted by commas, then " -- " and the reason',
      );
    return directive.rules.filter((name) => {
      const isKnown = name === 'all' ? directive.rules.length === 1 : this.rules.has(name);
      // A prefix marks a team's own rule, whose module not every run is given.
      const fault = name === 'all' ? 'must stand alone' : 'is no rule';
      if (!isKnown && !name.includes('/')) this.warn(directive, `the suppression names "${name}", which ${fault}`);
      return isKnown;
    });
  }

  private names({ directive, name }: Suppression, rule: string): boolean {
    if (directive.tool === 'solassay') return name === 'all' || name === rule;
    // What Slither cannot find, nobody has judged.
    const replaces = this.rules.get(rule)?.replaces ?? [];
    return replaces.some((id) => (name === 'all' ? id.startsWith('slither:') : id === `slither:${name}`));
  }

  private covers({ directive, first, last }: Suppression, finding: Placed): boolean {
    const { file } = this.unit;
    const isSlithers = directive.tool === 'slither';
    const isCovered = (line: number) => first <= line && line <= last;
    // Slither takes a comment at any element of a finding: its function, or a statement that it lists.
    if (isSlithers && finding.trace.some((step) => step.file === file.path && isCovered(step.line))) return true;
    if (finding.file !== file.path) return false;
    if (isCovered(finding.line)) return true;
    if (first !== last) return false;
    const offset = file.offset(finding);
    const lineOf = (at: number) => file.position(at).line;
    const member = membersAt(this.unit, offset).at(-1);
    if (isSlithers && member && isCovered(lineOf(member.start))) return true;
    // A formatter may wrap the statement, and so part the finding from the line that the comment names.
    const head = headAt(this.unit, offset);
    if (!head || first < lineOf(head.start)) return false;
    return first <= lineOf(head.isStatement ? head.end : offset);
  }

  private warning({ offset }: Directive, message: string): Warning {
    return { message, file: this.unit.file.path, ...this.unit.file.position(offset) };
  }

  private warn(directive: Directive, message: string): void {
    if (directive.tool === 'solassay') this.faults.push(this.warning(directive, message));
  }
}
