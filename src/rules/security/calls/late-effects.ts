import { isReceiverHook } from '../../../analysis/callees.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Event, WriteEvent } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { type Opening, openingsOf } from '../../../analysis/reentry.ts';
import { staleStateOf } from '../../../analysis/stale-state.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { paysOut, pullsIn } from '../../../analysis/transfers.ts';
import { usesOf } from '../../../analysis/uses.ts';
import { append } from '../../../semantics/collections.ts';
import { stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { describeHandover } from './handover.ts';
import { isMeasured } from './results.ts';

/** Calls looked at in one trace, and effects after each. */
const MOST_CALLS = 4;
const MOST_EFFECTS = 16;
const CHANGEABLE = Source.State | Source.Result | Source.Unknown;

/** What an effect stores, logs or sends. Every published token base keeps its books in `_mint` and `_burn`. */
function valuesOf(event: Event): readonly Term[] | undefined {
  if (event.kind === 'write') return [event.value];
  if (event.kind === 'call') return event.isQuery ? undefined : event.value ? [event.value] : event.arguments;
  const isBookkeeping = event.kind === 'unknown' && (event.name === '_mint' || event.name === '_burn');
  return event.kind === 'emit' || isBookkeeping ? event.arguments : undefined;
}

/** A figure that is common to all users, was taken before the call, and can be moved during it. */
function isOutdated(contract: ContractAnalysis, opening: Opening, part: Term): boolean {
  const { trace, call } = opening;
  if (part.type.kind !== 'integer' && part.type.kind !== 'unknown') return false;
  if (part.call) return part.call.isQuery && part.call.index < call.index && part.call.name !== 'decimals';
  if (part.kind === 'unknown') return trace.unknowns.some(({ result, index }) => result === part && index < call.index);
  const { cell } = part;
  if (part.kind !== 'load' || !cell || part.keys().some(isCaller)) return false;
  const lastRead = trace.reads.findLast(({ value }) => value === part);
  return (
    lastRead !== undefined &&
    lastRead.index < call.index &&
    contract.writesTo(cell).some((write) => opening.admits(write.trace, write.event, cell))
  );
}

/** Whether the run looks at the cell again after the call, and reverts on what it finds. */
function isCheckedAgain({ trace, call }: Opening, write: WriteEvent): boolean {
  return usesOf(trace, write.cell).some(
    ({ event }) =>
      event.kind === 'condition' && event.required && event.index > call.index && event.index < write.index,
  );
}

function effectsAfter(opening: Opening): Event[] {
  const { trace, call } = opening;
  const late: Event[] = [];
  let count = 0;
  for (const event of trace.events) {
    if (event.index <= call.index || !valuesOf(event)) continue;
    if (event.kind === 'write' ? opening.pending.includes(event) : opening.precedes(event)) late.push(event);
    if (++count === MOST_EFFECTS) break;
  }
  return late;
}

function lateEffect(contract: ContractAnalysis, opening: Opening): [event: Event, what: string] | undefined {
  const { call, callee } = opening;
  const late = effectsAfter(opening);
  if (late.length === 0 || late.some((event) => event.kind === 'write' && isCheckedAgain(opening, event)))
    return undefined;
  const usesOutdated = (event: Event) =>
    valuesOf(event)?.some(
      (value) => value.sources & CHANGEABLE && value.parts('data').some((part) => isOutdated(contract, opening, part)),
    );
  // A token that the deployer picked seldom has hooks, so a late entry alone is not worth a word.
  const isChosen = callee !== 'token' || contract.taint.isChosen(call.target);
  const entry = late.find(
    (event) => (event.kind === 'write' || event.kind === 'unknown') && (isChosen || usesOutdated(event)),
  );
  if (entry) return [entry, entry.kind === 'write' ? `\`${entry.cell.name}\` is updated` : 'the books are updated'];
  const isHook = callee === 'hook' || isReceiverHook(call) || call.name === 'safeMint';
  const payment = isHook && late.find((event) => event.kind === 'call' && pullsIn(event));
  if (payment) return [payment, 'the payment is collected'];
  // Paying and then logging the amount, or paying the next party, is as it should be.
  const use = isChosen && !paysOut(call) && !/approve/i.test(call.name) && late.find(usesOutdated);
  return use ? [use, `a figure that was taken earlier is ${use.kind === 'emit' ? 'logged' : 'passed on'}`] : undefined;
}

export const lateEffects: Rule = {
  id: 'late-effects',
  class: 'reentrancy',
  severity: 'low',
  title: 'Work is left to do after an unlocked call',
  explanation:
    'The function has no lock, lets an outsider run code, and only then finishes its work: it writes state, collects its payment, or stores, logs or passes on a shared figure that it took before the call. A nested call sees the work half done and can move that figure, and its events come out ahead of the outer ones, which misleads whatever follows the logs. No way to profit was found; where one is, `reentrancy` reports it.',
  remedy: 'Write state and emit events before the call, or put a lock on the function.',
  swc: [107],
  cwe: [841],
  owasp: ['SC08'],
  replaces: ['slither:reentrancy-benign', 'slither:reentrancy-events'],
  bad: `pragma solidity ^0.8.20;
interface Job { function run() external; }
contract Runner {
    mapping(Job => uint256) public lastRun;
    function work(Job job) external {
        job.run(); // finding
        lastRun[job] = block.timestamp;
    }
}`,
  good: `pragma solidity ^0.8.20;
interface Job { function run() external; }
contract Runner {
    mapping(Job => uint256) public lastRun;
    function work(Job job) external {
        lastRun[job] = block.timestamp;
        job.run();
    }
}`,
  scope: 'contract',
  needs: Does.Call | Does.Change,
  check(contract, report) {
    const byTrace = new Map<Trace, Opening[]>();
    for (const opening of openingsOf(contract)) append(byTrace, opening.trace, opening);
    for (const [trace, openings] of byTrace) {
      const candidates = openings.filter(
        ({ call, callee }) =>
          callee !== 'fixed' &&
          call.form === 'call' &&
          !call.isQuery &&
          // A call between two readings of a balance is left to `reentrancy-balance`.
          !(isMeasured(trace, call) && pullsIn(call)) &&
          contract.access.reach(trace, call) !== 'privileged',
      );
      for (const opening of candidates.slice(0, MOST_CALLS)) {
        const found = lateEffect(contract, opening);
        if (!found) continue;
        const [event, what] = found;
        if (!opening.admits(trace, opening.call, event.kind === 'write' ? event.cell : undefined)) continue;
        if (openings.some((other) => staleStateOf(contract, other).length > 0)) break;
        report(
          describeHandover(contract, opening, event, {
            consequence: `before ${what}, and no lock keeps it from calling back`,
            steps: [stepAt(contract, event, `${what} only after the call`)],
            confidence: 'possible',
            cause: trace.root.owner,
          }),
        );
        break;
      }
    }
  },
};
