import { isCaller } from '../../../analysis/guards.ts';
import { CALLER, Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { payoutsIn, transfersIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does, HASHES } from '../../traits.ts';
import { comparisonsIn } from './shared.ts';

const MOST_SECRET_PARTS = 4;
const GUESS = Source.Hash | Source.Argument;

/** The hash of the caller's input, where `fact` holds it against a stored one and nothing in it names the caller. */
function guessIn(fact: Term): Term | undefined {
  if (!fact.is('==') || fact.influences & (CALLER | Source.Signer)) return undefined;
  const [guess, answer] = (fact.left.sources & GUESS) === GUESS ? [fact.left, fact.right] : [fact.right, fact.left];
  const isStored =
    answer.kind === 'load' || answer.kind === 'constant' || (answer.is('keccak256') && answer.left.kind === 'load');
  // A Merkle root is worked out in a loop.
  const isHash = guess
    .alternatives()
    .some((option) => option.kind === 'loop' || HASHES.has(option.is('cast') ? option.left.name : option.name));
  return (guess.sources & GUESS) === GUESS && isHash && isStored ? guess : undefined;
}

/** Inputs that all go on to another contract identify something there, and are no secret. */
function isPassedOn(trace: Trace, guess: Term): boolean {
  const passed = new Set(trace.calls.flatMap((call) => call.arguments));
  return guess.parts().every((part) => part.kind !== 'parameter' || passed.has(part));
}

/** A hash of many fields stands in for a record that would cost too much to store. */
function isRecord(guess: Term): boolean {
  const isStruct = ({ type }: Term) => type.kind === 'struct';
  const inputs = guess.parts('data').filter(({ kind, cell }) => !cell && (kind === 'parameter' || kind === 'field'));
  return inputs.length > MOST_SECRET_PARTS || inputs.some(isStruct);
}

export const revealedSecret: Rule = {
  id: 'revealed-secret',
  class: 'front-running',
  severity: 'high',
  title: 'Prize for a secret that is sent in the clear',
  explanation:
    'A pending transaction is public. If a secret alone earns a payment, anyone can copy it from the transaction of the rightful winner, offer a higher fee and be paid first.',
  remedy:
    "Have the claimant first commit to a hash of the secret and their own address, and reveal it in a later block. Or put the recipient's address into what is hashed.",
  swc: [114],
  cwe: [362],
  owasp: ['SC02'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Puzzle {
    bytes32 lock;
    constructor(bytes32 hash) payable { lock = hash; }
    function open(string calldata word) external {
        require(keccak256(bytes(word)) == lock); // finding high
        payable(msg.sender).transfer(address(this).balance);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Puzzle {
    bytes32 lock;
    constructor(bytes32 hash) payable { lock = hash; }
    function open(string calldata word) external {
        require(keccak256(abi.encode(word, msg.sender)) == lock);
        payable(msg.sender).transfer(address(this).balance);
    }
}`,
  scope: 'trace',
  needs: Does.Enter | Does.Transfer,
  check(trace, report, contract) {
    const claims = payoutsIn(trace).filter(
      ({ to, amount }) => (isCaller(to) || to.kind === 'parameter') && !(amount.influences & (CALLER | Source.Value)),
    );
    if (claims.length === 0) return;
    for (const condition of trace.conditions) {
      if ((condition.term.sources & GUESS) !== GUESS) continue;
      for (const fact of comparisonsIn(condition.term)) {
        const match = fact.is('!=') ? trace.algebra.not(fact) : fact;
        const guess = guessIn(match);
        if (!guess || isPassedOn(trace, guess)) continue;
        const matched = trace.coverage((known) => known === match);
        const payout = claims.find(({ event, to }) => !match.contains(to) && matched.covers(event));
        if (!payout) continue;
        // Any other check on who calls, such as an earlier commitment, keeps a copier out.
        const isBound = trace.coverage(
          (known) =>
            known.is('==') &&
            (known.influences & CALLER) !== 0 &&
            !(isCaller(known.left) && isCaller(known.right)) &&
            !known.right.equals(0n),
        );
        if (isBound.covers(payout.event) || contract.access.reach(trace, payout.event) === 'privileged') continue;
        // Where signatures authorise the payment, or a listed asset is given for it, the hash only stands for public terms.
        const isEarned =
          isRecord(guess) ||
          trace.conditions.some(({ term }) => term.influences & Source.Signer) ||
          (guess.sources & Source.Varying &&
            trace.conditions.some(({ required }) => required?.is('==') && required.sources & Source.Value)) ||
          (guess.sources & Source.Varying &&
            transfersIn(trace).some(({ from, amount }) => (from ? isCaller(from) : amount.is('msg.value'))));
        report({
          at: locateUse(contract, condition),
          message: `${trace.name} pays whoever presents the secret. Anyone can copy it from a pending transaction and claim first.`,
          severity: contract.access.isOpen(trace, payout.event) && !isEarned ? 'high' : 'low',
          steps: [
            ...pathTo(contract, trace, condition),
            stepAt(contract, payout.event, 'the caller chooses who is paid'),
          ],
        });
      }
    }
  },
};
