import { LIMITS } from '../core/limits.ts';
import type { Problem } from '../core/result.ts';
import { tokenize } from './tokenize.ts';
import { isName, spelling, Token } from './tokens.ts';
import type { ContractDefinition, SourceUnit } from './tree.ts';

/** Thrown, once the problem is recorded, to reach the nearest place that can resume. Valid code never throws. */
export const SYNTAX_ERROR = Symbol('syntax error');
export const TOO_DEEP = Symbol('too deep');

const MOST_PROBLEMS = 20;
/** Past this the text is not Solidity, and recovering further only costs time. */
const MOST_ERRORS = 1000;
const LONGEST_QUOTE = 40;
/** In tokens. Without a bound, brackets that never close would take quadratic time. */
const LONGEST_LOOKAHEAD = 10_000;

/** The place in the tokens, and what the parsing functions share. */
export class Cursor {
  readonly text: string;
  readonly kinds: Uint8Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  private readonly words: string[];
  readonly count: number;
  /** How many stray `}` are still to be found. */
  surplusBraces: number;
  index = 0;
  kind: Token;
  ids = 0;
  depth = 0;
  /** The greatest depth within the current operand. Each suffix pushes all that came before it one level down. */
  peak = 0;
  container: ContractDefinition | undefined = undefined;
  inModifier = false;
  /** Whether the current function is known to lack a `}`. */
  unclosed = false;
  /** The first token of the current member, and the count of errors before it. */
  memberIndex = 0;
  errorsBeforeMember = 0;
  /** Counts those that were not reported too. */
  errors = 0;
  /** From an error until something parses again, further errors are only its echoes. */
  recovering = false;
  /** The newest minor version, as in 0.x, that the last `pragma solidity` allows. */
  newestMinor = 9;

  constructor(readonly unit: SourceUnit) {
    this.text = unit.file.text;
    const tokens = tokenize(this.text);
    this.kinds = tokens.kinds;
    this.starts = tokens.starts;
    this.ends = tokens.ends;
    this.words = tokens.words;
    this.count = tokens.count;
    this.surplusBraces = tokens.surplusBraces;
    this.kind = this.kindAt(0);
  }

  start(): number {
    return this.starts[this.index] ?? 0;
  }

  /** Where the last token taken ends. */
  end(): number {
    return this.ends[this.index - 1] ?? 0;
  }

  at(kind: Token): boolean {
    return this.kind === kind;
  }

  kindAt(index: number): Token {
    return this.kinds[index] ?? Token.End;
  }

  peek(distance = 1): Token {
    return this.kinds[this.index + distance] ?? Token.End;
  }

  advance(): void {
    this.kind = this.kinds[++this.index] ?? Token.End;
  }

  seek(index: number): void {
    this.index = this.errors > MOST_ERRORS ? this.count : Math.min(index, this.count);
    this.kind = this.kindAt(this.index);
  }

  accept(kind: Token): boolean {
    if (this.kind !== kind) return false;
    this.kind = this.kinds[++this.index] ?? Token.End;
    return true;
  }

  expect(kind: Token): void {
    if (this.kind !== kind) this.fail(`'${spelling(kind)}'`);
    this.kind = this.kinds[++this.index] ?? Token.End;
  }

  /** Ends a list whose items are separated by commas. */
  close(kind: Token): void {
    if (!this.accept(kind)) this.fail(`',' or '${spelling(kind)}'`);
  }

  /** One that is missing at the end of a line is reported, and costs neither this statement nor the next. */
  semicolon(): void {
    if (this.accept(Token.Semicolon)) return;
    if (!this.at(Token.CloseBrace) && !this.startsLine(this.index)) this.fail("';'");
    this.report('syntax', this.end(), `Expected ';' but found ${this.found()}`);
  }

  tokenText(): string {
    return this.text.slice(this.starts[this.index], this.ends[this.index]);
  }

  take(): string {
    const index = this.index++;
    this.kind = this.kinds[index + 1] ?? Token.End;
    return this.text.slice(this.starts[index], this.ends[index]);
  }

  takeWord(): string {
    const index = this.index++;
    this.kind = this.kinds[index + 1] ?? Token.End;
    return this.words[index] ?? '';
  }

  name(): string {
    if (!isName(this.kind)) this.fail('a name');
    return this.takeWord();
  }

  startsLine(index: number): boolean {
    return this.text.slice(this.ends[index - 1] ?? 0, this.starts[index]).includes('\n');
  }

  /** The index after the bracket that closes the one at `index`. That of the end, if none does within `reach`. */
  afterGroup(index: number, open: Token, close: Token, reach = LONGEST_LOOKAHEAD): number {
    let at = index + 1;
    for (let depth = 1; depth > 0; at++) {
      const kind = this.kindAt(at);
      if (kind === Token.Semicolon || kind === Token.End || at > index + reach) return this.count;
      if (kind === open) depth++;
      else if (kind === close) depth--;
    }
    return at;
  }

  descend(): void {
    if (++this.depth > this.peak) this.deepen();
  }

  deepen(): void {
    // The outermost statement and its expression are not nested in anything.
    if (++this.peak <= LIMITS.nesting + 2) return;
    this.report('limit', this.start(), `Code is nested deeper than the limit of ${LIMITS.nesting} levels`);
    throw TOO_DEEP;
  }

  fail(expected: string): never {
    this.complain(expected);
    throw SYNTAX_ERROR;
  }

  complain(expected: string): void {
    let message = `Expected ${expected} but found ${this.found()}`;
    if (this.at(Token.OpenComment)) message = "Expected '*/' to close this comment but found the end of the file";
    if (this.at(Token.OpenString)) message = 'Expected a quote to close this string but found the end of the line';
    this.report('syntax', this.at(Token.End) ? this.end() : this.start(), message);
  }

  private report(kind: Problem['kind'], offset: number, message: string): void {
    const { problems, file } = this.unit;
    const echo = this.recovering;
    this.recovering = true;
    if (++this.errors === MOST_ERRORS + 1) {
      problems.push(file.problem('limit', offset, `The rest of the file was not read, after ${MOST_ERRORS} errors`));
      this.seek(this.count);
    }
    if (echo || problems.length > MOST_PROBLEMS || this.errors > MOST_ERRORS) return;
    const more = `More errors follow: only the first ${MOST_PROBLEMS} of a file are listed`;
    problems.push(file.problem(kind, offset, problems.length < MOST_PROBLEMS ? message : more));
  }

  private found(): string {
    if (this.at(Token.End)) return 'the end of the file';
    const text = this.tokenText();
    if (this.at(Token.Invalid) && !/^[!-~]/.test(text)) {
      return `the character U+${(text.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
    }
    const shown = text.slice(0, LONGEST_QUOTE).replace(/[^ -~]/g, '?');
    return `'${shown}${text.length > LONGEST_QUOTE ? '...' : ''}'`;
  }
}
