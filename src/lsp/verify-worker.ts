import { describeError } from '../core/errors.ts';
import type { Level } from '../core/optimize-result.ts';
import { optimizeWithSources } from '../engine/optimize.ts';
import type { Unsaved } from '../project/disk.ts';

export interface VerifyJob {
  cwd: string;
  unsaved: Unsaved;
  /** The files that the rewrites are found in or edit. */
  targets: string[];
  rule: string;
  sites: { file: string; line: number; column: number }[];
  allow: Exclude<Level, 'safe'>[];
  offline: boolean;
}

export type VerifyMessage =
  { progress: string } | { failure: string } | Awaited<ReturnType<typeof optimizeWithSources>>;

const send = (message: VerifyMessage) => process.send?.(message);

process.once('disconnect', () => process.exit());
process.on('message', ({ targets, rule, sites, ...options }: VerifyJob) => {
  optimizeWithSources(targets, {
    ...options,
    isWanted: (id, { file, line, column }) =>
      id === rule && sites.some((site) => site.file === file && site.line === line && site.column === column),
    onProgress: (progress) => send({ progress }),
  }).then(send, (error) => send({ failure: describeError(error) }));
});
