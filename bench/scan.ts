// Times `solassay scan` on files of records, whole process, and counts how the records ended.

import { mkdtempSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { CheckResult } from '../src/core/result.ts';
import { measure, SOLASSAY } from './measure.ts';

const folder = mkdtempSync(join(tmpdir(), 'solassay-bench-'));
const out = join(folder, 'results.jsonl');
try {
  const usage = measure([...SOLASSAY, 'scan', ...process.argv.slice(2), '--out', out], '.', [0, 1, 2]);
  const counts = { records: 0, ok: 0, internalErrors: 0, withHigh: 0, withHighOrMedium: 0 };
  for await (const line of (await open(out)).readLines()) {
    const { id, status, problems, findings } = JSON.parse(line) as CheckResult & { id: string };
    const internal = problems.find(({ kind }) => kind === 'internal');
    if (internal) console.error(`${id}: ${internal.message}`);
    counts.records++;
    counts.ok += Number(status === 'ok');
    counts.internalErrors += Number(internal !== undefined);
    counts.withHigh += Number(findings.some(({ severity }) => severity === 'high'));
    counts.withHighOrMedium += Number(findings.some(({ severity }) => severity === 'high' || severity === 'medium'));
  }
  console.table({
    ...counts,
    'CPU ms a record': Number(((1000 * usage.cpuSeconds) / counts.records).toFixed(2)),
    'wall s': usage.wallSeconds,
    MB: Math.round(usage.megabytes),
  });
} finally {
  rmSync(folder, { recursive: true, force: true });
}
