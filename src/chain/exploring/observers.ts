import { interfaceOf } from '../../analysis/interface.ts';
import { looksLikeAddress } from '../evm/words.ts';
import { type Call, type Entry, fieldsOf, transactionOf } from '../inputs/call.ts';
import { fits, valueAt, withValue } from '../inputs/shape.ts';
import type { Search } from '../search/search.ts';
import type { Transaction } from '../workload.ts';

/** Calls of the views and getters that show what `call` writes, about the accounts and ids that it names. */
export function observersOf(search: Search, call: Call, most: number): Transaction[] {
  const exposed = search.contract.once(interfaceOf);
  const writes = call.entry.trace?.writes ?? [];
  const shows = ({ isView, trace, signature }: Entry) =>
    isView && writes.some(({ cell }) => (trace ? trace.readsFrom(cell) : cell.variable === exposed.get(signature)));
  const named = [...fieldsOf(call).values()].flatMap(({ path }) => {
    const value = valueAt(call.values, path);
    return typeof value === 'bigint' ? value : [];
  });
  const accounts = [...new Set([BigInt(call.from), ...named.filter(looksLikeAddress)])];
  const others = named.filter((value) => !looksLikeAddress(value));
  const views = search.entries.filter(shows);
  const calls = [0, 1].flatMap((turn) =>
    views.map((view) => {
      const asked = search.successes.get(view)?.call ?? search.firstGuess(view);
      let { values } = asked;
      let position = turn;
      for (const { path, shape } of fieldsOf(asked).values()) {
        const id = turn === 0 ? others.find((value) => fits(shape, value)) : undefined;
        const value = shape.kind === 'address' ? accounts[position++ % accounts.length] : id;
        if (value !== undefined) values = withValue(values, path, value);
      }
      return transactionOf({ entry: view, from: call.from, values, value: 0n }, 'probe');
    }),
  );
  return [...new Map(calls.map((transaction) => [transaction.data, transaction])).values()].slice(0, most);
}
