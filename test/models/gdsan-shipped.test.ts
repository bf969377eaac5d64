import { expect, test } from 'vitest';
import { STRUCTURE_FEATURES } from '../../src/analysis/features.ts';
import { decodeBytecode } from '../../src/bytecode/hex.ts';
import { riskSample } from '../../src/engine/samples.ts';
import { assessRisk } from '../../src/models/gdsan/index.ts';
import { loadRecordSources } from '../../src/project/record.ts';
import { compileRuntime } from '../bytecode/compile.ts';

function streams(payment) {
  const text = `pragma solidity ^0.4.24;
    contract Bank {
      mapping(address => uint) public owed;
      function put() public payable { owed[msg.sender] = msg.value; }
      function take() public { uint amount = owed[msg.sender]; ${payment} }
    }`;
  return {
    structure: riskSample(loadRecordSources({ sources: { 'Bank.sol': text } }), 'Bank', undefined),
    runtime: decodeBytecode(compileRuntime('solc-0.4', text).Bank.object),
  };
}

test.each([
  ['reentrancy', 'require(msg.sender.call.value(amount)()); owed[msg.sender] = 0;'],
  ['unchecked-call', 'owed[msg.sender] = 0; msg.sender.send(amount);'],
])('the shipped weights rank %s above its sound twin, from either stream and both', (flaw, payment) => {
  const twins = [streams(payment), streams('owed[msg.sender] = 0; msg.sender.transfer(amount);')];
  for (const inputs of [['source'], ['bytecode'], ['source', 'bytecode']]) {
    const [flawed, sound] = twins.map(({ structure, runtime }) =>
      assessRisk({
        structure: inputs.includes('source') ? structure : undefined,
        runtime: inputs.includes('bytecode') ? runtime : undefined,
      }),
    );
    expect(flawed.inputs).toEqual(inputs);
    expect(flawed.score).toBe(Math.max(...Object.values(flawed.classes)));
    expect(flawed.classes[flaw], inputs.join()).toBeGreaterThan(sound.classes[flaw]);
  }
});

test('extreme input gives probabilities, and malformed input an error', () => {
  const huge = new Float32Array(STRUCTURE_FEATURES.length).fill(1e30);
  const long = Uint8Array.from({ length: 200_000 }, (_, at) => (at % 2 ? 0xf1 : 0x5b));
  for (const input of [{ structure: huge }, { runtime: long }, { runtime: Uint8Array.of(0xfe) }]) {
    expect(Object.values(assessRisk(input).classes).every((value) => value >= 0 && value <= 1)).toBe(true);
  }
  expect(() => assessRisk({})).toThrow('needs source or bytecode');
  expect(() => assessRisk({ structure: new Float32Array(3) })).toThrow('structure counts');
  expect(() => assessRisk({ structure: huge.with(0, Number.NaN) })).toThrow('structure counts');
});
