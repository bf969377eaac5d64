import { CODECOPY, fallsThrough, immediateSize, JUMPDEST } from '../bytecode/opcodes.ts';
import type { Artifact, Code, SourceSpan } from './artifact.ts';

/** Instructions from one source that run straight through, or a stretch of data. */
interface Piece {
  /** Undefined for generated code and data. */
  span: SourceSpan | undefined;
  size: number;
  /** Where it falls through to, and each constant that may be a place in the code. */
  references: number[];
}

/**
 * The bytes that each span puts in an artifact's runtime code, or in its creation code beside the runtime code that
 * this carries. Generated helpers and data are shared equally among the spans that refer to them, so figures may be
 * fractions. What no span refers to, such as the dispatcher and metadata, is charged to `artifact.span`.
 */
export function bytesBySpan(artifact: Artifact, part: 'runtime' | 'creation'): Map<SourceSpan, number> {
  const code = artifact[part];
  const carried = part === 'creation' ? artifact.runtime.bytes.length : 0;
  const carriedAt = carried > 0 ? Buffer.from(code.bytes).indexOf(artifact.runtime.bytes, code.dataStart) : -1;
  const pieces = splitPieces(code, artifact.span, carriedAt, carried);

  const totals = new Map<SourceSpan, number>();
  let rest = code.bytes.length - carried;
  const charge = (span: SourceSpan, size: number) => {
    totals.set(span, (totals.get(span) ?? 0) + size);
    rest -= size;
  };
  // Nothing jumps back into the dispatcher, so a constant that points there is only a number.
  const dispatcherEnd = [...pieces].find(([, { span }]) => span)?.[0] ?? 0;
  const users = new Map<Piece, Set<SourceSpan>>();
  for (const { span, size, references } of pieces.values()) {
    if (!span) continue;
    charge(span, size);
    const pending = [...references];
    for (const place of pending) {
      const helper = pieces.get(place);
      if (!helper || helper.span || place < dispatcherEnd || users.get(helper)?.has(span)) continue;
      users.set(helper, (users.get(helper) ?? new Set<SourceSpan>()).add(span));
      pending.push(...helper.references);
    }
  }
  for (const [{ size }, spans] of users) for (const span of spans) charge(span, size / spans.size);
  charge(artifact.span, rest);
  return totals;
}

/** By where each starts. The `carried` bytes from `carriedAt` on are left out. */
function splitPieces(
  { bytes, dataStart, spanAt }: Code,
  whole: SourceSpan,
  carriedAt: number,
  carried: number,
): Map<number, Piece> {
  const pieces = new Map<number, Piece>();
  const view = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const copiesCode = view.subarray(0, dataStart).includes(CODECOPY);
  // Places are pushed at one width, which tells them from most other constants.
  const placeWidth = dataStart < 2 ** 8 ? 1 : 2;
  const data = new Set<number>();
  let piece: Piece | undefined;
  for (let pc = 0; pc < dataStart; ) {
    const opcode = bytes[pc] ?? 0;
    const width = immediateSize(opcode);
    const span = spanAt(pc) === whole ? undefined : spanAt(pc);
    if (!piece || piece.span !== span || opcode === JUMPDEST) {
      piece?.references.push(pc);
      piece = { span, size: 0, references: [] };
      pieces.set(pc, piece);
    }
    piece.size += 1 + width;
    if (width >= placeWidth && width <= 3 && pc + width < bytes.length) {
      const place = view.readUIntBE(pc + 1, width);
      const isData =
        copiesCode && place > dataStart && place < bytes.length && !(carriedAt < place && place < carriedAt + carried);
      if (isData) data.add(place);
      if (isData || bytes[place] === JUMPDEST) piece.references.push(place);
    }
    if (!fallsThrough(opcode)) piece = undefined;
    pc += 1 + width;
  }

  // Runtime code ends with its metadata and that metadata's length; creation code has none of its own.
  const metadata = carriedAt < 0 && bytes.length > 2 ? view.readUInt16BE(bytes.length - 2) + 2 : 0;
  const end = bytes.length - metadata > dataStart ? bytes.length - metadata : bytes.length;
  const starts = [...data].filter((start) => start < end).sort((first, second) => first - second);
  starts.forEach((start, index) => {
    if (start !== carriedAt)
      pieces.set(start, { span: undefined, size: (starts[index + 1] ?? end) - start, references: [] });
  });
  return pieces;
}
