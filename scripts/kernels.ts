import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const OUTPUT = 'build/kernels.wasm';

/** Compiles kernels/ unless the module is newer than its sources. Also Vitest's global set-up. */
export default async function buildKernels(): Promise<void> {
  const inputs = ['scripts/kernels.ts', ...readdirSync('kernels').map((name) => join('kernels', name))];
  if (existsSync(OUTPUT) && inputs.every((input) => statSync(input).mtimeMs < statSync(OUTPUT).mtimeMs)) return;

  const { main } = await import('assemblyscript/asc');
  const flags = '-O3 --noAssert --runtime stub --use abort= --enable simd,threads';
  const memory = '--importMemory --sharedMemory --initialMemory 16 --maximumMemory 65536';
  const { error, stderr } = await main(['kernels/index.ts', '-o', OUTPUT, ...`${flags} ${memory}`.split(' ')], {
    readFile(name, folder) {
      const path = join(folder, name);
      return existsSync(path) ? readFileSync(path, 'utf8').replaceAll(/^\/\/ @inline$/gm, '@inline') : null;
    },
  });
  if (error) throw new Error(`The kernels do not compile:\n${stderr}`, { cause: error });
}
