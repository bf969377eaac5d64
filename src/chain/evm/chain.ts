import type { EdrContext } from '@nomicfoundation/edr';
import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import { ACCOUNTS, STAND_INS, WEALTH } from './accounts.ts';
import { type Hardfork, isSince, transactionGasLimit } from './hardforks.ts';
import { toWord } from './words.ts';

/** 1 January 2026. */
export const START_TIME = 1_767_225_600;
export const BLOCK_SECONDS = 12;
const START_BLOCK = 1_000_000;
/** Above any fork's limit, so that a contract that is too large to deploy can still be measured. */
const CREATION_GAS = 100_000_000;

export interface Message {
  from: Address;
  /** Undefined for a creation. */
  to: Address | undefined;
  data: Hex;
  value: bigint;
  /** The most that the hardfork allows, by default. */
  gas?: number;
}

/** A frame as the `callTracer` of the debug API gives it. */
export interface CallFrame {
  type: string;
  from: Address;
  to?: Address;
  value?: Hex;
  gas: Hex;
  gasUsed: Hex;
  input: Hex;
  output?: Hex;
  error?: string;
  calls?: CallFrame[];
  /** `position` counts the frame's calls that came before. */
  logs?: { address: Address; topics?: Hex[]; data?: Hex; position: Hex }[];
}

export interface StateDiff {
  pre: Record<Address, { balance?: Hex; storage?: Record<Hex, Hex> }>;
  post: StateDiff['pre'];
}

export interface Step {
  pc: number;
  op: string;
  gas: number;
  gasCost: number;
  depth: number;
  /** Earned so far, before the cap on refunds. */
  refund: number;
  /** Before the instruction, with the top last. */
  stack?: Hex[];
}

export interface Snapshot {
  id: Hex;
  time: number;
}

/** What is used of EDR's provider. Its own declarations do not compile, so the package's types must not reach them. */
interface Provider {
  handleRequest(request: string): Promise<{ data: unknown }>;
}

const CALL_TRACER = { withLog: true };
const quantity = (value: number | bigint): Hex => `0x${value.toString(16)}`;

/** An in-process chain on which gas is free, anyone can send, and each transaction has a block of its own. */
export class Chain {
  /** The next block's timestamp. */
  time = START_TIME;
  private readonly impersonated = new Set<Address>();

  constructor(
    private readonly provider: Provider,
    readonly hardfork: Hardfork,
  ) {}

  async rpc<Result>(method: string, ...params: unknown[]): Promise<Result> {
    const { data } = await this.provider.handleRequest(JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }));
    const { result, error } = typeof data === 'string' ? JSON.parse(data) : data;
    if (error) throw new Error(`the EVM refused ${method}: ${error.message}`);
    return result;
  }

  /** Mines it, whether or not it succeeds. */
  async send(message: Message): Promise<void> {
    if (!this.impersonated.has(message.from)) await this.rpc('hardhat_impersonateAccount', message.from);
    this.impersonated.add(message.from);
    await this.rpc('eth_sendTransaction', this.request(message));
    await this.setTime(this.time + BLOCK_SECONDS);
  }

  /** What `send` would do. Like `callWithChanges` and `steps`, it leaves the chain as it is. */
  call(message: Message): Promise<CallFrame> {
    return this.trace(message, { tracer: 'callTracer', tracerConfig: CALL_TRACER });
  }

  callWithChanges(message: Message): Promise<{ callTracer: CallFrame; prestateTracer: StateDiff }> {
    const tracerConfig = { callTracer: CALL_TRACER, prestateTracer: { diffMode: true, disableCode: true } };
    return this.trace(message, { tracer: 'muxTracer', tracerConfig });
  }

  /** Stacks make it several times slower. */
  async steps(message: Message, withStack = false): Promise<Step[]> {
    const options = { disableStack: !withStack, disableStorage: true, disableMemory: true };
    return (await this.trace<{ structLogs: Step[] }>(message, options)).structLogs;
  }

  /** Moves the clock on, and the block number with it. */
  async wait(seconds: number): Promise<void> {
    const blocks = Math.floor(seconds / BLOCK_SECONDS);
    if (blocks > 0) await this.rpc('hardhat_mine', quantity(blocks), quantity(BLOCK_SECONDS));
    await this.setTime(this.time + seconds);
  }

  async snapshot(): Promise<Snapshot> {
    return { id: await this.rpc('evm_snapshot'), time: this.time };
  }

  /** The snapshot can be used again; later ones are lost. */
  async revert(snapshot: Snapshot): Promise<void> {
    if (!(await this.rpc('evm_revert', snapshot.id))) throw new Error('the snapshot was lost to an earlier revert');
    await this.setTime(snapshot.time);
    snapshot.id = await this.rpc('evm_snapshot');
  }

  setCode(address: Address, code: Hex): Promise<void> {
    return this.rpc('hardhat_setCode', address, code);
  }

  setBalance(address: Address, balance: bigint): Promise<void> {
    return this.rpc('hardhat_setBalance', address, quantity(balance));
  }

  setStorage(address: Address, slot: bigint, value: bigint): Promise<void> {
    return this.rpc('hardhat_setStorageAt', address, quantity(slot), toWord(value));
  }

  async balanceOf(address: Address): Promise<bigint> {
    return BigInt(await this.rpc<Hex>('eth_getBalance', address, 'latest'));
  }

  private async setTime(time: number): Promise<void> {
    this.time = time;
    await this.rpc('evm_setNextBlockTimestamp', time);
  }

  private trace<Result>(message: Message, options: object): Promise<Result> {
    return this.rpc('debug_traceCall', this.request(message), 'pending', options);
  }

  private request({ from, to, data, value, gas }: Message): object {
    gas ??= to ? transactionGasLimit(this.hardfork) : CREATION_GAS;
    return { from, to, data, value: quantity(value), gas: quantity(gas), gasPrice: '0x0' };
  }
}

