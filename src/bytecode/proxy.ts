import type { Forwarding } from '../core/result.ts';
import type { BytecodeAnalysis } from './analysis.ts';
import { isDelegation } from './effects.ts';
import { CHOSEN, From } from './value.ts';

/** `0xef0100` and an address: the code of an account that delegates by EIP-7702. */
const DELEGATION = /^ef0100([0-9a-f]{40})$/;

const toHex = (word: bigint, bytes: number) => `0x${word.toString(16).padStart(2 * bytes, '0')}`;

/** Where the fallback sends the calls that it gets, if it delegates them. It goes by what the code does, not by known bytes. */
export function proxyOf({ bytes, functions: [fallback] }: BytecodeAnalysis): Forwarding | undefined {
  const [, delegate] = DELEGATION.exec(Buffer.from(bytes.subarray(0, 24)).toString('hex')) ?? [];
  if (delegate) return { kind: 'delegation', target: `0x${delegate}` };
  const forward = fallback?.calls.find(
    ({ effect }) => isDelegation(effect) && effect.data.sources & From.Argument && !(effect.target.sources & CHOSEN),
  );
  if (!fallback || !forward) return undefined;

  const { target } = forward.effect;
  if (target.sources === 0) return { kind: 'clone', ...(target.constant && { target: toHex(target.constant, 20) }) };
  if (target.sources & From.SelectorEntry) return { kind: 'diamond' };
  const asked = target.sources & From.Answer ? fallback.calls.find(({ effect }) => !isDelegation(effect)) : undefined;
  const address = asked?.effect.target ?? target;
  const [slot] = fallback.effects.flatMap(({ effect }) =>
    effect.kind === 'read' && effect.mark & address.marks ? (effect.slot.constant ?? []) : [],
  );
  return {
    kind: asked ? 'beacon' : 'slot',
    ...(slot !== undefined && { slot: toHex(slot, 32) }),
    ...(address.constant && { target: toHex(address.constant, 20) }),
  };
}
