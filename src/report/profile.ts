import picocolors from 'picocolors';
import { CODE_SIZE_LIMIT } from '../core/gas.ts';
import {
  type ContractProfile,
  GAS_KINDS,
  type GasChange,
  type Growth,
  type LineGas,
  type ProfileResult,
} from '../core/profile-result.ts';
import type { SourceFile } from '../core/source-file.ts';
import { totalsByLine } from '../profile/lines.ts';
import { type Colours, counted, percent, place, problemLine } from './phrases.ts';
import { grouped, printable } from './printable.ts';
import { tableLines } from './table.ts';

const WIDEST_QUOTE = 72;

export interface ProfileView {
  /** The text to quote, by the paths in the result. */
  sources: ReadonlyMap<string, SourceFile>;
  colour: boolean;
  /** How many of each contract's dearest lines to show. */
  lines: number;
}

export function formatProfile(result: ProfileResult, view: ProfileView): string {
  const colours = picocolors.createColors(view.colour);
  const title = (text: string) => colours.bold(colours.underline(printable(text)));
  const block = ([heading = '', ...lines]: string[]) =>
    lines.length > 0 ? [colours.dim(heading), ...lines].map((line) => `  ${line}`.trimEnd()).join('\n') : [];
  const blocks = [
    ...result.contracts.flatMap((contract) => [
      `${title(`${contract.name} (${contract.file})`)}\n  ${buildLine(contract, colours)}`,
      block(functionLines(contract, result.gasPrice)),
      block(kindLines(contract)),
      block(['Growth', ...growthLines(contract)]),
      block([linesHeading(contract), ...sourceLines(contract, view)]),
      block([
        'Not reached',
        ...contract.unreached.map(({ signature, reason }) => printable(`${signature}: ${reason}`)),
      ]),
    ]),
    result.comparison?.changes.length ? [title('Changes'), block(changeLines(result.comparison.changes, colours))] : [],
    result.problems.length > 0
      ? [title('Problems'), result.problems.map((problem) => problemLine(problem, colours)).join('\n')]
      : [],
    summary(result, colours),
  ];
  return `${blocks.flat(2).join('\n\n')}\n`;
}

export function etherText(fee: number): string {
  return fee.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

export function buildLine(
  { compiler, deployment }: ContractProfile,
  { red }: Colours = picocolors.createColors(false),
): string {
  const { version, optimizer, viaIR, evmVersion } = compiler;
  const size = `${grouped(deployment.bytes)} bytes`;
  return [
    `solc ${version}`,
    optimizer.enabled ? `optimizer at ${counted(optimizer.runs, 'run')}` : 'optimizer off',
    ...(viaIR ? ['via IR'] : []),
    ...(evmVersion ? [`for ${printable(evmVersion)}`] : []),
    deployment.bytes > CODE_SIZE_LIMIT ? red(`${size}, over mainnet's limit of ${grouped(CODE_SIZE_LIMIT)}`) : size,
  ].join(', ');
}

function functionLines({ deployment, functions }: ContractProfile, gasPrice: number | undefined): string[] {
  const ether = (fee: number | undefined) => (fee === undefined ? [] : [etherText(fee)]);
  return tableLines([
    [
      'Execution gas',
      'calls',
      'least',
      'mean',
      'most',
      'transaction',
      ...(gasPrice === undefined ? [] : [`ether at ${gasPrice} gwei`]),
    ],
    ['deployment', '', '', '', '', grouped(deployment.gas), ...ether(deployment.fee)],
    ...functions.map(({ signature, calls, least, mean, most, transaction, fee }) => [
      printable(signature),
      ...[calls, least, mean, most, transaction].map(grouped),
      ...ether(fee),
    ]),
  ]);
}

function kindLines({ functions }: ContractProfile): string[] {
  const rows = functions.map(({ signature, kinds }) => [
    printable(signature),
    ...GAS_KINDS.map((kind) => (kinds[kind] ? grouped(kinds[kind]) : '')),
  ]);
  return tableLines([['Mean by kind', ...GAS_KINDS], ...rows]);
}

export function growthText({ input, shape, perItem, points, limitAt, failedAt }: Growth): string {
  const rising = shape === 'quadratic' ? ` near ${points.at(-1)?.size}, and rising with the size` : '';
  const rate = `${grouped(perItem)} gas for each unit of ${input}${rising}`;
  if (limitAt === undefined) return rate;
  const cap = failedAt && failedAt < limitAt ? `, though no call with ${grouped(failedAt)} succeeded` : '';
  return `${rate}; passes the transaction limit at about ${grouped(limitAt)}${cap}`;
}

function growthLines({ functions }: ContractProfile): string[] {
  return functions.flatMap(({ signature, growth }) =>
    growth
      .filter(({ shape }) => shape !== 'constant')
      .map((series) => printable(`${signature}: ${growthText(series)}`)),
  );
}

export function linesCaveat({ compiler }: ContractProfile): string {
  return compiler.viaIR ? ' (rough: via IR, solc maps little code to its line)' : '';
}

function linesHeading(contract: ContractProfile): string {
  return `Dearest lines, in gas for one call of each function${linesCaveat(contract)}`;
}

function sourceLines({ functions }: ContractProfile, { sources, lines: count }: ProfileView): string[] {
  const dearest = totalsByLine(functions.flatMap(({ lines }) => lines)).slice(0, count);
  const quote = ({ file, line }: LineGas) => {
    const text = sources.get(file)?.lineText(line).trim() ?? '';
    return printable(text.length > WIDEST_QUOTE ? `${text.slice(0, WIDEST_QUOTE)}…` : text);
  };
  const figures = tableLines(dearest.map((entry) => [place(entry), grouped(entry.gas)]));
  return dearest.map((entry, index) => `${figures[index]}  ${quote(entry)}`);
}

function changeLines(changes: GasChange[], { red }: Colours): string[] {
  const cells = ({ contract, subject, before, after, sameCalls }: GasChange) => {
    const name = printable(`${contract} ${subject}`);
    if (before === undefined) return [name, '', grouped(after ?? 0), 'new'];
    if (after === undefined) return [name, grouped(before), '', 'not measured'];
    const change = percent({ before, after }, 2);
    return [name, grouped(before), grouped(after), sameCalls ? change : `${change} on other calls`];
  };
  return tableLines([['Mean gas', 'before', 'after', 'change'], ...changes.map(cells)]).map((line, index) =>
    changes[index - 1]?.regressed ? red(`${line}  over the threshold`) : line,
  );
}

function summary({ status, contracts, problems, hardfork, comparison }: ProfileResult, { bold, red }: Colours): string {
  if (status === 'failed') return bold(red('Nothing could be measured.'));
  const reached = contracts.reduce((sum, { functions }) => sum + functions.length, 0);
  const all = contracts.reduce((sum, { unreached }) => sum + unreached.length, reached);
  const lines = [
    `Measured ${reached} of ${counted(all, 'function')} in ${counted(contracts.length, 'contract')}, under ${hardfork}.`,
  ];
  if (comparison) {
    const grown = comparison.changes.filter(({ regressed }) => regressed).length;
    const by = `grew by more than ${comparison.threshold}%.`;
    lines.push(grown > 0 ? bold(red(`${counted(grown, 'figure')} ${by}`)) : `Nothing ${by}`);
  }
  if (status !== 'ok') lines.push(bold(red(`Incomplete: ${counted(problems.length, 'problem')}.`)));
  return lines.join('\n');
}
