import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { folderWith } from '../project/folder.ts';
import { flawed } from '../triage/support.ts';

const actionText = readFileSync('action.yml', 'utf8');
const action = parse(actionText);
const hasActionlint = spawnSync('actionlint', ['-version']).status === 0;

/** Runs the action's scripts as a runner does. */
function runAction(cwd, given) {
  const [output, summary] = [join(cwd, 'output'), join(cwd, 'summary')];
  const outputs = () =>
    Object.fromEntries(
      readFileSync(output, 'utf8')
        .trim()
        .split('\n')
        .map((line) => line.split('=')),
    );
  const evaluate = (text) => {
    const [, scope, name] = /(inputs|outputs)\.([\w-]+)/.exec(text);
    return scope === 'inputs' ? (given[name] ?? action.inputs[name].default) : outputs()[name];
  };
  const runner = {
    PATH: process.env.PATH,
    RUNNER_TEMP: cwd,
    GITHUB_ACTION_PATH: resolve('.'),
    GITHUB_OUTPUT: output,
    GITHUB_STEP_SUMMARY: summary,
    GITHUB_SERVER_URL: 'https://git.example',
    GITHUB_REPOSITORY: 'a/b',
    GITHUB_SHA: 'c0de',
  };
  const statuses = action.runs.steps
    .filter(({ run }) => run)
    .map(({ run, env = {} }) => {
      const own = Object.fromEntries(Object.entries(env).map(([name, text]) => [name, evaluate(text)]));
      return spawnSync('bash', ['--norc', '-eo', 'pipefail', '-c', run], { cwd, env: { ...runner, ...own } }).status;
    });
  return { statuses, outputs: outputs(), summary };
}

test('the action writes its reports, and only then fails', () => {
  const { statuses, outputs, summary } = runAction(folderWith({ 'my src/A.sol': flawed() }), { target: 'my src' });
  expect(statuses).toEqual([0, 1]);
  expect(JSON.parse(readFileSync(outputs.sarif, 'utf8')).runs[0].results).not.toEqual([]);
  expect(readFileSync(summary, 'utf8')).toContain('https://git.example/a/b/blob/c0de/my%20src/A.sol#L3');
});

test('its inputs reach the command, and never the shell', () => {
  const cwd = folderWith({ 'A.sol': flawed(), 'B.sol': 'contract {' });
  expect(runAction(cwd, { 'fail-on': 'none', args: '--no-models\n--exclude B*' }).statuses).toEqual([0, 0]);
  expect(runAction(cwd, { target: '$(touch ran)', args: '--wrong' }).statuses).toEqual([0, 2]);
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test.runIf(hasActionlint)("actionlint accepts the action, its steps and the manual's workflow", () => {
  const [, example] = /```yaml\n(name:[\s\S]*?)```/.exec(readFileSync('docs/ci.md', 'utf8'));
  // actionlint reads only an action's metadata, so the steps are also given to it as a workflow.
  const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: 'string' }]));
  const steps = {
    on: { workflow_call: { inputs } },
    jobs: { steps: { 'runs-on': 'ubuntu-latest', steps: action.runs.steps } },
  };
  const lint = (workflow) => {
    const cwd = folderWith({
      '.git/HEAD': '',
      'action.yml': actionText,
      '.github/workflows/example.yml': workflow.replace(/OWNER\/solassay@\S+/, './'),
      '.github/workflows/steps.yml': stringify(steps),
    });
    return spawnSync('actionlint', ['-no-color'], { cwd, encoding: 'utf8' });
  };
  expect(lint(example)).toMatchObject({ status: 0, stdout: '' });
  expect(lint(example.replace('upload-sarif:', 'upload:')).stdout).toContain('input "upload" is not defined');
});

test("the pre-commit hook's command fails on a flaw", () => {
  const [{ entry, files }] = parse(readFileSync('.pre-commit-hooks.yaml', 'utf8'));
  expect(['src/A.sol', 'solassay.toml', 'README.md'].map((name) => new RegExp(files).test(name))).toEqual([
    true,
    true,
    false,
  ]);
  const [script, ...args] = entry.split(' ');
  expect(spawnSync(resolve(script), args, { cwd: folderWith({ 'A.sol': flawed() }) }).status).toBe(1);
});
