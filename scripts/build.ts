import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import buildKernels from './kernels.ts';

const entryPoints: Record<string, string> = {};

await buildKernels();
rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints,
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  packages: 'external',
});
