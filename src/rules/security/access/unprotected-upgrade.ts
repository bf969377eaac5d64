import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { WriteEvent } from '../../../analysis/events.ts';
import { Source } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { BEACON_SLOT, IMPLEMENTATION_SLOT } from '../../../core/proxy-slots.ts';
import type { FunctionDefinition } from '../../../syntax/tree.ts';
import { locateUse, nameLocation, pathTo } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { isDelegation, isForAnyone, openEntries } from './exposure.ts';
import { isVetted } from './vetting.ts';

const CODE_SLOTS = [IMPLEMENTATION_SLOT, BEACON_SLOT];

function replacesCode({ place, value }: WriteEvent): boolean {
  const slot = place.kind === 'field' ? place.left : place;
  return (
    slot.kind === 'slot' && (value.sources & Source.Argument) !== 0 && CODE_SLOTS.some((at) => slot.left.equals(at))
  );
}

/** The write, or if the whole entry point is inherited from a dependency, the user's hook that was to guard it. */
function placeOf(contract: ContractAnalysis, trace: Trace, write: WriteEvent): Observation['at'] {
  const { program } = contract;
  const at = locateUse(contract, write);
  if (program.isUsers(at.unit)) return at;
  return nameLocation(trace.frames.find(({ owner }) => program.isUsers(owner.unit))?.owner ?? contract.definition);
}

/** Where the UUPS base is missing, the hook that it is known to call for permission still shows. */
function emptyHook({ isLeaf, model }: ContractAnalysis): FunctionDefinition | undefined {
  if (!isLeaf || !model.hasMissingBase) return undefined;
  const hook = model.linearization
    .flatMap(({ members }) => members)
    .find((member) => member.kind === 'FunctionDefinition' && member.name === '_authorizeUpgrade');
  if (hook?.kind !== 'FunctionDefinition' || hook.damaged) return undefined;
  return hook.modifiers.length === 0 && hook.body?.statements.length === 0 ? hook : undefined;
}

const upgradeWith = (check: string, mark: string) => `pragma solidity ^0.8.20;
contract Logic {
    bytes32 constant IMPLEMENTATION = 0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc;
    address immutable admin = msg.sender;
    function upgradeTo(address next) external {${check}
        assembly { sstore(IMPLEMENTATION, next) }${mark}
    }
}`;

export const unprotectedUpgrade: Rule = {
  id: 'unprotected-upgrade',
  class: 'access-control',
  severity: 'high',
  title: 'Anyone can upgrade the contract',
  explanation:
    "The function stores an address of the caller's choice in the ERC-1967 slot from which a proxy takes its code, and checks nobody. An attacker installs their own code and owns the proxy's storage and funds. With a UUPS base, the cause is an `_authorizeUpgrade` that has no check.",
  remedy: 'Let only the owner or a role upgrade. In a UUPS contract, put that check on `_authorizeUpgrade`.',
  swc: [105, 112],
  cwe: [284, 862],
  owasp: ['SC01', 'SC10'],
  replaces: [],
  bad: upgradeWith('', ' // finding'),
  good: upgradeWith('\n        require(msg.sender == admin);', ''),
  scope: 'contract',
  check(contract, report) {
    const hook = emptyHook(contract);
    if (hook && contract.entries.every(({ frames }) => frames.every(({ owner }) => owner !== hook)))
      report({
        at: nameLocation(hook),
        message:
          '`_authorizeUpgrade` checks nobody, so the missing UUPS base lets anyone replace the code behind the proxy.',
        severity: 'medium',
        confidence: 'possible',
      });
    for (const trace of contract.once(openEntries)) {
      const write = trace.writes.find(replacesCode);
      if (!write || !isForAnyone(contract, trace, write)) continue;
      // Running the new code at once is reported by `controlled-delegatecall`, if the user's code does it.
      const runsIt = ({ calls, writes }: Trace) =>
        writes.some(({ span }) => span === write.span) &&
        calls.some(
          (call) =>
            isDelegation(call) &&
            contract.program.isUsers(locateUse(contract, call).unit) &&
            call.target.sources & Source.Argument,
        );
      if (contract.once(openEntries).some(runsIt)) continue;
      // Code that only sets a proxy up replaces itself, usually in the transaction that deploys the proxy.
      const isSetUp = trace.writes.some((other) => !replacesCode(other) && other.value.sources & Source.Argument);
      // Anyone may carry out an upgrade to the code that has been approved.
      const isApproved = write.value
        .parts('data')
        .some((part) => part.kind === 'parameter' && isVetted(trace, part, write));
      report({
        ...((isSetUp || isApproved) && { severity: 'low', confidence: 'possible' }),
        at: placeOf(contract, trace, write),
        message: `Anyone can call ${trace.name} to replace the code behind the proxy, since nothing checks the caller.`,
        steps: pathTo(contract, trace, write),
      });
    }
  },
};
