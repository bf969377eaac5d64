import type { Abi } from 'ox/Abi';
import { immediateSize } from '../../bytecode/opcodes.ts';
import type { SourceFile } from '../../core/source-file.ts';
import { type Artifact, artifactId, type Code, type SourceSpan } from '../artifact.ts';
import type { CompilerMessage } from '../compile-error.ts';
import type { InputSource } from './input.ts';

interface Location {
  file: string;
  start: number;
  end: number;
}

interface Bytecode {
  object: string;
  sourceMap?: string;
  linkReferences?: Record<string, Record<string, { start: number }[]>>;
}

/** The part of solc's standard output that is asked for. */
export interface Output {
  errors?: {
    severity: string;
    type: string;
    message: string;
    sourceLocation?: Location;
    secondarySourceLocations?: Location[];
  }[];
  sources?: Record<string, { id: number }>;
  contracts?: Record<string, Record<string, { abi: Abi; evm: { bytecode: Bytecode; deployedBytecode: Bytecode } }>>;
}

export const OUTPUT_SELECTION = [
  'abi',
  ...['bytecode', 'deployedBytecode'].flatMap((code) =>
    ['object', 'sourceMap', 'linkReferences'].map((part) => `evm.${code}.${part}`),
  ),
];

/** The 32 bytes after the CBOR keys `ipfs`, `bzzr0` and `bzzr1`. */
const METADATA_HASH = /(?<=646970667358221220|65627a7a723[01]5820)[0-9a-f]{64}/g;

/** Makes spans of the compiler's offsets, which count UTF-8 bytes. */
class SpanTable {
  private readonly spans = new Map<string, SourceSpan>();
  private readonly offsets: Uint32Array | undefined;
  private readonly file: SourceFile;
  private readonly moves: InputSource['moves'];

  constructor({ unit, content, moves }: InputSource) {
    this.moves = moves;
    this.file = unit.file;
    const size = Buffer.byteLength(content);
    if (size === content.length) return;
    this.offsets = new Uint32Array(size + 1).fill(content.length);
    let byte = 0;
    for (let index = 0; index < content.length; index++) {
      const point = content.codePointAt(index) ?? 0;
      const length = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
      for (const end = byte + length; byte < end; byte++) this.offsets[byte] = index;
      if (length === 4) index += 1;
    }
  }

  ofBytes(start: number, end: number): SourceSpan | undefined {
    if (start < 0 || end < start) return undefined;
    const [first, last] = [this.offsets?.[start] ?? start, this.offsets?.[end] ?? end];
    const shift = this.moves.findLast((move) => move.start <= first)?.shift ?? 0;
    return this.of(first + shift, last + shift);
  }

  of(start: number, end: number): SourceSpan {
    const key = `${start}:${end}`;
    const span = this.spans.get(key) ?? { file: this.file, start, end };
    this.spans.set(key, span);
    return span;
  }
}

/** Reads the compiler's answers about one set of sources. */
export class OutputReader {
  private readonly tables = new Map<string, SpanTable>();
  private readonly sources: Map<string, InputSource>;

  constructor(sources: Iterable<InputSource>) {
    this.sources = new Map([...sources].map((source) => [source.name, source]));
  }

  messages({ errors = [] }: Output): CompilerMessage[] {
    const spanOf = (place: Location | undefined) => place && this.table(place.file)?.ofBytes(place.start, place.end);
    return errors.map(({ type, message, sourceLocation, secondarySourceLocations = [] }) => ({
      type,
      message: message.trim(),
      span: spanOf(sourceLocation),
      related: secondarySourceLocations.flatMap((place) => spanOf(place) ?? []),
    }));
  }

  artifact(output: Output, { name: sourceName, unit }: InputSource, name: string): Artifact | undefined {
    const compiled = output.contracts?.[sourceName]?.[name];
    const definition = unit.members.find((member) => member.kind === 'ContractDefinition' && member.name === name);
    const span = definition && this.table(sourceName)?.of(definition.start, definition.end);
    if (!compiled || !span) return undefined;
    const names = new Map(Object.entries(output.sources ?? {}).map(([source, { id }]) => [id, source]));
    return {
      id: artifactId({ unit, name }),
      name,
      file: unit.file.path,
      span,
      abi: compiled.abi,
      creation: this.code(compiled.evm.bytecode, names),
      runtime: this.code(compiled.evm.deployedBytecode, names),
    };
  }

  private table(name: string | undefined): SpanTable | undefined {
    const source = this.sources.get(name ?? '');
    if (!source) return undefined;
    const table = this.tables.get(source.name) ?? new SpanTable(source);
    this.tables.set(source.name, table);
    return table;
  }

  private code({ object, sourceMap = '', linkReferences = {} }: Bytecode, names: Map<number, string>): Code {
    // Code that the sources spell out in hex may be hashed by them, so it stays as it is.
    const isSpelledOut = (hash: string) =>
      [...this.sources.values()].some(({ content }) => new RegExp(hash, 'i').test(content));
    const hex = object
      .replace(/__.{38}/g, '0'.repeat(40))
      .replace(METADATA_HASH, (hash) => (isSpelledOut(hash) ? hash : '11'.repeat(32)));
    const bytes = Uint8Array.from(Buffer.from(hex, 'hex'));

    const links = new Map<string, number[]>();
    for (const [source, libraries] of Object.entries(linkReferences)) {
      const unit = this.sources.get(source)?.unit;
      for (const [name, places] of Object.entries(libraries)) {
        const starts = places.map(({ start }) => start);
        if (unit) links.set(artifactId({ unit, name }), starts);
      }
    }

    // Each entry is `start:length:file:...` for one instruction, and an empty field repeats the entry before.
    const spans = new Array<SourceSpan | undefined>(bytes.length);
    let [start, length, file, pc] = [-1, -1, -1, 0];
    let span: SourceSpan | undefined;
    for (const entry of sourceMap ? sourceMap.split(';') : []) {
      if (entry !== '') {
        const fields = entry.split(':', 3);
        start = Number(fields[0] || start);
        length = Number(fields[1] || length);
        file = Number(fields[2] || file);
        span = this.table(names.get(file))?.ofBytes(start, start + length);
      }
      spans[pc] = span;
      pc += 1 + immediateSize(bytes[pc] ?? 0);
    }
    return { bytes, links, dataStart: Math.min(pc, bytes.length), spanAt: (at) => spans[at] };
  }
}
