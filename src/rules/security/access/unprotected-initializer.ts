import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Event } from '../../../analysis/events.ts';
import { Source } from '../../../analysis/term.ts';
import { nameLocation, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isDelegation, isThroughProxy, openEntries } from './exposure.ts';
import { isClosedAtDeployment, seizedBy } from './initializers.ts';
import { offices } from './offices.ts';

/** What lets the owner of an implementation destroy it. */
function destruction({ entries }: ContractAnalysis): Event | undefined {
  for (const trace of entries) {
    const event =
      trace.selfdestructs[0] ?? trace.calls.find((call) => isDelegation(call) && call.target.sources & Source.Argument);
    if (event && !isThroughProxy(trace, event)) return event;
  }
  return undefined;
}

export const unprotectedInitializer: Rule = {
  id: 'unprotected-initializer',
  class: 'access-control',
  severity: 'medium',
  title: 'Whoever calls the initializer first takes control',
  explanation:
    'The initializer runs once, for any caller, and the constructor leaves it open. Unless it is called in the transaction that deploys the contract, an attacker can call it first. The implementation behind a proxy is usually never initialised; if its owner can `selfdestruct` or `delegatecall`, an attacker can destroy it on chains without EIP-6780, and every proxy with it.',
  remedy:
    'In an implementation, close the initializer in the constructor, as `_disableInitializers()` does. Initialise a proxy or clone in the transaction that creates it. Otherwise restrict the initializer to the deployer.',
  swc: [118],
  cwe: [665, 862],
  owasp: ['SC01', 'SC10'],
  replaces: ['slither:unprotected-upgrade'],
  bad: `pragma solidity ^0.8.20;
contract WalletLogic {
    address owner;
    function initialize(address first) external { // finding
        require(owner == address(0));
        owner = first;
    }
    function close() external {
        require(msg.sender == owner);
        selfdestruct(payable(owner));
    }
}`,
  good: `pragma solidity ^0.8.20;
contract WalletLogic {
    address owner;
    constructor() { owner = address(1); }
    function initialize(address first) external {
        require(owner == address(0));
        owner = first;
    }
    function close() external {
        require(msg.sender == owner);
        selfdestruct(payable(owner));
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Write,
  check(contract, report) {
    if (!contract.model.deployable) return;
    for (const trace of contract.once(openEntries)) {
      const write = seizedBy(contract, trace);
      if (!write || isClosedAtDeployment(contract, trace)) continue;
      const fatal = contract.once(offices).has(write.cell) ? contract.once(destruction) : undefined;
      report({
        at: nameLocation(trace.root.owner),
        message: `Whoever calls ${trace.name} first sets \`${write.cell.name}\`${fatal ? ', and can then destroy the contract' : ', unless deployment calls it in the same transaction'}.`,
        severity: fatal ? 'medium' : 'low',
        confidence: fatal ? 'likely' : 'possible',
        steps: [
          stepAt(contract, write, `the first caller sets ${write.cell.name}`),
          ...(fatal ? [stepAt(contract, fatal, 'its holder can destroy the contract here')] : []),
        ],
      });
    }
  },
};
