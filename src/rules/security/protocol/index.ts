import type { Rule } from '../../rule.ts';
import { approveRace } from './approve-race.ts';
import { blockingRecipient } from './blocking-recipient.ts';
import { expiredBlockhash } from './expired-blockhash.ts';
import { feeOnTransfer } from './fee-on-transfer.ts';
import { fineBlockTime } from './fine-block-time.ts';
import { frontRunnablePermit } from './front-runnable-permit.ts';
import { initializerRace } from './initializer-race.ts';
import { openRandomnessRequest } from './open-randomness-request.ts';
import { orderDependentReward } from './order-dependent-reward.ts';
import { packedCollision } from './packed-collision.ts';
import { revealedSecret } from './revealed-secret.ts';
import { shareInflation } from './share-inflation.ts';
import { signatureMalleability } from './signature-malleability.ts';
import { signatureReplay } from './signature-replay.ts';
import { spotPrice } from './spot-price.ts';
import { strictBalanceEquality } from './strict-balance-equality.ts';
import { timeCliff } from './time-cliff.ts';
import { tokenWithoutResult } from './token-without-result.ts';
import { tradeWithoutLimit } from './trade-without-limit.ts';
import { unboundedClear } from './unbounded-clear.ts';
import { unboundedLoop } from './unbounded-loop.ts';
import { uncheckedOracle } from './unchecked-oracle.ts';
import { unorderedRetryables } from './unordered-retryables.ts';
import { unprotectedSwap } from './unprotected-swap.ts';
import { valueInLoop } from './value-in-loop.ts';
import { visibleMove } from './visible-move.ts';
import { weakRandomness } from './weak-randomness.ts';
import { zeroSigner } from './zero-signer.ts';

export const PROTOCOL_RULES: Rule[] = [
  approveRace,
  blockingRecipient,
  expiredBlockhash,
  feeOnTransfer,
  fineBlockTime,
  frontRunnablePermit,
  initializerRace,
  openRandomnessRequest,
  orderDependentReward,
  packedCollision,
  revealedSecret,
  shareInflation,
  signatureMalleability,
  signatureReplay,
  spotPrice,
  strictBalanceEquality,
  timeCliff,
  tokenWithoutResult,
  tradeWithoutLimit,
  unboundedClear,
  unboundedLoop,
  uncheckedOracle,
  unorderedRetryables,
  unprotectedSwap,
  valueInLoop,
  visibleMove,
  weakRandomness,
  zeroSigner,
];
