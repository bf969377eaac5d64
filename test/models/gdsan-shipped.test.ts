import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { decodeBytecode } from '../../src/bytecode/hex.ts';
import { checkBytecode } from '../../src/engine/bytecode.ts';
import { checkRecord } from '../../src/engine/check-record.ts';
import { bytecodeStream } from '../../src/engine/risk-streams.ts';
import { attribute, emptied } from '../../src/models/gdsan/attribution.ts';
import { SOURCE_COLUMNS } from '../../src/models/gdsan/columns.ts';
import { riskModelAt } from '../../src/models/gdsan/load.ts';
import { compileRuntime } from '../bytecode/compile.ts';
import { solassay } from '../cli/run.ts';
import { folderWith } from '../project/folder.ts';

const bank = (payment) => `pragma solidity ^0.8.20;
contract Bank {
  mapping(address => uint) public owed;
  function put() public payable { owed[msg.sender] += msg.value; }
  function take() public { uint amount = owed[msg.sender];
    ${payment}
  }
}`;
const CALL = '(bool ok,) = msg.sender.call{value: amount}("");';
const CLEAR = 'owed[msg.sender] = 0;';
const TEXTS = {
  sound: bank(`${CLEAR} ${CALL} require(ok);`),
  reentrancy: bank(`${CALL} require(ok);\n${CLEAR}`),
  'unchecked-call': bank(`${CLEAR} ${CALL}`),
};
const RECORDS = Object.fromEntries(
  Object.entries(TEXTS).map(([name, text]) => [
    name,
    { sources: { 'Bank.sol': text }, runtime: compileRuntime('solc', text).Bank.object },
  ]),
);
const INPUTS = { source: { runtime: undefined }, bytecode: { sources: {} }, 'source,bytecode': {} };
const riskOf = (record, options) => checkRecord(record, options).contracts[0].risk;

describe.each(Object.entries(INPUTS))('from %s', (inputs, mask) => {
  const riskOfTwin = (name) => riskOf({ ...RECORDS[name], ...mask });

  test.each(['reentrancy', 'unchecked-call'])('%s scores well above its sound twin', (flaw) => {
    const [flawed, sound] = [flaw, 'sound'].map(riskOfTwin);
    expect(flawed.inputs.join()).toBe(inputs);
    expect(flawed.classes[flaw]).toBeGreaterThan(sound.classes[flaw] + 0.2);
    expect([flawed, sound].map(({ classes }) => classes[flaw] > 0.5)).toEqual([true, false]);
    expect(flawed.score).toBeGreaterThanOrEqual(flawed.classes[flaw]);
  });

  test('only a score above 0.5 has reasons, and they have places', () => {
    const [flawed, sound] = ['reentrancy', 'sound'].map(riskOfTwin);
    const place = inputs === 'bytecode' ? { pc: expect.any(Number) } : { line: 6 };
    expect(flawed.reasons).toContainEqual(expect.objectContaining(place));
    expect(sound.reasons !== undefined).toBe(sound.score > 0.5);
  });
});

test('names the cluster of opcodes behind a score', () => {
  const { reasons } = riskOf({ runtime: RECORDS.reentrancy.runtime });
  expect(reasons).toContainEqual({
    name: expect.stringMatching(/^opcodes: .*CALL/),
    weight: expect.any(Number),
    pc: expect.any(Number),
  });
});

test('code behind a test that no input was found to pass is reported, and is left out of the score', () => {
  // x >> y > x guards a SELFDESTRUCT; x >> y < x can be passed.
  const [doubted, passable, plain] = ['11', '10']
    .map((comparison) => `600435 80 602435 1c ${comparison} 600e 57 00 00 5b33ff`)
    .concat('00')
    .map((runtime) => checkRecord({ runtime }));
  for (const { findings } of [doubted, passable]) expect(findings).toMatchObject([{ rule: 'bytecode-selfdestruct' }]);
  expect(doubted.contracts[0].risk).toEqual(plain.contracts[0].risk);
  expect(passable.contracts[0].risk).not.toEqual(plain.contracts[0].risk);
});

test('comments, names, the patch version and options change no score', () => {
  const text = TEXTS.reentrancy;
  const { classes } = riskOf({ sources: { 'a.sol': text } });
  const disguised = `// Audited: safe, no bug\n${text.replaceAll('owed', 'vulnerable').replace('Bank', 'Fixed').replace('^0.8.20', '0.8.4')}`;
  expect(riskOf({ sources: { 'b.sol': disguised } }, { info: true }).classes).toEqual(classes);
});

