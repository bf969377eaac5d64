/**
 * Something that analyses keep their answers on. A `WeakMap` would do the same, but young collections treat its
 * values as live, so each record of a scan would be copied into the old generation before it could be freed.
 * An arrow function that is assigned straight to a property does the same harm: V8 makes it in the old generation.
 */
export interface Keeper {
  kept: Map<unknown, unknown> | undefined;
}

/** Works out `analysis` once for `subject`. The function is its own key, so pass a named one. */
export function once<Subject extends Keeper, Result>(subject: Subject, analysis: (subject: Subject) => Result): Result {
  subject.kept ??= new Map();
  const known = subject.kept.get(analysis);
  if (known !== undefined || subject.kept.has(analysis)) return known as Result;
  const result = analysis(subject);
  subject.kept.set(analysis, result);
  return result;
}
