import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describeError, InputError } from '../core/errors.ts';
import { SECURITY_CLASSES, SEVERITIES } from '../core/result.ts';
import { loadZod } from '../project/configuration-schema.ts';
import type { Rule } from './rule.ts';

type Optional = 'swc' | 'cwe' | 'owasp' | 'replaces' | 'bad' | 'good';
type Loosened<Kind extends Rule> = Kind extends Rule ? Omit<Kind, Optional> & Partial<Pick<Kind, Optional>> : never;

/** A rule whose tags and examples may be left out. */
export type RuleDefinition = Loosened<Rule>;

const NO_TAGS = { swc: [], cwe: [], owasp: [], replaces: [], bad: '', good: '' };

export function defineRule(definition: RuleDefinition): Rule {
  return { ...NO_TAGS, ...definition };
}

function ruleSchema() {
  const z = loadZod();
  const text = z.string().min(1);
  return z.looseObject({
    id: z.string().regex(/^[a-z\d-]+\/[a-z\d-]+$/, 'must have a prefix and be in lower case, such as "acme/no-pause"'),
    class: z.enum([...SECURITY_CLASSES, 'gas']),
    severity: z.enum(SEVERITIES),
    title: text,
    explanation: text,
    remedy: text,
    swc: z.array(z.number()).optional(),
    cwe: z.array(z.number()).optional(),
    owasp: z.array(text).optional(),
    replaces: z.array(text).optional(),
    scope: z.enum(['contract', 'trace', 'function', 'unit']),
    needs: z.int().optional(),
    check: z.custom((value) => typeof value === 'function', 'must be a function'),
  });
}

/**
 * Runs modules that the user names. Each exports by default a rule, a list of rules, or a function from `api` to either,
 * which serves where the module cannot import the package.
 */
export async function importRules(modules: readonly string[], api: object): Promise<Rule[]> {
  const rules: Rule[] = [];
  for (const module of modules) {
    let exported: unknown;
    try {
      exported = (await import(pathToFileURL(resolve(module)).href)).default;
      if (typeof exported === 'function') exported = await exported(api);
    } catch (error) {
      throw new InputError(`cannot load the rules in ${module}: ${describeError(error)}`, { cause: error });
    }
    if (exported === undefined) throw new InputError(`${module} has no default export, so it gives no rule`);
    for (const candidate of [exported].flat()) {
      const issues = ruleSchema().safeParse(candidate).error?.issues ?? [];
      const faults = issues.map(({ path, message }) => `${path.join('.') || 'rule'}: ${message}`);
      if (faults.length > 0) throw new InputError(`a rule in ${module} is not valid: ${faults.join('; ')}`);
      const rule = defineRule(candidate as RuleDefinition);
      if (rules.some(({ id }) => id === rule.id)) throw new InputError(`the rule ${rule.id} is given twice`);
      rules.push(rule);
    }
  }
  return rules;
}
