import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import type { Random } from '../../core/random.ts';
import { ALICE, BOB, CALLEES, CAROL, ETHER, NFT, OPERATOR, OWNER, PAIR, TREASURY, WETH } from '../evm/accounts.ts';
import { START_TIME } from '../evm/chain.ts';
import type { Call, Entry } from './call.ts';
import type { Role, Roles } from './roles.ts';
import { fits, type Shape, type Value } from './shape.ts';

const DAY = 86_400n;
const NOW = BigInt(START_TIME);

/** Well formed, so that `ecrecover` gives some address: the search then signs the digest that it sees there. */
export const PLACEHOLDER = {
  r: 0xe7c93726a865578504442b1a6827f676e0ed74bdff2be3960d1e253bbcfc4462n,
  s: 0x6aa772b878bc912bdbb33a0014ec507c4b3896ea85aa914b74dee9b7ac3e56dan,
  v: 28n,
};

/** First guesses from the words in a parameter's name, in order of preference. The search corrects them. */
const NUMBERS: [words: RegExp, values: bigint[]][] = [
  [/\bdecimals?\b/, [18n]],
  [/^v$/, [PLACEHOLDER.v]],
  [/\b(duration|period|delay|interval|cooldown|seconds|cliff)\b/, [DAY, 7n * DAY]],
  [/\b(deadline|expir\w*|end|until|before|unlock|release|closing)\b/, [NOW + 400n * DAY]],
  [/\b(start|begin|opening|timestamp|time|date)\b/, [NOW + 3600n]],
  [/\b(index|idx|pid|nonce|after)\b/, [0n]],
  [/\b(ids?|min|minimum)\b/, [1n]],
  [/\b(fees?|tax(es)?|percent\w*|bps|ratio|rate|shares?|weights?|days|months|threshold)\b/, [2n, 3n, 5n]],
  [/\b(count|quantity|qty|num|number|level|tier|type)\b/, [2n, 3n]],
  [/\b(supply|cap|max|maximum|limit)\b/, [10n ** 9n * ETHER]],
  [/\b(price|cost)\b/, [ETHER / 100n]],
];
/** Small enough for a token with few decimals, and large enough for a fee on it not to round to zero. */
const AMOUNTS = [1_000_000n, 2_500_000n, 4_000_000n];

/** What one call's arguments are drawn from. */
interface Context {
  roles: ReadonlyMap<string, Role> | undefined;
  accounts: Address[];
  callees: Address[];
  listLength: number;
  /** The position in the innermost list, so that elements differ. */
  position: number;
}

/** Draws the arguments that an ordinary user might send. */
export class Draw {
  /** Names and ids are the same in every call, so that one call finds what another has stored. */
  private readonly label: Hex;

  constructor(
    readonly random: Random,
    private readonly roles: Roles,
  ) {
    this.label = this.bytes(32);
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.random.below(items.length)] as Item;
  }

  /** Calls with different `position`s have different ids and accounts. */
  call(entry: Entry, from: Address, listLength = 2, position = 0): Call {
    const context = { ...this.contextOf(entry, from, listLength), position };
    const values = entry.parameters.parts.map((part) => this.value(part, context));
    const pays = entry.isPayable && entry.name !== 'constructor';
    return { entry, from, values, value: pays ? this.pick([ETHER / 10n, ETHER]) : 0n };
  }

  /** `items`, cut or continued to `length` with elements that differ from each other. */
  resized({ entry, from }: Call, element: Shape, items: Value[], length: number): Value[] {
    const context = this.contextOf(entry, from, 2);
    return Array.from({ length }, (_, position) => items[position] ?? this.value(element, { ...context, position }));
  }

  /** A constant that the entry point compares with, if there is one that fits. */
  constant({ trace }: Entry, shape: Shape): bigint | undefined {
    const fitting = ((trace && this.roles.constants.get(trace)) ?? []).filter(
      (value) => value >= 0n && fits(shape, value),
    );
    return this.pick(fitting);
  }

  private contextOf(entry: Entry, from: Address, listLength: number): Context {
    const setsUp = entry.name === 'constructor' || /^_*init/i.test(entry.name);
    const others = setsUp ? [OWNER, TREASURY, OPERATOR] : [BOB, CAROL, ALICE].filter((account) => account !== from);
    // In `transferFrom` and its like, the first account is the one that has something.
    const accounts = /^_*(from|sender|owner|holder)_?$/.test(entry.parameters.parts[0]?.name ?? '') && !setsUp;
    return {
      roles: entry.trace && this.roles.inputs.get(entry.trace),
      accounts: accounts ? [from === OWNER ? ALICE : OWNER, ...others.filter((other) => other !== ALICE)] : others,
      callees: [...CALLEES],
      listLength,
      position: 0,
    };
  }

  private value(shape: Shape, context: Context): Value {
    const words = wordsOf(shape.name);
    const role = context.roles?.get(shape.name);
    switch (shape.kind) {
      case 'tuple':
        return shape.parts.map((part) => this.value(part, context));
      case 'list':
        return Array.from({ length: shape.length ?? context.listLength }, (_, position) =>
          this.value(shape.element, { ...context, position: context.position + position }),
        );
      case 'address':
        if (role === 'collection') return BigInt(NFT);
        if (/\bweth\b/.test(words)) return BigInt(WETH);
        if (/\bpair\b/.test(words) && context.accounts[0] === OWNER) return BigInt(PAIR);
        if (role === 'callee' || shape.isContract || /\b(token|tokens|path|router|implementation)$/.test(words))
          return BigInt(next(context.callees));
        // There are few accounts with keys, so later elements get neighbours of theirs.
        return BigInt(next(context.accounts)) + BigInt(context.position > 1 ? context.position : 0);
      case 'bool':
        return 1n;
      case 'enum':
        return BigInt(this.random.below(2));
      case 'uint':
      case 'int': {
        const guesses =
          role === 'count' ? [2n, 3n] : (NUMBERS.find(([pattern]) => pattern.test(words))?.[1] ?? AMOUNTS);
        const guess = this.pick(guesses) + BigInt(context.position);
        return fits(shape, guess) ? guess : BigInt((2 + context.position) % 100);
      }
      case 'fixedBytes':
        if (words === 'r' || words === 's') return PLACEHOLDER[words];
        return (
          (BigInt(this.label.slice(0, 2 + shape.bits / 4)) ^ BigInt(context.position % 256)) << BigInt(256 - shape.bits)
        );
      case 'bytes':
        if (/\bsig/.test(words)) return packSignature(PLACEHOLDER);
        return this.bytes(32);
      case 'string':
        return `0x${Buffer.from(`Sample${this.label.slice(2, 4)}${context.position}`).toString('hex')}`;
    }
  }

  bytes(length: number): Hex {
    return `0x${Buffer.from(Array.from({ length }, () => 1 + this.random.below(255))).toString('hex')}`;
  }
}

export function packSignature({ r, s, v }: typeof PLACEHOLDER): Hex {
  return `0x${((r << 264n) | (s << 8n) | v).toString(16).padStart(130, '0')}`;
}

/** Takes turns. */
function next(addresses: Address[]): Address {
  const first = addresses.shift() ?? OWNER;
  addresses.push(first);
  return first;
}

function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[_\d]+/g, ' ')
    .trim()
    .toLowerCase();
}
