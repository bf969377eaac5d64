import type { SourceSet } from '../project/source-set.ts';
import type { Semantics } from './model.ts';
import { Program } from './program.ts';

export { constructorOf } from './bind-calls.ts';
export { erc7201 } from './constants.ts';
export { mobileType, sameType } from './conversions.ts';
export { literalBytes, literalNumber } from './literals.ts';
export { release } from './release.ts';
export { isStorageReference, locationOf } from './type-factory.ts';
export { qualifiedName, typeToString } from './type-text.ts';

export function createSemantics(sources: SourceSet): Semantics {
  return new Program(sources);
}
