/**
 * solc-js is built without WebAssembly's exceptions, so each C++ call that may throw goes out to a JavaScript
 * `invoke_*` function with a `try` block, and back in. Those crossings take over half of a compile.
 * These two small modules do the same work without leaving WebAssembly.
 */
export interface Trampolines {
  /** Such as `invoke_vii`, which returns nothing and takes a table index and two integers. In the order of `slots`. */
  names: string[];
  /**
   * What the compiler imports in place of each name. It calls through its exported table `slots`, which at first holds
   * the JavaScript originals, because the replacements cannot exist before the compiler does.
   */
  forwarders: Uint8Array;
  /** The replacements. They import the compiler's `table` and `stackSave`, and `recover` for when a call has thrown. */
  invokers: Uint8Array;
}

const MOST_ARGUMENTS = 15;
const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const SECTION = { types: 1, imports: 2, functions: 3, tables: 4, exports: 7, elements: 9, code: 10 };
const KIND = { function: 0, table: 1 };
const TYPE = { i32: 0x7f, functionReference: 0x70, function: 0x60, none: 0x40 };
const OP = {
  try: 0x06,
  end: 0x0b,
  call: 0x10,
  callIndirect: 0x11,
  catchAll: 0x19,
  localGet: 0x20,
  localSet: 0x21,
  constant: 0x41,
};

const range = (length: number) => Array.from({ length }, (_, index) => index);
const leb128 = (value: number): number[] => (value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...leb128(value >> 7)]);
const vector = (items: (number | number[])[]) => [...leb128(items.length), ...items.flat()];
const text = (name: string) => vector([...Buffer.from(name)]);
const section = (id: number, items: (number | number[])[]) => [id, ...vector(vector(items))];
const locals = (indexes: number[]) => indexes.flatMap((index) => [OP.localGet, index]);

export function trampolines(): Trampolines {
  // There is a type for each number of parameters, without and with a result.
  const typeOf = (parameters: number, results: number) => parameters * 2 + results;
  const types = section(
    SECTION.types,
    range((MOST_ARGUMENTS + 2) * 2).map((type) => [
      TYPE.function,
      ...vector(range(type >> 1).map(() => TYPE.i32)),
      ...vector(range(type & 1).map(() => TYPE.i32)),
    ]),
  );
  const shapes = range(MOST_ARGUMENTS + 1).flatMap((count) =>
    [0, 1].map((results) => ({
      name: `invoke_${results ? 'i' : 'v'}${'i'.repeat(count)}`,
      count,
      results,
      type: typeOf(count + 1, results),
    })),
  );
  const functions = section(
    SECTION.functions,
    shapes.map(({ type }) => type),
  );
  const imported = (name: string, ...description: number[]) => [...text('env'), ...text(name), ...description];
  const exported = (first: number) => shapes.map(({ name }, slot) => [...text(name), KIND.function, first + slot]);

  const forward = shapes.map(({ count, type }, slot) =>
    vector([0, ...locals(range(count + 1)), OP.constant, slot, OP.callIndirect, type, 0, OP.end]),
  );
  const originals = shapes.map(({ name, type }) => imported(name, KIND.function, type));
  const forwarders = [
    types,
    section(SECTION.imports, originals),
    functions,
    section(SECTION.tables, [[TYPE.functionReference, 0, shapes.length]]),
    section(SECTION.exports, [...exported(shapes.length), [...text('slots'), KIND.table, 0]]),
    section(SECTION.elements, [[0, OP.constant, 0, OP.end, ...vector(range(shapes.length))]]),
    section(SECTION.code, forward),
  ];

  const [stackSave, recover] = [0, 1];
  const invoke = shapes.map(({ count, results }) => {
    const saved = count + 1;
    return vector([
      ...vector([[1, TYPE.i32]]),
      ...[OP.call, stackSave, OP.localSet, saved],
      ...[OP.try, results ? TYPE.i32 : TYPE.none],
      ...[...locals([...range(saved).slice(1), 0]), OP.callIndirect, typeOf(count, results), 0],
      ...[OP.catchAll, OP.localGet, saved, OP.call, recover, ...(results ? [OP.constant, 0] : [])],
      ...[OP.end, OP.end],
    ]);
  });
  const invokers = [
    types,
    section(SECTION.imports, [
      imported('stackSave', KIND.function, typeOf(0, 1)),
      imported('recover', KIND.function, typeOf(1, 0)),
      imported('table', KIND.table, TYPE.functionReference, 0, 0),
    ]),
    functions,
    section(SECTION.exports, exported(2)),
    section(SECTION.code, invoke),
  ];
  return {
    names: shapes.map(({ name }) => name),
    forwarders: Uint8Array.from([...HEADER, ...forwarders.flat()]),
    invokers: Uint8Array.from([...HEADER, ...invokers.flat()]),
  };
}
