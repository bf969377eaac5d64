import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { checkRecord } from '../../src/engine/check-record.ts';
import { RiskModel } from '../../src/models/gdsan/model.ts';
import { PAPER_COLUMNS } from '../../src/models/gdsan/paper.ts';
import { readLabels } from '../../src/training/gdsan/labels.ts';
import { solassay } from '../cli/run.ts';
import { folderWith } from '../project/folder.ts';

const [CALL, STORE] = ['5f5f5f5f5f335af150', '60015f55'];

/** Both kinds have the same opcodes, so from bytecode only their order tells them apart. */
function record(family, fields = {}) {
  const isFlawed = family % 2 === 1;
  const steps = ['owed[msg.sender] = 0;', '(bool ok,) = msg.sender.call{value: amount}(""); require(ok);'];
  const filler = Math.floor(family / 2) % 5;
  const text = `pragma solidity 0.8.28; contract C { mapping(address => uint) owed; event E();
    function take() external { ${'emit E(); '.repeat(filler)} uint amount = owed[msg.sender];
      ${(isFlawed ? steps.toReversed() : steps).join(' ')} } }`;
  return {
    family,
    dataset: 'pairs',
    sources: { 'C.sol': text },
    runtime: `${'5f5fa0'.repeat(filler)}${isFlawed ? CALL + STORE : STORE + CALL}00`,
    labelled_by: 'people',
    labels: [
      { class: 'reentrancy', present: isFlawed },
      { class: 'signature', present: true },
    ],
    ...fields,
  };
}

const lines = (count, fields = {}, first = 0) =>
  Array.from({ length: count }, (_, at) => JSON.stringify(record(first + at, fields)));

describe('on records', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'gdsan-'));
  const run = (verb, out, ...flags) =>
    solassay([verb, 'gdsan', 'records.jsonl', '--out', out, '--cache', 'cache', '--threads', '1', ...flags], cwd);
  const read = (path) => readFileSync(join(cwd, path));
  beforeAll(() => {
    writeFileSync(
      join(cwd, 'records.jsonl'),
      [...lines(200), ...lines(20, { labelled_by: 'tool-vote' }, 200)].join('\n'),
    );
    const { status, stderr } = run('train', 'one', '--epochs', '60');
    expect(status, stderr).toBe(0);
  });
  afterAll(() => rmSync(cwd, { recursive: true }));

  test('learns from source and from the order of opcodes, and leaves out a class without negatives', () => {
    const riskWeights = join(cwd, 'one', 'gdsan.weights');
    for (const mask of [{ sources: {} }, { runtime: undefined }]) {
      const [sound, flawed] = [2, 3].map(
        (family) => checkRecord({ ...record(family), ...mask }, { riskWeights }).contracts[0].risk,
      );
      expect(Object.keys(flawed.classes)).toEqual(['reentrancy']);
      expect([sound.score > 0.5, flawed.score > 0.5]).toEqual([false, true]);
    }
  });

  test('gives the same weights again, from the cache', () => {
    expect(run('train', 'two', '--epochs', '60').status).toBe(0);
    expect(read('two/gdsan.weights').equals(read('one/gdsan.weights'))).toBe(true);
  });

  test('the study scores out of fold, and draws its pictures', () => {
    const { status, stdout, stderr } = run(
      'evaluate',
      'study',
      '--folds',
      '2',
      '--epochs',
      '60',
      '--checked',
      '0',
      '--configuration',
      'shipped',
    );
    expect(status, stderr).toBe(0);
    expect(stdout).toContain('200 contracts with source and bytecode, in 200 families');
    expect(stdout).toMatch(/The score, both +\| 1\.000 \(1\.000 to 1\.000\)/);
    expect(stdout).toMatch(/Majority class, all 200 records +\| 0\.500/);
    expect(read('study/gdsan-pairs-confusion.svg').toString()).toContain('>100<');
  });
});

test('weights refuse other features', () => {
  expect(() => RiskModel.load('old.weights', { features: ['renamed'] })).toThrow(
    'other features: number 1 is "renamed" there and "entry points" here',
  );
});