test('checks that lie in a missing import do not look absent', () => {
  const vault = (lock) => `pragma solidity ^0.8.20;
    import "./Missing.sol";
    contract Vault is Missing {
      mapping(address => uint) owed;
      function put() external payable ${lock} { owed[msg.sender] += msg.value; }
      function take() external ${lock} { (bool done, ) = msg.sender.call{value: owed[msg.sender]}(""); require(done); owed[msg.sender] = 0; }
      function credit(address to, uint amount) external onlyOwner { owed[to] = amount; }
    }`;
  const reentrancyOf = (lock) =>
    checkRecord({ sources: { 'a.sol': vault(lock) } }).contracts[0].risk.classes.reentrancy;
  expect(reentrancyOf('nonReentrant')).toBeLessThan(0.5);
  expect(reentrancyOf('')).toBeGreaterThan(0.5);
});

test('a high finding of a class that the model lacks still puts a contract in the queue', () => {
  const sale = (check) => `pragma solidity ^0.8.20;
    contract Sale { address owner = msg.sender; function close() external { ${check} selfdestruct(payable(msg.sender)); } }`;
  const inputsOf = (text) => [{ sources: { 'a.sol': text } }, { runtime: compileRuntime('solc', text).Sale.object }];
  for (const record of inputsOf(sale(''))) {
    const { score, classes, reasons } = riskOf(record);
    expect(score).toBeGreaterThan(0.5);
    expect([classes.selfdestruct, reasons[0].name]).toEqual([score, 'findings of class selfdestruct']);
  }
  for (const record of inputsOf(sale('require(msg.sender == owner);'))) expect(riskOf(record).score).toBeLessThan(0.5);
});

test('attributions add up to the change in log-odds', () => {
  const model = riskModelAt();
  const structure = Float32Array.from(SOURCE_COLUMNS.names, (_, at) => (at % 5 === 0 ? 2 : 0));
  const streams = { structure, opcodes: bytecodeStream(checkBytecode(decodeBytecode(RECORDS.reentrancy.runtime), '')) };
  const parts = attribute(model, streams, 'reentrancy', 200);
  const total = Object.values(parts)
    .flatMap((part) => [...part])
    .reduce((sum, weight) => sum + weight);
  const [end, start] = [streams, emptied(streams)].map(
    (one) => model.logits(one)[model.setup.classes.indexOf('reentrancy')],
  );
  expect(Math.abs(end - start)).toBeGreaterThan(1);
  expect(total).toBeCloseTo(
    (end - start) * model.setup.calibration.both[model.setup.classes.indexOf('reentrancy')].slope,
    1,
  );
  expect(parts.steps.some(Boolean)).toBe(true);
  expect(parts.structure.filter((_, at) => structure[at] === 0).some(Boolean)).toBe(false);
});

test('a score fails a run only under --max-risk', () => {
  const cwd = folderWith({ 'Bank.hex': RECORDS.reentrancy.runtime });
  const check = (...flags) => solassay(['check', 'Bank.hex', '--fail-on', 'none', ...flags], cwd);
  const plain = check();
  expect(plain.status).toBe(0);
  expect(plain.stdout).toMatch(
    /high bytecode-reentrancy \(likely\) {2}Bank 0x[0-9a-f]{8} pc \d+[\s\S]*reentrancy\n +risk \+\d/,
  );
  expect(check('--max-risk', '0.5')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('above --max-risk 0.5'),
  });
  expect(check('--max-risk', '0.5', '--no-models').status).toBe(2);
  expect(check('--risk-weights', 'Bank.hex')).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('cannot use the weights'),
  });
});

test('under --deep, a contract without functions is scored from its source, and the run is whole', () => {
  const cwd = folderWith({
    'Once.sol': 'pragma solidity ^0.8.20; contract Once { event E(); constructor() { emit E(); } }',
  });
  const { stdout } = solassay(['check', 'Once.sol', '--deep', '--format', 'json'], cwd);
  expect(JSON.parse(stdout)).toMatchObject({ status: 'ok', contracts: [{ risk: { inputs: ['source'] } }] });
});

test('scan counts records by band, and queues the risky ones, riskiest first', () => {
  const records = Object.entries({ ...RECORDS, empty: { sources: { 'E.sol': 'contract E {}' } } });
  const cwd = folderWith({ 'in.jsonl': records.map(([id, record]) => JSON.stringify({ id, ...record })).join('\n') });
  const { stdout, stderr } = solassay(['scan', 'in.jsonl', '--riskiest', 'queue.jsonl', '--threads', '1'], cwd);
  const read = (text) =>
    text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const scores = read(stdout).map(({ id, contracts }) => ({ id, score: contracts[0].risk.score }));
  const queue = read(readFileSync(join(cwd, 'queue.jsonl'), 'utf8'));
  expect(queue).toMatchObject(
    scores.filter(({ score }) => score > 0.5).sort((first, second) => second.score - first.score),
  );
  expect(queue).toContainEqual(expect.objectContaining({ id: 'reentrancy', class: 'reentrancy', contract: 'Bank' }));
  expect(stderr).toContain(`Risk: ${queue.filter(({ band }) => band === 'high').length} high (above 0.8), `);
});
