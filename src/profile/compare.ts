import type { Build } from '../chain/artifact.ts';
import type { Hardfork } from '../chain/evm/hardforks.ts';
import { meanGas, measuredCalls } from '../chain/measured.ts';
import { replay } from '../chain/replay.ts';
import type { ContractProfile, GasChange } from '../core/profile-result.ts';
import type { SavedProfile } from './saved.ts';

type Figures = Omit<SavedProfile['contracts'][number], 'workload'>;

const DEPLOYMENT = 'deployment';

/** By place, or else by name alone, since a file may have moved or been named from another folder. */
export function counterpart<Other extends Figures>({ name, file }: Figures, others: Other[]): Other | undefined {
  const namesakes = others.filter((other) => other.name === name);
  return namesakes.length === 1 ? namesakes[0] : namesakes.find((other) => other.file === file);
}

/**
 * The gas of the earlier profile's own calls on the new build, by subject, wherever they all still succeed.
 * Any edit sends the generator another way, so two generated means differ even where the code costs the same.
 */
export async function repeatCalls(
  { workload, functions }: SavedProfile['contracts'][number],
  build: Build,
  id: string,
  hardfork: Hardfork,
): Promise<Map<string, number>> {
  const repeated = workload && (await replay(build, id, workload, { hardfork }));
  if (!workload || !repeated?.deployment.succeeded) return new Map();
  const measured = measuredCalls(workload, repeated);
  const gas = new Map([[DEPLOYMENT, repeated.deployment.gasUsed]]);
  for (const { signature, calls } of functions) {
    const outcomes = measured.get(signature);
    if (outcomes?.length === calls) gas.set(signature, Math.round(meanGas(outcomes)));
  }
  return gas;
}

/** All that differs between two profiles. `threshold` is in percent. */
export function changesSince(
  earlier: SavedProfile,
  profiles: ReadonlyMap<ContractProfile, ReadonlyMap<string, number>>,
  threshold: number,
): GasChange[] {
  const pairs = [...profiles].map(([now, repeated]) => {
    const old = counterpart(now, earlier.contracts);
    // A new contract may have taken the name of one that is still there.
    const isNew = old && counterpart(old, [...profiles.keys()]) !== now;
    return isNew ? { now, old: undefined, repeated: new Map<string, number>() } : { now, old, repeated };
  });
  const gone = earlier.contracts.filter((contract) => !pairs.some(({ old }) => old === contract));
  const changes = pairs.flatMap(({ now, old, repeated }) => {
    const [olds, news] = [figuresOf(old), figuresOf(now)];
    return [...new Set([...olds.keys(), ...news.keys()])].map((subject): GasChange => {
      const [before, after] = [olds.get(subject), repeated.get(subject) ?? news.get(subject)];
      const regressed = before !== undefined && after !== undefined && (after - before) * 100 > before * threshold;
      return {
        contract: now.name,
        file: now.file,
        subject,
        before,
        after,
        sameCalls: repeated.has(subject),
        regressed,
      };
    });
  });
  return [
    ...changes.filter(({ before, after }) => before !== after),
    ...gone.map(({ name, file, deployment }) => ({
      contract: name,
      file,
      subject: DEPLOYMENT,
      before: deployment.gas,
      sameCalls: false,
      regressed: false,
    })),
  ];
}

function figuresOf(contract: Figures | undefined): Map<string, number> {
  const functions = contract?.functions.map(({ signature, mean }) => [signature, mean] as const) ?? [];
  return new Map(contract && [[DEPLOYMENT, contract.deployment.gas], ...functions]);
}
