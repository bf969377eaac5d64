import { textAt, valueAt } from '../json.ts';
import { addressesIn, type Explorer, type Listing, recordIn } from './listing.ts';
import type { Service } from './service.ts';

const FIELDS = 'stdJsonInput,compilation,proxyResolution,runtimeBytecode.onchainBytecode';

/** Sourcify's API v2. */
export class Sourcify implements Explorer {
  constructor(
    readonly service: Service,
    private readonly chain: number,
  ) {}

  listing(address: string): Promise<Listing | undefined> {
    const request = { path: `/v2/contract/${this.chain}/${address}`, query: { fields: FIELDS } };
    return this.service.ask(request, (json, status) => {
      if (valueAt(json, 'match') === null || textAt(json, 'customCode') === 'unsupported_chain') return undefined;
      if (status !== 200)
        throw this.service.fault('request', `answered HTTP ${status}: ${textAt(json, 'message') ?? 'no reason'}`);
      const language = textAt(json, 'compilation', 'language') ?? 'Solidity';
      const implementations = valueAt(json, 'proxyResolution', 'implementations');
      const runtime = textAt(json, 'runtimeBytecode', 'onchainBytecode');
      return {
        language,
        record: /^solidity$/i.test(language)
          ? recordIn(this.service, json, textAt(json, 'compilation', 'name'))
          : undefined,
        runtime: /^0x((?:[0-9a-f]{2})+)$/i.exec(runtime ?? '')?.[1],
        isProxy: valueAt(json, 'proxyResolution', 'isProxy') === true,
        implementations: addressesIn([implementations].flat().map((entry) => textAt(entry, 'address'))),
      };
    });
  }
}
