import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { STRUCTURE_FEATURES } from '../../src/analysis/features.ts';
import { opcodeFeatures } from '../../src/bytecode/features.ts';
import { decodeBytecode } from '../../src/bytecode/hex.ts';
import { MAX_STEPS, RiskModel } from '../../src/models/gdsan/model.ts';
import { readLabels } from '../../src/training/gdsan/labels.ts';
import { partOf } from '../../src/training/split.ts';
import { solassay } from '../cli/run.ts';
import { folderWith } from '../project/folder.ts';

const CALL = '5bf1';
const STORE = '5b55';

/** Both kinds have the same opcodes, so from bytecode only their order tells them apart. */
function runtime(isFlawed, filler) {
  return `${'5b01'.repeat(filler)}${isFlawed ? CALL + STORE : STORE + CALL}00`;
}

function record(family, fields = {}) {
  const isFlawed = family % 2 === 1;
  const steps = ['owed[msg.sender] = 0;', '(bool ok,) = msg.sender.call{value: amount}(""); require(ok);'];
  const filler = Math.floor(family / 2) % 5;
  const text = `pragma solidity 0.8.28; contract C { mapping(address => uint) owed;
    ${Array.from({ length: filler }, (_, n) => `uint v${n};`).join(' ')}
    function take() external { uint amount = owed[msg.sender]; ${(isFlawed ? steps.toReversed() : steps).join(' ')} } }`;
  const labels = [
    { class: 'reentrancy', present: isFlawed },
    { class: 'signature', present: true },
  ];
  return JSON.stringify({
    family,
    sources: { 'C.sol': text },
    runtime: runtime(isFlawed, filler),
    labelled_by: 'people',
    labels,
    ...fields,
  });
}

const families = (count, first = 0) => Array.from({ length: count }, (_, index) => first + index);
const train = (out, ...flags) => ['train', 'gdsan', 'records.jsonl', '--out', out, ...flags];

describe('train gdsan', () => {
  const unlabelled = { labels: null, labelled_by: null, runtime: null, sources: { 'E.sol': 'contract E { uint a; }' } };
  const otherClassOnly = { labels: [{ class: 'signature', present: true }], sources: {}, runtime: '3300' };
  const records = [
    ...families(400).map((family) => record(family)),
    ...families(40, 400).map((family) => record(family, { labelled_by: 'tool-vote' })),
    ...families(40, 440).flatMap((family) => [record(family, unlabelled), record(family, unlabelled)]),
    ...families(20, 520).map((family) => record(family, { ...otherClassOnly, solc: '0.8.28' })),
    ...families(20, 540).map((family) => record(family, { ...otherClassOnly, solc: '0.4.26' })),
    ...families(40, 480).map((family) => record(family, { labels: null, labelled_by: null })),
  ];
  const cwd = mkdtempSync(join(tmpdir(), 'gdsan-'));
  const flags = ['--epochs', '40', '--presumed-share', '1'];
  const read = (path) => readFileSync(join(cwd, path));
  let run: ReturnType<typeof solassay>;
  beforeAll(() => {
    writeFileSync(join(cwd, 'records.jsonl'), records.join('\n'));
    run = solassay(train('one', ...flags, '--threads', '1'), cwd);
  });
  afterAll(() => rmSync(cwd, { recursive: true }));
  const load = (features) => RiskModel.load(features, join(cwd, 'one', 'gdsan.weights'));

  test('learns from source, from the order of opcodes and from both', () => {
    expect(run.status, run.stderr).toBe(0);
    expect(run.stdout).toMatch(/source +bytecode +both +majority +size\nreentrancy +\d+\/\d+( +1\.000){9} +0\.500/);
  });

  test('scores only what people labelled, and leaves out a class without negatives', () => {
    const { data } = JSON.parse(read('one/gdsan.json').toString());
    const inPart = (part, numbers) => numbers.filter((family) => partOf(family, 42) === part).length;
    expect(data.classes).toEqual(['reentrancy']);
    expect(data.parts).toEqual({
      // One unlabelled record a family, and none that is a labelled one's twin; and the recent bytecode.
      train: {
        people: inPart('train', families(400)),
        'tool-vote': inPart('train', families(40, 400)),
        nobody: inPart('train', [...families(40, 440), ...families(20, 520)]),
      },
      validation: { people: inPart('validation', families(400)) },
      test: { people: inPart('test', families(400)) },
    });
  });

  test('gives the same weights on other threads', () => {
    solassay(train('two', ...flags, '--threads', '2'), cwd);
    expect(read('two/gdsan.weights').equals(read('one/gdsan.weights'))).toBe(true);
  });

  test('saves weights that answer as they were scored', () => {
    const model = load(STRUCTURE_FEATURES);
    const assess = (isFlawed) =>
      model.assess({ opcodes: opcodeFeatures(decodeBytecode(runtime(isFlawed, 2)), MAX_STEPS) });
    expect(assess(true)).toMatchObject({ inputs: ['bytecode'], score: assess(true).classes.reentrancy });
    expect(assess(true).score).toBeGreaterThan(0.5);
    expect(assess(false).score).toBeLessThan(0.5);
  });

  test('saves weights that refuse other features', () => {
    expect(() => load(STRUCTURE_FEATURES.with(1, 'renamed'))).toThrow(
      `other structure features: number 2 is "${STRUCTURE_FEATURES[1]}" there and "renamed" here`,
    );
    expect(() => load([...STRUCTURE_FEATURES, 'added'])).toThrow('is absent there and "added" here');
  });

  test.each([
    [[record(1, { labels: [{ class: 'typo', present: true }] })], 'records.jsonl:1: "labels.0.class"'],
    [[record(1, { labelled_by: null })], 'records.jsonl:1: "labels" and "labelled_by" go together'],
    [families(10).map((family) => record(family)), 'too few labels'],
    [families(100).map((family) => record(family, { runtime: null })), 'no training record has bytecode'],
  ])('refuses bad or too little data: %#', (lines, message) => {
    const folder = folderWith({ 'records.jsonl': lines.join('\n') });
    const { status, stderr } = solassay(train('out'), folder);
    expect(stderr).toContain(message);
    expect(status).toBe(2);
    expect(existsSync(join(folder, 'out', 'gdsan.weights'))).toBe(false);
  });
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
