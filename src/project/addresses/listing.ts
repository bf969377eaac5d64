import { isAddress } from '../../core/address.ts';
import { InputError } from '../../core/errors.ts';
import { type CorpusRecord, validateRecord } from '../corpus-record.ts';
import { fromJson } from '../documents.ts';
import type { Service } from './service.ts';

/** What an explorer holds for a verified contract. */
export interface Listing {
  language: string;
  /** Undefined in any language but Solidity. */
  record: CorpusRecord | undefined;
  runtime?: string;
  isProxy: boolean;
  implementations: string[];
}

export interface Explorer {
  readonly service: Service;
  /** Undefined where the contract is not verified. */
  listing(address: string): Promise<Listing | undefined>;
}

/** The addresses among the values, in lower case, without zero. */
export function addressesIn(values: readonly unknown[]): string[] {
  const texts = values.filter((value) => typeof value === 'string').map((text) => text.toLowerCase());
  return [...new Set(texts.filter((text) => isAddress(text) && BigInt(text) !== 0n))];
}

/** As a plain record, so that every source is reported on whatever shape the answer has. */
export function recordIn(service: Service, answer: unknown, contract: string | undefined): CorpusRecord {
  try {
    return validateRecord({ ...fromJson(answer, 'Contract'), contract });
  } catch (error) {
    throw error instanceof InputError
      ? service.fault('request', `gave sources that cannot be read: ${error.message}`)
      : error;
  }
}
