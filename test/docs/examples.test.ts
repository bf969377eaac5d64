import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { bundledCompiler } from '../../src/chain/solc/installed.ts';
import { KEY, services } from '../addresses/services.ts';
import { BIN } from '../cli/run.ts';
import { folderWith } from '../project/folder.ts';
import { flawed } from '../triage/support.ts';
import { PAGES } from './pages.ts';

/** Their commands need a corpus or a Redis server, so only their flags are checked. */
const NOT_RUN = /\/(?:(?:gasgat|gdsan)(?:-study)?|scale|[\w-]*measurements)\.md$/;
const ADDRESS = `0x${'1'.repeat(40)}`;

/** A `console` block gives each command its output. Of an `sh` block, only our own commands are run. */
function commandsIn({ language, content }) {
  if (language === 'sh') return (content.match(/^solassay .*/gm) ?? []).map((command) => ({ command }));
  const steps = language === 'console' ? content.split(/^\$ /m).slice(1) : [];
  return steps.map((step) => ({ command: step.split('\n')[0], shown: step.slice(step.indexOf('\n') + 1) }));
}

/** A line of `…` stands for any lines. */
function patternOf(shown) {
  const lines = shown.split(/(?<=\n)/);
  const parts = lines.map((line) => (line === '…\n' ? '(?:.*\\n)*' : line.replace(/[^\w\s]/g, '\\$&')));
  return new RegExp(`^${parts.join('')}$`);
}

/** A copy of the example project, with the package installed and the explorers played on loopback. */
async function readersProject() {
  const cwd = folderWith({
    'node_modules/solassay': { link: resolve('.') },
    'node_modules/@types': { link: resolve('node_modules/@types') },
    'node_modules/.bin/solassay': { link: BIN },
    'node_modules/.bin/node': { link: process.execPath },
    'addresses.txt': ADDRESS,
  });
  cpSync('examples/staking', cwd, { recursive: true });
  const account = {
    on: 'sourcify',
    source: flawed().replace('0.8.28', '^0.8.0'),
    solc: bundledCompiler().version,
    transactions: 50,
  };
  const { options } = await services({ [ADDRESS]: account });
  const env = {
    PATH: join(cwd, 'node_modules/.bin'),
    SOLASSAY_CACHE: process.env.SOLASSAY_CACHE,
    SOLASSAY_SOURCIFY_URL: options.sourcify,
    SOLASSAY_ETHERSCAN_URL: options.etherscan,
    ETHERSCAN_API_KEY: KEY,
  };
  const run = (command) =>
    new Promise((done) =>
      execFile('/bin/sh', ['-c', command], { cwd, env }, (error, stdout, stderr) =>
        done({ status: error ? error.code : 0, stdout, stderr }),
      ),
    );
  return { cwd, run };
}

const pages = PAGES.filter(({ path, blocks }) => !NOT_RUN.test(path) && blocks.flatMap(commandsIn).length > 0);

test.each(pages)('the examples in $path run, and print what it shows', async ({ blocks }) => {
  const { cwd, run } = await readersProject();
  for (const block of blocks) {
    if (block.file) {
      mkdirSync(dirname(join(cwd, block.file)), { recursive: true });
      writeFileSync(join(cwd, block.file), block.content);
    }
    if (block.language === 'ts') {
      const tsc = `node "${resolve('node_modules/typescript/bin/tsc')}" --strict --module nodenext --types node`;
      expect(await run(`${tsc} ${block.file}`)).toEqual({ status: 0, stdout: '', stderr: '' });
    }
    for (const { command, shown } of commandsIn(block)) {
      const { status, stdout, stderr } = await run(command);
      // Only a check of the flawed example may end with 1.
      expect(/^solassay (?:check|scan)/.test(command) ? [0, 1] : [0], `${command}\n${stdout}${stderr}`).toContain(
        status,
      );
      if (shown !== undefined) expect(stdout, command).toMatch(patternOf(shown));
    }
  }
});

test('no example of code or configuration goes unrun', () => {
  const unnamed = PAGES.filter(({ path }) => !NOT_RUN.test(path)).flatMap(({ path, blocks }) =>
    blocks.filter(({ language, file }) => /^(?:|ts|js|jsonc?|toml|solidity)$/.test(language) && !file).map(() => path),
  );
  expect(pages.length).toBeGreaterThan(9);
  expect(unnamed).toEqual([]);
});
