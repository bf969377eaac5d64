import type { Cell } from '../../../analysis/cell.ts';
import type { Frame, ReadEvent } from '../../../analysis/events.ts';
import type { Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { GAS } from '../../../core/gas.ts';
import { append } from '../../../semantics/collections.ts';
import { listOf, nameLocation } from '../../evidence.ts';
import { Does } from '../../traits.ts';
import { gasRule } from '../gas-rule.ts';
import { chainTo, isContractFunction, isLasting } from './frames.ts';

const FEWEST_HELPERS = 4;
const FEWEST_SHARED_READS = 3;

/** For each activation, its calls to different functions that write storage. */
function helpersIn(trace: Trace): Map<Frame, Frame[]> {
  const writers = new Set<Frame>();
  const helpers = new Map<Frame, Frame[]>();
  for (const write of trace.writes.filter(isLasting)) {
    for (let { frame } = write; frame.parent && !writers.has(frame); frame = frame.parent) {
      writers.add(frame);
      const isNew = !helpers.get(frame.parent)?.some(({ owner }) => owner === frame.owner);
      if (isNew && isContractFunction(frame)) append(helpers, frame.parent, frame);
    }
  }
  return helpers;
}

/** The cell of each read of a slot that another of the helpers has read before it. */
function sharedReads(trace: Trace, helpers: Frame[]): Cell[] {
  const readers = new Map<Term, { helper: Frame; read: ReadEvent }>();
  return trace.reads.flatMap((read) => {
    const helper = chainTo(read.frame).find((frame) => helpers.includes(frame));
    const first = readers.get(read.place);
    if (helper && !first) readers.set(read.place, { helper, read });
    return helper && first && first.helper !== helper && trace.alwaysPrecedes(first.read, read) ? read.cell : [];
  });
}

export const hubFunction = gasRule({
  id: 'hub-function',
  title: 'One function hands its work to many helpers that each go to storage',
  explanation:
    "Each helper looks cheap, but the function that calls four or more of them pays for all their writes, and for every value that several of them load separately. It is reported only when the helpers repeat three or more of each other's reads.",
  remedy:
    'Load shared state once in the calling function and pass it down. Let helpers return what they computed, and write each slot once.',
  bad: `contract Farm {
    uint256 private rate;
    uint256 private fees;
    uint256 private rewards;
    uint256 private reserve;
    uint256 private burned;

    function settle(uint256 amount) external { // finding
        takeFee(amount);
        reward(amount);
        save(amount);
        burn(amount);
    }

    function takeFee(uint256 amount) private { fees += amount * rate; }
    function reward(uint256 amount) private { rewards += 2 * amount * rate; }
    function save(uint256 amount) private { reserve += 3 * amount * rate; }
    function burn(uint256 amount) private { burned += 4 * amount * rate; }
}
`,
  good: `contract Farm {
    uint256 private rate;
    uint256 private fees;
    uint256 private rewards;
    uint256 private reserve;
    uint256 private burned;

    function settle(uint256 amount) external {
        uint256 share = amount * rate;
        fees += share;
        rewards += 2 * share;
        reserve += 3 * share;
        burned += 4 * share;
    }
}
`,
  scope: 'trace',
  needs: Does.Enter | Does.Write,
  check(trace, report) {
    if (trace.writes.length < FEWEST_HELPERS) return;
    for (const [hub, helpers] of helpersIn(trace)) {
      const shared = helpers.length >= FEWEST_HELPERS ? sharedReads(trace, helpers) : [];
      if (shared.length < FEWEST_SHARED_READS) continue;
      report({
        at: nameLocation(hub.owner),
        message: `${hub.name} calls ${helpers.length} functions that write storage, and they load ${listOf(shared.map(({ name }) => name))} separately.`,
        confidence: 'possible',
        steps: helpers.map(({ site, name }) => ({
          at: { unit: hub.owner.unit, span: site },
          message: `${name} writes storage`,
        })),
        weight: 2,
        saving: { call: shared.length * GAS.warmRead },
      });
    }
  },
});
