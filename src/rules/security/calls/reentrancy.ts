import { isReceiverHook, paysOut } from '../../../analysis/callees.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { MOST_ENTRIES, type Opening, openingsOf } from '../../../analysis/reentry.ts';
import { type StaleState, staleStateOf } from '../../../analysis/stale-state.ts';
import { Weight, weightiest } from '../../../analysis/uses.ts';
import { SEVERITIES, type Severity } from '../../../core/result.ts';
import { stepAt } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { describeHandover } from './handover.ts';

const weightOf = ({ earlier }: StaleState) => weightiest(earlier)?.weight ?? Weight.None;

function severityOf(contract: ContractAnalysis, opening: Opening, stale: StaleState): Severity {
  const { trace, call } = opening;
  const { write, earlier, reentry, isSelfChecking } = stale;
  if (isSelfChecking || reentry.weight < Weight.Tested || !opening.isExposed) return 'low';
  if (!contract.access.isOpen(reentry.trace, reentry.event)) return 'low';
  const isPayment = paysOut(call) || trace.calls.some((payment) => opening.follows(payment) && paysOut(payment));
  const weight = weightOf(stale);
  if (weight < Weight.Tested) return 'low';
  // What is kept under a contract of the outsider's own is theirs to spoil.
  if (
    !isPayment &&
    !isCaller(call.target) &&
    call.style === 'typed' &&
    !isReceiverHook(call) &&
    write.place.keys().includes(call.target)
  )
    return 'low';
  // A counter that hands out ids gives the same one again, which nearly always reverts or gains nothing.
  if (!isPayment && earlier.some((use) => use.weight === Weight.Key)) return 'low';
  const isGate = earlier.some(
    ({ event }) =>
      event.kind === 'condition' &&
      (event.required || event.whenTrue?.dominates(call.point) || event.whenFalse?.dominates(call.point)),
  );
  if (weight < Weight.Paid && !isGate) return 'low';
  return isPayment && (write.cell.keyed || weight === Weight.Paid) ? 'high' : 'medium';
}

function describe(contract: ContractAnalysis, opening: Opening, stale: StaleState): Observation {
  const { write, reentry } = stale;
  const { cell } = write;
  const state = `\`${cell.name}\``;
  const outcome = reentry.weight === Weight.None ? 'makes a change that is then overwritten' : 'acts on the old value';
  const sibling = contract
    .writesTo(cell)
    .slice(0, MOST_ENTRIES)
    .find(
      ({ trace, event }) => trace !== opening.trace && trace !== reentry.trace && opening.admits(trace, event, cell),
    );
  return describeHandover(
    contract,
    opening,
    write,
    `before ${state} is updated; a call back into \`${reentry.trace.name}\` ${outcome}`,
    [
      stepAt(contract, write, `${state} is written only after the call`),
      stepAt(contract, reentry.event, `meanwhile ${reentry.trace.name} ${outcome}`),
      ...(sibling ? [stepAt(contract, sibling.event, `${sibling.trace.name} can also change ${state} meanwhile`)] : []),
    ],
  );
}

export const reentrancy: Rule = {
  id: 'reentrancy',
  class: 'reentrancy',
  severity: 'high',
  title: 'State is updated after a call that can come back',
  explanation:
    'A call hands control to other code before the contract has recorded what it is doing. That code can call the same function again, or another one that shares the state, and act on the old values: withdraw one balance twice, pass a limit, or move funds that are already being paid out. Ether transfers, token hooks (ERC-721, ERC-777, ERC-1155) and constructors all hand over control. A lock protects only the entry points that check it.',
  remedy:
    'Update state before making the call. Where that is not possible, put one lock on every entry point that reads or writes that state.',
  swc: [107],
  cwe: [841],
  owasp: ['SC08'],
  replaces: [
    'slither:reentrancy-eth',
    'slither:reentrancy-no-eth',
    'aderyn:reentrancy-state-change',
    'wake:reentrancy',
    'forge:reentrancy-eth',
    'forge:reentrancy-no-eth',
    'forge:non-reentrant-not-first',
  ],
  bad: `pragma solidity ^0.8.20;
contract Vault {
    mapping(address => uint256) balances;
    function deposit() external payable { balances[msg.sender] += msg.value; }
    function withdraw() external {
        (bool paid, ) = msg.sender.call{value: balances[msg.sender]}(""); // finding
        require(paid);
        balances[msg.sender] = 0;
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Vault {
    mapping(address => uint256) balances;
    function deposit() external payable { balances[msg.sender] += msg.value; }
    function withdraw() external {
        uint256 amount = balances[msg.sender];
        balances[msg.sender] = 0;
        (bool paid, ) = msg.sender.call{value: amount}("");
        require(paid);
    }
}`,
  scope: 'contract',
  check(contract, report) {
    for (const opening of openingsOf(contract)) {
      const [worst] = staleStateOf(contract, opening)
        .map((stale) => ({ stale, severity: severityOf(contract, opening, stale) }))
        .sort(
          (first, second) =>
            SEVERITIES.indexOf(first.severity) - SEVERITIES.indexOf(second.severity) ||
            weightOf(second.stale) - weightOf(first.stale),
        );
      if (!worst) continue;
      const { stale, severity } = worst;
      // Each payment that comes too early has to be moved; doubtful calls before one write are one matter.
      report({
        ...describe(contract, opening, stale),
        severity,
        ...(severity !== 'high' && { cause: stale.write.span }),
      });
    }
  },
};
