import { writeFileSync } from 'node:fs';
import { describeError, InputError } from '../core/errors.ts';
import { refuseToOverwrite } from '../engine/output-file.ts';

/** Writes a command's result to the file `out`, never over one of `inputs`, or else to standard output. */
export function writeOutput(text: string, out: string | undefined, inputs: Iterable<string>): void {
  if (out === undefined) {
    process.stdout.write(text);
    return;
  }
  if (out.endsWith('.sol')) throw new InputError(`the output ${out} is named like a source file; choose another name`);
  refuseToOverwrite(out, inputs);
  try {
    writeFileSync(out, text);
  } catch (error) {
    throw new InputError(`cannot write ${out}: ${describeError(error)}`, { cause: error });
  }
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
