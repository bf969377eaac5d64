import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import { toWord } from './words.ts';

// Addresses are lower case throughout, so `===` compares them. StandIns.sol repeats some of these.

export const OWNER: Address = '0x7e5f4552091a69125d5dfcb7b8c2659029395bdf';
export const ALICE: Address = '0x2b5ad5c4795c026514f8317c7a215e218dccd6cf';
export const BOB: Address = '0x6813eb9362372eef6200f3b1dbc3f819671cba69';
export const CAROL: Address = '0x1eff47bc3a10a45d4b230b5d10e37751fe6aa718';
export const TREASURY: Address = '0xe1ab8145f7e55dc933d51a18c793f901a3a0b276';
export const OPERATOR: Address = '0xe57bfe9f44b819898f47bf37e5af72a0783e1141';

/** Their private keys are 1, 2, 3 and so on. */
export const ACCOUNTS = [OWNER, ALICE, BOB, CAROL, TREASURY, OPERATOR];

/** The contract under test: the owner's first creation. */
export const CONTRACT: Address = '0xf2e246bb76df876cef8b38ae84130f4f55de395b';
/** The owner's second creation, where a proxied contract is deployed. */
export const IMPLEMENTATION: Address = '0x2946259e0334f33a064106302415ad3391bed384';

export const WETH: Address = '0x5151515151515151515151515151515151515101';
export const FACTORY: Address = '0x5151515151515151515151515151515151515102';
export const PAIR: Address = '0x5151515151515151515151515151515151515103';
export const NFT: Address = '0x5151515151515151515151515151515151515104';
export const TOKEN: Address = '0x5151515151515151515151515151515151515105';
/** Each can play a token, a router, an oracle or any other callee. */
export const CALLEES: Address[] = [
  TOKEN,
  '0x5151515151515151515151515151515151515106',
  '0x5151515151515151515151515151515151515107',
  '0x5151515151515151515151515151515151515108',
];
/** Never replaced, so that altered stand-ins can borrow their code. */
export const MODEL: Address = '0x5151515151515151515151515151515151515109';
export const NFT_MODEL: Address = '0x515151515151515151515151515151515151510a';

export const STAND_INS = [WETH, FACTORY, PAIR, NFT, ...CALLEES, MODEL, NFT_MODEL];

export const ETHER = 10n ** 18n;
/** What each account and stand-in starts with. */
export const WEALTH = 10n ** 9n * ETHER;

/** The most that one call sends, so that no sequence empties an account. */
export const MOST_VALUE = WEALTH / 1000n;

export function keyOf(account: Address): Hex | undefined {
  const position = ACCOUNTS.indexOf(account);
  return position < 0 ? undefined : toWord(BigInt(position + 1));
}
