import { spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** The program itself: the package's own `bin` would add the start of a Node process to each run. */
const FORGE = resolve(
  `node_modules/@foundry-rs/forge-${process.platform}-${process.arch.replace('x64', 'amd64')}/bin/forge`,
);
const SOLHINT = resolve('node_modules/solhint/solhint.js');

/**
 * forge lint builds first, and then reads the sources again with its own front end. This stand-in for solc gives it
 * an empty ABI for each file. It reports the same as after a real build, and has less to load.
 */
const COMPILER = `#!/bin/sh
if [ "$1" = --version ]; then echo 'Version: 0.8.99+commit.00000000.Linux.g++'; exit; fi
exec node -e '
const files = Object.keys(JSON.parse(fs.readFileSync(0, "utf8")).sources);
const each = (value) => Object.fromEntries(files.map((file, id) => [file, value(id)]));
console.log(JSON.stringify({ sources: each((id) => ({ id })), contracts: each((id) => ({ ["C" + id]: { abi: [] } })) }));'
`;

export const FORGE_METHOD =
  'forge lint runs with its build cached, from a stand-in for solc that gives empty ABIs, which only spares it work.';

export const missing = (peer: string) => `**${peer} is missing**, so it was not timed. \`npm ci\` installs it.`;

/** The command, for the Foundry project at `root`. Undefined if forge is missing. */
export function forgeLint(root: string): string[] | undefined {
  if (!existsSync(FORGE)) return undefined;
  const compiler = join(root, 'solc');
  writeFileSync(compiler, COMPILER, { mode: 0o755 });
  return ['env', `HOME=${root}`, 'FOUNDRY_OFFLINE=true', `FOUNDRY_SOLC=${compiler}`, FORGE, 'lint'];
}

/** Fills forge's cache. Returns its errors, which are none if it can read all of the project. */
export function prepareForge([program = '', ...args]: string[], cwd: string): string | undefined {
  const { status, stderr } = spawnSync(program, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 30 });
  return status === 0 ? undefined : (stderr.match(/^error.*\n?.*/gim)?.join('\n') ?? stderr);
}

/** With its recommended rules. Undefined if solhint is missing. */
export function solhint(root: string): string[] | undefined {
  if (!existsSync(SOLHINT)) return undefined;
  writeFileSync(join(root, '.solhint.json'), JSON.stringify({ extends: 'solhint:recommended' }));
  return [process.execPath, SOLHINT, '--disc', '--noPoster'];
}
