import type { ContractAnalysis } from '../analysis/contract.ts';
import { artifactId, type Build } from '../chain/artifact.ts';
import { type Hardfork, transactionGasLimit } from '../chain/evm/hardforks.ts';
import { artifactIn } from '../chain/evm/link.ts';
import type { Exploration } from '../chain/explore.ts';
import { meanGas, measuredCalls } from '../chain/measured.ts';
import type { ContractProfile, FunctionProfile } from '../core/profile-result.ts';
import type { Named } from '../syntax/tree.ts';
import { breakdown } from './breakdown.ts';
import { fitGrowth } from './growth.ts';

/** In ether, for a price in gwei. */
export function feeOf(gas: number, gasPrice: number | undefined): number | undefined {
  // A whole number of wei keeps 45,000 gas at 0.1 gwei from ending in ...0001.
  return gasPrice === undefined ? undefined : Number(`${BigInt(gas) * BigInt(Math.round(gasPrice * 1e9))}e-18`);
}

/** Sums up an exploration that was run with steps and sizes. */
export function contractProfile(
  contract: ContractAnalysis,
  build: Build,
  { workload, replay, unreached, growth }: Exploration,
  { hardfork, sizes, gasPrice }: { hardfork: Hardfork; sizes: readonly number[]; gasPrice?: number },
): ContractProfile {
  const { definition } = contract;
  const entries = entriesOf(contract);
  const functions = [...measuredCalls(workload, replay)].map(([signature, outcomes]): FunctionProfile => {
    const gases = outcomes.map(({ executionGas }) => executionGas);
    const transaction = Math.round(outcomes.reduce((sum, { gasUsed }) => sum + gasUsed, 0) / outcomes.length);
    return {
      signature,
      ...placeOf(entries.get(signature) ?? definition),
      calls: outcomes.length,
      least: Math.min(...gases),
      mean: Math.round(meanGas(outcomes)),
      most: Math.max(...gases),
      transaction,
      fee: feeOf(transaction, gasPrice),
      ...breakdown(build, outcomes),
      growth: growth
        .filter((series) => series.signature === signature)
        .flatMap((series) => fitGrowth(series, sizes, transactionGasLimit(hardfork)) ?? []),
    };
  });
  const { deployment } = replay;
  return {
    name: definition.name,
    ...placeOf(definition),
    compiler: build.settings,
    deployment: {
      gas: deployment.gasUsed,
      fee: feeOf(deployment.gasUsed, gasPrice),
      bytes: artifactIn(build, artifactId(definition)).runtime.bytes.length,
      lines: breakdown(build, [deployment]).lines,
    },
    functions: functions.sort((first, second) => (first.signature < second.signature ? -1 : 1)),
    unreached,
  };
}

const placeOf = ({ unit, nameStart }: Named) => unit.file.place(nameStart);

function entriesOf({ model, program }: ContractAnalysis): Map<string | undefined, Named> {
  const entries = model.functions.filter(
    ({ form, visibility }) => form !== 'modifier' && visibility !== 'private' && visibility !== 'internal',
  );
  return new Map(
    entries.map((entry) => [
      entry.form === 'function' ? program.semantics.signatureOf(entry) : `${entry.form}()`,
      entry,
    ]),
  );
}
