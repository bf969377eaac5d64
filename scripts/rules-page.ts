import { readFileSync, writeFileSync } from 'node:fs';
import { code, table } from '../src/report/markdown-text.ts';
import { byClass, tagsOf } from '../src/report/rule-page.ts';
import { ALL_RULES } from '../src/rules/index.ts';
import coverage from '../test/rules/language/peer-detectors.json' with { type: 'json' };

const PAGE = new URL('../docs/rules.md', import.meta.url);

const standIns = (id: string) => ALL_RULES.filter(({ replaces }) => replaces.includes(id));

const classes = byClass(ALL_RULES).flatMap(([name, rules]) => [
  `## ${name}`,
  table(
    ['Rule', 'Severity', 'Finds', 'Tags'],
    rules.map((rule) => [code(rule.id), rule.severity, rule.title, tagsOf(rule).join(', ')]),
  ),
]);

const peerIds = coverage.peers.map(({ tool, detectors }) => detectors.map((detector) => `${tool}:${detector}`));
const totals = table(
  ['Analyzer', 'Detectors compared', 'Count', 'With a rule here'],
  coverage.peers.map(({ name, scope }, at) => {
    const ids = peerIds[at] ?? [];
    return [name, scope, `${ids.length}`, `${ids.filter((id) => standIns(id).length > 0).length}`];
  }),
);
const counterparts = table(
  ['Rule', ...coverage.peers.map(({ tool }) => tool)],
  ALL_RULES.flatMap(({ id, replaces }) => {
    const cells = coverage.peers.map(({ tool, detectors }) =>
      detectors.filter((detector) => replaces.includes(`${tool}:${detector}`)).join(', '),
    );
    return cells.some(Boolean) ? [[code(id), ...cells]] : [];
  }),
);

const page = `${[
  '<!-- Written by `npm run docs:rules` from the rules in src/rules. -->\n# Rules',
  `\`solassay rules\` lists the ${ALL_RULES.length} rules. \`solassay rules ID\` prints one with its explanation, remedy and examples, and also takes another analyzer's id, such as \`slither:reentrancy-eth\`.`,
  'The severity below is the highest that a rule gives. A finding is rated by who can trigger the flaw and what is at stake, and those rated `info` are shown only with `--info`. OWASP tags follow the Smart Contract Top 10 of 2026.',
  ...classes,
  '## Other analyzers',
  "A rule stands in for a detector when it looks for the same flaw. The match is by purpose, not by running the other analyzer's tests, and a rule stays quiet on instances that it finds harmless.",
  totals,
  counterparts,
  'These are left out on purpose:',
  table(
    ['Detector', 'Reason'],
    Object.entries(coverage.omitted).map(([id, reason]) => [code(id), reason]),
  ),
].join('\n\n')}\n`;

if (!process.argv.includes('--check')) writeFileSync(PAGE, page);
else if (readFileSync(PAGE, 'utf8') !== page) {
  console.error('docs/rules.md is out of date: run `npm run docs:rules`');
  process.exitCode = 1;
}
