import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Location, OperationEvent, UnknownEvent } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { dependsOn, payoutsIn, type Transfer, transfersIn } from '../../../analysis/transfers.ts';
import type { Severity } from '../../../core/result.ts';
import { locate, locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { BLOCK_DATA, Does, HASHES } from '../../traits.ts';
import { environmentReads, storedBlockData } from './block-data.ts';
import { barsContracts, changesState, outputsOf, partsOfAll } from './shared.ts';

interface Draw {
  event: OperationEvent | UnknownEvent;
  term: Term;
}

const CLOCK = Source.Time | Source.BlockNumber;
const NUMERIC_USES = ['%', '/', '&', '>>', '<', '<='];
/** Remainders by more than this are positions in a period, not throws of a die. */
const LARGEST_DIE = 1000n;

const isHash = (term: Term) => term.kind === 'operation' && HASHES.has(term.name);

/** The block data in a term, also where it picks the entry that is read. */
function blockDataIn({ taint }: ContractAnalysis, term: Term): number {
  return (taint.of(term) | (term.influences & Source.Entropy)) & BLOCK_DATA;
}

/** A bare remainder of the clock is a draw when its modulus is no unit of time and it picks a winner or an entry. */
function isClockDraw(trace: Trace, term: Term): boolean {
  const { left, right } = term;
  if (left.kind !== 'environment' || !(left.sources & CLOCK)) return false;
  if (right.kind !== 'constant') return (right.kind === 'load' ? right.left : right).kind === 'length';
  const isTimeUnit = right.value % 60n === 0n || right.value > LARGEST_DIE;
  return !isTimeUnit && trace.tests(term);
}

function isDraw(contract: ContractAnalysis, trace: Trace, term: Term): boolean {
  if (!(term.influences & (BLOCK_DATA | Source.State))) return false;
  const narrows = term.is('cast') && term.variant > 0 && term.variant < 160 && term.sources & BLOCK_DATA;
  if (!narrows && !term.is('%')) return false;
  // A loop that divides a number and takes remainders spells out its digits.
  if (term.left.next?.is('/')) return false;
  if (blockDataIn(contract, term.left) & Source.Entropy) return true;
  // Stored times are deadlines and the like, so only the present clock counts as a seed.
  if (term.left.sources & Source.Hash)
    return term.left.parts('data').some((part) => isHash(part) && part.sources & CLOCK);
  return !narrows && isClockDraw(trace, term);
}

/** Hashes of block data that are used as numbers or kept as seeds, and block hashes that are cut up. */
function seedsIn(trace: Trace, candidates: OperationEvent[]): Draw[] {
  if (candidates.length === 0) return [];
  const parts = [...partsOfAll([...outputsOf(trace), ...trace.conditions.map(({ term }) => term)])];
  const numbers = new Set(
    parts.filter((part) => NUMERIC_USES.some((use) => part.is(use))).flatMap((part) => part.operands),
  );
  const kept = new Set([...trace.writes.map(({ value }) => value), ...trace.returned]);
  const keys = new Set(trace.writes.flatMap(({ place }) => place.keys()));
  return candidates
    .filter(
      ({ term }) =>
        numbers.has(term) || (isHash(term) && term.sources & Source.Entropy && kept.has(term) && !keys.has(term)),
    )
    .map((event) => ({ event, term: event.term }));
}

function drawsIn(contract: ContractAnalysis, trace: Trace): Draw[] {
  const draws: Draw[] = [];
  const candidates: OperationEvent[] = [];
  for (const event of trace.operations) {
    const { name, term } = event;
    if (name === '%' || name === 'cast') {
      if (isDraw(contract, trace, term)) draws.push({ event, term });
    } else if (name === 'blockhash' || (HASHES.has(name) && term.sources & BLOCK_DATA)) candidates.push(event);
  }
  for (const event of trace.unknowns)
    if (event.name === 'mod' && isDraw(contract, trace, event.result)) draws.push({ event, term: event.result });
  if (candidates.length === 0) return draws;
  const drawn = partsOfAll(draws.map(({ term }) => term));
  return [
    ...draws,
    ...seedsIn(
      trace,
      candidates.filter(({ term }) => !drawn.has(term)),
    ),
  ];
}

/** The last hash before the draw, or else the draw: draws from one seed have one cause. */
function seedOf(trace: Trace, { event, term }: Draw): Draw['event'] {
  const parts = term.parts('data');
  const hash = parts.find(isHash) ?? parts.find((part) => part.is('blockhash'));
  return (hash && trace.operations.find((operation) => operation.term === hash)) ?? event;
}

/** The hash of a block that was fixed in an earlier transaction is open only to that block's producer. */
function isKnownToCaller(term: Term): boolean {
  const parts = term.parts();
  const hashes = parts.filter((part) => part.is('blockhash'));
  if (hashes.length === 0) return (term.influences & BLOCK_DATA) !== 0;
  return (term.sources & CLOCK) !== 0 || hashes.some(({ left }) => left.sources & Source.BlockNumber);
}

/** Which item of a collection goes out, or what the contract buys, is a smaller stake than a sum of money. */
function isItem({ token, event }: Transfer): boolean {
  return token ? event.name.endsWith('From') : event.style === 'typed' && event.declaration !== undefined;
}

/** A fixed sum for a call that stakes nothing, and that the draw only admits or refuses, is a fee for upkeep. */
function isUpkeepFee(trace: Trace, term: Term, { to, amount }: Transfer): boolean {
  return (
    amount.sources === 0 &&
    !trace.payable &&
    !to.contains(term) &&
    trace.conditions.some(({ required }) => required?.contains(term))
  );
}

function severityOf(
  contract: ContractAnalysis,
  trace: Trace,
  { event, term }: Draw,
  payout: Transfer | undefined,
): Severity {
  if (!changesState(trace) || !contract.access.isOpen(trace, event) || !isKnownToCaller(term)) return 'low';
  const canRetry = !barsContracts(trace, event);
  if (payout) {
    // Choosing who gets a part of the caller's own payment wins the caller little.
    const isFee =
      trace.payable || (!payout.to.contains(term) && transfersIn(trace).some(({ from }) => from && isCaller(from)));
    const isPlayer = payout.to.contains(term) || contract.taint.isChosen(payout.to);
    const isPrize = isCaller(payout.to) || (isPlayer && (!isFee || payout.amount.sources & Source.Balance));
    return canRetry && isPrize && !isItem(payout) && !isUpkeepFee(trace, term, payout) ? 'high' : 'medium';
  }
  // What people pay for is worth something, even where the prize is an item and not a payment.
  const isPaidFor = trace.payable || transfersIn(trace).length > 0;
  return canRetry && isPaidFor && term.is('%') ? 'medium' : 'low';
}

/** A helper that is handed the seed, such as SafeMath's `mod`, is not where the flaw lies. */
function placeOf(contract: ContractAnalysis, { event, term }: Draw): Location {
  return event.frame.arguments.includes(term.left) ? locateUse(contract, event) : locate(contract, event);
}

export const weakRandomness: Rule = {
  id: 'weak-randomness',
  class: 'bad-randomness',
  severity: 'high',
  title: 'Block data used as randomness',
  explanation:
    'The time, number, hash and other fields of a block are known to every contract that runs in it, and hashing them hides nothing. An attacking contract works out the result first, or reverts when it loses. The producer of the block can also choose among results.',
  remedy:
    'Use a verifiable random function, or have players commit to secrets and reveal them later. Settle the outcome in a later transaction than the one that places the stake.',
  swc: [120],
  cwe: [330, 338],
  owasp: ['SC02'],
  replaces: ['slither:weak-prng', 'aderyn:weak-randomness', 'forge:weak-prng'],
  bad: `pragma solidity ^0.8.20;
contract Coin {
    function flip() external payable {
        uint256 side = uint256(keccak256(abi.encode(block.timestamp, block.prevrandao))) % 2; // finding high
        if (side == 0) payable(msg.sender).transfer(2 * msg.value);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Calendar {
    uint256 public dayStart;
    function roll() external {
        dayStart = block.timestamp - (block.timestamp % 1 days);
    }
}`,
  scope: 'trace',
  needs: Does.Draw,
  check(trace, report, contract) {
    const seen = new Set<Term>();
    for (const draw of drawsIn(contract, trace)) {
      const { event, term } = draw;
      if (seen.has(term)) continue;
      seen.add(term);
      const seed = seedOf(trace, draw);
      // Passing on what the caller sent puts nothing of the contract's at stake.
      const decided = payoutsIn(trace).filter(
        (transfer) => !transfer.amount.is('msg.value') && dependsOn(transfer, term),
      );
      const sums = decided.filter((transfer) => !isItem(transfer));
      const payout = sums.find(({ to }) => isCaller(to)) ?? sums[0] ?? decided[0];
      const path = pathTo(contract, trace, event);
      const inputs = [
        ...environmentReads(contract, seed.frame, term, BLOCK_DATA | Source.Sender),
        ...trace.operations
          .filter((operation) => operation.name === 'blockhash' && operation !== event && term.contains(operation.term))
          .map((operation) => stepAt(contract, operation, 'the hash of a block is read')),
        ...storedBlockData(contract, term.parts().find((part) => part.is('blockhash'))?.left ?? term),
      ];
      const lines = new Map(inputs.map((step) => [step.at.unit.file.position(step.at.span.start).line, step]));
      report({
        at: placeOf(contract, draw),
        message: `This draws a random value from block data, which callers can read in advance and block producers can steer${payout ? ', and a payment depends on it' : ''}.`,
        severity: severityOf(contract, trace, draw, payout),
        cause: seed.span,
        steps: [
          ...path.slice(0, 1),
          ...lines.values(),
          ...path.slice(1),
          ...(payout ? [stepAt(contract, payout.event, 'the result decides this payment')] : []),
        ],
      });
    }
  },
};
