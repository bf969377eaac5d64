import { relative, resolve } from 'node:path';
import { type BuildOptions, build, type Metafile, type Plugin } from 'esbuild';
import { type Bundle, compileBundle } from '../src/cli/compiled.ts';

const PRECOMPILED: Record<Bundle, string> = { main: 'src/cli/main.ts', check: 'src/cli/check-bundle.ts' };

/**
 * The executable, and the two scripts that it loads as bytecode. `modules` describes the build of the same code as
 * modules, from which every other command imports its work.
 */
export default async function buildExecutable(modules: Metafile, external: string[]): Promise<void> {
  const common: BuildOptions = { bundle: true, platform: 'node', target: 'node20.19', external };
  await build({
    ...common,
    entryPoints: ['src/cli/launch.ts'],
    outfile: 'dist/solassay.cjs',
    define: { 'import.meta.dirname': '__dirname' },
  });
  await build({
    ...common,
    entryPoints: PRECOMPILED,
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    minify: true,
    // `createRequire`, the one user of the URL, takes a path as well.
    define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__filename' },
    banner: { js: '(function (module, require, __filename, __dirname, importModule) {' },
    footer: { js: '})' },
    plugins: [importsFrom(modules)],
  });
  for (const name of Object.keys(PRECOMPILED)) compileBundle(name as Bundle);
}

/** Sends each `import()` through `importModule` to its chunk, by way of a module that is a thenable. */
function importsFrom({ outputs }: Metafile): Plugin {
  const chunks = new Map(
    Object.entries(outputs).map(([chunk, { entryPoint = '' }]) => [
      resolve(entryPoint),
      `./${relative('dist', chunk)}`,
    ]),
  );
  return {
    name: 'imports-from-chunks',
    setup(plugin) {
      plugin.onResolve({ filter: /./ }, ({ kind, path, resolveDir }) =>
        kind === 'dynamic-import'
          ? { namespace: 'chunk', path: chunks.get(resolve(resolveDir, path)) ?? path }
          : undefined,
      );
      plugin.onLoad({ filter: /./, namespace: 'chunk' }, ({ path }) => ({
        contents: `export const then = (done, failed) => importModule(${JSON.stringify(path)}).then(done, failed);`,
      }));
    },
  };
}
