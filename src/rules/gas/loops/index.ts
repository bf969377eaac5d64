import type { Rule } from '../../rule.ts';
import { arrayScan } from './array-scan.ts';
import { callInLoop } from './call-in-loop.ts';
import { checkedCounter } from './checked-counter.ts';
import { delegationChain } from './delegation-chain.ts';
import { invariantComputation } from './invariant-computation.ts';
import { lengthInLoop } from './length-in-loop.ts';
import { narrowCounter } from './narrow-counter.ts';
import { readInLoop } from './read-in-loop.ts';
import { repeatedElement } from './repeated-element.ts';
import { writeInLoop } from './write-in-loop.ts';

/** Of two rewrites that meet, the earlier goes first. */
export const LOOP_RULES: Rule[] = [
  writeInLoop,
  delegationChain,
  readInLoop,
  lengthInLoop,
  narrowCounter,
  checkedCounter,
  invariantComputation,
  repeatedElement,
  callInLoop,
  arrayScan,
];
