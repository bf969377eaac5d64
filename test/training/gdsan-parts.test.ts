import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { decodeBytecode } from '../../src/bytecode/hex.ts';
import { Random } from '../../src/core/random.ts';
import { checkRecord } from '../../src/engine/check-record.ts';
import { mainContract, programOf } from '../../src/engine/program.ts';
import { PAPER_COLUMNS, PAPER_SHAPE, paperFeatures } from '../../src/models/gdsan/paper.ts';
import { sigmoid } from '../../src/nn/sigmoid.ts';
import { loadRecordSources } from '../../src/project/record.ts';
import { edited } from '../../src/rules/gas/editing/edits.ts';
import { fitLine } from '../../src/training/gdsan/calibrate.ts';
import { INJECTORS } from '../../src/training/gdsan/flaws.ts';
import { disguise, PREDICATES } from '../../src/training/gdsan/obfuscate.ts';
import { withSmote } from '../../src/training/gdsan/paper-fit.ts';
import { prepareRecords } from '../../src/training/gdsan/prepare.ts';
import { compareOnChain } from '../../src/training/gdsan/same-behaviour.ts';
import { BASELINES, Baseline } from '../../src/training/gdsan/study/baselines.ts';
import { areaWithin, calibrationError } from '../../src/training/gdsan/study/scores.ts';
import { compileRuntime } from '../bytecode/compile.ts';
import { folderWith } from '../project/folder.ts';

const VAULT = `pragma solidity ^0.8.20;
contract Vault {
  address owner = msg.sender;
  mapping(address => uint) owed;
  modifier onlyOwner() { require(msg.sender == owner); _; }
  function setOwner(address next) external onlyOwner { owner = next; }
  function put() external payable { owed[msg.sender] += msg.value; }
  function take(uint amount) external {
    require(owed[msg.sender] >= amount);
    owed[msg.sender] -= amount;
    payable(msg.sender).transfer(amount);
  }
}`;
const classesIn = (record) =>
  checkRecord(record)
    .findings.filter(({ severity }) => severity !== 'gas')
    .map((finding) => finding.class);

test.each(Object.entries(INJECTORS))('injects %s, which only the flawed twin has', (name, inject) => {
  const sources = loadRecordSources({ sources: { 'a.sol': VAULT } });
  const [{ sound, flawed }] = inject(mainContract(programOf(sources), 'Vault'));
  const texts = [sound, flawed].map((edits) => edited(sources.units[0], { start: 0, end: VAULT.length }, edits));
  expect(compileRuntime('solc', texts[1]).Vault.object).not.toBe('');
  expect(texts.map((text) => classesIn({ sources: { 'a.sol': text } }).includes(name))).toEqual([false, true]);
});

