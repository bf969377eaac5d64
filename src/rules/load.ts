import * as api from './api.ts';
import { importRules } from './custom.ts';
import type { Rule } from './rule.ts';

/** The rules in these modules, which are run. Rejects with an `InputError` that names the module at fault. */
export function loadRules(modules: readonly string[]): Promise<Rule[]> {
  return importRules(modules, api);
}
