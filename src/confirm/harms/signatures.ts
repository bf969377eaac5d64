import { wordAt } from '../../chain/evm/words.ts';
import type { Call } from '../../chain/inputs/call.ts';
import { PLACEHOLDER } from '../../chain/inputs/draw.ts';
import { type Signature, signatureIn, withSignature } from '../../chain/search/edits.ts';
import { honestSignatureIn, recoveriesIn } from '../fairness.ts';
import { effectsOf } from '../gauges.ts';
import { moveFor } from '../moves.ts';
import { STRANGER } from '../stranger.ts';
import { addressFields, namings, withFields } from '../variations.ts';
import { againstAbsence, combine, type Harm, proveChange } from './harm.ts';

/** The order of secp256k1. */
const ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;

/** A signature works twice. The control uses it once. */
function reuse(alter: (signature: Signature) => Signature, how: string): Harm {
  return {
    usesSignatures: true,
    admitsPrivileged: true,
    goal: { hasEffect: true, allowsGifts: true },
    async *starts({ hunt, entry }) {
      yield* combine([await hunt.background()], namings(hunt.guess(entry, STRANGER, 0n), STRANGER));
    },
    async judge({ stage, entry }, { setup, act, call }) {
      const request = await honestSignatureIn(stage, [...setup, act]);
      if (!request) return undefined;
      const used = signatureIn(request);
      const again = { ...act, wait: undefined, data: moveFor(withSignature(call, used, alter(used))).data };
      const effects = await effectsOf(stage, [...setup, act, again]);
      const describe = (name: string) => `${how} works a second time in ${entry.name}, and changes ${name} again.`;
      return proveChange(stage, { setup, attack: [act, again], controls: [[act]] }, effects, describe);
    },
  };
}

export const replay = reuse((signature) => signature, 'One signature');

export const malleation = reuse(
  ({ v, r, s }) => ({ v: 55n - v, r, s: ORDER - s }),
  'Turned into its mirror image, a signature',
);

/** No signature has an `r` of zero. */
const unsigned = (call: Call) => withSignature(call, PLACEHOLDER, { ...PLACEHOLDER, r: 0n });

/** A signature that is none passes. */
export const nullSigner: Harm = {
  admitsPrivileged: true,
  goal: { hasEffect: true },
  async *starts({ hunt, entry }) {
    const guess = unsigned(hunt.guess(entry, STRANGER, 0n));
    yield* combine(
      [await hunt.background()],
      [...addressFields(guess).map((field) => withFields(guess, [field], 0n)), guess],
    );
  },
  async judge({ stage, entry }, { setup, act }) {
    const moves = [...setup, act];
    const [recovery] = await recoveriesIn(stage, moves);
    if (!recovery || wordAt(recovery.output ?? '0x', 0) !== 0n) return undefined;
    const describe = (name: string) =>
      `With a signature that recovers to nobody, a stranger gets through ${entry.name} and changes ${name}.`;
    return proveChange(stage, againstAbsence(moves), await effectsOf(stage, moves), describe);
  },
};
