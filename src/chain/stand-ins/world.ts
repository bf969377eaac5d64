import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import type { ContractAnalysis } from '../../analysis/contract.ts';
import type { Semantics } from '../../semantics/model.ts';
import type { Type } from '../../semantics/types.ts';
import { ETHER, NFT, NFT_MODEL, STAND_INS, TOKEN } from '../evm/accounts.ts';
import { selectorFor } from '../inputs/call.ts';
import { type Roles, rolesOf } from '../inputs/roles.ts';
import { encode, type Shape, type Value } from '../inputs/shape.ts';
import type { Installation } from '../workload.ts';
import { type Answers, standIn } from './stand-ins.ts';

/** Structs may hold themselves, and arrays may be huge. */
const DEEPEST = 6;
const LONGEST = 64n;

/** The stand-ins that a contract finds around it. */
export interface World {
  install: Installation[];
  /** For an address that turns out to be called. */
  code: Hex;
  /** The stand-in whose code an altered one at `address` should borrow, if it is not the usual one. */
  modelOf(address: Address): Address | undefined;
}

export function worldOf(contract: ContractAnalysis): World {
  const roles = contract.once(rolesOf);
  const answers = answersOf(contract, roles);
  const code = standIn('StandIn', answers);
  const collection = standIn('Collection', answers);
  const isCollection = (address: Address) =>
    address === NFT || address === NFT_MODEL || roles.callees.get(address) === 'collection';
  return {
    install: [...STAND_INS, ...roles.callees.keys()].map((address) => ({
      address,
      code: isCollection(address) ? collection : code,
    })),
    code,
    modelOf: (address) => (isCollection(address) ? NFT_MODEL : undefined),
  };
}

/** A well-formed answer for each function that the code calls. */
function answersOf(contract: ContractAnalysis, roles: Roles): Answers {
  const { semantics } = contract.program;
  const answers = new Map<Hex, Hex>();
  for (const call of contract.outerTraces.flatMap((trace) => trace.calls)) {
    const { declaration } = call;
    if (declaration?.kind !== 'FunctionDefinition' && declaration?.kind !== 'VariableDeclaration') continue;
    const signature = call.form === 'create' ? undefined : semantics.signatureOf(declaration);
    if (!signature || answers.has(selectorFor(signature))) continue;
    const types =
      declaration.kind === 'FunctionDefinition'
        ? declaration.returns.map((variable) => semantics.typeOfVariable(variable))
        : call.results.map(({ type }) => type);
    const parts = types.map((type) => shapeOfType(semantics, type, 0));
    const role = roles.answers.get(call.name);
    const samples = {
      address: BigInt(role === 'collection' ? NFT : TOKEN),
      number: role === 'count' || /index|length|count|id$/i.test(call.name) ? 1n : ETHER,
      // An action succeeds, but a stranger has no standing until the search gives them one.
      bool: call.isQuery ? 0n : 1n,
      // A receiver's hook accepts by giving back its selector.
      fixedBytes: BigInt(selectorFor(signature)) << 224n,
    };
    const values = parts.map((part) => sampleOf(part, samples));
    answers.set(selectorFor(signature), encode({ kind: 'tuple', name: '', parts }, values).data);
  }
  return answers;
}

function shapeOfType(semantics: Semantics, type: Type, depth: number): Shape {
  const name = '';
  const inner = (part: Type) => shapeOfType(semantics, part, depth + 1);
  if (depth > DEEPEST) return { kind: 'enum', name };
  switch (type.kind) {
    case 'address':
    case 'contract':
      return { kind: 'address', name, isContract: true };
    case 'bool':
    case 'bytes':
    case 'string':
      return { kind: type.kind, name };
    case 'integer':
      return { kind: type.signed ? 'int' : 'uint', name, bits: type.bits };
    case 'fixedBytes':
      return { kind: 'fixedBytes', name, bits: 8 * type.size };
    case 'valueType':
      return inner(type.underlying);
    case 'array': {
      const length = type.length === undefined ? undefined : Number(type.length < LONGEST ? type.length : LONGEST);
      return { kind: 'list', name, element: inner(type.element), length };
    }
    case 'struct':
      return {
        kind: 'tuple',
        name,
        parts: type.definition.fields.map((field) => inner(semantics.typeOfVariable(field))),
      };
    default:
      return { kind: 'enum', name };
  }
}

function sampleOf(shape: Shape, samples: Record<'address' | 'number' | 'bool' | 'fixedBytes', bigint>): Value {
  switch (shape.kind) {
    case 'tuple':
      return shape.parts.map((part) => sampleOf(part, samples));
    case 'list':
      return Array.from({ length: shape.length ?? 2 }, () => sampleOf(shape.element, samples));
    case 'bytes':
    case 'string':
      return `0x${Buffer.from('stand-in').toString('hex')}`;
    case 'uint':
    case 'int':
      return shape.bits === 160 ? 2n ** 96n : shape.bits > 64 || samples.number < 18n ? samples.number : 18n;
    case 'fixedBytes':
      return shape.bits < 32 ? 0n : samples.fixedBytes;
    case 'enum':
      return 0n;
    default:
      return samples[shape.kind];
  }
}
