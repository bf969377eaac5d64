import { hash } from 'node:crypto';
import type { StateChange } from '../chain/workload.ts';
import type { StorageEntry } from '../semantics/model.ts';

const WORD = 32n;

export const nameOf = ({ variable }: StorageEntry) => `${variable.container?.name}.${variable.name}`;

export function isSameLayout(first: readonly StorageEntry[], second: readonly StorageEntry[]): boolean {
  const shown = (entries: readonly StorageEntry[]) =>
    entries.map((entry) => `${nameOf(entry)} ${entry.slot} ${entry.offset} ${entry.bytes}`).join();
  return shown(first) === shown(second);
}

/**
 * Describes one account's storage changes without slot numbers, so that two layouts can be compared. A declared slot
 * is known by its variable. One derived by hashing, as for a mapping, is known by all that was ever written to it.
 */
export class StorageView {
  constructor(
    private readonly layout: readonly StorageEntry[],
    /** The variables that both layouts have. The others became part of the code, or were never read. */
    private readonly common: ReadonlySet<string>,
    private readonly histories = new Map<bigint, string>(),
  ) {}

  copy(): StorageView {
    return new StorageView(this.layout, this.common, new Map(this.histories));
  }

  describe(slot: bigint, { before, after }: StateChange, moment: string): string[] {
    const held = this.layout.filter((entry) => entry.slot <= slot && (slot - entry.slot) * WORD < entry.bytes);
    if (held.length === 0) {
      const history = hash('sha1', `${this.histories.get(slot) ?? ''} ${moment} ${after}`);
      this.histories.set(slot, history);
      return [`an entry becomes ${after} (${history.slice(0, 12)})`];
    }
    return held.flatMap((entry) => {
      const part = (word: bigint) =>
        BigInt.asUintN(Number(entry.bytes < WORD ? entry.bytes : WORD) * 8, word >> BigInt(entry.offset * 8));
      const isChanged = part(before) !== part(after) && this.common.has(nameOf(entry));
      return isChanged ? `${nameOf(entry)} (word ${slot - entry.slot}) becomes ${part(after)}` : [];
    });
  }
}
