import { type CallEvent, canChangeState } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { Source } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isAddress, isUnguarded } from './exposure.ts';
import { holdsApprovals, keepsFunds } from './payments.ts';
import { unexplainedEntries } from './unexplained.ts';
import { isVetted } from './vetting.ts';

const COMMITMENT = Source.Hash | Source.State | Source.Argument;

/** The caller supplies the bytes that select the function. */
function hasChosenFunction({ data, name }: CallEvent): boolean {
  if (!data || name) return false;
  const head = data.kind === 'operation' && data.name !== 'element' ? data.left : data;
  return (head.sources & Source.Argument) !== 0;
}

/** The contract lays out the arguments, and not as a token's transfers and approvals have them, with an account first. */
function hasFixedLayout({ data }: CallEvent): boolean {
  if (!data?.is('abi.encodeWithSignature') && !data?.is('abi.encodeWithSelector')) return false;
  const first = data.operands[1];
  return !first || !isAddress(first);
}

/** The first four bytes must be one of some fixed selectors. */
function hasListedSelector(trace: Trace, call: CallEvent): boolean {
  const { data } = call;
  return trace
    .coverage(
      (fact) =>
        fact.is('==') &&
        data !== undefined &&
        fact.operands.some((side) => side.is('selector') || side.sources === 0) &&
        fact.operands.some((side) => side.type.kind === 'fixedBytes' && side.contains(data)),
    )
    .covers(call);
}

export const arbitraryCall: Rule = {
  id: 'arbitrary-call',
  class: 'access-control',
  severity: 'high',
  title: 'Anyone can make the contract call anything',
  explanation:
    'The caller supplies the call data, and the call is made in this contract’s name. If they also pick the target, they can have a token `transfer` the contract’s funds, or `transferFrom` those of every user who approved it. With a fixed target they can use whatever rights the contract has there.',
  remedy:
    'Allow only listed targets and functions, or make the call from a separate contract that holds no funds, approvals or roles.',
  swc: [105],
  cwe: [441, 862],
  owasp: ['SC01', 'SC05'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
interface IERC20 { function transferFrom(address, address, uint256) external returns (bool); }
contract Router {
    function swap(IERC20 token, uint256 amount, address exchange, bytes calldata order) external {
        require(token.transferFrom(msg.sender, exchange, amount));
        (bool done, ) = exchange.call(order); // finding
        require(done);
    }
}`,
  good: `pragma solidity ^0.8.20;
interface IERC20 { function transferFrom(address, address, uint256) external returns (bool); }
contract Router {
    mapping(address => bool) exchanges;
    constructor(address exchange) { exchanges[exchange] = true; }
    function swap(IERC20 token, uint256 amount, address exchange, bytes calldata order) external {
        require(exchanges[exchange]);
        require(token.transferFrom(msg.sender, exchange, amount));
        (bool done, ) = exchange.call(order);
        require(done);
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.TryCall,
  check(contract, report) {
    for (const trace of contract.once(unexplainedEntries)) {
      for (const call of trace.calls) {
        if (call.form !== 'call' || !canChangeState(call) || !hasChosenFunction(call)) continue;
        const { target } = call;
        if (target.is('this') || isCaller(target) || !isUnguarded(contract, trace, call)) continue;
        if (hasListedSelector(trace, call)) continue;
        const isChosen = (target.sources & Source.Argument) !== 0;
        // Forwarding to a handler that is listed for the function, or setting up a new contract, is the point of the call.
        if (
          isChosen
            ? isVetted(trace, target)
            : target.influences & Source.Argument || target.sources & (Source.Result | Source.Varying)
        )
          continue;
        // A signature or a stored hash of the call shows that somebody agreed to it.
        if (
          trace.conditions.some(
            ({ term }) => term.influences & Source.Signer || (term.influences & COMMITMENT) === COMMITMENT,
          )
        )
          continue;
        const { ether, tokens } = contract.once(keepsFunds);
        const stake = contract.once(holdsApprovals)
          ? 'the approvals that users gave it'
          : tokens || (ether && call.value && call.value.sources & Source.Argument)
            ? 'its funds'
            : undefined;
        const isSerious = isChosen && stake !== undefined;
        const isLimited = hasFixedLayout(call);
        report({
          at: locateUse(contract, call),
          message: `Anyone can call ${trace.name} to make the contract call any function of ${isChosen ? 'any address' : 'a contract that may trust it'}${isSerious ? `, and so spend ${stake}` : ''}.`,
          severity: isSerious ? (isLimited ? 'medium' : 'high') : 'low',
          confidence: isSerious && !isLimited ? 'likely' : 'possible',
          steps: pathTo(contract, trace, call),
          cause: isSerious ? trace.root.owner : undefined,
        });
      }
    }
  },
};
