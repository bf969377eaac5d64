import { GAS } from '../../../core/gas.ts';

/** Writing a cold slot that is not empty. */
export const CHANGED_SLOT = GAS.coldRead + GAS.changedSlot;
/** Reading, changing and writing a slot that the call has already written. */
export const WARM_UPDATE = GAS.warmRead + GAS.warmWrite;
/** A query of an account that the call has already used, with encoding and a small callee. */
export const WARM_QUERY = 600;
