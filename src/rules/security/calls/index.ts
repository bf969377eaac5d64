import type { Rule } from '../../rule.ts';
import { callNeverMade } from './call-never-made.ts';
import { callToEmptyAccount } from './call-to-empty-account.ts';
import { ignoredResult } from './ignored-result.ts';
import { lateEffects } from './late-effects.ts';
import { lockedEther } from './locked-ether.ts';
import { readOnlyReentrancy } from './read-only-reentrancy.ts';
import { reentrancy } from './reentrancy.ts';
import { reentrancyBalance } from './reentrancy-balance.ts';
import { reentrancyDelegated } from './reentrancy-delegated.ts';
import { returnBomb } from './return-bomb.ts';
import { uncheckedCall } from './unchecked-call.ts';
import { uncheckedTokenResult } from './unchecked-token-result.ts';

export const CALLS_RULES: Rule[] = [
  reentrancy,
  reentrancyBalance,
  readOnlyReentrancy,
  reentrancyDelegated,
  lateEffects,
  uncheckedCall,
  uncheckedTokenResult,
  ignoredResult,
  callNeverMade,
  callToEmptyAccount,
  returnBomb,
  lockedEther,
];
