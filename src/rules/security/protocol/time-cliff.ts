import type { ConditionEvent } from '../../../analysis/events.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import { payoutsIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo, quote, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { storedBlockData } from './block-data.ts';
import { comparisonsIn, mayBeOpen } from './shared.ts';

const comparesTime = ({ required, term, form }: ConditionEvent) =>
  !required &&
  form === 'if' &&
  (term.sources & Source.Time) !== 0 &&
  comparisonsIn(term).some(({ name, sources }) => name[0] === '<' && sources & Source.Time);

/** Whether the branch picks between amounts that ignore the clock. Accrual that starts or stops has no jump. */
function jumpsAt({ whenTrue, whenFalse, point, term }: ConditionEvent, { operands, points }: Term): boolean {
  const isOn = (side: typeof whenTrue) => points?.some((from) => side?.dominates(from));
  return (
    points?.every((from) => point.dominates(from)) === true &&
    isOn(whenTrue) === true &&
    isOn(whenFalse) === true &&
    operands.every((option) => !(option.sources & Source.Time) && !term.operands.includes(option))
  );
}

export const timeCliff: Rule = {
  id: 'time-cliff',
  class: 'time-manipulation',
  severity: 'low',
  title: 'A payment jumps at a moment in time',
  explanation:
    'The call succeeds on both sides of a moment, but pays different amounts: a bonus ends or a penalty lapses. Senders do not choose their block, so a block producer, or mere congestion, can move a transaction across the line, and it then settles on terms that its sender never accepted. Deadlines that revert and amounts that accrue smoothly are not reported.',
  remedy:
    'Let the caller state the least amount or the latest time that they accept, or make the amount change gradually.',
  swc: [116],
  cwe: [829],
  owasp: ['SC02'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
interface Token { function transfer(address to, uint256 amount) external returns (bool); }
contract Sale {
    Token token;
    uint256 bonusEnds;
    function buy() external payable {
        uint256 rate = block.timestamp < bonusEnds ? 150 : 100; // finding
        require(token.transfer(msg.sender, msg.value * rate));
    }
}`,
  good: `pragma solidity ^0.8.20;
interface Token { function transfer(address to, uint256 amount) external returns (bool); }
contract Sale {
    Token token;
    uint256 bonusEnds;
    function buy(uint256 least) external payable {
        uint256 rate = block.timestamp < bonusEnds ? 150 : 100;
        require(msg.value * rate >= least);
        require(token.transfer(msg.sender, msg.value * rate));
    }
}`,
  scope: 'trace',
  needs: Does.TestTime | Does.Transfer,
  check(trace, report, contract) {
    const branches = trace.conditions.filter(comparesTime);
    if (branches.length === 0) return;
    for (const { event, amount } of payoutsIn(trace)) {
      if (!(amount.sources & Source.Varying) || !mayBeOpen(contract, trace, event)) continue;
      const choices = amount.parts('data').filter(({ kind }) => kind === 'choice');
      const branch = branches.find((condition) => choices.some((choice) => jumpsAt(condition, choice)));
      const isBounded = ({ required }: ConditionEvent) =>
        required?.name[0] === '<' &&
        ((required.left.kind === 'parameter' && required.right === amount) ||
          (required.left.is('block.timestamp') && required.right.kind === 'parameter'));
      if (!branch || trace.conditions.some(isBounded)) continue;
      const at = locateUse(contract, branch);
      report({
        at,
        cause: branch.frame.owner,
        confidence: 'possible',
        message: `What ${trace.name} pays jumps when ${quote(at)} changes, and a transaction that lands a block late settles on the other terms.`,
        steps: [
          ...pathTo(contract, trace, branch),
          stepAt(contract, event, 'the amount is paid here'),
          ...storedBlockData(contract, branch.term),
        ],
      });
      break;
    }
  },
};
