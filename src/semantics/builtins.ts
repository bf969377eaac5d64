import type { Mutability } from '../syntax/tree.ts';
import type { Builtin, Release } from './model.ts';
import { release } from './release.ts';
import {
  ADDRESS,
  ADDRESS_PAYABLE,
  BOOL,
  BYTES,
  BYTES4,
  BYTES32,
  callableType,
  fixedBytesType,
  STRING,
  UINT8,
  UINT256,
  UNKNOWN,
} from './type-factory.ts';
import type { Type } from './types.ts';

export interface BuiltinMeaning {
  access: 'builtin';
  reference: Builtin;
  type: Type;
  /** Takes any number of arguments. */
  variadic: boolean;
}

type Table = Map<string, BuiltinMeaning>;

export function builtinValue(name: string, type: Type): BuiltinMeaning {
  return { access: 'builtin', reference: { kind: 'Builtin', name }, type, variadic: false };
}

function builtinFunction(name: string, parameters: Type[] | 'any', returns: Type[], mutability?: Mutability) {
  const meaning = builtinValue(name, callableType(parameters === 'any' ? [] : parameters, returns, mutability));
  meaning.variadic = parameters === 'any';
  return meaning;
}

/** Keyed by the last part of each name. */
function table(meanings: BuiltinMeaning[], oldSpellings: Record<string, BuiltinMeaning> = {}): Table {
  const entries = meanings.map((meaning) => [meaning.reference.name.replace(/.*\./, ''), meaning] as const);
  return new Map([...entries, ...Object.entries(oldSpellings)]);
}

const byMinorVersion = new Map<number, Builtins>();

export function builtinsOf(version: Release): Builtins {
  const minor = Math.floor(version / release(1));
  const builtins = byMinorVersion.get(minor) ?? new Builtins(release(minor));
  byMinorVersion.set(minor, builtins);
  return builtins;
}

/** What the language defines. Names of every release are known in all; only their types depend on the release. */
export class Builtins {
  readonly globals: Table;
  readonly address: Table;
  private readonly magic: Record<'msg' | 'block' | 'tx' | 'abi', Table>;

  constructor(private readonly version: Release) {
    const payable = version >= release(5) ? ADDRESS_PAYABLE : ADDRESS;
    const sender = version < release(8) ? payable : ADDRESS;
    const timestamp = builtinValue('block.timestamp', UINT256);
    const blockhash = builtinFunction('blockhash', [UINT256], [BYTES32], 'view');
    const keccak256 = builtinFunction('keccak256', 'any', [BYTES32]);
    const selfdestruct = builtinFunction('selfdestruct', [payable], [], 'nonpayable');
    this.globals = table(
      [
        ...(['msg', 'block', 'tx', 'abi'] as const).map((name) => builtinValue(name, { kind: 'magic', name })),
        ...['require', 'revert', 'type'].map((name) => builtinFunction(name, 'any', [])),
        ...[0, 1, 2, 3, 4].map((topics) => builtinFunction(`log${topics}`, 'any', [], 'nonpayable')),
        ...['addmod', 'mulmod'].map((name) => builtinFunction(name, [UINT256, UINT256, UINT256], [UINT256])),
        builtinFunction('assert', [BOOL], []),
        builtinFunction('sha256', 'any', [BYTES32]),
        builtinFunction('ripemd160', 'any', [fixedBytesType(20)]),
        builtinFunction('ecrecover', [BYTES32, UINT8, BYTES32, BYTES32], [ADDRESS]),
        builtinFunction('erc7201', [STRING.memory], [UINT256]),
        builtinFunction('gasleft', [], [UINT256], 'view'),
        builtinFunction('blobhash', [UINT256], [BYTES32], 'view'),
        blockhash,
        keccak256,
        selfdestruct,
      ],
      { now: timestamp, sha3: keccak256, suicide: selfdestruct },
    );
    const blockNumbers = ['basefee', 'blobbasefee', 'chainid', 'difficulty', 'gaslimit', 'number', 'prevrandao'];
    const encoders = ['encode', 'encodePacked', 'encodeWithSelector', 'encodeWithSignature', 'encodeCall'];
    this.magic = {
      msg: table([
        builtinValue('msg.sender', sender),
        builtinValue('msg.value', UINT256),
        builtinValue('msg.gas', UINT256),
        builtinValue('msg.data', BYTES.calldata),
        builtinValue('msg.sig', BYTES4),
      ]),
      block: table([
        ...blockNumbers.map((name) => builtinValue(`block.${name}`, UINT256)),
        builtinValue('block.coinbase', payable),
        timestamp,
        blockhash,
      ]),
      tx: table([builtinValue('tx.origin', sender), builtinValue('tx.gasprice', UINT256)]),
      abi: table([
        ...encoders.map((name) => builtinFunction(`abi.${name}`, 'any', [BYTES.memory])),
        builtinFunction('abi.decode', 'any', []),
      ]),
    };
    const callData = version < release(5) ? 'any' : [BYTES.memory];
    const callResults = version < release(5) ? [BOOL] : [BOOL, BYTES.memory];
    this.address = table([
      builtinValue('address.balance', UINT256),
      builtinValue('address.code', BYTES.memory),
      builtinValue('address.codehash', BYTES32),
      builtinFunction('address.transfer', [UINT256], [], 'nonpayable'),
      builtinFunction('address.send', [UINT256], [BOOL], 'nonpayable'),
      builtinFunction('address.call', callData, callResults, 'payable'),
      builtinFunction('address.callcode', callData, callResults, 'payable'),
      builtinFunction('address.delegatecall', callData, callResults, 'nonpayable'),
      builtinFunction('address.staticcall', callData, callResults, 'view'),
    ]);
  }

