import type { Rule } from '../../rule.ts';
import { arrayScan } from './array-scan.ts';
import { callInLoop } from './call-in-loop.ts';
import { delegationChain } from './delegation-chain.ts';
import { lengthInLoop } from './length-in-loop.ts';
import { readInLoop } from './read-in-loop.ts';
import { writeInLoop } from './write-in-loop.ts';

export const LOOP_RULES: Rule[] = [writeInLoop, delegationChain, readInLoop, lengthInLoop, callInLoop, arrayScan];
