import type { Rule } from '../../rule.ts';
import { constantArgument } from './constant-argument.ts';
import { constantCandidate } from './constant-candidate.ts';
import { immutableCandidate } from './immutable-candidate.ts';
import { scatteredBases } from './scattered-bases.ts';
import { scatteredState } from './scattered-state.ts';
import { unpackedState } from './unpacked-state.ts';
import { unpackedStruct } from './unpacked-struct.ts';
import { unreadVariable } from './unread-variable.ts';

export const LAYOUT_RULES: Rule[] = [
  constantCandidate,
  constantArgument,
  immutableCandidate,
  unreadVariable,
  scatteredBases,
  unpackedState,
  scatteredState,
  unpackedStruct,
];
