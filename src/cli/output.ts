import { fstatSync, writeFileSync } from 'node:fs';
import { Writable } from 'node:stream';
import { failingAs, InputError } from '../core/errors.ts';
import { replaceFile } from '../core/replace-files.ts';
import { refuseToOverwrite, requireWritable } from '../engine/output-file.ts';

const STANDARD_OUTPUT = 1;

/** Throws if the result could not go to `out`. A command that runs long, or changes files, asks before it starts. */
export function checkOutput(out: string | undefined, inputs: Iterable<string>): void {
  if (out === undefined) return;
  if (out.toLowerCase().endsWith('.sol'))
    throw new InputError(`the output ${out} is named like a source file; choose another name`);
  refuseToOverwrite(out, inputs);
  requireWritable(out);
}

/** Writes a command's result to the file `out`, never over one of `inputs`, or else to standard output. */
export function writeOutput(text: string, out?: string, inputs: Iterable<string> = []): void {
  checkOutput(out, inputs);
  failingAs(`cannot write ${out ?? 'the result'}`, () => {
    if (out !== undefined) replaceFile(out, text);
    else if (isRedirected()) writeFileSync(STANDARD_OUTPUT, text);
    else process.stdout.write(text);
  });
}

/** For results that come bit by bit. */
export function standardOutput(): Writable {
  if (!isRedirected()) return process.stdout;
  // Nobody ends this stream or waits for it, so each write must succeed or fail at once.
  return new Writable({
    decodeStrings: false,
    write(text: string, _, done) {
      try {
        writeOutput(text);
      } catch (error) {
        return done(error as Error);
      }
      done();
    },
  });
}

/** On a file, `process.stdout` drops without a word what a disk that fills up no longer takes. */
function isRedirected(): boolean {
  return fstatSync(STANDARD_OUTPUT).isFile();
}

/** Follows the NO_COLOR and FORCE_COLOR conventions. A file never gets colour. */
export function wantsColour(out: string | undefined): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (out !== undefined || NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== '0' : process.stdout.isTTY === true && TERM !== 'dumb';
}

export function isClosedPipe(error: unknown): boolean {
  return error instanceof Error && 'code' in error && error.code === 'EPIPE';
}
