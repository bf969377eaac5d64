import type { Rule } from '../../rule.ts';
import { assemblyReturn } from './assembly-return.ts';
import { compilerBug } from './compiler-bug.ts';
import { constantCondition } from './constant-condition.ts';
import { constructorConflict } from './constructor-conflict.ts';
import { contractNameClash } from './contract-name-clash.ts';
import { deleteKeepsMapping } from './delete-keeps-mapping.ts';
import { deleteLeavesGap } from './delete-leaves-gap.ts';
import { lostCopyWrite } from './lost-copy-write.ts';
import { malformedSignature } from './malformed-signature.ts';
import { missingReturn } from './missing-return.ts';
import { overwrittenState } from './overwritten-state.ts';
import { proxyStorageCollision } from './proxy-storage-collision.ts';
import { removalWhileIterating } from './removal-while-iterating.ts';
import { selectorCollision } from './selector-collision.ts';
import { shadowedState } from './shadowed-state.ts';
import { silentModifier } from './silent-modifier.ts';
import { stateNeverWritten } from './state-never-written.ts';
import { textDirection } from './text-direction.ts';
import { tokenInterface } from './token-interface.ts';
import { unassignedLocal } from './unassigned-local.ts';
import { unsafeMemoryClaim } from './unsafe-memory-claim.ts';
import { unsafeNftMint } from './unsafe-nft-mint.ts';
import { unsetStoragePointer } from './unset-storage-pointer.ts';
import { valueInNonpayable } from './value-in-nonpayable.ts';
import { viewChangesState } from './view-changes-state.ts';

export const LANGUAGE_RULES: Rule[] = [
  assemblyReturn,
  compilerBug,
  constantCondition,
  constructorConflict,
  contractNameClash,
  deleteKeepsMapping,
  deleteLeavesGap,
  lostCopyWrite,
  malformedSignature,
  missingReturn,
  overwrittenState,
  proxyStorageCollision,
  removalWhileIterating,
  selectorCollision,
  shadowedState,
  silentModifier,
  stateNeverWritten,
  textDirection,
  tokenInterface,
  unassignedLocal,
  unsafeMemoryClaim,
  unsafeNftMint,
  unsetStoragePointer,
  valueInNonpayable,
  viewChangesState,
];
