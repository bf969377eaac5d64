import type { Rule } from '../../rule.ts';

const CONTROL = /[\u202a-\u202e\u2066-\u2069]/;
const CONTROLS = new RegExp(`${CONTROL.source}|\n|$`, 'g');
const OVERRIDES = '\u202d\u202e';
const CLOSERS = '\u202c\u2069';

export const textDirection: Rule = {
  id: 'text-direction',
  class: 'other',
  severity: 'medium',
  title: 'Invisible character that reorders the source',
  explanation:
    'A Unicode direction override, or an embedding or isolate that its line does not close, makes editors and explorers show code in another order than the compiler reads it. Arguments can appear swapped, and live code can appear to be a comment.',
  remedy: 'Remove the character and read the line again. In a string, write it as an escape.',
  swc: [130],
  cwe: [451],
  owasp: ['SC02'],
  replaces: ['slither:rtlo', 'aderyn:rtlo', 'forge:rtlo'],
  bad: `pragma solidity ^0.5.0;
contract Split {
    function share(uint256 a, uint256 b) public pure returns (uint256) {
        return divide(/* total \u202e/* trap */ b, a /* \u202c */); // finding
    }
    function divide(uint256 a, uint256 b) internal pure returns (uint256) { return a / b; }
}`,
  good: `pragma solidity ^0.5.0;
contract Split {
    function share(uint256 a, uint256 b) public pure returns (uint256) {
        return divide(/* total */ a, b);
    }
    function divide(uint256 a, uint256 b) internal pure returns (uint256) { return a / b; }
}`,
  scope: 'unit',
  check(unit, report) {
    const { text } = unit.file;
    if (!CONTROL.test(text)) return;
    let override: number | undefined;
    const open: number[] = [];
    for (const { 0: character, index } of text.matchAll(CONTROLS)) {
      if (character !== '' && character !== '\n') {
        if (CLOSERS.includes(character)) open.pop();
        else open.push(index);
        if (OVERRIDES.includes(character)) override ??= index;
        continue;
      }
      const start = override ?? open[0];
      override = undefined;
      open.length = 0;
      if (start === undefined) continue;
      const code = text.charCodeAt(start).toString(16).toUpperCase();
      report({
        at: { unit, span: { start, end: start + 1 } },
        message: `The invisible character U+${code} can make this line show in another order than it compiles.`,
        severity: OVERRIDES.includes(text.charAt(start)) ? 'medium' : 'low',
      });
    }
  },
};
