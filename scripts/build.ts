import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import buildKernels from './kernels.ts';

const entryPoints: Record<string, string> = {
  solassay: 'src/cli/main.ts',
  'gasgat-sample-worker': 'src/training/gasgat/sample-worker.ts',
  'gasgat-shard-worker': 'src/training/gasgat/shard-worker.ts',
  'gdsan-sample-worker': 'src/training/gdsan/sample-worker.ts',
  index: 'src/index.ts',
  'scan-worker': 'src/engine/scan-worker.ts',
};

/** What `check` needs is bundled, because finding and loading each package's files would slow every start. */
const BUNDLED = ['@noble/hashes', 'commander', 'picocolors', 'picomatch', 'resolve.exports', 'semver', 'smol-toml'];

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
  external: Object.keys(manifest.dependencies).filter((name) => !BUNDLED.includes(name)),
  // Bundled CommonJS packages still call `require` for Node's own modules.
  banner: { js: 'const require = (name) => process.getBuiltinModule(name);' },
});
execSync('tsc --project tsconfig.build.json', { stdio: 'inherit' });
