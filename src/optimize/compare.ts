import { format } from 'ox/AbiItem';
import type { Address } from 'ox/Address';
import type { Artifact } from '../chain/artifact.ts';
import type { Outcome, OutgoingCall, Replay, Workload } from '../chain/workload.ts';
import { CODE_SIZE_LIMIT, STIPEND } from '../core/gas.ts';
import type { Level } from '../core/optimize-result.ts';
import type { StorageEntry } from '../semantics/model.ts';
import { isSameLayout, nameOf, StorageView } from './storage-view.ts';

/** One build of a contract, put through the workload. */
export interface Side {
  artifact: Artifact;
  workload: Workload;
  replay: Replay;
  /** Of the contract, and of those that it created. */
  layouts: ReadonlyMap<Address, readonly StorageEntry[]>;
}

export interface Difference {
  reason: string;
  /** The transaction that showed it, as the old code ran it. */
  outcome?: Outcome;
}

const LONGEST_SHOWN = 90;

/** The first thing that tells `after` from `before`, other than gas and what `levels` allow. */
export function firstDifference(before: Side, after: Side, levels: ReadonlySet<Level>): Difference | undefined {
  const item = firstUnequal(...[before, after].map(({ artifact }) => interfaceOf(artifact, levels)));
  if (item) return { reason: `it changes the ABI: ${item}` };
  if (before.artifact.runtime.bytes.length <= CODE_SIZE_LIMIT && after.artifact.runtime.bytes.length > CODE_SIZE_LIMIT)
    return { reason: `it takes ${after.artifact.name} past the limit of ${CODE_SIZE_LIMIT} bytes of code` };
  const views = viewsOf(before, after);
  if (views.size > 0 && !levels.has('layout')) return { reason: 'it changes the storage layout' };

  const compare = (name: string, moment: string, old: Outcome, revised: Outcome | undefined, seen: Views) => {
    if (!revised) return { reason: `${name} did not run` };
    const reason = differenceIn([old, revised], { self: before.replay.address, moment, views: seen, levels });
    return reason ? { reason: `${name} ${reason}`, outcome: old } : undefined;
  };
  const atDeployment = compare('the deployment', '', before.replay.deployment, after.replay.deployment, views);
  if (atDeployment) return atDeployment;
  for (const [sequence, outcomes] of before.replay.sequences.entries()) {
    const seen: Views = new Map([...views].map(([address, pair]) => [address, pair.map((view) => view.copy())]));
    for (const [step, outcome] of outcomes.entries()) {
      const transaction = before.workload.sequences[sequence]?.[step];
      const revised = after.replay.sequences[sequence]?.[step];
      const name = `a call of ${transaction?.signature ?? 'another contract'}`;
      const difference = compare(name, String(step), outcome, revised, seen);
      if (difference) return difference;
      if (transaction?.data === '0x' && fitsStipend(outcome) && revised && !fitsStipend(revised))
        return { reason: `${name} now needs more than the ${STIPEND} gas of a \`transfer\``, outcome };
    }
  }
  return undefined;
}

const fitsStipend = ({ succeeded, executionGas }: Outcome) => succeeded && executionGas <= STIPEND;

function interfaceOf({ abi }: Artifact, levels: ReadonlySet<Level>): string[] {
  return abi
    .filter(({ type }) => type !== 'error' || !levels.has('errors'))
    .map((item) => format(item))
    .sort();
}

/** A view for each side, for each account whose layout differs. */
type Views = ReadonlyMap<Address, StorageView[]>;

function viewsOf(before: Side, after: Side): Views {
  const views = new Map<Address, StorageView[]>();
  for (const [address, old] of before.layouts) {
    const revised = after.layouts.get(address) ?? old;
    if (isSameLayout(old, revised)) continue;
    const common = new Set(revised.map(nameOf));
    views.set(address, [new StorageView(old, common), new StorageView(revised, common)]);
  }
  return views;
}

interface Setting {
  self: Address;
  moment: string;
  views: Views;
  levels: ReadonlySet<Level>;
}

function differenceIn(outcomes: [Outcome, Outcome], { self, moment, views, levels }: Setting): string | undefined {
  const [old, revised] = outcomes;
  if (old.succeeded !== revised.succeeded) return old.succeeded ? 'now fails' : 'no longer fails';
  // What a failed transaction did on its way is undone, and nobody sees it.
  if (!old.succeeded) {
    const data = levels.has('errors') ? undefined : firstUnequal([old.output], [revised.output]);
    return data && `fails with other data: ${data}`;
  }
  const aspects: [string, (outcome: Outcome, side: number) => string[]][] = [
    // A deployment returns the code.
    ['returns other data', ({ output }) => (moment === '' ? [] : [output])],
    ['logs something else', ({ logs }) => logs.map(({ address, topics, data }) => `${topics} ${data} from ${address}`)],
    [
      'makes other calls',
      ({ calls }) => calls.filter((call) => isOutgoing(call, self)).map((call) => describeCall(call, levels)),
    ],
    [
      'leaves another state',
      ({ changes }, side) =>
        changes
          .flatMap((change) => {
            const { address, slot, after } = change;
            const described =
              slot === 'balance' ? undefined : views.get(address)?.[side]?.describe(slot, change, moment);
            const place = slot === 'balance' ? slot : `slot 0x${slot.toString(16)}`;
            return (described ?? [`${place} becomes ${after}`]).map((text) => `${text} in ${address}`);
          })
          .sort(),
    ],
  ];
  for (const [name, describe] of aspects) {
    const difference = firstUnequal(...outcomes.map(describe));
    if (difference) return `${name}: ${difference}`;
  }
  return undefined;
}

const isOutgoing = ({ from, to }: OutgoingCall, self: Address) => from !== self || to !== self;

export const isCreation = ({ kind }: OutgoingCall) => kind.toUpperCase().startsWith('CREATE');

/** A creation's data is code, which may be rewritten too. Its arguments show in what the new contract does. */
function describeCall(call: OutgoingCall, levels: ReadonlySet<Level>): string {
  const answer = call.succeeded ? `returns ${call.output}` : `fails ${levels.has('errors') ? '' : call.output}`;
  return `${call.kind} ${isCreation(call) ? '' : call.data} to ${call.to} from ${call.from} with ${call.value} wei, which ${answer}`;
}

function firstUnequal(before: string[] = [], after: string[] = []): string | undefined {
  const shown = (text = 'nothing') => (text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text);
  for (let index = 0; index < Math.max(before.length, after.length); index++) {
    if (before[index] !== after[index]) return `${shown(after[index])} in place of ${shown(before[index])}`;
  }
  return undefined;
}