  /** `argumentCount` is undefined where the member is not called. */
  member(base: Type, name: string, argumentCount: number | undefined): BuiltinMeaning | undefined {
    switch (base.kind) {
      case 'magic':
        return this.magic[base.name].get(name);
      case 'address':
        return this.address.get(name);
      case 'fixedBytes':
        return name === 'length' ? FIXED_LENGTH : undefined;
      case 'array':
      case 'bytes':
        if (name === 'length') return LENGTH;
        if (base.location !== 'storage') return undefined;
        if (name === 'pop') return POP;
        return name === 'push'
          ? this.push(base.kind === 'array' ? base.element : fixedBytesType(1), argumentCount)
          : undefined;
      case 'function':
        if (name !== 'value' && name !== 'gas') return FUNCTION_MEMBERS.get(name);
        return builtinFunction(`function.${name}`, [UINT256], [base]);
      case 'metaType':
        return name === 'min' || name === 'max' ? builtinValue(`type.${name}`, base.of) : META_MEMBERS.get(name);
      case 'type':
        return typeMember(base.of, name);
      default:
        return undefined;
    }
  }

  private push(element: Type, argumentCount: number | undefined): BuiltinMeaning {
    if (argumentCount === 0) return builtinFunction('array.push', [], [element], 'nonpayable');
    // The argument is copied, so it may lie anywhere.
    return builtinFunction('array.push', [UNKNOWN], this.version < release(6) ? [UINT256] : [], 'nonpayable');
  }
}

export const EVENT_SELECTOR = builtinValue('function.selector', BYTES32);
const LENGTH = builtinValue('array.length', UINT256);
const FIXED_LENGTH = builtinValue('array.length', UINT8);
const POP = builtinFunction('array.pop', [], [], 'nonpayable');
const FUNCTION_MEMBERS = table([builtinValue('function.selector', BYTES4), builtinValue('function.address', ADDRESS)]);
const META_MEMBERS = table([
  builtinValue('type.name', STRING.memory),
  builtinValue('type.creationCode', BYTES.memory),
  builtinValue('type.runtimeCode', BYTES.memory),
  builtinValue('type.interfaceId', BYTES4),
]);

function typeMember(type: Type, name: string): BuiltinMeaning | undefined {
  if (name === 'concat' && type.kind === 'bytes') return builtinFunction('bytes.concat', 'any', [BYTES.memory]);
  if (name === 'concat' && type.kind === 'string') return builtinFunction('string.concat', 'any', [STRING.memory]);
  if (type.kind !== 'valueType') return undefined;
  if (name === 'wrap') return builtinFunction('valueType.wrap', [type.underlying], [type]);
  return name === 'unwrap' ? builtinFunction('valueType.unwrap', [type], [type.underlying]) : undefined;
}
