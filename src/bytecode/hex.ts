/** Text that is not bytecode. The message names the cause and its place. */
export class BytecodeError extends Error {
  override name = 'BytecodeError';
}

/** Where an unlinked library's address goes: `__$hash$__`, or `__path:Name___` before Solidity 0.5. */
const LIBRARY_PLACEHOLDER = /__.{36}__/g;

/** Decodes hex bytecode, with or without `0x`. White space is ignored, and unlinked library addresses become zeros. */
export function decodeBytecode(text: string): Uint8Array {
  // Every replacement keeps the length, so that an error's position is one in the user's text.
  const linked = text
    .replace(/^\s*0x/i, (prefix) => ' '.repeat(prefix.length))
    .replace(LIBRARY_PLACEHOLDER, '0'.repeat(40));
  const stray = /[^\s0-9a-fA-F]/u.exec(linked);
  if (stray) {
    throw new BytecodeError(`bytecode is not hex: ${JSON.stringify(stray[0])} at character ${stray.index + 1}`);
  }
  const digits = linked.replace(/\s+/g, '');
  if (digits.length === 0) throw new BytecodeError('bytecode is empty');
  if (digits.length % 2 === 1) {
    throw new BytecodeError(`bytecode has an odd number of hex digits (${digits.length}): it may be cut short`);
  }
  const bytes = new Uint8Array(digits.length / 2);
  Buffer.from(bytes.buffer).write(digits, 'hex');
  return bytes;
}
