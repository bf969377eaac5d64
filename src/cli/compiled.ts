import { accessSync, constants, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { cachedDataVersionTag, setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { attempt } from '../core/errors.ts';
import { replaceFile } from '../core/replace-files.ts';
import { packageFile } from '../package-file.ts';

/** The scripts in `dist` that are loaded with their bytecode, since compiling them would take longer than a small check. */
export type Bundle = 'main' | 'check';

const CHECKSUM_BYTES = 4;

/** Returns the bundle's exports. A script that comes from bytecode cannot call `import`, so it is handed a way to. */
export function runBundle(name: Bundle, importModule?: (specifier: string) => Promise<unknown>): unknown {
  const path = packageFile(`dist/${name}.cjs`);
  const module = { exports: {} };
  compileBundle(name).runInThisContext()(module, createRequire(path), path, dirname(path), importModule);
  return module.exports;
}

/**
 * V8 trusts bytecode far more than it checks it. So each build of Node keeps its own file beside the script, made on
 * first use, and a checksum ties it to the script's text. Without that file a script is only slower.
 */
export function compileBundle(name: Bundle): Script {
  const filename = packageFile(`dist/${name}.cjs`);
  const cache = `${filename}.${process.version}-${process.platform}-${process.arch}-${cachedDataVersionTag()}.bytecode`;
  const bytes = readFileSync(filename);
  const checksumOf = (bytecode: Buffer) => crc32(bytecode, crc32(bytes));
  // The build writes only ASCII, which V8 holds in half the memory and reads faster.
  const text = bytes.toString('latin1');

  const cachedData = attempt(() => {
    const stored = readFileSync(cache);
    const bytecode = stored.subarray(0, -CHECKSUM_BYTES);
    return stored.readUInt32LE(bytecode.length) === checksumOf(bytecode) ? bytecode : undefined;
  });
  const canSave = () => attempt(() => accessSync(dirname(filename), constants.W_OK) ?? true);
  if (cachedData || !canSave()) return new Script(text, { filename, cachedData });

  // V8 would leave every function for later, and accepts bytecode only under the flags that it is saved with.
  setFlagsFromString('--no-lazy');
  const script = new Script(text, { filename });
  setFlagsFromString('--lazy');
  const bytecode = script.createCachedData();
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(checksumOf(bytecode));
  attempt(() => replaceFile(cache, Buffer.concat([bytecode, checksum])));
  return script;
}
