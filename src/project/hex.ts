import { BytecodeError, decodeBytecode } from '../bytecode/hex.ts';
import { InputError } from '../core/errors.ts';

/** Bytecode as bare hex digits. Undefined for `0x`, which is how nodes and compilers say that there is no code. */
export function readHex(text: string): string | undefined {
  if (/^(?:0x)?$/i.test(text.trim())) return undefined;
  try {
    return Buffer.from(decodeBytecode(text)).toString('hex');
  } catch (error) {
    throw error instanceof BytecodeError ? new InputError(error.message, { cause: error }) : error;
  }
}
