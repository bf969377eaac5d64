import picocolors from 'picocolors';
import type { ContractSavings, OptimizeResult, RewriteResult } from '../core/optimize-result.ts';
import { type Colours, counted, percent, place, problemLine } from './phrases.ts';
import { grouped, printable, printableLines } from './printable.ts';
import { tableLines } from './table.ts';

export const LEVEL_EFFECTS = { safe: 'nothing', layout: 'the storage layout', errors: 'revert data' };

/** The diff, and then tables that `git apply` passes over, since each of their lines is a title or is indented. */
export function formatOptimization(result: OptimizeResult, options: { colour: boolean; verbose: boolean }): string {
  const colours = picocolors.createColors(options.colour);
  const section = (title: string, lines: string[]) =>
    lines.length > 0 ? [colours.bold(colours.underline(title)), ...lines.map((line) => `  ${line}`)].join('\n') : [];
  const blocks = [
    section('Rewrites', acceptedLines(result.rewrites)),
    section('Not made', options.verbose ? result.rewrites.flatMap(rejectionLines) : []),
    result.contracts.flatMap((contract) =>
      section(printable(`Gas of ${contract.name} (${contract.file})`), contractLines(contract, colours)),
    ),
    section(
      'Other levels, estimated',
      result.levels.map(
        ({ level, rewrites, deploy, calls }) =>
          `--allow ${level} changes ${LEVEL_EFFECTS[level]} and would try ${counted(rewrites, 'more rewrite')}: ` +
          `about ${grouped(deploy)} gas at deployment${calls > 0 ? ` and ${grouped(calls)} on calls` : ''}`,
      ),
    ),
    section(
      'Compiler settings, not counted above',
      result.settings.map(
        ({ change, contracts, deploy, calls }) =>
          `${change}: deployment ${percent(deploy)}, calls ${percent(calls)} for ${printable(contracts.join(', '))}`,
      ),
    ),
    section(
      'Problems',
      result.problems.map((problem) => problemLine(problem, colours).trimStart()),
    ),
    summary(result, options.verbose, colours),
  ];
  return `${colouredDiff(result.diff, colours)}${blocks.flat().join('\n\n')}\n`;
}

function colouredDiff(diff: string, { bold, cyan, green, red }: Colours): string {
  const paint = (line: string) =>
    /^(\+\+\+ "?b|--- "?a)\//.test(line) ? bold : line[0] === '@' ? cyan : line[0] === '+' ? green : red;
  return diff && `${printableLines(diff).replace(/^[-+@][^\r\n]*/gm, (line) => paint(line)(line))}\n`;
}

function acceptedLines(rewrites: readonly RewriteResult[]): string[] {
  const accepted = rewrites.filter((rewrite) => rewrite.accepted);
  if (accepted.length === 0) return [];
  const figures = tableLines([
    ['Gas saved', 'deployment', 'calls'],
    ...accepted.map(({ file, line, saving }) => [place({ file, line }), grouped(saving.deploy), grouped(saving.calls)]),
  ]);
  const notes = ['', ...accepted.map(({ summary, rule }) => `  ${printable(summary)} (${rule})`)];
  return figures.map((line, index) => line + notes[index]);
}

function rejectionLines(rewrite: RewriteResult): string[] {
  if (rewrite.accepted) return [];
  return [`${place(rewrite)}  ${printable(rewrite.summary)} (${rewrite.rule})`, `    ${printable(rewrite.reason)}`];
}

function contractLines({ deploy, functions, unreached }: ContractSavings, { dim, green }: Colours): string[] {
  const rows = [{ signature: 'deployment', ...deploy }, ...functions];
  const [titles = '', ...lines] = tableLines([
    ['', 'before', 'after', 'change'],
    ...rows.map((row) => [
      printable(row.signature),
      grouped(row.before),
      grouped(row.after),
      row.after === row.before ? '' : percent(row),
    ]),
  ]);
  return [
    dim(titles),
    ...rows.map(({ before, after }, index) => (after < before ? green : String)(lines[index])),
    ...unreached.map(({ signature, reason }) => dim(printable(`not reached: ${signature}: ${reason}`))),
  ];
}

function summary(result: OptimizeResult, isVerbose: boolean, { bold, red }: Colours): string {
  if (result.status === 'failed') return bold(red('Nothing could be measured, and no file was changed.'));
  const accepted = result.rewrites.filter((rewrite) => rewrite.accepted).length;
  const rejected = result.rewrites.length - accepted;
  const compared = result.contracts.reduce((sum, contract) => sum + contract.compared, 0);
  const action =
    result.written.length > 0 ? `Changed ${counted(result.written.length, 'file')}` : 'No file was changed';
  return [
    accepted === 0
      ? 'No rewrite was accepted.'
      : `Accepted ${counted(accepted, 'rewrite')}, tested against the old code on ${counted(compared, 'transaction')}. ${action}.`,
    rejected > 0 && !isVerbose ? `${counted(rejected, 'rewrite')} not made; --verbose says why.` : [],
    result.status === 'ok' ? [] : bold(red(`Incomplete: ${counted(result.problems.length, 'problem')}.`)),
  ]
    .flat()
    .join('\n');
}
