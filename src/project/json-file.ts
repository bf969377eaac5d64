import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { InputError } from '../core/errors.ts';

/** The keys that lead to a value in a JSON document. */
export type Place = PropertyKey[];

export function faultAt(place: Place, message: string): InputError {
  return new InputError(place.length > 0 ? `${z.core.toDotPath(place)}: ${message}` : message);
}

/** Throws the first fault of `json`, which lies at `place` in its document. */
export function checked<Schema extends z.ZodType>(schema: Schema, json: unknown, place: Place = []): z.output<Schema> {
  const { data, error } = schema.safeParse(json);
  const [issue] = error?.issues ?? [];
  if (issue) throw faultAt([...place, ...issue.path], issue.message);
  return data as z.output<Schema>;
}

/** For an option that takes the path of a JSON file, or what such a file would hold. */
export function contentOf(given: string | object, cwd = '.'): unknown {
  // The decoder drops a byte order mark.
  return typeof given === 'string' ? JSON.parse(new TextDecoder().decode(readFileSync(resolve(cwd, given)))) : given;
}
