import { analyseBytecode } from '../../bytecode/analysis.ts';
import { decodeBytecode } from '../../bytecode/hex.ts';
import { proxyOf } from '../../bytecode/proxy.ts';
import { InputError } from '../../core/errors.ts';
import type { CorpusRecord } from '../corpus-record.ts';
import { Etherscan } from './etherscan.ts';
import type { Explorer, Listing } from './listing.ts';
import { Node } from './rpc.ts';
import { Service, ServiceError } from './service.ts';
import { Sourcify } from './sourcify.ts';

export interface ServiceOptions {
  /** The chain's id, such as 1 for Ethereum. */
  chain: number;
  /** Sourcify's URL. False does not ask it. */
  sourcify?: string | false;
  /** Etherscan's URL. It is asked only with `etherscanKey`. */
  etherscan?: string;
  etherscanKey?: string;
  /** A JSON-RPC node's URL. */
  rpc?: string;
  /** Requests a second to each service. */
  rate?: number;
}

/** What the services know of one address. */
export interface Deployment {
  address: string;
  /** Sources, bytecode or both. */
  record?: CorpusRecord;
  /** The service that gave the sources. */
  origin?: string;
  /** Why there are no sources, such as `is written in Vyper`. */
  lack?: string;
  isProxy: boolean;
  implementations: string[];
  /** Without these, the answer might have been fuller. */
  failures: ServiceError[];
}

const DEFAULTS = {
  sourcify: 'https://sourcify.dev/server',
  etherscan: 'https://api.etherscan.io/v2/api',
  /** What Etherscan's free plan allows. */
  rate: 3,
};

/** Far more than any diamond has facets, and an end to a chain of proxies that has none. */
const MOST_FOLLOWED = 256;

/** Finds the code at addresses of one chain. */
export class Deployments {
  readonly etherscan: Etherscan | undefined;
  private readonly explorers: Explorer[] = [];
  private readonly node: Node | undefined;
  /** Given before and no proxies, so that a thousand clones ask for their implementation once. */
  private readonly settled = new Set<string>();

  constructor(options: ServiceOptions) {
    const { chain, sourcify = DEFAULTS.sourcify, etherscan = DEFAULTS.etherscan, rpc, rate = DEFAULTS.rate } = options;
    const key = options.etherscanKey?.trim();
    if (!Number.isSafeInteger(chain) || chain < 1) throw new InputError('the chain must be a whole number from 1 up');
    if (!(rate > 0)) throw new InputError('the rate must be above 0');
    if (sourcify !== false) this.explorers.push(new Sourcify(new Service('Sourcify', sourcify, rate), chain));
    if (key) this.etherscan = new Etherscan(new Service('Etherscan', etherscan, rate, key), chain, key);
    if (this.etherscan) this.explorers.push(this.etherscan);
    if (rpc !== undefined) this.node = new Node(new Service('the RPC node', rpc, rate), chain);
    if (!this.node && this.explorers.length === 0)
      throw new InputError('there is no service to ask: without Sourcify, give --rpc or set ETHERSCAN_API_KEY');
  }

  /** The address itself, then each implementation behind it that has not been given before. A cycle ends by itself. */
  async *follow(account: string): AsyncGenerator<Deployment> {
    const reached = new Set([account.toLowerCase()]);
    for (const address of reached) {
      const deployment = await this.lookUp(address, account.toLowerCase());
      for (const next of deployment.implementations.filter((next) => !this.settled.has(next) && !reached.has(next))) {
        if (reached.size < MOST_FOLLOWED) reached.add(next);
        else if (deployment.failures.length === 0)
          deployment.failures.push(
            new ServiceError(`more than ${MOST_FOLLOWED} implementations, the limit for one address`, 'request'),
          );
      }
      yield deployment;
      // Not reached if the caller stops here, and so has not kept it.
      if (!deployment.isProxy && deployment.failures.length === 0) this.settled.add(address);
    }
  }

  /** Delegated code runs in the storage of `account`, so that is where a proxy behind a proxy keeps its target. */
  private async lookUp(address: string, account: string): Promise<Deployment> {
    const failures: ServiceError[] = [];
    const onChain = await noting(failures, this.node?.code(address));
    if (this.node && onChain === undefined && failures.length === 0)
      return { address, lack: 'has no code', isProxy: false, implementations: [], failures };

    const { listing, origin } = await this.listingOf(address, failures);
    const runtime = onChain ?? listing?.runtime;
    const forwarding = runtime === undefined ? undefined : proxyOf(analyseBytecode(decodeBytecode(runtime)));
    const fixed = forwarding?.kind !== 'beacon' && forwarding?.target ? [forwarding.target] : [];
    const current = forwarding && (await noting(failures, this.node?.implementations(forwarding, account)));
    // An explorer may still name the implementation before the last upgrade.
    const implementations = [fixed, current, listing?.implementations].find((known) => known?.length) ?? [];
    const isProxy =
      implementations.length > 0 || (runtime === undefined ? !!listing?.isProxy : forwarding !== undefined);
    const facts = { address, isProxy, implementations, failures };
    if (listing?.record) return { ...facts, record: { ...listing.record, runtime }, origin };

    const asked = this.explorers.map(({ service }) => service.name).join(' or ');
    const unlisted = failures.length > 0 || asked === '' ? 'has no source at hand' : `is not verified on ${asked}`;
    const record = runtime === undefined ? undefined : { sources: {}, contract: address, runtime };
    return { ...facts, record, lack: listing ? `is written in ${listing.language}` : unlisted };
  }

  /** One explorer's failure does not matter if the next has the contract. */
  private async listingOf(address: string, failures: ServiceError[]): Promise<{ listing?: Listing; origin?: string }> {
    const own: ServiceError[] = [];
    for (const explorer of this.explorers) {
      const listing = await noting(own, explorer.listing(address));
      if (listing) return { listing, origin: explorer.service.name };
    }
    failures.push(...own);
    return {};
  }
}

async function noting<Answer>(
  failures: ServiceError[],
  request: Promise<Answer> | undefined,
): Promise<Answer | undefined> {
  try {
    return await request;
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error;
    failures.push(error);
    return undefined;
  }
}
