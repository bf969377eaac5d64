import * as AbiItem from 'ox/AbiItem';
import * as AbiParameters from 'ox/AbiParameters';
import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import type { Artifact } from '../chain/artifact.ts';
import { CONTRACT } from '../chain/evm/accounts.ts';
import { selectorFor } from '../chain/inputs/call.ts';
import { isAddress } from '../core/address.ts';
import type { Evidence, EvidenceCall, EvidenceChange } from '../core/result.ts';
import { type Call, type Move, moveOf } from './moves.ts';
import type { Gauge, Proof } from './proof.ts';
import { nameOf } from './roles.ts';
import type { Stage } from './stage.ts';
import { describeEther, describeValue } from './storage.ts';
import { AGENT, STRANGER } from './stranger.ts';

const MOST_CHANGES = 8;
const MANNERS = {
  Accepting: 'takes payments',
  Refusing: 'reverts on every call',
  Denying: 'answers false to every call',
};
const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['second', 1],
] as const;

function describeArgument(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(describeArgument).join(', ')}]`;
  if (typeof value === 'object' && value) return `(${Object.values(value).map(describeArgument).join(', ')})`;
  if (typeof value !== 'string') return String(value);
  if (isAddress(value)) return nameOf(value.toLowerCase() as Address);
  return value.startsWith('0x') ? value : JSON.stringify(value);
}

function describeArguments(parameters: AbiParameters.AbiParameters, data: Hex): string {
  return parameters.length > 0 ? AbiParameters.decode(parameters, data).map(describeArgument).join(', ') : '';
}

export function functionOf({ abi }: Artifact, data: Hex) {
  return abi
    .filter((item) => item.type === 'function')
    .find((item) => data.startsWith(selectorFor(AbiItem.getSignature(item))));
}

/** Such as `transfer(stranger, 5)`. */
export function describeCall(artifact: Artifact, data: Hex): string {
  const item = functionOf(artifact, data);
  return item
    ? `${item.name}(${describeArguments(item.inputs, `0x${data.slice(10)}`)})`
    : data === '0x'
      ? 'receive()'
      : 'fallback()';
}

function describeWait(seconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => seconds >= 2 * size) ?? UNITS[2];
  return `after ${Math.ceil(seconds / size)} ${unit}${seconds > 1 ? 's' : ''}`;
}

function step(from: Address, call: string, value = 0n, notes: (string | false | undefined)[] = []): EvidenceCall {
  const note = notes.filter(Boolean).join(', ');
  return { from: nameOf(from), call, ...(value > 0n && { value: `${value}` }), ...(note && { note }) };
}

function describeMoves(artifact: Artifact, moves: readonly Move[]): EvidenceCall[] {
  const list = (calls: Call[]) => calls.map(({ data }) => describeCall(artifact, data)).join(' and ');
  return moves.flatMap((move, at) => {
    if (move.kind === 'plan') return [];
    if (move.kind === 'manner') return step(STRANGER, 'sets up its contract', 0n, [`which ${MANNERS[move.manner]}`]);
    if (move.kind === 'force')
      return move.value > 0n ? { ...step(STRANGER, 'ether arrives without a call', move.value), from: 'anyone' } : [];
    const wait = move.wait ? describeWait(move.wait) : undefined;
    if (move.kind === 'turns') return step(AGENT, list(move.calls), 0n, [wait]);
    const plan = moves[at - 1];
    const callback = plan?.kind === 'plan' && plan.calls.length > 0 && list(plan.calls);
    if (move.to === AGENT)
      return step(move.from, "calls the stranger's contract", 0n, [wait, `which calls ${callback}`]);
    return step(move.from, describeCall(artifact, move.data), move.value, [
      wait,
      callback && `calling back ${callback}`,
    ]);
  });
}

async function describeChanges(stage: Stage, { setup, attack, checks }: Proof): Promise<EvidenceChange[]> {
  const moves = [...setup, ...attack];
  const gauges = [...new Set(checks.map(({ gauge }) => gauge))].filter(
    ({ readings }) => readings[0]?.kind !== 'success',
  );
  const [before, after] = [await stage.measure(setup, gauges), await stage.measure(moves, gauges)];
  const measured = gauges.map(({ name, type, readings: [reading] }: Gauge, at) => {
    const [old = 0n, now = 0n] = [before[at], after[at]];
    if (reading?.kind !== 'ether') return { name, before: describeValue(old, type), after: describeValue(now, type) };
    if (reading.account === CONTRACT) return { name, before: describeEther(old), after: describeEther(now) };
    // What an account happened to start with tells nothing.
    const net = (wei: bigint) => `${wei > 0n ? '+' : ''}${describeEther(wei)}`;
    return { name: `net ${name}`, before: net(old), after: net(now) };
  });
  const written = (await stage.fieldChanges(moves)).map(({ field: { name, type }, before, after }) => ({
    name,
    before: describeValue(before, type),
    after: describeValue(after, type),
  }));
  return [...measured, ...written.filter(({ name }) => !gauges.some((gauge) => gauge.name === name))]
    .filter((change) => change.before !== change.after)
    .slice(0, MOST_CHANGES);
}

export async function evidenceOf(stage: Stage, proof: Proof): Promise<Evidence> {
  const { artifact } = stage.session;
  const [deployment, ...initializers] = stage.opening;
  const inputs = artifact.abi.find((item) => item.type === 'constructor')?.inputs ?? [];
  const creation = `new ${artifact.name}(${describeArguments(inputs, deployment.arguments)})`;
  return {
    contract: artifact.name,
    harm: proof.harm,
    calls: [
      step(deployment.from, creation, deployment.value, [deployment.isProxied && 'behind a proxy']),
      ...describeMoves(artifact, [...initializers.map(moveOf), ...proof.setup, ...proof.attack]),
    ],
    changes: await describeChanges(stage, proof),
  };
}
