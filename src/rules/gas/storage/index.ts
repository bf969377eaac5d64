import type { Rule } from '../../rule.ts';
import { accumulatedState } from './accumulated-state.ts';
import { compoundAssignment } from './compound-assignment.ts';
import { earlyRead } from './early-read.ts';
import { hubFunction } from './hub-function.ts';
import { memoryCopy } from './memory-copy.ts';
import { overwrittenStore } from './overwritten-store.ts';
import { readBack } from './read-back.ts';
import { repeatedLookup } from './repeated-lookup.ts';
import { repeatedQuery } from './repeated-query.ts';
import { repeatedRead } from './repeated-read.ts';
import { senderForStored } from './sender-for-stored.ts';
import { zeroInitialValue } from './zero-initial-value.ts';
import { zeroLock } from './zero-lock.ts';

/** Of two rewrites that meet, the earlier goes first. */
export const STORAGE_RULES: Rule[] = [
  memoryCopy,
  earlyRead,
  senderForStored,
  overwrittenStore,
  repeatedRead,
  readBack,
  repeatedLookup,
  compoundAssignment,
  zeroInitialValue,
  zeroLock,
  repeatedQuery,
  hubFunction,
  accumulatedState,
];
