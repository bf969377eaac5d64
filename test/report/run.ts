import { checkWithSources } from '../../src/engine/check.ts';

/** The example project's check, with everything added that other kinds of run give. `text` goes wherever users' text can. */
export function fullRun(text = 'plain') {
  const run = checkWithSources('.', { cwd: 'examples/staking' });
  const [first] = run.result.findings;
  const evidence = {
    contract: text,
    harm: text,
    calls: [{ from: 'stranger', call: `withdraw(${text})`, value: '5', note: 'after 2 days' }],
    changes: [{ name: text, before: text, after: '0' }],
  };
  const { file, line, column, endLine, endColumn, ...placeless } = first;
  const findings = [
    {
      ...first,
      file: text,
      message: text,
      trace: [{ file: text, line, message: text }],
      confidence: 'confirmed',
      evidence,
    },
    { ...placeless, trace: [], contract: text, pc: 412, selector: '0x3ccfd60b' },
    ...run.result.findings.map((finding) =>
      finding.severity === 'gas' ? { ...finding, saving: { call: 2100 } } : finding,
    ),
  ];
  const result = {
    ...run.result,
    status: 'partial',
    findings,
    problems: [
      { kind: 'import', message: text, file: text, line: 1 },
      { kind: 'input', message: text },
    ],
    warnings: [{ message: text, file: text }],
    suppressed: { ...run.result.suppressed, comments: 2 },
    contracts: [...run.result.contracts, { name: text, risk: { score: 0.9, classes: {}, reasons: [{ name: text }] } }],
    deep: {
      refuted: [{ ...first, reason: text }],
      assertions: [{ file: text, line: 1, verdict: 'fails', evidence }],
      skipped: [text],
    },
  };
  return { ...run, result };
}
