// Times `solassay check` beside solhint on a package, in one run, taking turns so that both meet the same load.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { measure, median, type Usage } from './measure.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { solhint: { type: 'string', default: 'solhint' }, rounds: { type: 'string', default: '5' } },
});
const [source = 'node_modules/@openzeppelin/contracts'] = positionals;

// solhint skips whatever lies under node_modules.
const folder = mkdtempSync(join(tmpdir(), 'solassay-bench-'));
cpSync(source, folder, { recursive: true });
writeFileSync(join(folder, '.solhint.json'), JSON.stringify({ extends: 'solhint:recommended' }));

const solassay = [process.execPath, resolve('dist/solassay.js'), 'check', '.'];
const commands = Object.entries({
  solhint: [values.solhint, '--disc', '--noPoster', '**/*.sol'],
  solassay,
  'solassay --no-models': [...solassay, '--no-models'],
});
try {
  const rounds = Array.from({ length: Number(values.rounds) }, () =>
    commands.map(([, command]) => measure(command, folder, [0, 1])),
  );
  const typical = (at: number, key: keyof Usage) => median(rounds.map((round) => round[at]?.[key] ?? Number.NaN));
  console.table(
    commands.map(([name], at) => ({
      name,
      'CPU s': typical(at, 'cpuSeconds').toFixed(2),
      'wall s': typical(at, 'wallSeconds').toFixed(2),
      MB: typical(at, 'megabytes').toFixed(0),
      'times faster, CPU': (typical(0, 'cpuSeconds') / typical(at, 'cpuSeconds')).toFixed(1),
      'times faster, wall': (typical(0, 'wallSeconds') / typical(at, 'wallSeconds')).toFixed(1),
    })),
  );
} finally {
  rmSync(folder, { recursive: true, force: true });
}
