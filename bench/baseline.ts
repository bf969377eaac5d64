// Counts the old findings that a baseline lets back and the new ones that it hides, after an edit and a formatter.
//   baseline.ts RECORDS.jsonl forge|prettier [COUNT]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { CheckResult } from '../src/core/result.ts';
import { SourceFile } from '../src/core/source-file.ts';
import { checkWithSources } from '../src/engine/check.ts';
import { membersAt } from '../src/syntax/heads.ts';
import { parse } from '../src/syntax/parse.ts';

const WIDTH = 70;
const COPY = 'copied_';
const FORGE_SETTINGS = `[fmt]
line_length = ${WIDTH}
tab_width = 2
quote_style = "single"
int_types = "long"
number_underscore = "thousands"
single_line_statement_blocks = "multi"
wrap_comments = true
bracket_spacing = true
`;

const [recordsFile = '', formatter, count = 'Infinity'] = process.argv.slice(2);
const cwd = mkdtempSync(join(tmpdir(), 'solassay-bench-'));

/** Empty if the formatter cannot read the text. */
async function reformat(input: string): Promise<string> {
  if (formatter === 'forge') {
    const forge = resolve('node_modules/@foundry-rs/forge/bin.mjs');
    const run = spawnSync(process.execPath, [forge, 'fmt', '--raw', '-'], { cwd, input, encoding: 'utf8' });
    return run.status === 0 ? run.stdout : '';
  }
  const { format } = await import('prettier');
  const options = { parser: 'slang', plugins: ['prettier-plugin-solidity'], printWidth: WIDTH, singleQuote: true };
  return format(input, options).catch(() => '');
}

function checked(text: string, baseline?: string) {
  writeFileSync(join(cwd, 'A.sol'), text);
  return checkWithSources('A.sol', { cwd, baseline, models: false });
}

/** Inserts lines, and a renamed copy of the first entry point that has a finding. */
function edited(file: SourceFile, { findings }: CheckResult): string {
  const unit = parse(file);
  const flawed = findings
    .map((finding) => (finding.pc === undefined ? membersAt(unit, file.offset(finding)).at(-1) : undefined))
    .filter((member) => member?.kind === 'FunctionDefinition')
    .find(({ form, body, visibility }) => form === 'function' && body && /public|external/.test(visibility ?? ''));
  const { start = 0, nameStart = 0, end = 0 } = flawed ?? {};
  const copy = flawed ? `${file.text.slice(start, nameStart)}${COPY}${file.text.slice(nameStart, end)}\n\n` : '';
  const text = file.text.slice(0, start) + copy + file.text.slice(start);
  return `// one\n// two\n\n${text.replace(/;\n/g, (lineEnd, at) => (at % 5 ? lineEnd : ';\n\n// inserted\n'))}`;
}

const counts = { contracts: 0, unformatted: 0, old: 0, back: 0, new: 0, hidden: 0 };
try {
  writeFileSync(join(cwd, 'foundry.toml'), FORGE_SETTINGS);
  for (const line of readFileSync(recordsFile, 'utf8').split('\n').filter(Boolean).slice(0, Number(count))) {
    const { id, sources }: { id: string; sources: Record<string, string> } = JSON.parse(line);
    const [text, second] = Object.values(sources);
    if (text === undefined || second !== undefined) continue;
    const before = checked(text);
    if (before.result.status !== 'ok' || before.result.findings.length === 0) continue;
    writeFileSync(join(cwd, 'baseline.json'), before.baseline());
    const file = new SourceFile('A.sol', await reformat(edited(new SourceFile('A.sol', text), before.result)));
    const all = checked(file.text).result;
    if (all.status !== 'ok') {
      counts.unformatted++;
      continue;
    }
    const unit = parse(file);
    const copy = unit.members
      .flatMap((member) => (member.kind === 'ContractDefinition' ? member.members : []))
      .find((member) => 'name' in member && member.name.startsWith(COPY));
    const isInCopy = ({ line = 0 }: { line?: number }) =>
      copy !== undefined && line >= file.position(copy.start).line && line <= file.position(copy.end).line;
    const isNew = (finding: CheckResult['findings'][number]) => [finding, ...finding.trace.slice(0, 1)].some(isInCopy);
    const shown = checked(file.text, 'baseline.json').result.findings;
    const back = shown.filter((finding) => !isNew(finding));
    const fresh = all.findings.filter(isInCopy);
    const hidden = fresh.filter(({ fingerprint }) => !shown.some((finding) => finding.fingerprint === fingerprint));
    for (const [fault, findings] of Object.entries({ back, hidden }))
      for (const { rule, message } of findings) console.error(`${id}: ${fault}: ${rule}: ${message}`);
    counts.contracts++;
    counts.old += before.result.findings.length;
    counts.back += back.length;
    counts.new += fresh.length;
    counts.hidden += hidden.length;
  }
  console.table(counts);
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
