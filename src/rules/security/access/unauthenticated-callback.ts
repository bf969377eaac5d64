import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Event } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { CALLER, Source } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isForAnyone, NAMED } from './exposure.ts';
import { keepsFunds, paymentsOf, takesDeposits } from './payments.ts';
import { lastingWrites } from './writes.ts';

/** Uniswap's callbacks, and those of its forks, which change only the first word. */
const POOL_CALLBACK = /\w(V2Call|FlashLoanCall|(Swap|Mint|Flash)Callback)$|^pancakeCall$/;
const OTHER_CALLBACKS = new Set(
  `executeOperation onFlashLoan receiveFlashLoan callFunction unlockCallback onMorphoFlashLoan lzReceive lzCompose
  sgReceive ccipReceive rawFulfillRandomWords rawFulfillRandomness __callback onERC721Received onERC1155Received
  onERC1155BatchReceived tokensReceived tokenFallback onTokenTransfer onTransferReceived`.split(/\s+/),
);
/** Lenders call these for a loan that anybody asked for, and pass the asker at this position. */
const INITIATOR_POSITIONS = new Map([
  ['onFlashLoan', 0],
  ['executeOperation', 3],
  ['callFunction', 0],
  ['uniswapV2Call', 0],
  ['pancakeCall', 0],
]);

interface OpenCallback {
  trace: Trace;
  event: Event;
  unchecked: 'caller' | 'initiator';
}

function openCallback(contract: ContractAnalysis, trace: Trace): OpenCallback | undefined {
  if (!trace.acts || (!OTHER_CALLBACKS.has(trace.name) && !POOL_CALLBACK.test(trace.name))) return undefined;
  const writes = lastingWrites(trace);
  // State that is kept by caller cannot be forged for another one.
  if (writes.some(({ place, value }) => (place.influences | value.influences) & CALLER)) return undefined;
  const effects = [...paymentsOf(trace).map(({ call }) => call), ...trace.calls].filter(
    (call) => !call.isQuery && !isCaller(call.target) && !call.target.is('this'),
  );
  const event = [...effects, ...writes].find((effect) => isForAnyone(contract, trace, effect));
  if (event) {
    const isChecked = trace.conditions.some(({ required }) => required?.is('==') && required.influences & CALLER);
    return isChecked ? undefined : { trace, event, unchecked: 'caller' };
  }
  const initiator = trace.parameters[INITIATOR_POSITIONS.get(trace.name) ?? -1];
  const [effect] = effects;
  if (!effect || initiator?.type.kind !== 'address' || trace.tests(initiator) || trace.unknowns.length > 0)
    return undefined;
  const expectsLoan = trace.conditions.some(
    ({ required }) =>
      required && required.influences & Source.State && (required.influences & (CALLER | Source.Result)) === 0,
  );
  return expectsLoan ? undefined : { trace, event: effect, unchecked: 'initiator' };
}

export function openCallbacks(contract: ContractAnalysis): OpenCallback[] {
  return contract.isLeaf ? contract.entries.flatMap((trace) => openCallback(contract, trace) ?? []) : [];
}

export const unauthenticatedCallback: Rule = {
  id: 'unauthenticated-callback',
  class: 'access-control',
  severity: 'high',
  title: 'A callback does not check who calls it',
  explanation:
    'Pools, lenders, bridges and tokens report to a contract by calling it, but anyone else can call the same function with invented arguments. A flash-loan receiver must also check who asked for the loan, since the real lender will call it on behalf of anybody.',
  remedy:
    'Require `msg.sender` to be the expected pool, lender or token, and the initiator of a loan to be this contract.',
  swc: [105],
  cwe: [306, 346],
  owasp: ['SC01', 'SC04'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
interface IERC20 { function transfer(address, uint256) external returns (bool); }
contract Trader {
    IERC20 token;
    function uniswapV3SwapCallback(int256 owed, int256, bytes calldata) external {
        require(token.transfer(msg.sender, uint256(owed))); // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
interface IERC20 { function transfer(address, uint256) external returns (bool); }
contract Trader {
    IERC20 token;
    address pool;
    function uniswapV3SwapCallback(int256 owed, int256, bytes calldata) external {
        require(msg.sender == pool);
        require(token.transfer(msg.sender, uint256(owed)));
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Change,
  check(contract, report) {
    for (const { trace, event, unchecked } of contract.once(openCallbacks)) {
      // A flag that the contract raises before it borrows keeps others out, unlike a lock that is free by default.
      const lasting = new Set(lastingWrites(trace));
      const locks = new Set(trace.writes.filter((write) => !lasting.has(write)).map(({ cell }) => cell));
      const isExpected = trace.conditions.some(
        ({ required }) =>
          required &&
          required.influences === Source.State &&
          !required.parts().some(({ cell }) => cell && locks.has(cell)),
      );
      const takesFunds = paymentsOf(trace).some(
        ({ from }) => from?.sources === Source.Argument || contract.once(keepsFunds).tokens,
      );
      // A hook that moves the caller's own token treats each caller as a token of its own.
      const isPerToken = paymentsOf(trace).some(({ call, kind }) => kind === 'transfer' && isCaller(call.target));
      const paysWhatIsAsked = paymentsOf(trace).some(
        ({ to, amount, call }) =>
          isCaller(to) && amount.sources & Source.Argument && call.target.sources === Source.State,
      );
      const isSerious = !isPerToken && (takesFunds || paysWhatIsAsked || lasting.size > 0);
      // An owner's way to sweep a contract does not show that anything is left in it between loans.
      const isProved =
        contract.once(takesDeposits) ||
        paymentsOf(trace).some(({ from, to, call }) =>
          from ? from.sources === Source.Argument : to.sources & NAMED && (call.target.sources & NAMED) === 0,
        );
      report({
        at: locateUse(contract, event),
        message:
          unchecked === 'caller'
            ? `${trace.name} does not check its caller, so anyone can call it with invented arguments.`
            : `${trace.name} does not check who asked for the loan, so anyone can have the lender call it with their own data.`,
        severity:
          isExpected || !isSerious ? 'low' : unchecked === 'caller' && takesFunds && isProved ? 'high' : 'medium',
        confidence: isExpected ? 'possible' : 'likely',
        steps: pathTo(contract, trace, event),
        cause: trace.root.owner,
      });
    }
  },
};
