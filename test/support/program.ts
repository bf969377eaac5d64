import { expect } from 'vitest';
import { Program } from '../../src/analysis/program.ts';
import { loadRecordSources } from '../../src/project/record.ts';
import { toFindings } from '../../src/rules/findings.ts';
import { runRules } from '../../src/rules/run.ts';
import { createSemantics } from '../../src/semantics/semantics.ts';

/** Source without a pragma is taken to be for the newest compiler. */
export function programOf(source) {
  const text = /pragma solidity/.test(source) ? source : `${source}\npragma solidity ^0.8.28;`;
  const sources = loadRecordSources({ sources: { 'Test.sol': text } });
  expect(sources.problems.filter((problem) => problem.kind !== 'import')).toEqual([]);
  return new Program(createSemantics({ ...sources, isOwn: true }));
}

export function findingsOf(rule, source) {
  const program = programOf(source);
  const findings = toFindings(runRules(program, [rule]));
  expect([...program.semantics.problems, ...program.problems]).toEqual([]);
  return findings;
}

/** The rule reports exactly the lines marked `// finding`, with the severity if one follows, as in `// finding low`. */
export function expectFindings(rule, source) {
  const marks = source.split('\n').flatMap((text, at) => {
    const mark = /\/\/ finding(?: (high|medium|low|gas|info))?/.exec(text);
    return mark ? [{ line: at + 1, ...(mark[1] && { severity: mark[1] }) }] : [];
  });
  const findings = findingsOf(rule, source).sort((first, second) => first.line - second.line);
  expect(findings.map(({ line, severity, message }) => ({ line, severity, message }))).toMatchObject(marks);
}
