import { isObject, type JsonObject } from './json.ts';

/** Stands for a value that only running the script would give. */
export const COMPUTED = Symbol('computed');

/** An escaped quote starts no string, or one that is never closed would be searched again from each. */
const TOKEN =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'|`[^`\\]*(?:\\[\s\S][^`\\]*)*`|[\w$]+|\.\.\.|\\?\S/g;
/** Ends constants that refer to each other, and literals that nest without end. */
const MOST_STEPS = 200_000;
const DEEPEST = 40;
const CLOSERS = new Set([')', ']', '}']);

/** Reads the literal values of JavaScript or TypeScript, and of the constants that they name, without running it. */
export class ScriptLiterals {
  private readonly tokens: string[];
  /** Where each variable's value starts. */
  private readonly variables = new Map<string, number>();
  private steps = 0;

  constructor(text: string) {
    this.tokens = (text.match(TOKEN) ?? []).filter((token) => !/^\/[/*]/.test(token));
    this.tokens.forEach((token, at) => {
      if (!['const', 'let', 'var'].includes(token)) return;
      // A type may stand between the name and its value.
      const sign = this.tokens.slice(at, at + 12).indexOf('=');
      if (sign > 0) this.variables.set(this.tokens[at + 1] ?? '', at + sign + 1);
    });
  }

  mentions(word: string): boolean {
    return this.tokens.includes(word);
  }

  /** The value of the least deeply nested property called `key`, in whatever object. */
  property(key: string): unknown {
    let depth = 0;
    let best: { at: number; depth: number } | undefined;
    for (const [at, token] of this.tokens.entries()) {
      depth += token === '{' ? 1 : token === '}' ? -1 : 0;
      const isKey = ['{', ','].includes(this.tokens[at - 1] ?? '') && unquoted(token) === key;
      const next = this.tokens[at + 1] ?? '';
      if (!isKey || (best && best.depth <= depth)) continue;
      if (next === ':') best = { at: at + 2, depth };
      else if (this.variables.has(key) && [',', '}'].includes(next)) best = { at, depth };
    }
    return best && this.valueAt(best.at, 0);
  }

  private valueAt(at: number, depth: number): unknown {
    if (depth > DEEPEST || this.steps > MOST_STEPS) return COMPUTED;
    const token = this.tokens[at] ?? '';
    if (token === '[') return this.itemsIn(at).map((item) => this.valueAt(item, depth + 1));
    if (token === '{') return this.objectAt(at, depth + 1);
    if (/^[-+*/.?|&([=!<>]$/.test(this.tokens[at + 1] ?? '')) return COMPUTED;
    if (/^["'`]/.test(token)) return token.includes('${') ? COMPUTED : unquoted(token);
    if (/^\d/.test(token)) return Number(token.replaceAll('_', ''));
    if (token === 'true' || token === 'false') return token === 'true';
    const value = this.variables.get(token);
    return value === undefined ? COMPUTED : this.valueAt(value, depth + 1);
  }

  private objectAt(at: number, depth: number): JsonObject {
    const entries = this.itemsIn(at).flatMap((item): [string, unknown][] => {
      const token = this.tokens[item] ?? '';
      if (token !== '...')
        return [[unquoted(token), this.valueAt(this.tokens[item + 1] === ':' ? item + 2 : item, depth)]];
      const spread = this.valueAt(item + 1, depth);
      return isObject(spread) ? Object.entries(spread) : [[token, COMPUTED]];
    });
    return Object.fromEntries(entries);
  }

  /** Where each item starts between the bracket at `open` and its partner. */
  private itemsIn(open: number): number[] {
    const items: number[] = [];
    for (let at = open + 1, depth = 0; at < this.tokens.length && depth >= 0; at++, this.steps++) {
      const token = this.tokens[at] ?? '';
      if (depth === 0 && !CLOSERS.has(token) && (at === open + 1 || this.tokens[at - 1] === ',')) items.push(at);
      depth += '([{'.includes(token) ? 1 : CLOSERS.has(token) ? -1 : 0;
    }
    return items;
  }
}

export function isComputed(value: unknown): boolean {
  return value === COMPUTED || (typeof value === 'object' && value !== null && Object.values(value).some(isComputed));
}

/** Whether the value at a path of keys is computed, or may come from something that is. */
export function isComputedAt(value: unknown, ...[key, ...rest]: string[]): boolean {
  if (key === undefined || !isObject(value)) return isComputed(value);
  return Object.hasOwn(value, key) ? isComputedAt(value[key], ...rest) : Object.hasOwn(value, '...');
}

function unquoted(token: string): string {
  return /^["'`]/.test(token) ? token.slice(1, -1) : token;
}