test('prepares one record a family, some with a twin, and compiles as many as asked', async () => {
  const records = Array.from({ length: 12 }, (_, at) =>
    JSON.stringify({ family: at >> 1, solc: '0.8.20', sources: { 'a.sol': VAULT } }),
  );
  const folder = folderWith({ 'in.jsonl': records.join('\n') });
  const out = join(folder, 'out.jsonl');
  await prepareRecords([join(folder, 'in.jsonl')], { out, seed: 1, share: 1, compile: 2, longPairs: 0, log() {} });
  const written = readFileSync(out, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const twins = written.filter(({ labelled_by }) => labelled_by === 'injection');
  expect(written.length - twins.length).toBe(6);
  expect(twins.map(({ pair }) => written.filter((other) => other.pair === pair).length)).toEqual(twins.map(() => 2));
  expect(new Set(twins.map(({ labels }) => labels[0].class)).size).toBe(twins.length);
  expect(twins.length).toBeGreaterThan(1);
  expect(written.filter(({ runtime, compiled }) => runtime && compiled)).toHaveLength(2);
});

test('a bad record leaves the earlier training records alone, and an output that cannot be written is refused first', async () => {
  const folder = folderWith({ 'in.jsonl': '{', 'out.jsonl': 'earlier' });
  const prepare = (out) => prepareRecords([join(folder, 'in.jsonl')], { out: join(folder, out), log() {} });
  await expect(prepare('out.jsonl')).rejects.toThrow('in.jsonl:1: not valid JSON');
  expect(readFileSync(join(folder, 'out.jsonl'), 'utf8')).toBe('earlier');
  await expect(prepare('absent/out.jsonl')).rejects.toThrow('cannot write');
});

describe('obfuscation', () => {
  const bytes = decodeBytecode(compileRuntime('solc', VAULT).Vault.object);

  test.each(PREDICATES)('with %s tests keeps behaviour on the EVM', async (predicate) => {
    const disguised = disguise(bytes, 'seed', predicate);
    expect(disguised.length).toBeGreaterThan(1.5 * bytes.length);
    const { succeeded, differences } = await compareOnChain(bytes, disguised);
    expect([succeeded > 3, differences]).toEqual([true, 0]);
  });

  test('the comparison sees a change', async () => {
    const { object } = compileRuntime('solc', VAULT.replace('owner = next', 'owner = msg.sender')).Vault;
    expect((await compareOnChain(bytes, decodeBytecode(object))).differences).toBeGreaterThan(0);
  });

  test.each(['constant', 'opaque', 'unseen'])('with %s tests changes no score', (predicate) => {
    const [plain, disguised] = [bytes, disguise(bytes, 'seed', predicate)].map((code) =>
      checkRecord({ runtime: Buffer.from(code).toString('hex') }),
    );
    expect(disguised.contracts[0].risk.classes).toEqual(plain.contracts[0].risk.classes);
  });
});

test("the paper's 56 and 138 columns follow the data set's definitions", () => {
  const { units } = loadRecordSources({
    sources: { 'a.sol': 'pragma solidity ^0.4.24; // Will not, willing\ncontract A {}' },
  });
  const values = paperFeatures(units, decodeBytecode('6000 6000 20 0c 55'));
  const column = (name) => values[PAPER_COLUMNS.indexOf(name)];
  expect([PAPER_SHAPE.statics, new Set(PAPER_COLUMNS).size, values.length]).toEqual([56, 194, 194]);
  expect(
    ['ast_len_nodes', 'will', 'not', 'bytecode_len', 'bytecode_character_0', 'Opcode weight SHA3'].map(column),
  ).toEqual([2, 1, 1, 14, 8, 0]);
  expect(column('Opcode weight PUSH1')).toBeCloseTo(2 / 3);
});

test('SMOTE balances the kinds with rows near the rarer one', () => {
  const rows = Array.from({ length: 40 }, (_, at) => ({
    scores: Float32Array.of(at < 10 ? 100 + at : at),
    row: { positive: at < 10 },
  }));
  const made = withSmote(rows, new Random(1)).slice(40);
  expect(made).toHaveLength(20);
  expect(
    made.every(({ scores: [score], row }) => row.positive && score > 99.5 && score < 109.5 && !Number.isInteger(score)),
  ).toBe(true);
});

test.each(BASELINES)('the %s has the gradients that finite differences give', (name) => {
  const random = new Random(2);
  const network = new Baseline(name, 6);
  const { parameters } = network;
  parameters.initialize(random);
  const noise = (length) => Float32Array.from({ length }, () => random.next() - 0.5);
  const [batch, start, direction] = [[noise(6), noise(6)], parameters.values.slice(), noise(parameters.values.length)];
  network.forward(batch).backward(parameters.arena.copy([1, 1]));
  const sumAt = (step) => {
    parameters.assign(start.map((value, at) => value + step * direction[at]));
    return network.forward(batch).output.reduce((sum, logit) => sum + logit);
  };
  const analytic = parameters.gradients.reduce((sum, gradient, at) => sum + gradient * direction[at], 0);
  expect((sumAt(1e-4) - sumAt(-1e-4)) / 2e-4 / analytic).toBeCloseTo(1, 1);
});

test('calibration recovers the line behind overconfident scores', () => {
  const random = new Random(3);
  const points = Array.from({ length: 20_000 }, () => 12 * random.next() - 6).map((logit) => ({
    logit,
    positive: random.next() < sigmoid(logit / 2 - 1),
  }));
  const { slope, intercept } = fitLine(points);
  const errorOf = (line) =>
    calibrationError(points.map(({ logit, positive }) => ({ positive, score: sigmoid(line(logit)) })));
  expect([slope, intercept]).toEqual([expect.closeTo(0.5, 1), expect.closeTo(-1, 1)]);
  expect([errorOf((logit) => logit) > 0.1, errorOf((logit) => slope * logit + intercept) < 0.02]).toEqual([true, true]);
});

test('a score that only tells groups apart earns nothing within them', () => {
  const predictions = [0, 1].flatMap((group) =>
    [0, 1, 2].map((at) => ({ group, score: group, positive: at <= group })),
  );
  expect(areaWithin(predictions)).toBe(0.5);
});
