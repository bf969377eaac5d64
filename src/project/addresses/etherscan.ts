import { textAt, valueAt } from '../json.ts';
import { addressesIn, type Explorer, type Listing, recordIn } from './listing.ts';
import type { FaultKind, Service } from './service.ts';

/** Etherscan pages no further into a list. */
export const MOST_TRANSACTIONS = 10_000;

/** Etherscan reports its errors in words, inside an HTTP 200. More tries with a bad key would get the machine throttled. */
function kindOf(reason: string): FaultKind {
  if (/daily/i.test(reason)) return 'lasting';
  if (/rate limit|timeout|too busy/i.test(reason)) return 'passing';
  return /api ?key|chain|deprecated/i.test(reason) ? 'lasting' : 'request';
}

/** Etherscan's API v2. */
export class Etherscan implements Explorer {
  constructor(
    readonly service: Service,
    private readonly chain: number,
    private readonly key: string,
  ) {}

  async listing(address: string): Promise<Listing | undefined> {
    const [entry] = await this.list({ module: 'contract', action: 'getsourcecode', address });
    if (!textAt(entry, 'SourceCode')?.trim()) return undefined;
    const isVyper = /^vyper/i.test(textAt(entry, 'CompilerVersion') ?? '');
    return {
      language: isVyper ? 'Vyper' : 'Solidity',
      record: isVyper ? undefined : recordIn(this.service, entry, textAt(entry, 'ContractName')),
      isProxy: textAt(entry, 'Proxy') === '1',
      implementations: textAt(entry, 'Proxy') === '1' ? addressesIn([textAt(entry, 'Implementation')]) : [],
    };
  }

  /** Asks for the last transaction needed, and not for all that precede it. */
  async hasTransactions(address: string, count: number): Promise<boolean> {
    const query = { module: 'account', action: 'txlist', address, page: `${count}`, offset: '1', sort: 'asc' };
    return (await this.list(query)).length > 0;
  }

  private list(query: Record<string, string>): Promise<unknown[]> {
    return this.service.ask({ query: { chainid: `${this.chain}`, ...query, apikey: this.key } }, (json, status) => {
      const [result, message = `HTTP ${status}`] = [valueAt(json, 'result'), textAt(json, 'message')];
      if (Array.isArray(result) && (textAt(json, 'status') === '1' || /^No .* found/i.test(message))) return result;
      const reason = typeof result === 'string' ? result : message;
      throw this.service.fault(kindOf(reason), `answered: ${reason}`);
    });
  }
}
