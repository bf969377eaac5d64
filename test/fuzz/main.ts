import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Command, Option } from 'commander';
import { writeAtomically } from '../../src/core/replace-files.ts';
import { cpuSeconds, type Failure, Fuzzer, type Job, WORK_FOLDER } from './fuzz.ts';
import { SHARES, type TargetName } from './shares.ts';

const flags = new Command('npm run fuzz --')
  .description('feed mutated and generated input to the parser, the analyses and every loader')
  .option('--inputs <count>', 'how many, over all targets', Number, 50_000)
  .option('--seed <number>', 'the same seed gives the same inputs', Number, 1)
  .addOption(new Option('--only <targets...>', 'share the inputs among these').choices(Object.keys(SHARES)))
  .option('--seeds <folder>', 'also mutate the Solidity and hex files in this folder')
  .option('--replay <files...>', 'run saved failures again')
  .parse()
  .opts();

function jobsOf(): Job[] {
  const saved = flags.replay?.map((path): Failure => JSON.parse(readFileSync(path, 'utf8')));
  if (saved)
    return saved.map(({ name, seed, index, input }) => ({ name, seed, from: index, to: index + 1, given: input }));
  const names: TargetName[] = flags.only ?? Object.keys(SHARES);
  const total = names.reduce((sum, name) => sum + SHARES[name], 0);
  return names.map((name) => ({
    name,
    seed: flags.seed,
    from: 0,
    to: Math.ceil((flags.inputs * SHARES[name]) / total),
  }));
}

const seedFiles = flags.seeds ? readdirSync(flags.seeds).sort() : [];
const fuzzer = await Fuzzer.start({ seeds: seedFiles.map((name) => readFileSync(join(flags.seeds, name), 'utf8')) });
for (const job of jobsOf()) {
  const start = cpuSeconds();
  const { accepted, failures } = await fuzzer.run(job);
  const inputs = job.to - job.from;
  const [share, seconds] = [Math.round((100 * accepted) / inputs), (cpuSeconds() - start).toFixed(1)];
  console.log(`${job.name}: ${inputs} inputs, ${share}% accepted, ${failures.length} failures, ${seconds} CPU s`);
  for (const failure of failures) {
    const path = join(WORK_FOLDER, 'fuzz', `${failure.name}-${failure.seed}-${failure.index}.json`);
    writeAtomically(path, `${JSON.stringify(failure, null, 2)}\n`);
    process.exitCode = 1;
    if (failure.isRepeat) continue;
    const shown = JSON.stringify((failure.shrunk ?? failure.input).slice(0, 400));
    console.log(`  ${relative('.', path)}: ${failure.error.split('\n')[0].slice(0, 200)}\n    ${shown}`);
  }
}
await fuzzer.stop();
