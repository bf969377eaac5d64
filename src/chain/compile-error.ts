import { InputError } from '../core/errors.ts';
import type { Problem } from '../core/result.ts';
import type { SourceSpan } from './artifact.ts';

export interface CompilerMessage {
  /** Such as `TypeError`. */
  type: string;
  message: string;
  span: SourceSpan | undefined;
  /** Other places that the message speaks of, such as an earlier declaration. */
  related: SourceSpan[];
}

/** The compiler refused the sources. */
export class CompileError extends InputError {
  readonly problems: Problem[];

  constructor(
    readonly messages: readonly CompilerMessage[],
    version: string,
  ) {
    const problems = messages.map(({ type, message, span }): Problem => {
      const text = `solc ${version}: ${type}: ${message}`;
      return span?.file.problem('compile', span.start, text) ?? { kind: 'compile', message: text };
    });
    super(problems.map(({ file, line, message }) => (file ? `${file}:${line}: ${message}` : message)).join('\n'));
    this.problems = problems;
  }
}

/** The compiler could not be had, or gave no answer. Nothing is known of the sources. */
export class CompilerUnavailableError extends InputError {}
