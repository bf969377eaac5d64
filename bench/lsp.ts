// Types into function bodies across a package, and times each edit from its message to its diagnostics. Linux only.
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { quantile } from 'simple-statistics';
import { Range } from 'vscode-languageserver';
import { PAUSE } from '../src/lsp/scheduler.ts';
import { loadTargets } from '../src/project/targets.ts';
import { startEditor } from '../test/lsp/client.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { files: { type: 'string', default: '30' } },
});
const [source = 'node_modules/@openzeppelin/contracts'] = positionals;
const KEYS = ['uint ', 'typed = ', '7; ', 'if (typed == ', 'typed) revert(); '];

const folder = mkdtempSync(join(tmpdir(), 'solassay-bench-'));
cpSync(source, folder, { recursive: true });

// The middle function of files at even steps through the package.
const places = [...(loadTargets(['.'], { cwd: folder }).programs[0]?.sources.userUnits ?? [])].flatMap((unit) => {
  const bodies = unit.members
    .flatMap((outer) => (outer.kind === 'ContractDefinition' ? outer.members : outer))
    .flatMap((member) => (member.kind === 'FunctionDefinition' && member.body) || []);
  const body = bodies[bodies.length >> 1];
  return body ? { name: unit.file.path, ...unit.file.position(body.start) } : [];
});
const count = Math.min(Number(values.files), places.length);
const sample = Array.from({ length: count }, (_, at) => places[Math.floor((at * places.length) / count)] ?? []).flat();

const editor = await startEditor(folder);
const tasks = `/proc/${editor.server.pid}/task`;
const cpuOf = (task: unknown) => Number(readFileSync(`${tasks}/${task}/schedstat`, 'utf8').split(' ')[0]) / 1e6;
const clocks = () => ({
  wall: performance.now(),
  'CPU, main thread': cpuOf(editor.server.pid),
  'CPU, all threads': readdirSync(tasks).reduce((sum, task) => sum + cpuOf(task), 0),
});
const times = new Map<string, number[]>();
async function timed<Result>(what: string, job: () => Promise<Result>): Promise<Result> {
  const before: Record<string, number> = clocks();
  const result = await job();
  for (const [clock, now] of Object.entries(clocks()))
    times.set(`${what}: ${clock}`, [...(times.get(`${what}: ${clock}`) ?? []), now - (before[clock] ?? 0)]);
  return result;
}

try {
  let corrected = 0;
  for (const { name, line, column } of sample) {
    await timed('open', () => editor.open(name).then(() => editor.settled(name)));
    let [character, first] = [column, ''];
    for (const key of KEYS) {
      // The last key falls into the second pass, which a pause has let start.
      if (key === KEYS.at(-1)) await sleep(PAUSE + 20);
      const range = Range.create(line - 1, character, line - 1, character);
      first = JSON.stringify(await timed('edit', () => editor.edit(name, key, range).then(() => editor.first(name))));
      character += key.length;
    }
    const settled = JSON.stringify(await timed('settle', () => editor.settled(name)));
    if (settled !== first) corrected++;
    await editor.close(name);
  }
  const milliseconds = (all: number[], share: number) => Math.round(quantile(all, share));
  console.table(
    [...times].map(([what, all]) => ({
      what,
      count: all.length,
      'median ms': milliseconds(all, 0.5),
      '95th percentile': milliseconds(all, 0.95),
      most: milliseconds(all, 1),
    })),
  );
  console.log(`The second pass changed the diagnostics in ${corrected} of ${sample.length} files.`);
  console.log(/VmHWM.*/.exec(readFileSync(`/proc/${editor.server.pid}/status`, 'utf8'))?.[0]);
} finally {
  await editor.stop();
  rmSync(folder, { recursive: true, force: true });
}
