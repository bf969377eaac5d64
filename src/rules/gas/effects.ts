import { Effect, type Footprint } from '../../analysis/footprint.ts';
import { footprintsOf } from '../../analysis/footprints.ts';
import type { Span } from '../../core/source-file.ts';
import type { Body } from './body.ts';

export const footprintOf = ({ program, owner }: Body, span: Span): Footprint =>
  footprintsOf(program).within(owner, span);

/** Whether leaving it out, repeating it or running it sooner shows in nothing but gas. */
export function isHarmless(body: Body, span: Span): boolean {
  const footprint = footprintOf(body, span);
  return footprint.isRepeatable && !footprint.has(Effect.Reverts);
}
