import { isAddress } from '../../core/address.ts';
import { InputError } from '../../core/errors.ts';
import type { Fetched } from '../targets.ts';
import { Deployments, type ServiceOptions } from './deployments.ts';

/** Fetches the code at each address for `loadTargets`. What a service fails to give is a problem, and is not thrown. */
export async function fetchTargets(addresses: readonly string[], options: ServiceOptions): Promise<Fetched> {
  const wrong = addresses.find((address) => !isAddress(address));
  if (wrong !== undefined) throw new InputError(`${wrong} is no address: that is 0x and 40 hex digits`);
  const deployments = new Deployments(options);
  const fetched: Fetched = { documents: new Map(), problems: [], warnings: [] };
  const fail = (message: string) => fetched.problems.push({ kind: 'input', message });
  const hint = options.rpc === undefined ? '; --rpc gives its bytecode' : '';

  for (const account of new Set(addresses.map((address) => address.toLowerCase()))) {
    for await (const { address, record, lack, isProxy, implementations, failures } of deployments.follow(account)) {
      if (record) fetched.documents.set(address, record);
      for (const failure of failures) fail(`${address}: ${failure.message}`);
      if (record && lack) fetched.warnings.push({ message: `${address} ${lack}, so only its bytecode is checked` });
      if (!record && failures.length === 0) fail(`${address} ${lack}${hint}`);
      if (implementations.length > 0)
        fetched.warnings.push({ message: `${address} is a proxy for ${implementations.join(', ')}` });
      else if (isProxy)
        fail(`${address} is a proxy whose implementation was not found${hint && '; --rpc reads it from the chain'}`);
    }
  }
  return fetched;
}
