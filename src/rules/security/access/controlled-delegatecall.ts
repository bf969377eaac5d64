import type { CallEvent } from '../../../analysis/events.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import { locateUse, pathTo, quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { isUnguarded, isVetted, NAMED } from './exposure.ts';

export function isDelegation({ form, target }: CallEvent): boolean {
  return (form === 'delegatecall' || form === 'callcode') && !target.is('this');
}

export const controlledDelegatecall: Rule = {
  id: 'controlled-delegatecall',
  class: 'delegatecall',
  severity: 'high',
  title: 'An outsider decides what a `delegatecall` runs',
  explanation:
    "A `delegatecall` runs another contract's code on this contract's storage and balance. Whoever picks the target can overwrite the owner and take all funds. Whoever picks the function can run any that the target has, on storage that it may lay out differently.",
  remedy:
    'Delegate only to addresses that are fixed or that a trusted account has listed. In a proxy, keep the address of the implementation in an ERC-1967 slot, where no variable of the implementation can overlap it.',
  swc: [112],
  cwe: [829],
  owasp: ['SC01', 'SC10'],
  replaces: [
    'slither:controlled-delegatecall',
    'aderyn:delegate-call-unchecked-address',
    'wake:unsafe-delegatecall',
    'forge:controlled-delegatecall',
  ],
  bad: `pragma solidity ^0.8.20;
contract Runner {
    function run(address module, bytes calldata data) external {
        (bool done, ) = module.delegatecall(data); // finding
        require(done);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Runner {
    mapping(address => bool) listed;
    constructor(address module) { listed[module] = true; }
    function run(address module, bytes calldata data) external {
        require(listed[module]);
        (bool done, ) = module.delegatecall(data);
        require(done);
    }
}`,
  scope: 'contract',
  check(contract, report) {
    // A stored address that input only masks is still the stored one.
    const isChosen = (term: Term) =>
      (contract.taint.of(term) & NAMED) !== 0 && !(term.is('&') && term.operands.some(({ kind }) => kind === 'load'));
    for (const trace of contract.isLeaf ? contract.traces : contract.unreached) {
      for (const call of trace.calls) {
        if (!isDelegation(call)) continue;
        const { target, data } = call;
        const at = locateUse(contract, call);
        const isOpen = isUnguarded(contract, trace, call);
        // In an abstract contract the missing part is a hook that heirs must fill in.
        const isUnclear = !contract.definition.abstract && contract.access.reach(trace, call) === 'unknown';
        const steps = pathTo(contract, trace, call);
        if (
          target.kind === 'parameter' &&
          contract.definition.form === 'contract' &&
          contract.access.reach(trace, call) === 'internal' &&
          !data?.is('msg.data') &&
          !trace.tests(target)
        ) {
          report({
            at,
            message: `${trace.name} runs the code of any address that it is given, so each heir must check that address.`,
            severity: 'low',
            confidence: 'possible',
            steps,
          });
        }
        if (!isOpen && !isUnclear) continue;
        if (target.alternatives().some(isChosen) && !isVetted(trace, target)) {
          // Code without storage or funds of its own is meant to be borrowed by wallets.
          const hasStake = contract.allTraces.some(({ writes, payable }) => payable || writes.length > 0);
          report({
            at,
            message: `The caller of ${trace.name} can choose the code that ${quote(at)} runs with this contract's storage and funds.`,
            severity: isUnclear ? 'low' : hasStake || target.kind === 'parameter' ? 'high' : 'medium',
            confidence: isUnclear ? 'possible' : 'likely',
            steps,
          });
        } else if (
          isOpen &&
          data &&
          data.sources & Source.Argument &&
          !call.name &&
          call.arguments.length === 0 &&
          target.cell?.variable &&
          !target.cell.keyed &&
          !target.cell.immutable
        ) {
          report({
            at,
            message: `The caller of ${trace.name} can run any function of \`${target.cell.name}\` on this contract's storage, where that address is itself kept in an ordinary slot.`,
            severity: 'low',
            confidence: 'possible',
            steps: [
              ...steps,
              ...contract
                .readsOf(target.cell)
                .flatMap(({ trace: other, event }) =>
                  other !== trace && other.calls.some(isDelegation)
                    ? [{ at: locateUse(contract, event), message: `${other.name} delegates to that address too` }]
                    : [],
                ),
            ],
          });
        }
      }
    }
  },
};
