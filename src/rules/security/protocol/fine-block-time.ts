import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import { dependsOn, payoutsIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { storedBlockData } from './block-data.ts';
import { changesState, comparisonsIn, fixedValue } from './shared.ts';

/** A few blocks: a span that a producer, or someone who fills blocks, can decide. */
const LONGEST_FINE_WINDOW = 120n;

const isNow = (term: Term): boolean => term.is('block.timestamp') || (term.is('cast') && isNow(term.left));

/** The fixed span in `now < start + span` or `now - start < span`, either way round. */
function windowOf(contract: ContractAnalysis, { left, right }: Term): bigint | undefined {
  const [time, other] = left.sources & Source.Time ? [left, right] : [right, left];
  const isRecorded = (start: Term) => start.kind === 'load' && (contract.taint.of(start) & Source.Time) !== 0;
  if (time.is('-') && isNow(time.left) && isRecorded(time.right)) return fixedValue(contract, other);
  if (!isNow(time) || !other.is('+')) return undefined;
  const [start, span] = isRecorded(other.left) ? [other.left, other.right] : [other.right, other.left];
  return isRecorded(start) ? fixedValue(contract, span) : undefined;
}

export const fineBlockTime: Rule = {
  id: 'fine-block-time',
  class: 'time-manipulation',
  severity: 'low',
  title: 'Outcome turns on the exact block time',
  explanation:
    'Blocks come seconds apart, and their producers decide which block a transaction lands in and, on some chains, its time. An exact time may never occur, and a payment that turns on a window of a few blocks goes to whoever controls or fills those blocks. Ordinary deadlines are not reported.',
  remedy: 'Compare times with < or >, and make windows long enough that a shift of a minute changes nothing.',
  swc: [116],
  cwe: [829],
  owasp: ['SC02'],
  replaces: ['slither:timestamp', 'slither:incorrect-equality', 'forge:block-timestamp'],
  bad: `pragma solidity ^0.8.20;
contract Launch {
    uint256 immutable opensAt = block.timestamp + 1 days;
    function claim() external {
        require(block.timestamp == opensAt); // finding
        payable(msg.sender).transfer(1 ether);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Launch {
    uint256 immutable opensAt = block.timestamp + 1 days;
    function claim() external {
        require(block.timestamp >= opensAt);
        payable(msg.sender).transfer(1 ether);
    }
}`,
  scope: 'trace',
  needs: Does.TestTime | Does.Change,
  check(trace, report, contract) {
    for (const condition of trace.conditions) {
      if (!(condition.term.sources & Source.Time) || !changesState(trace)) continue;
      for (const comparison of comparisonsIn(condition.required ?? condition.term)) {
        const { name, left, right } = comparison;
        const pays = () =>
          payoutsIn(trace).some(
            (transfer) => dependsOn(transfer, comparison) || dependsOn(transfer, trace.algebra.not(comparison)),
          );
        let message: string;
        if (name[0] === '<') {
          const span = comparison.sources & Source.Time ? windowOf(contract, comparison) : undefined;
          if (!span || span > LONGEST_FINE_WINDOW || !pays()) continue;
          message = `A payment turns on a window of ${span} seconds, which a block producer or someone who fills a few blocks can decide.`;
        } else {
          if (isNow(left) === isNow(right) || right.equals(0n)) continue;
          // Skipping an update that was already made in this block changes no outcome.
          const skipsRepeat = !condition.required && contract.taint.of(isNow(left) ? right : left) & Source.Time;
          if (skipsRepeat || (!condition.required && comparison.sources & Source.State && !pays())) continue;
          message =
            'This compares the block time for equality. Block producers decide whether it matches, and a given second may never have a block.';
        }
        report({
          at: locateUse(contract, condition),
          message,
          steps: [...pathTo(contract, trace, condition), ...storedBlockData(contract, comparison)],
        });
      }
    }
  },
};
