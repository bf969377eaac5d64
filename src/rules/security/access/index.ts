import type { Rule } from '../../rule.ts';
import { controlledDelegatecall } from './controlled-delegatecall.ts';
import { txOrigin } from './tx-origin.ts';
import { unprotectedAuthority } from './unprotected-authority.ts';
import { unprotectedSelfdestruct } from './unprotected-selfdestruct.ts';

export const ACCESS_RULES: Rule[] = [controlledDelegatecall, txOrigin, unprotectedAuthority, unprotectedSelfdestruct];
