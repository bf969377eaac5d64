import { fork } from 'node:child_process';
import { resolve } from 'node:path';
import { diffLines } from 'diff';
import type { TextEdit } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { OptimizeResult } from '../core/optimize-result.ts';
import { SourceFile } from '../core/source-file.ts';
import { workerPath } from '../engine/worker-path.ts';
import type { FileChange } from '../optimize/patch.ts';
import { Disk } from '../project/disk.ts';
import { SOURCE_LIMIT } from '../project/load-selection.ts';
import { counted, placedText } from '../report/phrases.ts';
import { grouped } from '../report/printable.ts';
import type { Offer } from './actions.ts';
import type { VerifyJob, VerifyMessage } from './verify-worker.ts';
import type { Subject, Workspace } from './workspace.ts';

export interface VerifyOptions {
  offline: boolean;
  signal: AbortSignal;
  onProgress(message: string): void;
}

/** Edits by real path with what they were measured to save, or why there are none. */
export type Verified = { edits: Map<string, TextEdit[]>; saving: string } | { refusal: string };

/** Compiles, runs and compares the text with and without these rewrites, as `optimize` does. */
export async function verify(
  offers: Offer[],
  { cwd, sources }: Subject,
  { unsaved }: Workspace,
  options: VerifyOptions,
): Promise<Verified> {
  const places = offers.flatMap(({ site, rewrite }) => [site.at, ...rewrite.edits, ...(rewrite.shared ?? [])]);
  const units = [...new Set(places.map(({ unit }) => unit))].filter((unit) => sources.userUnits.has(unit));
  const job: VerifyJob = {
    cwd,
    unsaved,
    targets: units.map(({ file }) => resolve(cwd, file.path)),
    rule: offers[0]?.site.rule.id ?? '',
    sites: offers.map(({ site: { at } }) => ({ file: at.unit.file.path, ...at.unit.file.position(at.span.start) })),
    allow: offers.flatMap(({ rewrite: { level } }) => (level === 'safe' ? [] : level)),
    offline: options.offline,
  };
  const answer = await runApart(job, options);
  if ('failure' in answer) return { refusal: answer.failure };
  const { result, changes } = answer;
  if (changes.length === 0) return { refusal: refusalOf(result) };

  const disk = new Disk(cwd, unsaved);
  const stale = [...answer.sources.values()].find((file) => {
    const text = disk.read(resolve(cwd, file.path), SOURCE_LIMIT);
    return typeof text !== 'string' || new SourceFile('', text).text !== file.text;
  });
  if (stale) return { refusal: `${stale.path} changed while the rewrite was being tested` };
  return { edits: new Map(changes.map((change) => [change.location, editsOf(change)])), saving: savingOf(result) };
}

/** In a process of its own, because the compiler blocks and the EVM never gives its memory back. */
function runApart(job: VerifyJob, options: VerifyOptions): Promise<Exclude<VerifyMessage, { progress: string }>> {
  // Standard output belongs to the protocol.
  const child = fork(workerPath('verify-worker'), {
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    execArgv: [],
    signal: options.signal,
  });
  return new Promise((finish) => {
    child.on('message', (message: VerifyMessage) => {
      if ('progress' in message) return options.onProgress(message.progress);
      finish(message);
      child.kill();
    });
    child.on('error', ({ message }) => finish({ failure: options.signal.aborted ? 'it was cancelled' : message }));
    child.on('close', (code, signal) => finish({ failure: `the test ended early (${signal ?? `status ${code}`})` }));
    child.send(job);
  });
}

function reasonsOf({ rewrites }: OptimizeResult): string[] {
  return [...new Set(rewrites.flatMap((rewrite) => (rewrite.accepted ? [] : rewrite.reason)))];
}

function refusalOf(result: OptimizeResult): string {
  const reasons = [...reasonsOf(result), ...result.problems.slice(0, 2).map(placedText)];
  return reasons.join('; ') || 'no contract that can be deployed holds this code';
}

function savingOf(result: OptimizeResult): string {
  const accepted = result.rewrites.filter((rewrite) => rewrite.accepted);
  const effect = (part: 'deploy' | 'calls') => {
    const gas = accepted.reduce((sum, { saving }) => sum + saving[part], 0);
    return `${gas < 0 ? 'costs' : 'saves'} ${grouped(Math.abs(gas))} gas`;
  };
  const compared = result.contracts.reduce((sum, contract) => sum + contract.compared, 0);
  const left = result.rewrites.length - accepted.length;
  return [
    `tested against the old code on ${counted(compared, 'transaction')}.`,
    `It ${effect('calls')} on calls and ${effect('deploy')} at deployment.`,
    left > 0 ? `${counted(left, 'place')} left alone: ${reasonsOf(result).join('; ')}.` : [],
    result.problems.slice(0, 1).map((problem) => `The test was incomplete: ${placedText(problem)}`),
  ]
    .flat()
    .join(' ');
}

/** Only the lines that differ are replaced, so that the cursor and marks stay where they are. */
function editsOf({ before, after }: FileChange): TextEdit[] {
  // An editor leaves the byte order mark out of a file's text.
  const unmarked = (text: string) => text.replace(/^\uFEFF/, '');
  const document = TextDocument.create('', '', 0, unmarked(before));
  const edits: { start: number; end: number; newText: string }[] = [];
  let offset = 0;
  for (const { value, added, removed } of diffLines(unmarked(before), unmarked(after))) {
    const start = offset;
    if (!added) offset += value.length;
    if (!added && !removed) continue;
    const joined = edits.at(-1)?.end === start ? edits.pop() : undefined;
    edits.push({ start: joined?.start ?? start, end: offset, newText: (joined?.newText ?? '') + (added ? value : '') });
  }
  return edits.map(({ start, end, newText }) => ({
    range: { start: document.positionAt(start), end: document.positionAt(end) },
    newText,
  }));
}
