import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { CallEvent, LoopEvent } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { CALLER_CHOSEN, Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { type Transfer, transfersIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { barsContracts, failureReverts } from './shared.ts';

/** The loop in which `account` differs from one iteration to the next. */
function loopOver(call: CallEvent, account: Term): LoopEvent | undefined {
  for (let loop = call.loop; loop; loop = loop.loop) if (account.born > loop.lastTerm) return loop;
  return undefined;
}

function inLoop(
  contract: ContractAnalysis,
  trace: Trace,
  call: CallEvent,
  { token, to }: Transfer,
): Observation | undefined {
  const loop = loopOver(call, to);
  // Whoever passes a list can leave a failing recipient out of the next attempt.
  if (!loop || to.sources & Source.Argument || !(to.influences & Source.State)) return undefined;
  const isChosen = (contract.taint.of(to) & CALLER_CHOSEN) !== 0;
  const isPicked = (to.influences & Source.Argument) !== 0;
  if (token ? !isChosen || isPicked : call.name !== '' || (isPicked && !isChosen)) return undefined;
  // A chain of referrers that starts at the caller blocks only those who joined under it.
  const isOwnChain = to.kind === 'loop' && (to.influences & Source.Sender) !== 0;
  const how = token ? 'One recipient that the token refuses' : 'One recipient that refuses ether';
  return {
    at: locateUse(contract, call),
    message: `${how} makes this payment revert, and with it the payments to everyone else in the loop.`,
    severity: isChosen && !token && !isPicked && !isOwnChain ? 'medium' : 'low',
    confidence: isChosen ? 'likely' : 'possible',
    cause: loop.source,
    steps: [...pathTo(contract, trace, call), stepAt(contract, loop, 'the loop pays each recipient in turn')],
  };
}

function toPredecessor(
  contract: ContractAnalysis,
  trace: Trace,
  call: CallEvent,
  { to, amount }: Transfer,
): Observation | undefined {
  if (to.kind !== 'load' || !contract.access.isOpen(trace, call)) return undefined;
  // Nobody competes for a place in the caller's own record.
  if (to.keys().some(isCaller)) return undefined;
  const takeover = trace.writes.find(({ place, value }) => place === to.left && value.sources & CALLER_CHOSEN);
  if (!takeover) return undefined;
  // A seller who refuses payment only spoils a sale that they chose to offer. A bid that replaces a bid is forced on them.
  const prices = trace.conditions.flatMap(({ required }) =>
    required?.name[0] === '<' && required.right.sources & Source.Value ? required.left.parts('data') : [],
  );
  const raisesPrice = trace.writes.some(
    ({ place, value }) =>
      value.kind !== 'load' &&
      value.sources & (Source.State | Source.Value) &&
      prices.some((price) => price.kind === 'load' && price.left === place),
  );
  const refundsBid =
    amount.kind === 'load' &&
    trace.writes.some(({ place, value }) => place === amount.left && value.sources & Source.Value);
  if (!raisesPrice && !refundsBid) return undefined;
  return {
    at: locateUse(contract, call),
    message: `${trace.name} must pay ${takeover.cell.name} before anyone can take that place. A contract that refuses ether keeps it for good.`,
    // Where contracts are kept out, only an account that has delegated its code (EIP-7702) can refuse.
    severity: barsContracts(trace, takeover) ? 'low' : refundsBid ? 'high' : 'medium',
    steps: [...pathTo(contract, trace, call), stepAt(contract, takeover, `the caller becomes ${takeover.cell.name}`)],
  };
}

export const blockingRecipient: Rule = {
  id: 'blocking-recipient',
  class: 'denial-of-service',
  severity: 'high',
  title: 'One recipient can block everyone else',
  explanation:
    'A recipient of ether runs code and can revert, and some tokens refuse listed accounts. When such a failure reverts the whole call, one recipient decides for all: a single entry stops a loop of payouts, and a bidder who refuses a refund can never be outbid.',
  remedy: 'Record what each account is owed and let it withdraw that itself.',
  swc: [113],
  cwe: [703],
  owasp: ['SC06'],
  replaces: ['slither:calls-loop', 'aderyn:require-revert-in-loop', 'forge:calls-loop', 'forge:require-revert-in-loop'],
  bad: `pragma solidity ^0.8.20;
contract Auction {
    address leader;
    uint256 best;
    function bid() external payable {
        require(msg.value > best);
        payable(leader).transfer(best); // finding high
        leader = msg.sender;
        best = msg.value;
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Auction {
    address leader;
    uint256 best;
    mapping(address => uint256) owed;
    function bid() external payable {
        require(msg.value > best);
        owed[leader] += best;
        leader = msg.sender;
        best = msg.value;
    }
    function withdraw() external {
        uint256 amount = owed[msg.sender];
        owed[msg.sender] = 0;
        payable(msg.sender).transfer(amount);
    }
}`,
  scope: 'trace',
  needs: Does.Transfer,
  check(trace, report, contract) {
    for (const transfer of transfersIn(trace)) {
      const { event: call, token } = transfer;
      if (call.kind !== 'call' || (token && !call.loop)) continue;
      const observation =
        inLoop(contract, trace, call, transfer) ?? (token ? undefined : toPredecessor(contract, trace, call, transfer));
      if (observation && failureReverts(trace, call)) report(observation);
    }
  },
};
