import { expect } from 'vitest';
import { Program } from '../../../src/analysis/program.ts';
import { loadRecordSources } from '../../../src/project/record.ts';
import { edited } from '../../../src/rules/gas/editing/edits.ts';
import { observe } from '../../../src/rules/run.ts';
import { createSemantics } from '../../../src/semantics/semantics.ts';
import { compilerErrors } from '../../support/compiler.ts';

const PRAGMA = '\npragma solidity ^0.8.20;';
const MOST_PASSES = 4;

const withPragma = (source) => (/pragma solidity/.test(source) ? source : source + PRAGMA);

/** One for each site. Source without a pragma is for 0.8.20 or later; `settings` are the compiler's. */
export function observationsOf(rule, source, settings) {
  const sources = loadRecordSources({ sources: { 'Test.sol': withPragma(source) } });
  const program = new Program(createSemantics({ ...sources, settings }));
  const observations = observe(program, [rule]);
  expect([...sources.problems, ...program.semantics.problems, ...program.problems]).toEqual([]);
  return observations;
}

/** The reasons given for the sites that it reports and will not rewrite. */
export function refusalsOf(rule, source, settings) {
  return observationsOf(rule, source, settings)
    .map(({ rewrite }) => rewrite?.())
    .filter((outcome) => typeof outcome === 'string');
}

const overlap = (first, second) => first.start < second.end && second.start < first.end;

function applyOnce(rule, source, settings) {
  const edits = [];
  const shared = new Map();
  const names = new Set();
  for (const { rewrite } of observationsOf(rule, source, settings)) {
    const change = rewrite?.();
    if (typeof change !== 'object' || change.introduces?.some((name) => names.has(name))) continue;
    if (change.edits.some((edit) => edits.some((other) => overlap(edit, other)))) continue;
    edits.push(...change.edits);
    for (const name of change.introduces ?? []) names.add(name);
    for (const edit of change.shared ?? []) shared.set(`${edit.start} ${edit.text}`, edit);
  }
  if (edits.length === 0) return source;
  const { unit } = edits[0];
  const text = edited(unit, { start: 0, end: unit.file.text.length }, [...shared.values(), ...edits]);
  return text.slice(0, text.length - (withPragma(source).length - source.length));
}

/** The source once the rule has nothing left to rewrite. It must get there in a few passes, and then compile. */
export function rewritten(rule, source, settings) {
  let text = source;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const next = applyOnce(rule, text, settings);
    if (next === text) {
      if (text !== source) expect(compilerErrors(text, 'evm.bytecode.object'), text).toEqual([]);
      return text;
    }
    text = next;
  }
  throw new Error(`${rule.id} does not settle:\n${text}`);
}

/** `«old¦new»` marks each change. Without a mark, the source must be left alone. */
export function expectRewrite(rule, marked, settings) {
  const side = (replacement) => marked.replace(/«([^¦»]*)¦([^»]*)»/g, replacement);
  expect(rewritten(rule, side('$1'), settings)).toBe(side('$2'));
}
