import { join } from 'node:path';
import { SOLASSAY } from '../measure.ts';
import { type Inputs, OPENZEPPELIN } from './inputs.ts';
import { FORGE_METHOD, forgeLint, missing, prepareForge, solhint } from './peers.ts';
import { compare, paragraphs, table, timesFaster, usageCells } from './timing.ts';

export function timeStart(inputs: Inputs): string {
  const ownable = join(inputs.project(OPENZEPPELIN), 'src/access/Ownable.sol');
  const market = join(inputs.project('examples/market/src'), 'src/Market.sol');
  const commands = Object.entries({
    '`node`, an empty script': [process.execPath, join(inputs.folder({ 'empty.cjs': '' }), 'empty.cjs')],
    '`--version`': [...SOLASSAY, '--version'],
    '`rules`': [...SOLASSAY, 'rules'],
    "`check`, OpenZeppelin's Ownable.sol": [...SOLASSAY, 'check', ownable],
    "`check`, the example's Market.sol, which has flaws": [...SOLASSAY, 'check', market],
  });
  const usages = compare(
    commands.map(([, command]) => command),
    '.',
  );
  const [bare] = usages;
  return table(
    usages.map((usage, at) => ({
      Command: commands[at]?.[0],
      ...usageCells(usage),
      'Times node, CPU': bare && usage.cpuSeconds / bare.cpuSeconds,
      'Times node, wall': bare && usage.wallSeconds / bare.wallSeconds,
    })),
  );
}

export function timeCheck(inputs: Inputs): string {
  const { cwd, targets } = inputs.targets();
  const [forge, linter] = [forgeLint(cwd), solhint(cwd)];
  const errors = forge && prepareForge(forge, cwd);
  if (errors) throw new Error(`forge lint cannot read OpenZeppelin: ${errors}`);

  const rows = targets.flatMap(({ path, name, lines }) => {
    const commands = Object.entries({
      '`check`': [...SOLASSAY, 'check', path],
      '`check --no-models`': [...SOLASSAY, 'check', path, '--no-models'],
      ...(forge && { 'forge lint': [...forge, path] }),
      ...(linter && { solhint: [...linter, path.endsWith('.sol') ? path : `${path}/**/*.sol`] }),
    });
    const usages = compare(
      commands.map(([, command]) => command),
      cwd,
    );
    const usageOf = (peer: string) => usages[commands.findIndex(([command]) => command === peer)];
    return usages.map((usage, at) => ({
      Input: name,
      Lines: lines,
      Command: commands[at]?.[0],
      ...usageCells(usage),
      'Lines a CPU s': lines / usage.cpuSeconds,
      "Times forge lint's": timesFaster(usage, usageOf('forge lint')),
      "Times solhint's": timesFaster(usage, usageOf('solhint')),
    }));
  });
  return paragraphs(table(rows), forge ? FORGE_METHOD : missing('forge'), !linter && missing('solhint'));
}

export function timeGraph(inputs: Inputs): string {
  const { cwd, targets } = inputs.targets();
  const usages = compare(
    targets.map(({ path }) => [...SOLASSAY, 'graph', path]),
    cwd,
    [0],
  );
  return table(
    usages.map((usage, at) => ({ Input: targets[at]?.name, Lines: targets[at]?.lines, ...usageCells(usage) })),
  );
}
