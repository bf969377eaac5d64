import { InputError } from '../core/errors.ts';

const LIBRARY_PLACEHOLDER = /__.{36}__/g;

/** Bytecode as bare lower-case digits, with zero for each unlinked library. Undefined when there is no code. */
export function readHex(text: string, what: string): string | undefined {
  const digits = text.replace(/\s+/g, '').replace(/^0x/i, '').replace(LIBRARY_PLACEHOLDER, '0'.repeat(40));
  const stray = /[^0-9a-f]/i.exec(digits);
  if (stray) throw new InputError(`${what} is not hex: ${JSON.stringify(stray[0])} stands at digit ${stray.index + 1}`);
  if (digits.length % 2 !== 0) throw new InputError(`${what} has an odd number of hex digits, so it is cut short`);
  return digits.toLowerCase() || undefined;
}
