import * as AbiItem from 'ox/AbiItem';
import * as AbiParameters from 'ox/AbiParameters';
import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import { z } from 'zod';
import type { Program } from '../analysis/program.ts';
import { isAddress } from '../core/address.ts';
import { describeError, failingAs } from '../core/errors.ts';
import { checked, contentOf, faultAt, type Place } from '../project/json-file.ts';
import { type Artifact, artifactId } from './artifact.ts';
import * as accounts from './evm/accounts.ts';
import { selectorFor } from './inputs/call.ts';
import type { Parameter } from './inputs/shape.ts';
import type { Deployment, Transaction } from './workload.ts';

const NAMED = new Map<string, Address | undefined>([
  ['owner', accounts.OWNER],
  ['alice', accounts.ALICE],
  ['bob', accounts.BOB],
  ['carol', accounts.CAROL],
  ['contract', accounts.CONTRACT],
  ['token', accounts.TOKEN],
  ['token2', accounts.CALLEES[1]],
  ['router', accounts.CALLEES[2]],
  ['oracle', accounts.CALLEES[3]],
  ['weth', accounts.WETH],
  ['factory', accounts.FACTORY],
  ['pair', accounts.PAIR],
  ['nft', accounts.NFT],
]);

const address = z
  .string()
  .refine(
    (text) => NAMED.has(text) || isAddress(text),
    `expected an address, or one of ${[...NAMED.keys()].join(', ')}`,
  )
  .transform((text) => NAMED.get(text) ?? (text.toLowerCase() as Address));

const integer = z
  .custom<number | string>(
    (given) => Number.isSafeInteger(given) || (typeof given === 'string' && /^(-?\d+|0x[\da-f]+)$/i.test(given)),
    'expected a whole number; write a large one as a string',
  )
  .transform(BigInt);

const wei = integer.refine((value) => value >= 0n && value <= accounts.MOST_VALUE, 'expected 0 to 10^24 wei');

const call = z.strictObject({
  /** A name, or a signature. */
  function: z.string(),
  arguments: z.array(z.unknown()).default([]),
  from: address.optional(),
  value: wei.optional(),
  wait: z
    .int()
    .min(0)
    .max(2 ** 32)
    .optional(),
});

const schema = z.strictObject({
  version: z.literal(1, 'this release reads scenarios of version 1'),
  contracts: z.record(
    z.string(),
    z.strictObject({
      deploy: z.strictObject({ arguments: z.array(z.unknown()).default([]), value: wei.optional() }).optional(),
      proxy: z.boolean().default(false),
      setup: z.array(call).default([]),
      sequences: z.array(z.array(call)).default([]),
    }),
  ),
});

/** What a user adds to the generated calls, by contract name or `path:Name`. */
export type ScenarioFile = z.input<typeof schema>;
export type Scenario = z.output<typeof schema>;

/** A scenario for one contract, encoded. */
export interface Script {
  construction: Pick<Deployment, 'arguments' | 'value'> | undefined;
  isProxied: boolean;
  setup: Transaction[];
  sequences: Transaction[][];
}

export function readScenario(given: string | ScenarioFile, cwd?: string): Scenario {
  const name = typeof given === 'string' ? `the scenario ${given}` : 'the scenario';
  return failingAs(`${name} cannot be used`, () => checked(schema, contentOf(given, cwd)));
}

/** Undefined if the scenario does not name the contract. All that it names must be in `program`. */
export function scriptFor(scenario: Scenario, program: Program, { id, name, abi }: Artifact): Script | undefined {
  const known = new Set(program.contracts.flatMap(({ definition }) => [definition.name, artifactId(definition)]));
  const stray = Object.keys(scenario.contracts).find((key) => !known.has(key));
  if (stray !== undefined)
    throw faultAt(['contracts', stray], 'the scenario names a contract that is not in the sources');
  const [key, given] = Object.entries(scenario.contracts).find(([key]) => key === id || key === name) ?? [];
  if (!key || !given) return undefined;
  const encodeCall = (step: z.output<typeof call>, purpose: Transaction['purpose'], path: Place): Transaction => {
    const { from = accounts.OWNER, value = 0n, wait } = step;
    const base = { from, value, purpose, ...(wait && { wait }) };
    if (step.function === 'receive') return { ...base, data: '0x', signature: 'receive()' };
    const [item, other] = abi.filter(
      (item) => item.type === 'function' && [item.name, AbiItem.getSignature(item)].includes(step.function),
    );
    if (item?.type !== 'function') throw faultAt(path, `${name} has no function ${step.function}`);
    const signature = AbiItem.getSignature(item);
    if (other) throw faultAt(path, `${step.function} is overloaded: give a signature, such as ${signature}`);
    const data: Hex = `${selectorFor(signature)}${encoded(item.inputs, step.arguments, path).slice(2)}`;
    const isView = item.stateMutability === 'view' || item.stateMutability === 'pure';
    return { ...base, data, signature, purpose: isView ? 'probe' : purpose };
  };
  const at = (...rest: Place): Place => ['contracts', key, ...rest];
  const inputs = abi.find((item) => item.type === 'constructor')?.inputs ?? [];
  return {
    construction: given.deploy && {
      arguments: encoded(inputs, given.deploy.arguments, at('deploy')),
      value: given.deploy.value ?? 0n,
    },
    isProxied: given.proxy,
    setup: given.setup.map((step, position) => encodeCall(step, 'setup', at('setup', position))),
    sequences: given.sequences.map((steps, sequence) =>
      steps.map((step, position) => encodeCall(step, 'measure', at('sequences', sequence, position))),
    ),
  };
}

function encoded(parameters: readonly Parameter[], given: unknown[], place: Place): Hex {
  const values = checked(listOf(parameters), given, [...place, 'arguments']);
  try {
    return parameters.length === 0 ? '0x' : AbiParameters.encode(parameters, values);
  } catch (error) {
    throw faultAt([...place, 'arguments'], describeError(error).split('\n')[0] ?? '');
  }
}

function listOf(parameters: readonly Parameter[]): z.ZodType<unknown[]> {
  const types = parameters.map(({ type }) => type).join(', ');
  const counted = z.array(z.unknown()).length(parameters.length, `expected the values (${types})`);
  return counted.pipe(z.tuple(parameters.map(schemaOf) as [z.ZodType]) as z.ZodType<unknown[], unknown[]>);
}

function schemaOf(parameter: Parameter): z.ZodType {
  const { type, components = [] } = parameter;
  if (type.endsWith(']')) return z.array(schemaOf({ ...parameter, type: type.slice(0, type.lastIndexOf('[')) }));
  if (type === 'tuple') return listOf(components);
  if (type === 'address') return address;
  if (type === 'bool') return z.boolean();
  if (type === 'string') return z.string();
  return type.startsWith('bytes') ? z.string().regex(/^0x([\da-f]{2})*$/i, 'expected bytes in hex, after 0x') : integer;
}
