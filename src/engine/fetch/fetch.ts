import { readFileSync } from 'node:fs';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import { failingAs, InputError } from '../../core/errors.ts';
import { type Deployment, Deployments, type ServiceOptions } from '../../project/addresses/deployments.ts';
import { MOST_TRANSACTIONS } from '../../project/addresses/etherscan.ts';
import { ServiceError } from '../../project/addresses/service.ts';
import { textAt } from '../../project/json.ts';
import { exactCompiler } from '../../project/link.ts';
import { refuseToOverwrite } from '../output-file.ts';
import { Journal } from './journal.ts';

export interface FetchOptions extends ServiceOptions {
  /** A `.jsonl` file. What it already holds is kept and not fetched again. */
  out: string;
  /** Keep only contracts whose compiler is in this range, such as `>=0.8.0`. */
  solcRange?: string;
  /** Keep only addresses with at least this many transactions. It needs `etherscanKey`. */
  minTransactions?: number;
  onProgress?: (summary: FetchSummary) => void;
  /** An address that a service failed on. The next run asks for it again. */
  onFailure?: (address: string, reason: string) => void;
}

/** Counts of the listed addresses. Those that are in none of the other counts were not reached. */
export interface FetchSummary {
  listed: number;
  /** Settled by an earlier run. */
  earlier: number;
  fetched: number;
  /** Left out by a filter or for lack of code. `out` + `.skipped` gives the reasons. */
  skipped: number;
  failed: number;
}

/** After so many, the fault lies with the service and not with the addresses. */
const MOST_FAILURES_IN_A_ROW = 10;

/** The first address on each line, so that a CSV export serves too. Its header, blank lines and `#` comments are passed over. */
function readAddresses(file: string): string[] {
  const lines = failingAs(`cannot read ${file}`, () => readFileSync(file, 'utf8')).split(/\r\n?|\n/);
  const addresses = new Set<string>();
  for (const [at, line] of lines.entries()) {
    const text = line.replace(/(^|\s)#.*/, '').trim();
    const address = /\b0x[0-9a-f]{40}\b/i.exec(text)?.[0];
    if (address) addresses.add(address.toLowerCase());
    else if (text !== '' && (addresses.size > 0 || /0x/i.test(text)))
      throw new InputError(`${file}:${at + 1} holds no address`);
  }
  if (addresses.size === 0) throw new InputError(`${file} holds no address`);
  return [...addresses];
}

function checkOptions({ out, solcRange, minTransactions = 0, etherscanKey }: FetchOptions): void {
  if (!out.endsWith('.jsonl')) throw new InputError(`the output ${out} must be a .jsonl file`);
  if (solcRange !== undefined && !validRange(solcRange))
    throw new InputError(`"${solcRange}" is no range of versions, such as ">=0.8.0"`);
  if (minTransactions > MOST_TRANSACTIONS)
    throw new InputError(`Etherscan counts at most ${MOST_TRANSACTIONS} transactions`);
  if (minTransactions > 0 && !etherscanKey?.trim())
    throw new InputError('counting transactions needs a key in ETHERSCAN_API_KEY');
}

/** Appends a record to `out` for each address in the file `list`, and for each implementation behind one. */
export async function fetchCorpus(list: string, options: FetchOptions): Promise<FetchSummary> {
  const { out, chain, solcRange, minTransactions = 0 } = options;
  checkOptions(options);
  const deployments = new Deployments(options);
  const addresses = readAddresses(list);
  refuseToOverwrite(out, [list]);

  // An address that was skipped under other filters, or with other services to ask, gets another chance.
  const services = [
    options.sourcify !== false && 'Sourcify',
    deployments.etherscan && 'Etherscan',
    options.rpc && 'RPC',
  ];
  const terms = `solc ${solcRange ?? '*'}, ${minTransactions} transactions, ${services.filter(Boolean).join(' ')}`;
  const [records, skips] = [new Journal(out), new Journal(`${out}.skipped`)];
  const written = await records.resume();
  const skipped = await skips.resume((line) => textAt(line, 'terms') === terms);
  records.write('');

  const idOf = (address: string) => `${chain}:${address}`;
  const write = ({ address, record, origin, implementations }: Deployment) => {
    if (!written.has(idOf(address)))
      records.append(idOf(address), { chain, address, origin, implementations, ...record });
    written.add(idOf(address));
  };
  const skip = (address: string, reason: string) => {
    if (!skipped.has(idOf(address))) skips.append(idOf(address), { reason, terms });
    skipped.add(idOf(address));
  };
  const objection = ({ record, lack }: Deployment) => {
    if (!record) return lack;
    if (solcRange === undefined || satisfies(exactCompiler(record.solc) ?? '', solcRange)) return undefined;
    return lack ?? `was compiled with ${record.solc}`;
  };
  /** Gives the reason if it is skipped. The listed address is written last, so that its line stands for all behind it. */
  const settle = async (address: string): Promise<string | undefined> => {
    let listed: Deployment | undefined;
    for await (const deployment of deployments.follow(address)) {
      const { failures } = deployment;
      if (failures.length > 0) throw failures.find(({ kind }) => kind === 'lasting') ?? failures[0];
      const reason = objection(deployment);
      if (listed) {
        if (reason === undefined) write(deployment);
        else skip(deployment.address, reason);
        continue;
      }
      if (reason !== undefined) return reason;
      if (minTransactions > 0 && !(await deployments.etherscan?.hasTransactions(address, minTransactions)))
        return `has fewer than ${minTransactions} transactions`;
      listed = deployment;
    }
    if (listed) write(listed);
    return undefined;
  };

  const pending = addresses.filter((address) => !written.has(idOf(address)) && !skipped.has(idOf(address)));
  const summary = {
    listed: addresses.length,
    earlier: addresses.length - pending.length,
    fetched: 0,
    skipped: 0,
    failed: 0,
  };
  let failuresInARow = 0;
  for (const address of pending) {
    try {
      const reason = written.has(idOf(address)) ? undefined : await settle(address);
      if (reason !== undefined) skip(address, reason);
      summary[reason === undefined ? 'fetched' : 'skipped'] += 1;
      failuresInARow = 0;
    } catch (error) {
      if (!(error instanceof ServiceError)) throw error;
      summary.failed += 1;
      options.onFailure?.(address, error.message);
      if (error.kind === 'passing') failuresInARow += 1;
      if (error.kind === 'lasting' || failuresInARow === MOST_FAILURES_IN_A_ROW) break;
    }
    options.onProgress?.({ ...summary });
  }
  return summary;
}
