import { disassemble } from '../../bytecode/disassemble.ts';
import { opcodeName } from '../../bytecode/opcodes.ts';
import type { SourceUnit } from '../../syntax/tree.ts';
import type { NetworkInput } from './network.ts';
import { type Scaler, writeScores } from './scaler.ts';

// The paper's inputs are columns of the BCCC-VolSCs-2023 data set (HajiHosseinKhani, Lashkari and Mizani), by its names.

const DIGITS = [...'0123456789abcdef'];
const WORDS =
  'mapping require string from internal approve will else not sub can dev pure emit view calls length external eth data'.split(
    ' ',
  );
const WORD = new RegExp(`\\b(?:${WORDS.join('|')})\\b`, 'gi');
const NEWER_OPCODES =
  'CREATE2 EXTCODEHASH CHAINID SELFBALANCE BASEFEE PUSH0 TLOAD TSTORE MCOPY BLOBHASH BLOBBASEFEE CLZ SLOTNUM'.split(
    ' ',
  );
/** The data set looks for `SHA3`, which no compiler prints, so that column is always zero. */
const OLD_NAMES: Partial<Record<string, string>> = { PREVRANDAO: 'DIFFICULTY', KECCAK256: 'SHA3' };
const OPCODES = [...new Set(Array.from({ length: 256 }, (_, opcode) => opcodeName(opcode)))]
  .filter((name) => !NEWER_OPCODES.includes(name))
  .map((name) => OLD_NAMES[name] ?? name);

const STATIC_COLUMNS = [
  ...['ast_len_nodes', 'ast_len_exportedSymbols', ...WORDS, 'bytecode_len', 'bytecode_entropy'],
  ...DIGITS.map((digit) => `bytecode_character_${digit}`),
  ...DIGITS.map((digit) => `Weight bytecode_character_${digit}`),
];

/** 56 static columns, and then 138 weights of opcodes. */
export const PAPER_COLUMNS: readonly string[] = [...STATIC_COLUMNS, ...OPCODES.map((name) => `Opcode weight ${name}`)];

/** A step is a column's Z-score and its place, which masking would otherwise lose. The momentum is PyTorch's. */
export const PAPER_SHAPE = { statics: STATIC_COLUMNS.length, stepWidth: 2, outputs: 1, momentum: 0.1 };

/** The columns that come from the source stand first. */
const SOURCE_COUNT = 2 + WORDS.length;

/** Words are counted in comments too, as the data set does. */
export function paperFeatures(units: readonly SourceUnit[], bytes: Uint8Array): Float32Array {
  const nodes = units.reduce(
    (sum, { pragmas, imports, members }) => sum + pragmas.length + imports.length + members.length,
    0,
  );
  const words = units.flatMap(({ file }) => file.text.match(WORD) ?? []).map((word) => word.toLowerCase());
  return withBytecode(Float32Array.of(nodes, 2, ...tally(words, WORDS)), bytes);
}

/** The source's columns of `features`, and those of `bytes`, in which data and metadata count too. */
export function withBytecode(features: Float32Array, bytes: Uint8Array): Float32Array {
  const digits = tally(Buffer.from(bytes).toString('hex'), DIGITS);
  const entropy = shares(digits).reduce((sum, share) => (share ? sum - share * Math.log2(share) : sum), 0);
  const listing = disassemble(bytes).flatMap(({ instructions }) =>
    instructions.map(({ opcode }) => listedName(opcode)),
  );
  const statics = [...features.subarray(0, SOURCE_COUNT), 2 * bytes.length, entropy, ...digits, ...shares(digits)];
  return Float32Array.from([...statics, ...shares(tally(listing, OPCODES))]);
}

/** An old compiler lists a byte that is no opcode as a number, which is not counted. */
function listedName(opcode: number): string {
  const name = opcodeName(opcode);
  return name === 'PREVRANDAO' ? 'DIFFICULTY' : name === 'INVALID' && opcode !== 0xfe ? '' : name;
}

function tally(items: Iterable<string>, names: readonly string[]): number[] {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return names.map((name) => counts.get(name) ?? 0);
}

function shares(counts: number[]): number[] {
  const total = counts.reduce((sum, count) => sum + count, 0);
  return counts.map((count) => count / (total || 1));
}

/** `present` says which opcodes occur. The others are masked, and so are no steps. */
export function encodePaper(scores: Float32Array, present: ArrayLike<number>): NetworkInput {
  const { statics } = PAPER_SHAPE;
  const steps = OPCODES.flatMap((_, at) =>
    present[statics + at] ? [scores[statics + at] ?? 0, at / OPCODES.length] : [],
  );
  return { statics: scores.subarray(0, statics), steps: steps.length > 0 ? Float32Array.from(steps) : undefined };
}

export function paperScores(features: Float32Array, scaler: Scaler): Float32Array {
  const scores = new Float32Array(features.length);
  writeScores(scores, 0, features, scaler);
  return scores;
}
