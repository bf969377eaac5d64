import type { Rule } from '../../rule.ts';
import { eagerMessage } from './eager-message.ts';
import { longRevertString } from './long-revert-string.ts';
import { passedMessage } from './passed-message.ts';
import { revertString } from './revert-string.ts';

export const ERROR_RULES: Rule[] = [revertString, passedMessage, longRevertString, eagerMessage];
