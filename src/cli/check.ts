import { Command, Option } from 'commander';
import type { ContractGraph } from '../core/graph-result.ts';
import type { CheckOptions } from '../engine/check.ts';
import { countBySeverity } from '../engine/results.ts';
import { riskiestOf } from '../engine/risk-bands.ts';
import { type AddressFlags, addressOptions, withAddressFlags } from './address-flags.ts';
import type * as CheckBundle from './check-bundle.ts';
import { FORMATS, type OutputFlags, writeBaseline, writeReports } from './check-output.ts';
import { runBundle } from './compiled.ts';
import { type DeepFlags, deepOptions, withDeepFlags } from './deep-flags.ts';
import { enforceMaxRisk, exitStatus } from './exit-status.ts';
import { type AnalysisFlags, analysisOptions, repeated, withAnalysisFlags } from './options.ts';
import { checkOutput } from './output.ts';
import { tuneForOneProject } from './v8-flags.ts';

interface CheckFlags extends AnalysisFlags, AddressFlags, DeepFlags, OutputFlags {
  contract?: string;
  suppress: boolean;
  config?: string;
  baseline?: string | false;
  exclude?: string[];
  only?: string[];
  skip?: string[];
}

const ruleIds = (text: string, earlier: string[] = []) => [...earlier, ...text.split(',').map((id) => id.trim())];

export function checkCommand(): Command {
  const command = new Command('check')
    .description('find security flaws and gas hot spots, and grade each contract (the default)')
    .argument(
      '[target...]',
      "a folder, a .sol file, standard JSON, an explorer's answer, an artifact, hex or an address",
      ['.'],
    )
    .addOption(new Option('--format <format>', 'how to print the result').choices(FORMATS).default('text'))
    .option('--out <file>', 'write the result to a file')
    .option('--sarif <file>', 'also write SARIF to a file')
    .option('--markdown <file>', 'also write Markdown to a file')
    .option('--link-base <url>', "link Markdown's places to the repository's files under this URL")
    .option('--contract <name>', 'grade and score this contract alone')
    .option('--config <file>', "use this configuration in place of the project's solassay.toml")
    .option('--exclude <glob>', 'do not report on these files (repeatable)', repeated)
    .option('--only <rules>', 'report only these rules, parted by commas', ruleIds)
    .option('--skip <rules>', 'do not report these rules', ruleIds)
    .option('--baseline <file>', 'report only the findings that this file does not accept')
    .option('--no-baseline', 'ignore the baseline that the configuration names')
    .option('--write-baseline <file>', 'accept all present findings')
    .option('--no-suppress', "ignore the project's suppression comments and configuration");
  return withAddressFlags(withDeepFlags(withAnalysisFlags(command))).action(run);
}

/** Users' rules import the library, and a deep check its modules, so both run on those in place of the bundle. */
async function loadEngine(
  paths: string[] | undefined,
  isDeep: boolean,
): Promise<typeof CheckBundle & Pick<CheckOptions, 'rules'>> {
  const rules = paths && (await (await import('../rules/load.ts')).loadRules(paths));
  const engine = rules || isDeep ? await import('./check-bundle.ts') : (runBundle('check') as typeof CheckBundle);
  // The compiler runs long, and is WebAssembly.
  if (!isDeep) tuneForOneProject();
  return { ...engine, rules };
}

async function run(targets: string[], flags: CheckFlags, command: Command): Promise<void> {
  const { contract, suppress, config, exclude, only, skip } = flags;
  const deep = deepOptions(flags);
  const inputs = [
    ...targets,
    ...(flags.rules ?? []),
    ...[flags.riskWeights, flags.gasWeights].filter((path) => path !== undefined),
  ];
  for (const out of [flags.out, flags.sarif, flags.markdown]) checkOutput(out, inputs);
  const addresses = await addressOptions(targets, flags);
  const { checkWithSources, formatText, rules } = await loadEngine(flags.rules, deep !== undefined);
  const baseline = flags.writeBaseline === undefined ? flags.baseline : false;
  const graphs: ContractGraph[] = [];
  const onGraph = flags.format === 'html' ? (graph: ContractGraph) => graphs.push(graph) : undefined;
  const options = {
    ...analysisOptions(flags),
    contract,
    suppress,
    config,
    baseline,
    exclude,
    only,
    skip,
    rules,
    onGraph,
  };
  const checked = deep
    ? await (await import('../engine/deep.ts')).deepCheckWithSources(targets, { ...options, ...addresses, ...deep })
    : checkWithSources(targets, { ...options, ...addresses });
  const isFailOnGiven = command.getOptionValueSource('failOn') !== 'default';
  const failOn = isFailOnGiven ? flags.failOn : checked.failOn;

  const { result } = checked;
  const threshold = flags.writeBaseline === undefined ? failOn : 'none';
  process.exitCode = exitStatus(result.status === 'ok', countBySeverity(result), threshold);
  await writeReports({ ...checked, graphs }, flags, targets, formatText);
  enforceMaxRisk(riskiestOf(result)?.score ?? 0, flags.maxRisk);
  if (flags.writeBaseline !== undefined) await writeBaseline(checked, flags.writeBaseline);
}
