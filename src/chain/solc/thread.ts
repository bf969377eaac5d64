import { Worker } from 'node:worker_threads';
import { parseRelease, release } from '../../semantics/release.ts';
import type { Compiler } from './installed.ts';
import { type Trampolines, trampolines } from './trampolines.ts';

/** solc's C interface, which was renamed in 0.5 and gained an allocator in 0.6. */
interface Soljson {
  cwrap(name: string, result: 'string', parameters: string[]): (...values: unknown[]) => string;
  stringToUTF8(text: string, address: number, size: number): void;
  UTF8ToString(address: number): string;
  _solidity_alloc?(size: number): number;
  _solidity_compile(input: number, callback: 0, context: 0): number;
  _solidity_reset(): void;
  _solidity_version?: unknown;
}

/** Variables of the script that it does not export. */
interface Internals {
  table: WebAssembly.Table;
  stackSave(): number;
  stackRestore(pointer: number): void;
  setThrew(threw: number, value: number): void;
}

type Imported = (...values: unknown[]) => unknown;

/** A thread that answers each message of standard JSON input with the compiler's output. */
export function startThread({ path, version }: Compiler): Worker {
  // Earlier builds number their function tables differently.
  const shortcuts = (parseRelease(version) ?? 0) >= release(8) ? trampolines() : undefined;
  // Tools that run TypeScript directly wrap each named function in a call of `__name`.
  const script = `const __name = (named) => named; (${serve})(require('node:worker_threads').workerData, require)`;
  const workerData = { path, version, shortcuts };
  // V8 warns that the oldest compilers are not valid asm.js, and runs them all the same.
  return new Worker(script, {
    eval: true,
    workerData,
    execArgv: ['--no-warnings'],
    resourceLimits: { stackSizeMb: 16 },
  });
}

/** Sent to the thread as text, so that it needs no built file. It can use nothing else of this module. */
function serve(job: { path: string; version: string; shortcuts?: Trampolines }, load: unknown): void {
  const { path, version, shortcuts } = job;
  // By default V8 spends more on optimising the compiler's code than most compiles take. Measured on Node 20.
  if (process.versions.v8.startsWith('11.')) {
    process.getBuiltinModule('node:v8').setFlagsFromString('--wasm-tiering-budget=200000000');
  }
  const { Instance, Module } = WebAssembly;
  let slots: WebAssembly.Table | undefined;
  // WebAssembly cannot see what it caught. A C++ exception is a number, and anything else is a crash.
  let thrown: unknown;

  function redirect(imports: Record<string, Imported>, { names, forwarders }: Trampolines): void {
    const functions = Object.entries(imports).filter(([, value]) => typeof value === 'function');
    const byName = new Map(functions.map(([, original]) => [original.name, original]));
    if (!names.some((name) => byName.has(name))) return;
    const env = Object.fromEntries(names.map((name) => [name, byName.get(name) ?? (() => {})]));
    const { exports } = new Instance(new Module(forwarders), { env });
    slots = exports.slots as WebAssembly.Table;
    for (const [key, original] of functions) {
      const watched: Imported = (...values) => {
        try {
          return original(...values);
        } catch (error) {
          thrown = error;
          throw error;
        }
      };
      imports[key] = names.includes(original.name) ? (exports[original.name] as Imported) : watched;
    }
  }

  function shorten({ table, stackSave, stackRestore, setThrew }: Internals, { names, invokers }: Trampolines): void {
    const recover = (pointer: number) => {
      if (typeof thrown !== 'number') throw thrown ?? new RangeError('the compiler ran out of stack');
      thrown = undefined;
      stackRestore(pointer);
      setThrew(1, 0);
    };
    const { exports } = new Instance(new Module(invokers), { env: { table, stackSave, recover } });
    for (const [slot, name] of names.entries()) slots?.set(slot, exports[name]);
  }

  if (shortcuts) {
    const construct = (
      _: unknown,
      [module, imports]: [WebAssembly.Module, Record<string, Record<string, Imported>>],
    ) => {
      for (const group of new Set(Object.values(imports))) redirect(group, shortcuts);
      return new Instance(module, imports);
    };
    Object.assign(WebAssembly, { Instance: new Proxy(Instance, { construct }) });
  }
  const source = process.getBuiltinModule('node:fs').readFileSync(path).toString();
  const ending = '\n;return [Module, () => ({ table: wasmTable, stackSave, stackRestore, setThrew: _setThrew })];';
  const parameters = ['require', 'module', '__dirname'];
  const script = process.getBuiltinModule('node:vm').compileFunction(source + ending, parameters, { filename: path });
  const [solc, internals]: [Soljson, () => Internals] = script(load, {}, '.');
  if (shortcuts && slots) shorten(internals(), shortcuts);

  const actual = solc.cwrap(solc._solidity_version ? 'solidity_version' : 'version', 'string', [])();
  if (actual.split(/[+-]/)[0] !== version) throw new Error(`the file holds solc ${actual}`);

  function compile(input: string): string {
    const name = solc._solidity_version ? 'solidity_compile' : 'compileStandard';
    if (!solc._solidity_alloc) return solc.cwrap(name, 'string', ['string', 'number'])(input, 0);
    const size = Buffer.byteLength(input) + 1;
    const address = solc._solidity_alloc(size);
    solc.stringToUTF8(input, address, size);
    const output = solc.UTF8ToString(solc._solidity_compile(address, 0, 0));
    solc._solidity_reset();
    return output;
  }
  const { parentPort } = process.getBuiltinModule('node:worker_threads');
  parentPort?.on('message', (input) => parentPort.postMessage(compile(input)));
}