/** EDR allows one in a process. */
let context: Promise<EdrContext> | undefined;
/** A provider's memory is never given back, so each is used again. */
const idle: { chain: Chain; empty: Snapshot }[] = [];

/** Lends `job` a chain on which nothing has happened yet. */
export async function withChain<Result>(hardfork: Hardfork, job: (chain: Chain) => Promise<Result>): Promise<Result> {
  const position = idle.findIndex(({ chain }) => chain.hardfork === hardfork);
  const [lent = await start(hardfork)] = position < 0 ? [] : idle.splice(position, 1);
  try {
    return await job(lent.chain);
  } finally {
    await lent.chain.revert(lent.empty);
    idle.push(lent);
  }
}

async function start(hardfork: Hardfork): Promise<{ chain: Chain; empty: Snapshot }> {
  const { default: edr } = await import('@nomicfoundation/edr');
  context ??= (async () => {
    const created = new edr.EdrContext();
    await created.registerProviderFactory(edr.L1_CHAIN_TYPE, edr.l1ProviderFactory());
    return created;
  })();
  const name = hardfork.charAt(0).toUpperCase() + hardfork.slice(1);
  const funded = [...ACCOUNTS, ...STAND_INS].map((address) => ({
    address: Buffer.from(address.slice(2), 'hex'),
    balance: WEALTH,
  }));
  const provider = await (await context).createProvider(
    edr.L1_CHAIN_TYPE,
    {
      allowBlocksWithSameTimestamp: true,
      allowUnlimitedContractSize: true,
      bailOnCallFailure: false,
      bailOnTransactionFailure: false,
      chainId: 1n,
      networkId: 1n,
      coinbase: new Uint8Array(20).fill(0xc0),
      hardfork: name,
      defaultTransactionGasLimit: BigInt(CREATION_GAS),
      transactionGasCap: false,
      minGasPrice: 0n,
      ...(isSince(hardfork, 'london') && { initialBaseFeePerGas: 0n }),
      genesisState: [...edr.l1GenesisState(edr.l1HardforkFromString(name)), ...funded],
      mining: { autoMine: true, blockGasLimit: BigInt(2 * CREATION_GAS), memPool: { order: edr.MineOrdering.Fifo } },
      network: {
        genesisBlockGasLimit: BigInt(2 * CREATION_GAS),
        genesisBlockTime: BigInt(START_TIME - (START_BLOCK + 1) * BLOCK_SECONDS),
      },
      observability: {},
      ownedAccounts: [],
      precompileOverrides: [],
    },
    { enable: false, decodeConsoleLogInputsCallback: () => [], printLineCallback() {} },
    { subscriptionCallback() {} },
    new edr.ContractDecoder(),
  );
  const chain = new Chain(provider, hardfork);
  // Code looks back at earlier blocks, and takes block 0 to mean "never".
  chain.time -= START_BLOCK * BLOCK_SECONDS;
  await chain.wait(0);
  await chain.wait(START_BLOCK * BLOCK_SECONDS);
  return { chain, empty: await chain.snapshot() };
}
