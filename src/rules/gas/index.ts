import type { Rule } from '../rule.ts';
import { callInLoop } from './call-in-loop.ts';
import { constantCandidate } from './layout/constant-candidate.ts';
import { immutableCandidate } from './layout/immutable-candidate.ts';
import { readInLoop } from './read-in-loop.ts';
import { writeInLoop } from './write-in-loop.ts';

export const GAS_RULES: Rule[] = [writeInLoop, readInLoop, callInLoop, constantCandidate, immutableCandidate];