describe("the paper's configuration, on a CSV file", () => {
  const cells = (row) =>
    PAPER_COLUMNS.map((name, at) =>
      name === 'require' ? (row % 3 ? 1 : 9) + row / 100 : at > 60 ? '' : (row * at) % 7,
    );
  const csv = (rows) => [['hash', ...PAPER_COLUMNS, 'label'], ...rows].map((row) => row.join()).join('\r\n');
  const rows = Array.from({ length: 150 }, (_, row) => [`"a,${row}"`, ...cells(row), row % 3 ? 0 : 1]);

  test('trains, and its weights score a contract', () => {
    const cwd = folderWith({ 'data.csv': `\ufeff${csv(rows)}` });
    expect(solassay(['train', 'gdsan', 'data.csv', '--out', '.'], cwd).status).toBe(0);
    const { risk } = checkRecord(record(1), { riskWeights: join(cwd, 'gdsan.weights') }).contracts[0];
    expect(risk).toEqual({ score: expect.any(Number), classes: {}, inputs: ['source', 'bytecode'] });
    expect(JSON.parse(readFileSync(join(cwd, 'gdsan.json'), 'utf8')).scores.validation.validationLoss).toBeLessThan(
      0.5,
    );
  });

  test('is studied beside the baselines and the figures of the paper', () => {
    const cwd = folderWith({ 'data.csv': csv(rows) });
    const { stdout, stderr } = solassay(
      ['evaluate', 'gdsan', 'data.csv', '--out', 'out', '--folds', '2', '--epochs', '3'],
      cwd,
    );
    expect(stdout, stderr).toMatch(
      /GD-SAN, in the paper +\| +0\.962[\s\S]*LSTM[\s\S]*RNN[\s\S]*CNN[\s\S]*Boosted trees +\| (1\.0|0\.9)[\s\S]*Majority class +\| 0\.667/,
    );
    expect(readdirSync(join(cwd, 'out'))).toEqual(
      expect.arrayContaining(['gdsan-paper-roc.svg', 'gdsan-paper-confusion.svg']),
    );
  });

  test.each(['train', 'evaluate'])('%s refuses the shipped configuration', (verb) => {
    const cwd = folderWith({ 'data.csv': csv(rows) });
    const { status, stderr } = solassay([verb, 'gdsan', 'data.csv', '--out', 'out', '--configuration', 'shipped'], cwd);
    expect([status, stderr]).toEqual([2, expect.stringContaining("only the columns of the paper's configuration")]);
  });

  test.each([
    [csv(rows).replace('bytecode_len', 'size'), 'data.csv: it lacks the column "bytecode_len"'],
    [csv([rows[0].with(1, 'x')]), 'data.csv: line 2: "ast_len_nodes" is not a number'],
  ])('refuses a bad file: %#', (text, message) => {
    const { status, stderr } = solassay(
      ['train', 'gdsan', 'data.csv', '--out', 'out'],
      folderWith({ 'data.csv': text }),
    );
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});

test.each([
  [lines(1, { labels: [{ class: 'typo', present: true }] }), 'records.jsonl:1: "labels.0.class"'],
  [lines(10), 'too few labels'],
])('refuses bad or too little data: %#', (records, message) => {
  const folder = folderWith({ 'records.jsonl': records.join('\n') });
  const { status, stderr } = solassay(['train', 'gdsan', 'records.jsonl', '--out', 'out', '--threads', '1'], folder);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(existsSync(join(folder, 'out', 'gdsan.weights'))).toBe(false);
});

test('one flaw makes a class present, and a cleared function says nothing of the contract', () => {
  const labels = [
    { class: 'reentrancy', present: true },
    { class: 'reentrancy', present: false },
    { class: 'arithmetic', present: false, function: 'mint' },
    { class: 'tx-origin', present: false, function: null },
  ];
  expect(readLabels({ labels, labelled_by: 'people' }, 'here').verdicts).toEqual({
    reentrancy: true,
    'tx-origin': false,
  });
});
