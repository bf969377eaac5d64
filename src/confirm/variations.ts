import type { Address } from 'ox/Address';
import { ALICE, OWNER } from '../chain/evm/accounts.ts';
import { type Call, fieldsOf } from '../chain/inputs/call.ts';
import { type Field, fits, withValue } from '../chain/inputs/shape.ts';

/** Narrower numbers are versions, kinds and the `v` of a signature. */
const NARROWEST_AMOUNT = 64;

export const addressFields = (call: Call) =>
  [...fieldsOf(call).values()].filter(({ shape }) => shape.kind === 'address');

export const numberFields = (call: Call) =>
  [...fieldsOf(call).values()].filter(({ shape }) => shape.kind === 'uint' || shape.kind === 'int');

/** A field that cannot hold the value keeps its own. */
export function withFields(call: Call, fields: readonly Field[], value: bigint): Call {
  const values = fields.reduce(
    (all, { path, shape }) => (fits(shape, value) ? withValue(all, path, value) : all),
    call.values,
  );
  return { ...call, values };
}

export function withAmounts(call: Call, amount: bigint): Call {
  const amounts = numberFields(call).filter(({ shape }) => 'bits' in shape && shape.bits >= NARROWEST_AMOUNT);
  return withFields(call, amounts, amount);
}

export const naming = (call: Call, account: Address) => withFields(call, addressFields(call), BigInt(account));

/** The call with `account` in every place, in all but a first that names a victim, in one place alone, and in none. */
export function namings(call: Call, account: Address): Call[] {
  const fields = addressFields(call);
  const everywhere = naming(call, account);
  if (fields.length === 0) return [call];
  const victims = [OWNER, ALICE].map((victim) => withFields(everywhere, fields.slice(0, 1), BigInt(victim)));
  const alone = fields.length > 1 ? fields.slice(0, 3).map((field) => withFields(call, [field], BigInt(account))) : [];
  return [everywhere, ...victims, ...alone, call];
}
