import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { CALLER, Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { isOwnBalance } from '../../../analysis/transfers.ts';
import { once } from '../../../core/once.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isPaidFor, isUnguarded, NAMED } from './exposure.ts';
import { isByOwnBalance, keepsFunds, type Payment, paymentsOf, takesDeposits } from './payments.ts';
import { unexplainedEntries } from './unexplained.ts';
import { lastingWrites } from './writes.ts';

const writtenRoots = (trace: Trace) => new Set(lastingWrites(trace).map(({ cell }) => cell.root));

function consultsWritten(trace: Trace, term: Term): boolean {
  const written = once(trace, writtenRoots);
  return (
    written.size > 0 &&
    term.parts().some(({ kind, cell }) => kind === 'load' && cell !== undefined && written.has(cell.root))
  );
}

const usesSomethingUp = (trace: Trace) =>
  lastingWrites(trace).some(({ value }) => value.is('-')) ||
  trace.conditions.some(({ term }) => consultsWritten(trace, term));

/** Whether the call uses up something that the payment depends on, so that it cannot simply be repeated. */
function isDebited(trace: Trace, { amount }: Payment): boolean {
  return once(trace, usesSomethingUp) || consultsWritten(trace, amount);
}

/** Whether it does anything to other contracts but pay them. */
function dealsWithOthers(trace: Trace): boolean {
  const outflows = new Set(paymentsOf(trace).flatMap(({ from, call }) => (from ? [] : call)));
  return trace.calls.some((call) => !call.isQuery && !outflows.has(call)) || trace.unknowns.length > 0;
}

const isCallersRecord = (term: Term) => term.kind === 'load' && term.keys().some(isCaller);

/** Whether a stored record of the caller's, or one that the caller names, sets the amount or its limit. */
function isByRecord({ call, amount }: Payment): boolean {
  if (amount.sources === Source.State) return (amount.influences & NAMED) !== 0;
  return call.point.knownFacts().some((fact) => fact.is('<=') && fact.left === amount && isCallersRecord(fact.right));
}

/** Whether any caller can make it hold: by naming themselves, or by passing a flag or a stored value, which all can read. */
function stopsNobody(fact: Term, payment: Payment, whole = fact): boolean {
  if (fact.is('||')) return fact.operands.some((side) => stopsNobody(side, payment, whole));
  if (fact.is('!=') && fact.operands.some(isCaller)) return fact !== whole;
  const { to, amount, call } = payment;
  const input = fact.operands.find(({ kind }) => kind === 'parameter');
  if (!input || call.point.knownFacts().some((other) => other !== whole && other.contains(input))) return false;
  if (input.type.kind === 'bool' || (fact.is('==') && fact.operands.some(isCaller))) return true;
  const isStored = fact.is('==') && fact.operands.some(({ influences }) => influences === Source.State);
  return isStored && ![to, amount, call.target].some((term) => term.contains(input));
}

function judge(
  contract: ContractAnalysis,
  trace: Trace,
  payment: Payment,
): Pick<Observation, 'message' | 'severity' | 'confidence'> | undefined {
  const { call, kind, amount } = payment;
  const asset = kind === 'ether' ? 'ether' : 'tokens';
  const isWhole = isByOwnBalance(amount);
  // The answer of another contract may be a debt that it has just settled.
  if (amount.sources & (Source.Value | Source.Unknown) || (amount.sources & Source.Result && !isWhole))
    return undefined;
  if (once(trace, dealsWithOthers) || isDebited(trace, payment)) return undefined;
  if (trace.conditions.some((check) => check.index > call.index && isByOwnBalance(check.term))) return undefined;
  if (isByRecord(payment)) {
    return {
      message: `${trace.name} pays out ${asset} by a record that it does not reduce, so it can be called again and again.`,
      severity: 'high',
    };
  }
  const guards = contract.access.guardsOf(trace);
  const proofs = new Set(guards.flatMap(({ kind, fact }) => (kind === 'proof' ? fact : [])));
  const namesCaller = (fact: Term) => proofs.has(fact) && (fact.influences & CALLER) !== 0;
  if (proofs.size > 0 && lastingWrites(trace).length === 0 && trace.coverage(namesCaller).covers(call)) {
    return {
      message: `${trace.name} pays out ${asset} against a proof and records nothing, so the same claim can be made again and again.`,
      // Those who may each take everything are the contract's owners.
      severity: isWhole && amount.alternatives().every(isOwnBalance) ? 'low' : 'high',
    };
  }
  // What exceeds the recorded reserves is often left to whoever asks, as Uniswap's `skim` does.
  const isSurplus = isWhole && (amount.sources & Source.State) !== 0;
  // A router's steps are payable so that they can share one batch, whose last step hands back what is left.
  const isLeftover = isWhole && trace.payable;
  const isSelfNamed = guards.length > 0 && guards.every(({ fact }) => stopsNobody(fact, payment));
  const isConditional =
    isSurplus ||
    isLeftover ||
    (contract.access.reach(trace, call) !== 'anyone' && !isSelfNamed) ||
    call.point
      .knownFacts()
      .some(
        (fact) =>
          fact.influences & (Source.State | Source.Result) &&
          fact.influences & NAMED &&
          !isByOwnBalance(fact) &&
          !stopsNobody(fact, payment),
      );
  const isKept = contract.once(keepsFunds)[asset];
  // With no token of its own in sight, only deposits show that there is one worth naming.
  const isUnproved = kind !== 'ether' && (call.target.sources & Source.Argument) !== 0 && !contract.once(takesDeposits);
  const isSerious = !isUnproved && (isWhole || (amount.sources & Source.Argument) !== 0);
  return {
    message: `Anyone can call ${trace.name} to ${kind === 'approve' ? 'approve a spender of their choice for' : 'take'} the contract's ${asset}; nothing is debited in return.`,
    severity: isConditional || !isKept ? 'low' : isSerious ? 'high' : 'medium',
    confidence: isConditional || !isKept || isUnproved ? 'possible' : 'likely',
  };
}

export const unprotectedWithdrawal: Rule = {
  id: 'unprotected-withdrawal',
  class: 'access-control',
  severity: 'high',
  title: 'Anyone can take the contract’s funds',
  explanation:
    'Ether or tokens go to an address that the caller picks. The caller is not checked and pays nothing, and no balance or claim is used up, so the call can be repeated until the contract is empty. It is rated low in a contract, such as a router, that does not seem to keep funds between calls.',
  remedy: 'Restrict the function to a trusted account, or debit the caller’s own balance before paying.',
  swc: [105],
  cwe: [284, 862],
  owasp: ['SC01'],
  replaces: ['slither:arbitrary-send-eth', 'aderyn:eth-send-unchecked-address', 'forge:arbitrary-send-eth'],
  bad: `pragma solidity ^0.8.20;
contract Bank {
    mapping(address => uint256) credit;
    function deposit() external payable { credit[msg.sender] += msg.value; }
    function refund() external {
        payable(msg.sender).transfer(credit[msg.sender]); // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Bank {
    mapping(address => uint256) credit;
    function deposit() external payable { credit[msg.sender] += msg.value; }
    function refund() external {
        uint256 amount = credit[msg.sender];
        credit[msg.sender] = 0;
        payable(msg.sender).transfer(amount);
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Call,
  check(contract, report) {
    for (const trace of contract.once(unexplainedEntries)) {
      if (trace.calls.length === 0 || isPaidFor(trace)) continue;
      for (const payment of paymentsOf(trace)) {
        const { call, kind, to } = payment;
        if (kind === 'mint' || kind === 'burn' || (to.sources & NAMED) === 0 || (kind === 'ether' && call.data))
          continue;
        if (!isUnguarded(contract, trace, call)) continue;
        const verdict = judge(contract, trace, payment);
        if (!verdict) continue;
        report({
          ...verdict,
          at: locateUse(contract, call),
          steps: pathTo(contract, trace, call),
          cause: trace.root.owner,
        });
        break;
      }
    }
  },
};
