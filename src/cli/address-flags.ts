import { type Command, InvalidArgumentError, Option } from 'commander';
import { isAddress } from '../core/address.ts';
import { InputError } from '../core/errors.ts';
import type { ServiceOptions } from '../project/addresses/deployments.ts';
import type { LoadOptions } from '../project/targets.ts';
import { positiveInteger } from './options.ts';

export interface AddressFlags extends Partial<Omit<ServiceOptions, 'etherscanKey'>> {
  offline?: boolean;
}

function chainId(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("It must be a chain's id, such as 1 for Ethereum.");
  return Number(text);
}

/** Adds the flags of every command that takes addresses. The key has none, since other users can read a command line. */
export function withAddressFlags(command: Command): Command {
  // Commander quotes a mistyped flag with its value, and a node's URL often holds a key.
  const outputError = (text: string, write: (text: string) => void) => write(text.replace(/:\/\/[^\s']+/g, '://…'));
  return command
    .option('--chain <id>', 'the chain that addresses are on', chainId)
    .addOption(new Option('--rpc <url>', 'a JSON-RPC node, for bytecode and proxies').env('SOLASSAY_RPC_URL'))
    .addOption(new Option('--sourcify <url>', 'another Sourcify server').env('SOLASSAY_SOURCIFY_URL'))
    .option('--no-sourcify', 'do not ask Sourcify')
    .addOption(
      new Option('--etherscan <url>', 'another Etherscan API; the key is read from ETHERSCAN_API_KEY').env(
        'SOLASSAY_ETHERSCAN_URL',
      ),
    )
    .option('--rate <count>', 'requests a second to each service (default: 3)', positiveInteger)
    .configureOutput({ outputError });
}

export function serviceOptions({ chain, sourcify, etherscan, rpc, rate, offline }: AddressFlags): ServiceOptions {
  if (offline) throw new InputError('an address must be fetched, and --offline forbids the network');
  if (chain === undefined) throw new InputError('an address needs its chain, such as --chain 1 for Ethereum');
  // A CI secret that is not set arrives as an empty variable.
  const urls = {
    sourcify: sourcify === '' ? undefined : sourcify,
    etherscan: etherscan || undefined,
    rpc: rpc || undefined,
  };
  return { chain, ...urls, rate, etherscanKey: process.env.ETHERSCAN_API_KEY };
}

/** What `loadTargets` needs for the targets that are addresses. Without any, nothing is loaded and nothing is asked. */
export async function addressOptions(
  targets: readonly string[],
  flags: AddressFlags,
): Promise<Pick<LoadOptions, 'fetched'>> {
  // With a chain, a mistyped address is refused. It would otherwise be checked as bytecode, and look clean.
  const addresses = targets.filter((target) =>
    flags.chain === undefined ? isAddress(target) : /^0x\w*$/i.test(target),
  );
  if (addresses.length === 0) return {};
  const { fetchTargets } = await import('../project/addresses/fetch-targets.ts');
  return { fetched: await fetchTargets(addresses, serviceOptions(flags)) };
}
