import * as AbiItem from 'ox/AbiItem';
import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import type { ContractAnalysis } from '../../analysis/contract.ts';
import { selectorOf } from '../../analysis/interface.ts';
import type { Trace } from '../../analysis/trace.ts';
import type { Artifact } from '../artifact.ts';
import { ETHER } from '../evm/accounts.ts';
import type { Action } from '../evm/session.ts';
import type { Deployment, Installation, Transaction } from '../workload.ts';
import { encode, type Field, type Tuple, tupleOf, type Value } from './shape.ts';

/** A way into the contract: a function, a getter, `receive`, `fallback` or the constructor. */
export interface Entry {
  signature: string;
  name: string;
  /** What comes before the arguments. */
  selector: Hex;
  parameters: Tuple;
  isPayable: boolean;
  isView: boolean;
  /** Undefined for a getter. */
  trace: Trace | undefined;
}

/** A transaction whose arguments can still be changed. */
export interface Call {
  entry: Entry;
  from: Address;
  values: Value[];
  value: bigint;
  wait?: number;
  install?: Installation[];
}

/** A call, and all that happens before it. */
export interface Plan {
  history: readonly Action[];
  call: Call;
}

/** A selector that leads to the fallback. */
export const NO_FUNCTION = '0xfa11bac4';
const CONSTRUCTOR = 'constructor';
/** Enough for withdrawals to have something to pay. */
const FUNDS = 10n * ETHER;

export function selectorFor(signature: string): Hex {
  return `0x${selectorOf(signature).toString(16).padStart(8, '0')}`;
}

export function constructorEntry(contract: ContractAnalysis, { abi }: Artifact): Entry {
  const item = abi.find((item) => item.type === 'constructor');
  return {
    signature: CONSTRUCTOR,
    name: CONSTRUCTOR,
    selector: '0x',
    parameters: tupleOf(item?.inputs ?? []),
    isPayable: item?.stateMutability === 'payable' || item?.payable === true,
    isView: false,
    trace: contract.deployment,
  };
}

export function entriesOf(contract: ContractAnalysis, { abi }: Artifact): Entry[] {
  const traces = new Map<string | undefined, Trace>();
  for (const trace of contract.entries) {
    const { definition } = trace;
    if (definition) traces.set(contract.program.semantics.signatureOf(definition) ?? `${definition.form}()`, trace);
  }
  return abi.flatMap((item): Entry[] => {
    if (item.type !== 'function' && item.type !== 'fallback' && item.type !== 'receive') return [];
    const isFunction = item.type === 'function';
    const signature = isFunction ? AbiItem.getSignature(item) : `${item.type}()`;
    // Before 0.4.16 there is no `stateMutability`.
    const { payable, constant } = item as { payable?: boolean; constant?: boolean };
    const entry: Entry = {
      signature,
      name: isFunction ? item.name : item.type,
      selector: isFunction ? selectorFor(signature) : item.type === 'receive' ? '0x' : NO_FUNCTION,
      parameters: tupleOf(isFunction ? item.inputs : []),
      isPayable: item.stateMutability === 'payable' || payable === true,
      isView: item.stateMutability === 'view' || item.stateMutability === 'pure' || constant === true,
      trace: traces.get(signature),
    };
    return [entry];
  });
}

export function fieldsOf({ entry, values }: Call): Map<number, Field> {
  return encode(entry.parameters, values).fields;
}

export function transactionOf(call: Call, purpose: Transaction['purpose']): Transaction {
  const { entry, from, value, wait, install } = call;
  const data: Hex = `${entry.selector}${encode(entry.parameters, call.values).data.slice(2)}`;
  return { from, data, value, signature: entry.signature, purpose, ...(wait && { wait }), ...(install && { install }) };
}

export function deploymentOf({ entry, from, values, value, install = [] }: Call): Deployment {
  return { from, arguments: encode(entry.parameters, values).data, value, install, funds: FUNDS, isProxied: false };
}

export function actionOf(call: Call): Action {
  return call.entry.signature === CONSTRUCTOR ? deploymentOf(call) : transactionOf(call, 'setup');
}

/** The history once the plan's call has been made. */
export function historyAfter({ history, call }: Plan): Action[] {
  return [...history, actionOf(call)];
}
