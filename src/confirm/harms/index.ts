import { ignoredDenial, ignoredFailure } from './failure.ts';
import type { Harm } from './harm.ts';
import {
  debit,
  destruction,
  foreignCode,
  foreignSpending,
  overwrite,
  takeover,
  tampering,
  theft,
  trespass,
} from './intrusion.ts';
import { donation, refusal, zeroing } from './obstruction.ts';
import { intermediary } from './origin.ts';
import { reentry, staleViews } from './reentry.ts';
import { malleation, nullSigner, replay } from './signatures.ts';
import { chosenBlock, doubleAllowance, overtaking } from './timing.ts';
import { wrapping } from './wrapping.ts';

/** What each rule's finding claims can happen. The other rules' findings are only put to the solver. */
export const HARMS: Record<string, Harm | undefined> = {
  reentrancy: reentry,
  'reentrancy-balance': reentry,
  'read-only-reentrancy': staleViews,
  'unprotected-withdrawal': theft,
  'unprotected-mint': theft,
  'arbitrary-call': theft,
  'arbitrary-transfer-from': foreignSpending,
  'unauthenticated-callback': theft,
  'unprotected-authority': takeover,
  'unprotected-initializer': takeover,
  'initializer-race': tampering,
  'unprotected-setting': tampering,
  'unprotected-upgrade': tampering,
  'write-protection': tampering,
  'foreign-lock-reset': debit,
  'unauthorized-debit': debit,
  'arbitrary-storage-write': overwrite,
  'ineffective-guard': trespass,
  'unprotected-selfdestruct': destruction,
  'controlled-delegatecall': foreignCode,
  'integer-overflow': wrapping,
  'narrow-arithmetic': wrapping,
  'lossy-cast': wrapping,
  'unchecked-call': ignoredFailure,
  'unchecked-token-result': ignoredDenial,
  'tx-origin': intermediary,
  'blocking-recipient': refusal,
  'strict-balance-equality': donation,
  'division-by-zero': zeroing,
  'signature-replay': replay,
  'signature-malleability': malleation,
  'zero-signer': nullSigner,
  'weak-randomness': chosenBlock,
  'fine-block-time': chosenBlock,
  'order-dependent-reward': overtaking,
  'trade-without-limit': overtaking,
  'approve-race': doubleAllowance,
};

/** The rules whose flaw is that nobody has called an initializer yet. */
export const BEFORE_INITIALIZERS = new Set(['unprotected-initializer', 'initializer-race']);
