import type { ContractAnalysis } from '../../analysis/contract.ts';
import { nameLocation } from '../evidence.ts';
import type { Observation, Report, Rule } from '../rule.ts';

const DOUBLE = /(Mock|Fake|Dummy|Faucet|Harness)(?![a-z])|^Test(net)?(Token|ERC\d|Coin|USD)/;

/** Flattened sources carry a project's mocks along, outside the folders that would tell them apart. */
function isTestDouble({ definition: { name }, model }: ContractAnalysis): boolean {
  // hardhat-exposed makes an heir that opens every internal function, and names it after the base.
  return DOUBLE.test(name) || (/^[$X]/.test(name) && model.linearization[1]?.name === name.slice(1));
}

/** A test double's own functions are open on purpose. What it inherits is judged as usual. */
function discount(contract: ContractAnalysis, observation: Observation): Observation {
  const { definition } = contract;
  const { at, steps = [], severity } = observation;
  const { unit, span } = steps[0]?.at ?? at;
  const isOwn = unit === definition.unit && span.start >= definition.start && span.end <= definition.end;
  if (!isOwn || severity === 'low' || severity === 'info' || !isTestDouble(contract)) return observation;
  const reason = { at: nameLocation(definition), message: `${definition.name} is named as a stand-in for tests` };
  return { ...observation, severity: 'low', steps: [...steps, reason] };
}

export function sparingTestDoubles(rule: Rule): Rule {
  if (rule.scope !== 'contract' || rule.severity === 'low' || rule.severity === 'info') return rule;
  return {
    ...rule,
    check: (contract: ContractAnalysis, report: Report) =>
      rule.check(contract, (observation) => report(discount(contract, observation))),
  };
}
