import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { WriteEvent } from '../../../analysis/events.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { nameLocation, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isClosedAtDeployment, seizedBy } from '../access/initializers.ts';

const isSetting = ({ cell, value }: WriteEvent) => !cell.keyed && (value.sources & Source.Argument) !== 0;

/** Every published `Initializable` lets anyone through its modifier once. */
function hasOnlyMissingInitializer({ access }: ContractAnalysis, trace: Trace): boolean {
  const modifier = trace.unknowns.find(({ form, name }) => form === 'modifier' && name === 'initializer');
  if (!modifier) return false;
  // A guarded setter that it calls can only work because the caller has just been made the owner.
  const isInCallee = (guard: Term) =>
    trace.unknowns.some(
      ({ result, form, frame }) => result === guard && form === 'modifier' && frame !== modifier.frame,
    );
  return access.guardsOf(trace).every(({ authority }) => authority === modifier.result || isInCallee(authority));
}

function racedSetting(contract: ContractAnalysis, trace: Trace): WriteEvent | undefined {
  const { access } = contract;
  const setting = trace.writes.find(isSetting);
  if (!setting || hasOnlyMissingInitializer(contract, trace)) return setting;
  const isRaced = access.reach(trace, setting) === 'anyone' && access.isOneTime(trace, setting);
  return isRaced && !seizedBy(contract, trace) ? setting : undefined;
}

export const initializerRace: Rule = {
  id: 'initializer-race',
  class: 'front-running',
  severity: 'low',
  title: 'Settings go to whoever calls the initializer first',
  explanation:
    'The function stores its arguments, runs only once and accepts any caller. Between deployment and the intended call, someone else can call it with values of their own. The contract then has to be deployed again, or worse, is used with those values. Initializers that are seen to give away control are reported by `unprotected-initializer`.',
  remedy:
    'Call the initializer in the transaction that deploys the contract or its proxy, or restrict it to the deployer.',
  swc: [114],
  cwe: [362, 665],
  owasp: ['SC01'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Sale {
    uint256 public price;
    function open(uint256 first) external { // finding
        require(price == 0);
        price = first;
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Sale {
    address immutable deployer = msg.sender;
    uint256 public price;
    function open(uint256 first) external {
        require(msg.sender == deployer && price == 0);
        price = first;
    }
}`,
  scope: 'trace',
  needs: Does.Enter | Does.Write,
  check(trace, report, contract) {
    if (!contract.isLeaf || contract.definition.abstract) return;
    const setting = trace.parameters.length > 0 && racedSetting(contract, trace);
    if (!setting || isClosedAtDeployment(contract, trace)) return;
    report({
      at: nameLocation(trace.root.owner),
      message: `Whoever calls ${trace.name} first fixes \`${setting.cell.name}\`, unless deployment calls it in the same transaction.`,
      confidence: 'possible',
      steps: [stepAt(contract, setting, `the first caller sets ${setting.cell.name}`)],
    });
  },
};
