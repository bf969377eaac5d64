/** The price list of Cancun, for estimates. */
export const GAS = {
  coldRead: 2100,
  warmRead: 100,
  /** Zero to nonzero, in a cold slot. */
  newSlot: 22_100,
  /** One nonzero value to another, in a slot that has been read. */
  changedSlot: 2900,
  /** To a slot that the transaction has written already. */
  warmWrite: 100,
  coldAccount: 2600,
  /** Deployed code: 200 to keep it and 16 to send it. */
  codeByte: 216,
  /** Code that only the constructor runs is sent and not kept. */
  calldataByte: 16,
  /** Hashing a key to find its slot in a mapping. */
  mappingSlot: 60,
  internalCall: 40,
  /** The overflow check of one addition or subtraction. */
  overflowCheck: 70,
} as const;

/** All the gas that `transfer` and `send` give a payee. */
export const STIPEND = 2300;

/** The most bytes of deployed code, by EIP-170. */
export const CODE_SIZE_LIMIT = 24_576;
