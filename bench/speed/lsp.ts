// Types into function bodies across a package, and times each edit from its message to its diagnostics. Linux only.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { quantile } from 'simple-statistics';
import { Range } from 'vscode-languageserver';
import { PAUSE } from '../../src/lsp/scheduler.ts';
import { loadTargets } from '../../src/project/targets.ts';
import { startEditor } from '../../test/lsp/client.ts';
import { type Inputs, OPENZEPPELIN, type Size } from './inputs.ts';
import { paragraphs, type Row, table } from './timing.ts';

const PACKAGES: Record<Size, [name: string, folder: string]> = {
  small: ['The market example', 'examples/market/src'],
  medium: ['Solmate', 'node_modules/@uniswap/v4-core/lib/solmate/src'],
  large: ['OpenZeppelin', OPENZEPPELIN],
};
const MOST_FILES = 30;
const KEYS = ['uint ', 'typed = ', '7; ', 'if (typed == ', 'typed) revert(); '];

/** The middle function of files at even steps through the package. */
function placesIn(cwd: string) {
  const places = [...(loadTargets(['.'], { cwd }).programs[0]?.sources.userUnits ?? [])].flatMap((unit) => {
    const bodies = unit.members
      .flatMap((outer) => (outer.kind === 'ContractDefinition' ? outer.members : outer))
      .flatMap((member) => (member.kind === 'FunctionDefinition' && member.body) || []);
    const body = bodies[bodies.length >> 1];
    return body ? { name: unit.file.path, ...unit.file.position(body.start) } : [];
  });
  const count = Math.min(MOST_FILES, places.length);
  return Array.from({ length: count }, (_, at) => places[Math.floor((at * places.length) / count)] ?? []).flat();
}

async function timeEdits(folder: string): Promise<Row> {
  const places = placesIn(folder);
  const editor = await startEditor(folder);
  const times: Record<'open' | 'edit' | 'settle', number[]> = { open: [], edit: [], settle: [] };
  const timed = async (what: keyof typeof times, job: () => Promise<unknown>) => {
    const start = performance.now();
    const diagnostics = await job();
    times[what].push(performance.now() - start);
    return JSON.stringify(diagnostics);
  };
  try {
    let corrected = 0;
    for (const { name, line, column } of places) {
      await timed('open', () => editor.open(name).then(() => editor.settled(name)));
      let [character, first] = [column, ''];
      for (const key of KEYS) {
        // The last key falls into the second pass, which a pause has let start.
        if (key === KEYS.at(-1)) await sleep(PAUSE + 20);
        const range = Range.create(line - 1, character, line - 1, character);
        first = await timed('edit', () => editor.edit(name, key, range).then(() => editor.first(name)));
        character += key.length;
      }
      if ((await timed('settle', () => editor.settled(name))) !== first) corrected++;
      await editor.close(name);
    }
    const [, kilobytes] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${editor.server.pid}/status`, 'utf8')) ?? [];
    const spread = (all: number[]) => [0.5, 0.95, 1].map((share) => Math.round(quantile(all, share))).join(' / ');
    return {
      Files: places.length,
      Open: spread(times.open),
      Edit: spread(times.edit),
      'Second pass': spread(times.settle),
      'Files that it corrected': corrected,
      MB: Math.round(Number(kilobytes) / 1024),
    };
  } finally {
    await editor.stop();
  }
}

export async function timeEditing(inputs: Inputs): Promise<string> {
  const rows: Row[] = [];
  for (const [name, folder] of inputs.sizes.map((size) => PACKAGES[size]))
    rows.push({ Project: name, ...(await timeEdits(inputs.project(folder))) });
  return paragraphs(table(rows), 'Wall milliseconds until the diagnostics arrive: median / 95th percentile / most.');
}
