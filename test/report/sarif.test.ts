import { readFileSync } from 'node:fs';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { checkWithSources } from '../../src/engine/check.ts';
import { formatSarif } from '../../src/report/sarif.ts';
import { fullRun } from './run.ts';

const SCHEMA = 'node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json';
const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(
  JSON.parse(readFileSync(SCHEMA, 'utf8')),
);
const faultsOf = (log) => (validate(log) ? [] : validate.errors);

function sarifOf(run, options?) {
  const log = JSON.parse(formatSarif(run, options));
  expect(faultsOf(log)).toEqual([]);
  return log.runs[0];
}

const plain = fullRun();

test('the schema rejects a wrong log', () => {
  expect(faultsOf(JSON.parse(formatSarif(plain).replace('"startLine"', '"line"')))).not.toEqual([]);
});

test('every rule and result has what GitHub requires', () => {
  const findings = plain.rules.map(({ id, severity }) => ({ ...plain.result.findings[2], rule: id, severity }));
  const { tool, results } = sarifOf({
    ...plain,
    result: { ...plain.result, findings: [...findings, ...plain.result.findings] },
  });
  expect(tool.driver.rules).toHaveLength(plain.rules.length);
  for (const { shortDescription, fullDescription, help, properties } of tool.driver.rules) {
    for (const { text } of [shortDescription, fullDescription]) expect(text).toMatch(/^.{1,1024}$/s);
    expect(help.text).toMatch(/Remedy: \S[\s\S]*solassay-disable-next-line/);
    expect('security-severity' in properties).toBe(properties.tags.includes('security'));
    expect(properties.tags).not.toEqual(expect.arrayContaining(['gas', 'security']));
  }
  for (const { ruleId, ruleIndex, message, locations, partialFingerprints } of results) {
    expect(tool.driver.rules[ruleIndex].id).toBe(ruleId);
    expect(message.text).not.toBe('');
    expect(locations[0].physicalLocation.region.startLine).toBeGreaterThan(0);
    expect(partialFingerprints.primaryLocationLineHash).toMatch(/^\w{32}$/);
  }
});

test('a trace is a code flow that ends at the finding, with paths from the root of the repository', () => {
  const finding = plain.result.findings[2];
  const flow = sarifOf(plain, { folder: 'packages/pool' }).results[2].codeFlows[0].threadFlows[0].locations;
  const places = flow.map(
    ({ location: { physicalLocation: at } }) => `${at.artifactLocation.uri}:${at.region.startLine}`,
  );
  expect(places).toEqual([...finding.trace, finding].map(({ file, line }) => `packages/pool/${file}:${line}`));
});

test('evidence, bytecode, savings and what was left out are shown', () => {
  const { results, invocations } = sarifOf(plain);
  expect(results[0].message.text).toMatch(/Confirmed.*\nstranger: withdraw\(plain\) with 5 wei, after 2 days/);
  expect(results[1].locations[0].physicalLocation.address.absoluteAddress).toBe(412);
  expect(results.map(({ message }) => message.text).join()).toContain('2,100 gas a call');
  expect(invocations[0].executionSuccessful).toBe(false);
  const notes = invocations[0].toolExecutionNotifications.map(({ level, message }) => `${level} ${message.text}`);
  expect(notes.join('\n')).toMatch(/error plain[\s\S]*warning plain[\s\S]*2 by comments[\s\S]*Not tried[\s\S]*refuted/);
});

test("users' text is neither a link nor a placeholder, and any name is a relative URI", () => {
  const [result] = sarifOf(fullRun('/c:[a](1) {0} #é\ud800.sol')).results;
  expect(result.message.text).toContain('\\[a\\](1) {{0}}');
  expect(result.locations[0].physicalLocation.artifactLocation.uri).toMatch(/^c%3A[\w%.]+$/);
});

test('a run that read nothing is valid and unsuccessful', () => {
  expect(sarifOf(checkWithSources('absent', {}))).toMatchObject({
    results: [],
    invocations: [{ executionSuccessful: false }],
  });
});
