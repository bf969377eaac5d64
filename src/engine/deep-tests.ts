import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import type { FoundryTest } from '../confirm/foundry/test.ts';
import { describeError } from '../core/errors.ts';
import type { CheckResult, Problem } from '../core/result.ts';
import { withProblems } from './results.ts';

/** Writes the test of each confirmed finding, and notes its path. A file that is there is never replaced: it may have been edited. */
export function writeTests(
  result: CheckResult,
  tests: ReadonlyMap<string, FoundryTest>,
  { emitTests: folder, cwd = '.' }: { emitTests?: string; cwd?: string },
): CheckResult {
  if (folder === undefined || !result.deep) return result;
  const problems: Problem[] = [];
  const skipped = [...result.deep.skipped];
  const findings = result.findings.map((finding) => {
    const test = tests.get(finding.fingerprint);
    if (!test || !finding.evidence) return finding;
    const shown = join(folder, test.file).replaceAll(sep, '/');
    const path = resolve(cwd, shown);
    try {
      mkdirSync(resolve(cwd, folder), { recursive: true });
      if (!existsSync(path)) writeFileSync(path, test.text, { flag: 'wx' });
      else if (readFileSync(path, 'utf8').replaceAll('\r\n', '\n') !== test.text)
        skipped.push(`${shown} holds another test, and was left as it is.`);
      return { ...finding, evidence: { ...finding.evidence, test: shown } };
    } catch (error) {
      problems.push({ kind: 'input', message: `cannot write ${shown}: ${describeError(error)}` });
      return finding;
    }
  });
  return withProblems({ ...result, findings, deep: { ...result.deep, skipped } }, problems);
}
