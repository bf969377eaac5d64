import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { CallEvent } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isDelegation, isStateless, isThroughProxy, isUnguarded, NAMED } from './exposure.ts';
import { hasCommittedCaller, isCommitted, isVetted } from './vetting.ts';

type Verdict = Omit<Observation, 'at'>;

/** The function is looked up in a list that is kept for the target and that outsiders cannot change, which reverts for other targets. */
function isRegistered(contract: ContractAnalysis, { data }: CallEvent, target: Term): boolean {
  return (data?.parts() ?? []).some(
    (part) =>
      part.kind === 'index' &&
      part.cell !== undefined &&
      part.left.type.kind === 'array' &&
      part.left.keys().includes(target) &&
      contract.writesTo(part.cell).every(({ trace, event }) => !contract.access.isOpen(trace, event)),
  );
}

function chosenTarget(contract: ContractAnalysis, trace: Trace, call: CallEvent): Verdict | undefined {
  // A stored address that input only masks is still the stored one.
  const isChosen = (term: Term) =>
    (contract.taint.of(term) & NAMED) !== 0 && !(term.is('&') && term.operands.some(({ kind }) => kind === 'load'));
  const target = call.target.alternatives().find(isChosen);
  if (!target || isVetted(trace, call.target)) return undefined;
  const message = `An outsider can choose the code that ${trace.name} runs with this contract's storage and funds.`;
  if (isUnguarded(contract, trace, call)) {
    const setter =
      target.cell && contract.writesTo(target.cell).find((write) => isUnguarded(contract, write.trace, write.event));
    // Shared code that refuses direct calls acts only for an account that has chosen to delegate to it.
    const isShared = contract.once(isStateless) && isThroughProxy(trace, call);
    const isAgreed = isCommitted(trace, target) || hasCommittedCaller(trace) || isRegistered(contract, call, target);
    // A stored target is open only as far as its setter is, which may be one step of setting up.
    const isGuardedElsewhere =
      target.kind === 'load' && setter?.trace.conditions.some(({ required }) => required?.sources === Source.State);
    // A trusted contract that is told who calls, and answers nothing, may be what checks them.
    const isAnnounced = trace.calls.some(
      (other) =>
        other.results.length === 0 &&
        (other.target.influences & NAMED) === 0 &&
        other.arguments.some(isCaller) &&
        trace.alwaysPrecedes(other, call),
    );
    return {
      message,
      cause: trace.root.owner,
      ...((isShared || isAgreed || isGuardedElsewhere || isAnnounced) && {
        severity: isShared || isAgreed ? 'low' : 'medium',
        confidence: 'possible',
      }),
      steps: setter ? [stepAt(contract, setter.event, `anyone can call ${setter.trace.name} to set the target`)] : [],
    };
  }
  // In an abstract contract the missing code is a hook that heirs must fill in.
  const isUnclear = !contract.definition.abstract && contract.access.reach(trace, call) === 'unknown';
  return isUnclear ? { message, severity: 'low', confidence: 'possible' } : undefined;
}

function chosenFunction(contract: ContractAnalysis, trace: Trace, call: CallEvent): Verdict | undefined {
  if (!call.data || (call.data.sources & Source.Argument) === 0 || call.name || call.arguments.length > 0)
    return undefined;
  const cell = call.target
    .alternatives()
    .find((option) => option.cell?.variable && !option.cell.keyed && !option.cell.immutable)?.cell;
  if (!cell || !isUnguarded(contract, trace, call)) return undefined;
  return {
    message: `The caller of ${trace.name} can run any function of \`${cell.name}\` on this contract's storage, where that address is itself kept in an ordinary slot.`,
    severity: 'low',
    confidence: 'possible',
    steps: contract
      .readsOf(cell)
      .filter((read) => read.trace !== trace && read.trace.calls.some(isDelegation))
      .map((read) => stepAt(contract, read.event, `${read.trace.name} delegates to that address too`)),
  };
}

function uncheckedHelper(contract: ContractAnalysis, trace: Trace, call: CallEvent): Verdict | undefined {
  const { target, data } = call;
  if (contract.definition.form !== 'contract' || contract.access.reach(trace, call) !== 'internal') return undefined;
  if (target.kind !== 'parameter' || data?.is('msg.data') || isVetted(trace, target)) return undefined;
  return {
    message: `${trace.name} runs the code of any address that it is given, so each heir must check that address.`,
    severity: 'low',
    confidence: 'possible',
  };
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
  scope: 'trace',
  needs: Does.Delegate,
  check(trace, report, contract) {
    // A base is judged in its heirs, which may add guards.
    if (!contract.isLeaf && trace.exposure !== 'internal') return;
    for (const call of trace.calls) {
      if (!isDelegation(call)) continue;
      const verdict =
        chosenTarget(contract, trace, call) ??
        chosenFunction(contract, trace, call) ??
        uncheckedHelper(contract, trace, call);
      if (verdict)
        report({
          ...verdict,
          at: locateUse(contract, call),
          steps: [...pathTo(contract, trace, call), ...(verdict.steps ?? [])],
        });
    }
  },
};
