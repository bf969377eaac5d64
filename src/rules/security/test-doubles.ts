import type { ContractAnalysis } from '../../analysis/contract.ts';
import { contains } from '../../core/source-file.ts';
import type { ContractDefinition } from '../../syntax/tree.ts';
import { nameLocation } from '../evidence.ts';
import type { Observation, Rule } from '../rule.ts';

const DOUBLE = /(Mock|Fake|Dummy|Faucet|Harness|ForTest(s|ing)?)(?![a-z])|^Test(net)?(Token|Stable|ERC\d|Coin|USD)/;

/** Flattened sources carry a project's mocks along, outside the folders that would tell them apart. */
function isTestDouble({ name }: ContractDefinition, bases: readonly ContractDefinition[]): boolean {
  // An heir that opens up a contract for tests is named after it, by hand or by hardhat-exposed.
  const subject = name.replace(/^([$X]|Test(able)?)|Test(er|able)?$/, '');
  return DOUBLE.test(name) || (subject !== name && bases.some((base) => base.name === subject));
}

/** A test double's own functions are open on purpose. What it inherits is judged as usual. */
function discount(observation: Observation, contract: ContractAnalysis): Observation {
  const { at, steps = [], severity } = observation;
  // In a record or an explorer's answer, a name would let the author hide a finding.
  if (!contract.program.semantics.sources.isOwn) return observation;
  if (severity === 'low' || severity === 'info') return observation;
  const { linearization } = contract.model;
  const { unit, span } = steps[0]?.at ?? at;
  const definition = linearization.find((base) => unit === base.unit && contains(base, span));
  // A real contract that inherits from a double has its open functions for real.
  if (!definition || ![definition, contract.definition].every((one) => isTestDouble(one, linearization)))
    return observation;
  const reason = { at: nameLocation(definition), message: `${definition.name} is named as a stand-in for tests` };
  return { ...observation, severity: 'low', steps: [...steps, reason] };
}

export function sparingTestDoubles(rule: Rule): Rule {
  return rule.severity === 'low' || rule.severity === 'info' ? rule : { ...rule, review: discount };
}
