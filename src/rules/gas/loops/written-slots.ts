import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { listOf } from '../../evidence.ts';
import type { Observation } from '../../rule.ts';
import { CHANGED_SLOT, WARM_UPDATE } from '../storage/costs.ts';
import { accumulate } from './accumulate.ts';
import { callDepth, loopCosts } from './loop-costs.ts';
import { lengthFactor, loopSteps, rewriting, through } from './loop-steps.ts';

/** From here on the write is out of sight of whoever reads the loop and the function that it calls. */
const CHAIN_DEPTH = 2;

/** One observation for each loop that writes storage, and whether it does so at the end of a chain of calls. */
export function writingLoops(contract: ContractAnalysis): (Observation & { isChain: boolean })[] {
  return loopCosts(contract).flatMap((costs) => {
    const { loop, writes, repeatedWrites: repeated } = costs;
    const shown = repeated[0] ?? writes[0];
    if (!shown || (repeated.length === 0 && (costs.shift || costs.trace.exposure === 'deployment'))) return [];
    const depth = callDepth(loop, shown);
    const isChain = depth >= CHAIN_DEPTH;
    const where = isChain ? `, ${depth} calls down in ${shown.frame.name}` : through(costs, shown);
    const common = {
      at: loop,
      isChain,
      steps: loopSteps(contract, costs, shown, `writes ${shown.cell.name}`),
      weight: (repeated.length > 0 ? 5 : 3) * lengthFactor(costs),
    };
    if (repeated.length === 0) {
      const message = `Every iteration writes a new slot of ${listOf(writes.map(({ cell }) => cell.root.name))}${where}, so the cost grows with the loop.`;
      return { message, confidence: 'possible', saving: { iteration: CHANGED_SLOT }, ...common };
    }
    return {
      message: `Every iteration writes ${listOf(repeated.map(({ cell }) => cell.name))} again${where}; one write after the loop may do.`,
      saving: { iteration: new Set(repeated.map(({ place }) => place)).size * WARM_UPDATE },
      rewrite: rewriting(contract, loop, accumulate),
      ...common,
    };
  });
}
