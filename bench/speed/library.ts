import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import type { Inputs } from './inputs.ts';
import { paragraphs, type Row, table } from './timing.ts';

/** Runs in a plain Node process, as a user's program would. */
const PROGRAM = `
const [library, target] = process.argv.slice(1);
const row = {};
async function timed(name, job) {
  const start = process.cpuUsage();
  const result = await job();
  const { user, system } = process.cpuUsage(start);
  row[name] = (user + system) / 1e6;
  return result;
}
const { check } = await timed('Import', () => import(library));
for (const name of ['First check', 'Second', 'Third']) {
  const { status } = await timed(name, () => check(target));
  if (status !== 'ok') throw new Error('the check ended as ' + status);
}
console.log(JSON.stringify({ ...row, MB: Math.round(process.resourceUsage().maxRSS / 1024) }));
`;

export function timeLibrary(inputs: Inputs): string {
  const { cwd, targets } = inputs.targets();
  const library = pathToFileURL('dist/index.js').href;
  const rows = targets.map(({ path, name, lines }): Row => {
    const args = ['--input-type=module', '--eval', PROGRAM, library, path];
    return {
      Input: name,
      Lines: lines,
      ...JSON.parse(execFileSync(process.execPath, args, { cwd, encoding: 'utf8' })),
    };
  });
  return paragraphs(table(rows), 'CPU seconds of each step, in one process.');
}
