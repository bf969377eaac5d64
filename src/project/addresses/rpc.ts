import type { Forwarding } from '../../core/result.ts';
import { textAt, valueAt } from '../json.ts';
import { addressesIn } from './listing.ts';
import type { Service } from './service.ts';

/** `implementation()` of EIP-1967's beacons, and `facetAddresses()` of EIP-2535. */
const [IMPLEMENTATION, FACET_ADDRESSES] = ['0x5c60da1b', '0x52ef6b2c'];
/** "Limit exceeded" of EIP-1474, and HTTP's code, which some providers use in its place. */
const THROTTLED: unknown[] = [-32005, 429];
/** A revert's code in most nodes, and the one that Parity and older Nethermind give any failed run. */
const REVERTED: unknown[] = [3, -32015];

const addressIn = (word: string) => `0x${word.padStart(40, '0').slice(-40)}`;

/** A JSON-RPC node. It is only read from. */
export class Node {
  private isChainChecked = false;

  constructor(
    private readonly service: Service,
    private readonly chain: number,
  ) {}

  /** Bare hex digits, or undefined where there is no code. */
  async code(address: string): Promise<string | undefined> {
    if (!this.isChainChecked) {
      const served = Number.parseInt(await this.call('eth_chainId'), 16);
      if (served !== this.chain) throw this.service.fault('lasting', `serves chain ${served}, not ${this.chain}`);
      this.isChainChecked = true;
    }
    const code = await this.call('eth_getCode', address, 'latest');
    if (code.length % 2 === 1) throw this.service.fault('request', 'gave code that is cut short');
    return code || undefined;
  }

  /** Where code sends its calls when it runs in the storage of `account`. Empty where the chain does not say. */
  async implementations({ kind, target, slot }: Forwarding, account: string): Promise<string[]> {
    // The specification calls `data` `input`, but some nodes ignore that name and some refuse the two together.
    const words = async (to: string, data: string) =>
      (await this.call('eth_call', { to, data }, 'latest')).match(/.{64}/g)?.map(addressIn) ?? [];
    // A list starts with its offset and its length.
    if (kind === 'diamond') return addressesIn((await words(account, FACET_ADDRESSES)).slice(2));
    // A position is a quantity, in which strict nodes refuse leading zeros.
    const stored = slot && (await this.call('eth_getStorageAt', account, `0x${BigInt(slot).toString(16)}`, 'latest'));
    const [named] = addressesIn([target ?? (stored && addressIn(stored))]);
    if (named === undefined) return [];
    return kind === 'beacon' ? addressesIn((await words(named, IMPLEMENTATION)).slice(0, 1)) : [named];
  }

  /** The result's hex digits. A call that reverts gives none. */
  private call(method: string, ...params: unknown[]): Promise<string> {
    return this.service.ask({ body: { jsonrpc: '2.0', id: 1, method, params } }, (json) => {
      const digits = /^0x([0-9a-f]*)$/i.exec(textAt(json, 'result') ?? '')?.[1];
      if (digits !== undefined) return digits.toLowerCase();
      const reason = textAt(json, 'error', 'message') ?? 'no result';
      const code = valueAt(json, 'error', 'code');
      // Other failures of a run come with a general code, so only the words tell.
      const hasFailed = REVERTED.includes(code) || /revert|invalid (opcode|jump)/i.test(reason);
      if (method === 'eth_call' && hasFailed) return '';
      throw this.service.fault(THROTTLED.includes(code) ? 'passing' : 'request', `answered ${method} with: ${reason}`);
    });
  }
}
