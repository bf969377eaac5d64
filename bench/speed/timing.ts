import { markdownTable } from 'markdown-table';
import { median } from 'simple-statistics';
import { grouped } from '../../src/report/printable.ts';
import { measure, type Usage } from '../measure.ts';

const ROUNDS = 5;
/** A command gets no further round once it has run for so long. */
const ENOUGH_SECONDS = 3;
/** GNU time counts hundredths of a second, so a short command is repeated until one measurement takes so long. */
const LEAST_SECONDS = 0.5;

/** The median use of each command. They take turns, so that all meet the same load. An exit status of 1 is a finding. */
export function compare(commands: readonly string[][], cwd: string, statuses = [0, 1]): Usage[] {
  const jobs = commands.map((command) => {
    const first = measure(command, cwd, statuses);
    const repeats = Math.ceil(LEAST_SECONDS / Math.max(first.cpuSeconds, 0.01));
    // A short first run has only filled the caches.
    return { command, repeats, runs: repeats > 1 ? [] : [first] };
  });
  for (let round = 0; round < ROUNDS; round++) {
    for (const { command, repeats, runs } of jobs) {
      const spent = runs.reduce((sum, { wallSeconds }) => sum + wallSeconds * repeats, 0);
      if (spent >= ENOUGH_SECONDS) continue;
      const repeated = ['sh', '-c', Array(repeats).fill('"$@"').join(';'), 'sh', ...command];
      const { cpuSeconds, wallSeconds, megabytes } = measure(repeated, cwd, statuses);
      runs.push({ cpuSeconds: cpuSeconds / repeats, wallSeconds: wallSeconds / repeats, megabytes });
    }
  }
  return jobs.map(({ runs }) => ({
    cpuSeconds: median(runs.map((run) => run.cpuSeconds)),
    wallSeconds: median(runs.map((run) => run.wallSeconds)),
    megabytes: median(runs.map((run) => run.megabytes)),
  }));
}

export type Row = Record<string, string | number | undefined>;

export const usageCells = ({ cpuSeconds, wallSeconds, megabytes }: Usage): Row => ({
  'CPU s': cpuSeconds,
  'Wall s': wallSeconds,
  MB: Math.round(megabytes),
});

/** Undefined if the peer did not run. */
export const timesFaster = (ours: Usage, peer: Usage | undefined) => peer && peer.cpuSeconds / ours.cpuSeconds;

/** The first row's keys are the headings. Fractions get three digits. */
export function table(rows: readonly Row[]): string {
  const headings = Object.keys(rows[0] ?? {});
  const shown = (cell: Row[string] = '–') =>
    typeof cell === 'string'
      ? cell
      : cell >= 100 || Number.isInteger(cell)
        ? grouped(Math.round(cell))
        : cell.toPrecision(3);
  return markdownTable([headings, ...rows.map((row) => headings.map((heading) => shown(row[heading])))], {
    align: headings.map((heading) => (typeof rows[0]?.[heading] === 'string' ? 'l' : 'r')),
  });
}

export const paragraphs = (...blocks: (string | false | undefined)[]) => blocks.filter(Boolean).join('\n\n');
