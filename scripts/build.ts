import { execSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { configurationSchema } from '../src/project/configuration-schema.ts';
import { ALL_RULES } from '../src/rules/index.ts';
import buildExecutable from './executable.ts';
import buildKernels from './kernels.ts';
import { licencesIn } from './licences.ts';
import buildReportPages from './report-pages.ts';

const entryPoints: Record<string, string> = {
  solassay: 'src/cli/main.ts',
  'gasgat-sample-worker': 'src/training/gasgat/sample-worker.ts',
  'gasgat-shard-worker': 'src/training/gasgat/shard-worker.ts',
  'gdsan-sample-worker': 'src/training/gdsan/sample-worker.ts',
  index: 'src/index.ts',
  'measure-worker': 'src/engine/measure-worker.ts',
  'scan-worker': 'src/engine/scan-worker.ts',
  'verify-worker': 'src/lsp/verify-worker.ts',
};

/** Development dependencies are bundled: those of `check` for a quick start, and ECharts for its size. */
const external = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies });

await buildKernels();
rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints,
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external,
  metafile: true,
  // Bundled CommonJS packages still call `require` for Node's own modules.
  banner: { js: 'const require = (name) => process.getBuiltinModule(name);' },
});
await buildExecutable(metafile, external);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', `${licencesIn(metafile)}\n`);
await buildReportPages();

const schema = configurationSchema(ALL_RULES.map(({ id }) => id)).toJSONSchema({ target: 'draft-7' });
writeFileSync('dist/configuration.schema.json', `${JSON.stringify(schema, null, 2)}\n`);

execSync('tsc --project tsconfig.build.json', { stdio: 'inherit' });
