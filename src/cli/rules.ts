import { Command } from 'commander';
import { InputError } from '../core/errors.ts';
import type { RuleData } from '../rules/rule.ts';
import { wantsColour, writeOutput } from './output.ts';

/** The rule with this id, or else those that stand in for another analyzer's detector. */
function rulesNamed(rules: readonly RuleData[], name: string): RuleData[] {
  const own = rules.filter(({ id }) => id === name);
  if (own.length > 0) return own;
  const standIns = rules.filter(({ replaces }) => replaces.some((id) => id === name || id.endsWith(`:${name}`)));
  if (standIns.length > 0) return standIns;
  const similar = rules.filter((rule) => name !== '' && (rule.id.includes(name) || rule.class === name));
  const hint = similar.length > 0 ? `try ${similar.map(({ id }) => id).join(', ')}` : '`solassay rules` lists them all';
  throw new InputError(`there is no rule "${name}"; ${hint}`);
}

export function rulesCommand(): Command {
  return new Command('rules')
    .description('list the rules, or explain one')
    .argument('[id]', "a rule's id, or another analyzer's such as slither:reentrancy-eth")
    .action(async (id: string | undefined) => {
      const { ALL_RULES } = await import('../rules/index.ts');
      const { formatRuleList, formatRulePage } = await import('../report/rule-page.ts');
      const useColour = wantsColour(undefined);
      const blocks =
        id === undefined
          ? [formatRuleList(ALL_RULES, useColour)]
          : rulesNamed(ALL_RULES, id).map((rule) => formatRulePage(rule, useColour));
      writeOutput(blocks.join('\n'));
    });
}
