import type { Hex } from 'ox/Hex';
import { analyseBytecode } from '../../bytecode/analysis.ts';
import { ALICE, CONTRACT, ETHER, OWNER } from '../../chain/evm/accounts.ts';
import { type CallFrame, type Chain, type Message, withChain } from '../../chain/evm/chain.ts';
import { toWord } from '../../chain/evm/words.ts';

/** Owners are mostly kept in the first slots, and with one there the guarded code runs too. */
const OWNED_SLOTS = 4;
/** Amounts and addresses alike. */
const ARGUMENTS = [1n, BigInt(ALICE), 0n];

export interface Comparison {
  calls: number;
  succeeded: number;
  /** The calls that differ in output, failure, logs, inner calls or changes of state. */
  differences: number;
}

/** Calls each function and the fallback on both codes, from the same state. Calls that run out of gas are left out. */
export function compareOnChain(original: Uint8Array, changed: Uint8Array): Promise<Comparison> {
  const messages = analyseBytecode(original).functions.flatMap(({ name }) =>
    ARGUMENTS.map((word, turn): Message => {
      const data = name ? `${name}${toWord(word).slice(2).repeat(4)}` : '0x';
      return { from: OWNER, to: CONTRACT, data: data as Hex, value: turn === 2 ? ETHER : 0n };
    }),
  );
  return withChain('osaka', async (chain) => {
    await chain.setBalance(CONTRACT, ETHER);
    for (let slot = 0; slot < OWNED_SLOTS; slot++) await chain.setStorage(CONTRACT, BigInt(slot), BigInt(OWNER));
    const before = await outcomes(chain, original, messages);
    const after = await outcomes(chain, changed, messages);
    const pairs = before.flatMap((one, at) =>
      one.isOutOfGas || after[at]?.isOutOfGas ? [] : { one, other: after[at] },
    );
    return {
      calls: pairs.length,
      succeeded: pairs.filter(({ one }) => one.succeeded).length,
      differences: pairs.filter(({ one, other }) => one.text !== other?.text).length,
    };
  });
}

async function outcomes(chain: Chain, code: Uint8Array, messages: readonly Message[]) {
  await chain.setCode(CONTRACT, `0x${Buffer.from(code).toString('hex')}`);
  const results = [];
  for (const message of messages) {
    const { callTracer, prestateTracer } = await chain.callWithChanges(message);
    const changes = Object.entries(prestateTracer.post).map(([address, { balance, storage }]) => [
      address,
      balance,
      storage,
    ]);
    const text = JSON.stringify([withoutGas(callTracer), changes.sort()]);
    results.push({ text, succeeded: !callTracer.error, isOutOfGas: /out ?of ?gas/i.test(text) });
  }
  return results;
}

function withoutGas({ gas, gasUsed, calls, ...frame }: CallFrame): object {
  return { ...frame, calls: calls?.map(withoutGas) };
}
