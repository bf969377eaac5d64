import type { Program } from '../../../analysis/program.ts';
import type { ContractDefinition, VariableDeclaration } from '../../../syntax/tree.ts';
import type { Edit, Rewrite } from '../../rewrite.ts';
import type { Observation } from '../../rule.ts';
import { insert, replace } from '../editing/edits.ts';
import { layoutRefusal, proxySign } from './proxied.ts';

type Advice = Omit<Observation, 'confidence' | 'subjects' | 'rewrite'> & {
  rewrite?(): Omit<Rewrite, 'level'> | string;
};

/** Advice that moves the storage of `home`. Where a proxy may depend on that, it is only a note that says so. */
export function layoutAdvice(program: Program, home: ContractDefinition, advice: Advice): Observation {
  const { at, message, severity, steps, cause, weight, saving, rewrite } = advice;
  const sign = proxySign(program, home);
  return {
    at,
    message: sign ? `${message} But ${sign}.` : message,
    severity: sign ? 'info' : severity,
    steps,
    cause,
    weight: sign ? 0 : weight,
    saving,
    rewrite:
      rewrite &&
      (() => {
        const change = layoutRefusal(program, home) ?? rewrite();
        return typeof change === 'string' ? change : { ...change, level: 'layout' };
      }),
  };
}

/** Puts `constant` or `immutable` where the style guide has it: after the visibility, before `override`. */
export function addKeyword(variable: VariableDeclaration, keyword: string): Edit {
  const { unit, typeName, nameStart } = variable;
  const from = typeName?.end ?? variable.start;
  const override = /^(?:\s*(?:public|private|internal))?\s+(?=override\b)/.exec(unit.file.text.slice(from, nameStart));
  return insert(unit, override ? from + override[0].length : nameStart, `${keyword} `);
}

/** Gives a declaration another initial value, or none. */
export function setValue({ unit, value, nameStart, name }: VariableDeclaration, text: string | undefined): Edit {
  const start = nameStart + name.length;
  if (value && text !== undefined) return replace(unit, value, text);
  return replace(unit, { start, end: value?.end ?? start }, text === undefined ? '' : ` = ${text}`);
}
