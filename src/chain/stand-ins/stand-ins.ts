import * as AbiParameters from 'ox/AbiParameters';
import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import { MODEL } from '../evm/accounts.ts';
import { toWord } from '../evm/words.ts';
import runtime from './runtime.json' with { type: 'json' };

/** What to return for each selector. Plain ether has the selector 0x00000000. */
export type Answers = ReadonlyMap<Hex, Hex>;

/** Sizes take two bytes. */
const MOST_BYTES = 0xffff;

/** A token, exchange and oracle in one, or an ERC-721 collection, that gives `answers` for all other functions. */
export function standIn(kind: 'StandIn' | 'Collection', answers: Answers): Hex {
  return withSettings(runtime[kind], answers);
}

/** Like the stand-in at `model`, but `answers` come first. */
export function scripted(answers: Answers, model = MODEL): Hex {
  return like(model, runtime.Scripted, answers);
}

/** When `selector` is called, it first makes `calls` to the contract under test. It does not do so again within them. */
export function reenterer(selector: Hex, calls: readonly Hex[], model = MODEL): Hex {
  return like(model, runtime.Reenterer, [[selector, AbiParameters.encode([{ type: 'bytes[]' }], [calls])]]);
}

/** Reverts with `data` when `selector` is called. */
export function refuser(selector: Hex, model = MODEL, data: Hex = '0xdeadbeef'): Hex {
  return like(model, runtime.Refuser, [[selector, data]]);
}

/** The other ways to let a caller down: no revert data, a message, false, no answer at all, and no code. */
export function misbehaviours(selector: Hex, model = MODEL): Hex[] {
  const message: Hex = `0x08c379a0${AbiParameters.encode([{ type: 'string' }], ['refused']).slice(2)}`;
  const answering = (answer: Hex) => scripted(new Map([[selector, answer]]), model);
  return [
    refuser(selector, model, '0x'),
    refuser(selector, model, message),
    answering(toWord(0n)),
    answering('0x'),
    '0x',
  ];
}

/** The answers that `scripted` put into `code`; none for other code. */
export function scriptOf(code: Hex): Map<Hex, Hex> {
  const answers = new Map<Hex, Hex>();
  if (!code.startsWith(runtime.Scripted, 2)) return answers;
  for (let at = 2 + runtime.Scripted.length; at < code.length - 4; ) {
    const end = at + 12 + 2 * Number.parseInt(code.slice(at + 8, at + 12), 16);
    answers.set(`0x${code.slice(at, at + 8)}`, `0x${code.slice(at + 12, end)}`);
    at = end;
  }
  answers.delete('0xffffffff');
  return answers;
}

export function selectorIn(data: Hex): Hex {
  return data.slice(0, 10).padEnd(10, '0') as Hex;
}

function like(model: Address, code: string, settings: Iterable<readonly [Hex, Hex]>): Hex {
  return withSettings(code, [['0xffffffff', toWord(BigInt(model))], ...settings]);
}

function withSettings(code: string, settings: Iterable<readonly [Hex, Hex]>): Hex {
  const sizeOf = (digits: string) => (digits.length / 2).toString(16).padStart(4, '0');
  let table = '';
  for (const [selector, data] of settings) {
    const entry = selector.slice(2) + sizeOf(data.slice(2)) + data.slice(2);
    if (table.length + entry.length <= 2 * MOST_BYTES) table += entry;
  }
  return `0x${code}${table}${sizeOf(table)}`;
}
