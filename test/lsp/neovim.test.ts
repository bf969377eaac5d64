import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { BIN } from '../cli/run.ts';
import { folderWith } from '../project/folder.ts';
import { TALLY, VAULT } from './sources.ts';

const hasNeovim = spawnSync('nvim', ['--version']).status === 0;

test.skipIf(!hasNeovim)(
  'a session in Neovim, set up as the manual says',
  () => {
    const cwd = folderWith({
      'foundry.toml': '',
      'src/Vault.sol': `\uFEFF${VAULT.replace('(bool ok', '/* é😀 */ (bool ok').replaceAll('\n', '\r\n')}`,
      'src/Tally.sol': TALLY,
    });
    const report = join(cwd, 'report.json');
    const homes = Object.fromEntries(['CONFIG', 'DATA', 'STATE', 'CACHE'].map((name) => [`XDG_${name}_HOME`, cwd]));
    const command = `let g:solassay_command = ${JSON.stringify([process.execPath, BIN, 'lsp', '--offline'])}`;
    const setUp = ['--cmd', command, '-u', resolve('editors/neovim/solassay.lua')];
    spawnSync('nvim', ['--headless', '-n', '-i', 'NONE', ...setUp, '-S', resolve('test/lsp/session.lua')], {
      cwd,
      env: { ...process.env, ...homes, REPORT: report },
      timeout: 300_000,
    });
    expect(JSON.parse(readFileSync(report, 'utf8'))).toEqual({
      marked: 'msg.sender.call{value: balances[msg.sender]}("")',
      lens: expect.stringMatching(/^about [\d,]+ gas$/),
      hover: expect.stringContaining('(reentrancy, SWC-107'),
      moved: 1,
      suppressed: expect.stringContaining(
        '\n        // solassay-disable-next-line reentrancy -- REASON\n        /* é😀 */',
      ),
      rewritten: expect.not.stringContaining('total += '),
    });
  },
  300_000,
);
