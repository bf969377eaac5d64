import { GAS } from '../core/gas.ts';
import { numbered } from './columns.ts';

const CLEARING_REFUND = 4800;
const NEW_VALUE = GAS.newSlot - GAS.coldRead;
/** Whether a slot held zero is not known without running the contract. */
const EITHER_VALUE = (NEW_VALUE + GAS.changedSlot) / 2;

/** What each kind of step costs, after refunds. A write's price is without the access to its slot. */
export const PRICES = {
  coldSlot: GAS.coldRead,
  warmSlot: GAS.warmRead,
  pushed: NEW_VALUE,
  newValue: NEW_VALUE,
  /** An entry that is set for each item of a caller's list is mostly new. */
  itemSet: NEW_VALUE,
  keyedSet: EITHER_VALUE,
  keyedUpdate: EITHER_VALUE,
  keyedFlag: EITHER_VALUE,
  firstSet: EITHER_VALUE,
  firstFlag: EITHER_VALUE,
  text: NEW_VALUE,
  changed: GAS.changedSlot,
  keyedChange: GAS.changedSlot,
  changedText: GAS.changedSlot,
  cleared: GAS.changedSlot - CLEARING_REFUND,
  maybeCleared: GAS.warmWrite,
  rewritten: GAS.warmWrite,
  /** The second write of a lock earns most of the first back. */
  unlocked: -2500,
  /** With what a usual callee spends. */
  tokenMove: 25_000,
  call: 10_000,
  query: GAS.coldAccount + GAS.coldRead,
  payment: GAS.coldAccount + 6700,
  /** With 200 gas a byte for 4 kB of code. */
  creation: 832_000,
  missing: 5000,
  log: 1500,
  signature: 3300,
  hash: 120,
  arithmetic: GAS.overflowCheck,
  check: 30,
  jump: GAS.internalCall,
  calculation: 600,
  parameter: 80,
  /** The findings of the gas rules, which bring their own figures: on a variable, with a rewrite, and without. */
  layoutAdvice: 0,
  rewriteAdvice: 0,
  otherAdvice: 0,
};

export type CostKind = keyof typeof PRICES;
export const COST_KINDS = Object.keys(PRICES) as CostKind[];
export const KIND = numbered(COST_KINDS);
