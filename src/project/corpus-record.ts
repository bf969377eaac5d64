import { InputError } from '../core/errors.ts';
import { recordSettings } from './compiler-settings.ts';
import { readHex } from './hex.ts';
import { isObject, isTextList, type JsonObject } from './json.ts';
import type { RecordSources } from './record.ts';

/** A contract that arrives as data: sources, bytecode or both. */
export interface CorpusRecord extends RecordSources {
  /** The one contract to grade and score. Findings still cover all the code. */
  contract?: string;
  /** Deployed bytecode, in hex. */
  runtime?: string;
}

/** Checks a record's shape, and throws an `InputError` that names the field at fault. Null counts as absent. */
export function validateRecord(value: unknown): CorpusRecord {
  if (!isObject(value)) throw new InputError('a record must be a JSON object');
  const sources = value.sources ?? {};
  if (!isObject(sources)) throw new InputError('"sources" must be an object that maps file names to their text');
  for (const [name, text] of Object.entries(sources)) {
    if (typeof text !== 'string') throw new InputError(`the source "${name}" must be a string`);
  }
  const remappings = value.remappings ?? [];
  if (!isTextList(remappings)) throw new InputError('"remappings" must be a list of strings such as "prefix=target"');
  const runtime = readHex(optionalText(value, 'runtime') ?? '');
  if (runtime === undefined && Object.keys(sources).length === 0) {
    throw new InputError('the record has neither "sources" nor "runtime"');
  }
  return {
    sources: sources as Record<string, string>,
    remappings,
    solc: optionalText(value, 'solc'),
    settings: recordSettings(value),
    contract: optionalText(value, 'contract') ?? optionalText(value, 'name'),
    runtime,
  };
}

function optionalText(record: JsonObject, field: string): string | undefined {
  const value = record[field] ?? '';
  if (typeof value !== 'string') throw new InputError(`"${field}" must be a string`);
  return value || undefined;
}
