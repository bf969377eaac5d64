import type { Random } from '../../src/core/random.ts';

/**
 * Alternatives by name. In one, `#name` stands for a rule, `#name?` for at most one, `#name*` for a few, and `#name,*`
 * for a few with commas. A rule's first alternative must lead to an end.
 */
export type Grammar = Record<string, string[]>;

export const pick = <Item>(random: Random, items: readonly Item[]): Item => items[random.below(items.length)];

/** Alternatives, one for each line and each ` ¦ `. */
export const either = (text: string) => text.trim().split(/\s*\n\s*| ¦ /);

/** `fuel` is the number of free choices. After those, each rule takes its first alternative. */
export function generate(grammar: Grammar, start: string, random: Random, fuel = 60): string {
  let left = fuel;
  const expand = (text: string, depth: number): string =>
    text.replace(/#([a-zA-Z]+)(\?|,?\*)?/g, (_, name, repeat) => {
      const count = !repeat ? 1 : left <= 0 ? 0 : random.below(repeat === '?' ? 2 : 4);
      const one = () => {
        const alternatives = grammar[name];
        const isFree = left-- > 0 && depth < 12;
        const chosen = pick(random, alternatives);
        return expand(isFree || !chosen.includes('#') ? chosen : alternatives[0], depth + 1);
      };
      return Array.from({ length: count }, one).join(repeat === ',*' ? ', ' : '\n');
    });
  return expand(start, 0);
}
