import type { Rule } from '../../rule.ts';
import { accumulatedState } from './accumulated-state.ts';
import { hubFunction } from './hub-function.ts';
import { memoryCopy } from './memory-copy.ts';
import { repeatedQuery } from './repeated-query.ts';
import { zeroLock } from './zero-lock.ts';

export const STORAGE_RULES: Rule[] = [memoryCopy, zeroLock, repeatedQuery, hubFunction, accumulatedState];
