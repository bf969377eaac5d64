/** The user's request cannot be carried out. Its message is shown as it is. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** What was thrown, in words. Node's system errors lose their code, call and path, which the caller words better. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return ('syscall' in error && /^E[A-Z]+: ([^,]+)/.exec(error.message)?.[1]) || error.message;
}

/** For a failure that is contained. The stack can run out a little before the limit on nesting, which is no fault. */
export function faultOf(error: unknown): { kind: 'limit' | 'internal'; cause: string } {
  return error instanceof RangeError && error.message.includes('call stack')
    ? { kind: 'limit', cause: 'it is nested too deeply' }
    : { kind: 'internal', cause: describeError(error) };
}

/** Whatever `step` throws becomes an `InputError` that starts with `failure`, such as "cannot read a.txt". */
export function failingAs<Result>(failure: string, step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    throw new InputError(`${failure}: ${describeError(error)}`, { cause: error });
  }
}

/** Undefined if `step` throws, for where the cause does not matter. */
export function attempt<Result>(step: () => Result): Result | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
