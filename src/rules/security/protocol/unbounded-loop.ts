import type { Cell } from '../../../analysis/cell.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { eventsIn, type LoopEvent } from '../../../analysis/events.ts';
import { type Growth, growthOf } from '../../../analysis/list-growth.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { changesState, comparisonsIn } from './shared.ts';

const OPEN_ENDED = Source.State | Source.Result | Source.Unknown | Source.Time | Source.BlockNumber;

/** The stored array that a loop such as `while (list[i] != wanted) i++` walks along. */
function searchedIn(loop: LoopEvent): Cell[] {
  const entry = loop.condition?.operands.find(
    ({ kind, left }) => kind === 'load' && left.kind === 'index' && left.right.loop === loop,
  );
  const list = entry?.left.left;
  return list?.type.kind === 'array' && list.cell ? [list.cell.child('length')] : [];
}

/** The size of a list that another contract or missing code keeps. */
function isKeptElsewhere(limit: Term): boolean {
  const list = limit.left.kind === 'field' ? limit.left.left : limit.left;
  // Missing code is taken to look a list up by its arguments, unless it is handed one.
  const isLookedUp = list.kind === 'unknown' && !list.operands.some(({ type }) => 'location' in type);
  if ((limit.sources & Source.Argument && !isLookedUp) || !(limit.sources & (Source.Result | Source.Unknown)))
    return false;
  return limit.kind === 'length' && limit.left.type.kind !== 'bytes' && limit.left.type.kind !== 'string';
}

/** What a loop with effects counts, if that is up to the clock or to code elsewhere and not to the caller. */
function openEndedSteps(trace: Trace, loop: LoopEvent): string | undefined {
  const { bound, condition } = loop;
  if (!bound || !condition) return undefined;
  if (eventsIn(trace.writes, loop).length + eventsIn(trace.calls, loop).length === 0) return undefined;
  if (bound.sources & Source.Argument) return undefined;
  if (bound.sources & (Source.Time | Source.BlockNumber)) return 'period that has passed since it last ran';
  return bound.sources & (Source.Result | Source.Unknown) && bound.kind !== 'length' && bound.operands.length > 0
    ? 'unit of a count that is kept elsewhere'
    : undefined;
}

/** The stored sizes that `limit` rises with. A choice with a smaller alternative is a batch size, and has none. */
function sizesIn(limit: Term): Term[] {
  if (limit.kind === 'load') return [limit];
  if (limit.kind === 'length' || limit.is('cast') || limit.is('-')) return sizesIn(limit.left);
  if (limit.kind === 'unknown' && limit.name === 'length') return limit.operands.flatMap(sizesIn);
  if (limit.kind === 'aggregate') return sizesIn(limit.left === limit ? limit.right : limit.left);
  return limit.is('+') ? limit.operands.flatMap(sizesIn) : [];
}

/** Whether it also stops when gas runs low or after a number of steps that is fixed or up to the caller. */
function hasOtherLimit(trace: Trace, loop: LoopEvent): boolean {
  return eventsIn(trace.conditions, loop).some(
    (condition) =>
      condition.loop === loop &&
      !condition.required &&
      comparisonsIn(condition.term).some(({ name, left, right }) => {
        if (name === '!=') return false;
        const [counter, limit] = left.born > loop.lastTerm ? [left, right] : [right, left];
        if (counter.sources & Source.Varying && counter.parts('data').some((part) => part.is('msg.gas'))) return true;
        const isCounter = (counter.is('+') ? counter.left : counter).loop === loop;
        return isCounter && name !== '==' && !(limit.influences & OPEN_ENDED) && !limit.equals(0n);
      }),
  );
}

