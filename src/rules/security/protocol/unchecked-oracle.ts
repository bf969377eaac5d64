import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { CallEvent } from '../../../analysis/events.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { listOf, locate, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { changesState, comparisonsIn, outputsOf, partsOfAll, resultAt } from './shared.ts';

/** What is known of one answer's uses. */
interface Reading {
  call: CallEvent;
  trace: Trace;
  at(position: number): Term | undefined;
  field(name: string): Term | undefined;
  /** Tested, or handed on to code that can test it. */
  isHeeded(term: Term | undefined): boolean;
}

interface Lapse {
  what: string;
  /** Whether a stale price is accepted. */
  isStale: boolean;
}

const AGE: Lapse = { what: 'its age is not checked', isStale: true };

function chainlinkRound({ trace, at, isHeeded }: Reading): Lapse[] {
  const [answer, startedAt, updatedAt] = [at(1), at(2), at(3)];
  if (!answer || !updatedAt || !isHeeded(answer)) return [];
  const comparisons = trace.conditions.flatMap(({ term }) => (term.sources & Source.Result ? comparisonsIn(term) : []));
  const isDated = (time: Term | undefined) =>
    time && comparisons.some((fact) => fact.contains(time) && !fact.operands.some((side) => side.equals(0n)));
  const isPassedOn = (term: Term) => outputsOf(trace).some((output) => output.contains(term));
  // A feed of sequencer uptime is dated by when its status began.
  if (isDated(startedAt)) return [];
  const hasAge = isDated(updatedAt) || isPassedOn(updatedAt);
  const hasSign = trace.tests(answer) || (hasAge && trace.returned.includes(answer));
  return [...(hasAge ? [] : [AGE]), ...(hasSign ? [] : [{ what: 'it may be zero or negative', isStale: false }])];
}

function pyth({ call, field, isHeeded }: Reading): Lapse[] {
  if (!isHeeded(field('price'))) return [];
  return [
    ...(call.name.endsWith('Unsafe') && !isHeeded(field('publishTime')) ? [AGE] : []),
    ...(/^get(Ema)?Price$/.test(call.name) ? [{ what: `Pyth has retired ${call.name}`, isStale: false }] : []),
    ...(isHeeded(field('conf')) ? [] : [{ what: 'its confidence interval is ignored', isStale: false }]),
  ];
}

function chronicle({ call, at, isHeeded }: Reading): Lapse[] {
  const isTried = call.name.startsWith('try');
  const hasAge = call.name.endsWith('WithAge') && isHeeded(at(isTried ? 2 : 1));
  return [
    ...(hasAge ? [] : [AGE]),
    ...(isTried && !isHeeded(at(0)) ? [{ what: 'its validity flag is ignored', isStale: false }] : []),
  ];
}

function judgeFor({
  name,
  target,
  declaration,
  arguments: values,
}: CallEvent): ((reading: Reading) => Lapse[]) | undefined {
  switch (name) {
    case 'latestRoundData':
      return chainlinkRound;
    case 'latestAnswer':
      return ({ trace }) =>
        trace.calls.some((call) => call.name === 'latestTimestamp')
          ? []
          : [{ what: 'this deprecated call does not tell its age', isStale: true }];
    case 'getPriceUnsafe':
    case 'getEmaPriceUnsafe':
    case 'getPriceNoOlderThan':
    case 'getEmaPriceNoOlderThan':
    case 'getPrice':
    case 'getEmaPrice':
      return pyth;
    case 'readWithAge':
    case 'tryReadWithAge':
      return chronicle;
    case 'read':
    case 'tryRead': {
      // These names are common, so the interface has to show that it is Chronicle's.
      const members =
        (target.type.kind === 'contract' ? target.type.definition : declaration?.container)?.members ?? [];
      return values.length === 0 &&
        members.some((member) => 'name' in member && /^(tryR|r)eadWithAge$/.test(member.name))
        ? chronicle
        : undefined;
    }
    default:
      return undefined;
  }
}

function readingOf(contract: ContractAnalysis, trace: Trace, call: CallEvent): Reading {
  const outputs = partsOfAll(outputsOf(trace));
  const [whole] = call.results;
  const fields = new Map(
    [...outputs, ...partsOfAll(trace.conditions.map(({ term }) => term))].flatMap((part) =>
      part.kind === 'field' && part.left === whole ? [[part.name, part] as const] : [],
    ),
  );
  return {
    call,
    trace,
    at: (position) => resultAt(contract, call, position),
    field: (name) => fields.get(name),
    isHeeded: (term) => term !== undefined && (trace.tests(term) || outputs.has(term)),
  };
}

export const uncheckedOracle: Rule = {
  id: 'unchecked-oracle',
  class: 'other',
  severity: 'medium',
  title: 'Oracle answer used without checks',
  explanation:
    'A price feed keeps giving its last answer when it stops being updated, and that answer can be zero, negative or very uncertain. Whoever knows the real price can then trade or borrow against the wrong one. This covers the feeds of Chainlink, Pyth and Chronicle.',
  remedy:
    "Require that the answer is positive and no older than the feed's heartbeat. Use `latestRoundData` with Chainlink, `getPriceNoOlderThan` and the confidence interval with Pyth, and `readWithAge` with Chronicle.",
  swc: [],
  cwe: [20, 672],
  owasp: ['SC03'],
  replaces: [
    'slither:pyth-deprecated-functions',
    'slither:pyth-unchecked-confidence',
    'slither:pyth-unchecked-publishtime',
    'slither:chronicle-unchecked-price',
    'wake:chainlink-deprecated-function',
  ],
  bad: `pragma solidity ^0.8.20;
interface Feed { function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80); }
contract Sale {
    Feed feed;
    mapping(address => uint256) bought;
    function buy() external payable {
        (, int256 price, , , ) = feed.latestRoundData(); // finding medium
        bought[msg.sender] += msg.value * uint256(price);
    }
}`,
  good: `pragma solidity ^0.8.20;
interface Feed { function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80); }
contract Sale {
    Feed feed;
    mapping(address => uint256) bought;
    function buy() external payable {
        (, int256 price, , uint256 updatedAt, ) = feed.latestRoundData();
        require(price > 0 && block.timestamp - updatedAt <= 1 hours);
        bought[msg.sender] += msg.value * uint256(price);
    }
}`,
  scope: 'trace',
  needs: Does.Call,
  check(trace, report, contract) {
    if (trace.exposure === 'deployment') return;
    const seen = new Set<object>();
    for (const call of trace.calls) {
      const judge = judgeFor(call);
      if (!judge || seen.has(call.span)) continue;
      seen.add(call.span);
      const lapses = judge(readingOf(contract, trace, call));
      if (lapses.length === 0) continue;
      report({
        at: locate(contract, call),
        message: `The answer of ${call.name} is used although ${listOf(lapses.map(({ what }) => what))}.`,
        severity:
          lapses.some(({ isStale }) => isStale) && changesState(trace) && contract.access.isOpen(trace, call)
            ? 'medium'
            : 'low',
        steps: pathTo(contract, trace, call),
      });
    }
  },
};
