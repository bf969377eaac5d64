import { Command, Option } from 'commander';
import { printableJson } from '../report/printable.ts';
import { type AddressFlags, addressOptions, withAddressFlags } from './address-flags.ts';
import { EXIT } from './exit-status.ts';
import { writeOutput } from './output.ts';
import { tuneForOneProject } from './v8-flags.ts';

interface GraphFlags extends AddressFlags {
  format: 'json' | 'dot' | 'mermaid';
  out?: string;
  contract?: string;
  models: boolean;
}

export function graphCommand(): Command {
  const command = new Command('graph')
    .description("print each contract's semantic graph, with GasGAT's attention on its edges")
    .argument('[target]', "a folder, a .sol file, standard JSON or an explorer's answer", '.')
    .addOption(new Option('--format <format>', 'how to print it').choices(['json', 'dot', 'mermaid']).default('json'))
    .option('--out <file>', 'write it to a file')
    .option('--contract <name>', 'draw this contract alone')
    .option('--no-models', 'leave out the attention')
    .option('--offline', 'never use the network');
  return withAddressFlags(command).action(run);
}

async function run(target: string, flags: GraphFlags): Promise<void> {
  const { format, out, contract, models } = flags;
  const [{ graph }, { formatDot, formatMermaid }, { placedText }] = await Promise.all([
    import('../engine/graph.ts'),
    import('../report/graph.ts'),
    import('../report/phrases.ts'),
  ]);
  const addresses = await addressOptions([target], flags);
  tuneForOneProject();
  const result = graph(target, { contract, models, ...addresses });
  process.exitCode = result.status === 'ok' ? EXIT.clean : EXIT.incomplete;
  if (format === 'json') return writeOutput(printableJson(result), out, [target]);
  // A drawing has no place for problems.
  for (const problem of result.problems) process.stderr.write(`error: ${placedText(problem)}\n`);
  writeOutput((format === 'dot' ? formatDot : formatMermaid)(result.graphs), out, [target]);
}
