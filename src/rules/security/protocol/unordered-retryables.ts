import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

/** The functions of Arbitrum's inbox and token gateway that create a retryable ticket. */
const TICKET_FUNCTIONS = new Set([
  'createRetryableTicket',
  'unsafeCreateRetryableTicket',
  'outboundTransferCustomRefund',
]);

export const unorderedRetryables: Rule = {
  id: 'unordered-retryables',
  class: 'other',
  severity: 'low',
  title: 'Several Arbitrum retryable tickets in one call',
  explanation:
    'A retryable ticket that fails on Arbitrum can be redeemed later by anyone, or never. Tickets created together can therefore run in any order, and a later one may run without the earlier.',
  remedy: 'Send steps that depend on each other in one ticket, or make the receiver accept them in any order.',
  swc: [],
  cwe: [696],
  owasp: ['SC02'],
  replaces: ['slither:out-of-order-retryable', 'aderyn:out-of-order-retryable'],
  bad: `pragma solidity ^0.8.20;
interface Inbox {
    function createRetryableTicket(address, uint256, uint256, address, address, uint256, uint256, bytes calldata) external payable;
}
contract Bridge {
    Inbox inbox;
    function leave(address to) external {
        inbox.createRetryableTicket(to, 0, 0, to, to, 0, 0, "claim");
        inbox.createRetryableTicket(to, 0, 0, to, to, 0, 0, "close"); // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
interface Inbox {
    function createRetryableTicket(address, uint256, uint256, address, address, uint256, uint256, bytes calldata) external payable;
}
contract Bridge {
    Inbox inbox;
    function leave(address to) external {
        inbox.createRetryableTicket(to, 0, 0, to, to, 0, 0, "claim and close");
    }
}`,
  scope: 'trace',
  needs: Does.Call,
  check(trace, report, contract) {
    const tickets = trace.calls.filter(({ name }) => TICKET_FUNCTIONS.has(name));
    for (const [at, ticket] of tickets.entries()) {
      const earlier = tickets[at - 1];
      if (!earlier || !trace.canFollow(ticket, earlier)) continue;
      report({
        at: locateUse(contract, ticket),
        message: 'This retryable ticket can run before the one created earlier in the same call, or without it.',
        confidence: 'possible',
        steps: [...pathTo(contract, trace, ticket), stepAt(contract, earlier, 'the earlier ticket is created')],
      });
    }
  },
};