function observe(contract: ContractAnalysis, trace: Trace, loop: LoopEvent, size: Cell, growth: Growth): Observation {
  // The private fields of a set's implementation mean nothing to its user.
  const list = size.name.replace(/\._.*|\.length$/, '');
  const isOpen = growth.by === 'outsiders';
  // Where each entry has to be paid for or earned, filling the list costs more than gas.
  const isFree = contract.access.reach(growth.trace, growth.event) === 'anyone' && growth.trace.calls.length === 0;
  const isHeavy = changesState(trace) && eventsIn(trace.reads, loop).length > 0;
  const who = isOpen ? `Anyone can grow ${list} through ${growth.trace.name}` : `${list} can grow without limit`;
  return {
    at: locateUse(contract, loop),
    message: `${who}, and this loop runs once for each entry, so ${trace.name} can come to need more gas than a block has.`,
    severity: isOpen && isFree && isHeavy && !size.keyed ? 'medium' : 'low',
    confidence: isOpen ? 'likely' : 'possible',
    steps: [...pathTo(contract, trace, loop), stepAt(contract, growth.event, `${growth.trace.name} adds to ${list}`)],
  };
}

function examine(contract: ContractAnalysis, trace: Trace, loop: LoopEvent): Observation | undefined {
  const limits = loop.bound ? [loop.bound] : [];
  const sizes = limits
    .flatMap(sizesIn)
    .flatMap(({ cell, type }) => (type.kind === 'array' ? cell?.child('length') : cell) ?? []);
  for (const size of [...sizes, ...searchedIn(loop)]) {
    const growth = growthOf(contract, size);
    if (!growth) continue;
    // A view fails only when the list is very long, which insiders do not bring about, nor the holdings of one account.
    const canGetLong = growth.by !== 'insiders' && (size.step === 'length' || !size.keyed);
    if (canGetLong || changesState(trace)) return observe(contract, trace, loop, size, growth);
  }
  if (!changesState(trace)) return undefined;
  const growsInMissingCode = (size: Cell) =>
    (contract.model.hasMissingBase || size.root.isMissing) &&
    size.step === 'length' &&
    contract.writesTo(size).length === 0;
  const isList = limits.some(isKeptElsewhere) || sizes.some(growsInMissingCode);
  const steps = isList ? 'entry of a list that is kept elsewhere' : openEndedSteps(trace, loop);
  if (!steps) return undefined;
  return {
    at: locateUse(contract, loop),
    message: `This loop runs once for each ${steps}. If nothing limits their number, ${trace.name} can come to need more gas than a block has.`,
    severity: 'low',
    confidence: 'possible',
    steps: pathTo(contract, trace, loop),
  };
}

export const unboundedLoop: Rule = {
  id: 'unbounded-loop',
  class: 'denial-of-service',
  severity: 'medium',
  title: 'Loop over a list that grows without limit',
  explanation:
    'A loop over stored entries costs more gas with each entry. Once one pass needs more than a block allows, the function can never finish, and whatever depends on it is stuck. If anyone can add entries for the price of gas, an attacker can bring that about on purpose. Lists that only privileged accounts or their own holders grow are reported as low.',
  remedy:
    'Let each user settle their own entry, or work through the list in batches from a stored position. Otherwise cap its length where entries are added.',
  swc: [128],
  cwe: [400, 834],
  owasp: ['SC02'],
  replaces: ['slither:costly-loop', 'aderyn:costly-loop', 'forge:costly-loop'],
  bad: `pragma solidity ^0.8.20;
contract Club {
    address[] members;
    mapping(address => uint256) points;
    function join(address member) external { members.push(member); }
    function award() external {
        for (uint256 i; i < members.length; i++) points[members[i]]++; // finding medium
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Club {
    address[] members;
    mapping(address => uint256) points;
    function join(address member) external {
        require(members.length < 100);
        members.push(member);
    }
    function award() external {
        for (uint256 i; i < members.length; i++) points[members[i]]++;
    }
}`,
  scope: 'trace',
  needs: Does.Loop,
  check(trace, report, contract) {
    if (trace.exposure === 'deployment') return;
    const seen = new Set<object>();
    for (const loop of trace.loops) {
      if (seen.has(loop.source)) continue;
      seen.add(loop.source);
      const observation = examine(contract, trace, loop);
      if (observation && !hasOtherLimit(trace, loop)) report(observation);
    }
  },
};
