import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { analyseBytecode } from '../../src/bytecode/analysis.ts';
import { disassemble, immediateOf } from '../../src/bytecode/disassemble.ts';
import { BYTECODE_METRICS, opcodeFeatures, STEP_FEATURES } from '../../src/bytecode/features.ts';
import { BytecodeError, decodeBytecode } from '../../src/bytecode/hex.ts';
import { opcodeName } from '../../src/bytecode/opcodes.ts';
import { proxyOf } from '../../src/bytecode/proxy.ts';
import { checkRecord } from '../../src/engine/check-record.ts';
import { BUILDS, compileRuntime } from './compile.ts';

const analyse = (hex) => analyseBytecode(decodeBytecode(hex));
const namesIn = ({ instructions }) => instructions.map(({ opcode }) => opcodeName(opcode));
const isEffect = ({ opcode }) => /^(S(LOAD|STORE)|CREATE|RETURN|DELEGATECALL)$/.test(opcodeName(opcode));
function counted(hex) {
  const { metrics } = opcodeFeatures(analyse(hex), 16);
  return BYTECODE_METRICS.filter((_, at) => metrics[at] > 0);
}

describe('decodeBytecode', () => {
  test('takes hex as people save it', () => {
    for (const text of ['60ff00', '0x60FF00', '\ufeff0X60ff00\r\n', ' 60 ff\n00\n']) {
      expect([...decodeBytecode(text)]).toEqual([0x60, 0xff, 0x00]);
    }
  });

  test.each([
    ['', 'bytecode is empty'],
    ['0x\n', 'bytecode is empty'],
    ['0x608', 'odd number of hex digits (3)'],
    ['0x60g0', '"g" at character 5'],
    ['73__$12$__00', '"_" at character 3'],
    ['60\u001b[0m', '"\\u001b" at character 3'],
  ])('refuses %j', (text, message) => {
    expect(() => decodeBytecode(text)).toThrow(BytecodeError);
    expect(() => decodeBytecode(text)).toThrow(message);
  });
});

describe('against solc', () => {
  // The factory's runtime code ends in a long string, the child's creation code and two metadata trailers.
  const source = `
    library Linked { function twice(uint x) public pure returns (uint) { return 2 * x; } }
    contract Child { uint[] a; function f(uint n) public { for (uint i; i < n; i++) a.push(i); } }
    contract Factory {
      Child public last;
      function make(uint x) public returns (uint) { require(x > 10000); last = new Child(); return Linked.twice(x); }
      function text() public pure returns (string memory) { return "${'[long text] '.repeat(20)}"; }
    }`;

  test.each([
    ['solc-0.4', BUILDS.plain],
    ['solc-0.4', BUILDS.optimized],
    ['solc', BUILDS.plain],
    ['solc', BUILDS['via IR']],
  ])('%s %j: finds the functions and the code, and no data', (compiler, settings) => {
    const contracts = compileRuntime(compiler, source, settings);
    expect(contracts.Factory.object).toContain('__');
    for (const { object, creation, sourceMap, methodIdentifiers } of Object.values(contracts)) {
      const code = disassemble(decodeBytecode(object))
        .flatMap(({ instructions }) => instructions)
        .slice(0, sourceMap.split(';').length);
      const found = analyse(object).flow.blocks.flatMap(({ instructions }) => instructions);
      expect(code).toEqual(expect.arrayContaining(found));
      expect(found.filter(isEffect)).toEqual(code.filter(isEffect));
      for (const hex of [object, creation]) {
        const selectors = analyse(hex).functions.flatMap(({ name }) => name?.slice(2) ?? []);
        expect(selectors.sort()).toEqual(Object.values(methodIdentifiers).sort());
      }
    }
  });

  test('names every byte as the compiler does', () => {
    const bytes = Array.from({ length: 256 }, (_, byte) => byte);
    const padded = bytes.map((byte) => byte.toString(16).padStart(2, '0') + '00'.repeat(33)).join('');
    const yul = `{ verbatim_0i_0o(hex"${padded}") }`;
    const input = { language: 'Yul', sources: { a: { content: yul } } };
    return import('solc').then(({ default: solc }) => {
      const settings = { evmVersion: 'osaka', outputSelection: { '*': { '*': ['evm.bytecode.opcodes'] } } };
      const { contracts } = JSON.parse(solc.compile(JSON.stringify({ ...input, settings })));
      const listing = contracts.a.object.evm.bytecode.opcodes.replace(/(PUSH[1-9]\d*) 0x\w+/g, '$1');
      const listed = listing.split(' ').filter((word) => word !== 'STOP' && word !== '');
      const expected = listed.map((word) => (word.startsWith('0x') ? 'INVALID' : word));
      expect(bytes.slice(1).map(opcodeName)).toEqual(expected);
    });
  });

  test('notes what the source does', () => {
    const { Careless, Careful } = compileRuntime(
      'solc-0.4',
      `contract Careless { address[] to; uint total;
         function pay(uint a) public { for (uint i; i < to.length; i++) to[i].send(1); total += a; } }
       contract Careful { address owner; uint total;
         function put(uint a) public payable { require(msg.sender == owner && total + a >= total); total += a; } }`,
    );
    const signs = [
      'unchecked CALL',
      'CALL in a loop',
      'loop bounded by storage',
      'unguarded untested ADD',
      'functions behind a guard',
      'ether can come in and not go out',
    ];
    expect(signs.filter((name) => counted(Careless.object).includes(name))).toEqual(signs.slice(0, 4));
    expect(signs.filter((name) => counted(Careful.object).includes(name))).toEqual(signs.slice(4));
  });

  test.each([
    ['via IR', 'ok'],
    ['optimized', 'partial'],
  ])('a function pointer in storage, built %s, is %s', (build, status) => {
    const { Pointing } = compileRuntime(
      'solc',
      `contract Pointing { function() internal stored = end;
         function end() internal { selfdestruct(payable(msg.sender)); }
         function run() public { stored(); } }`,
      BUILDS[build],
    );
    const result = checkRecord({ runtime: Pointing.object });
    expect([result.status, result.findings.length]).toEqual([status, Number(status === 'ok')]);
  });

  test('knows proxies by what they do', () => {
    const proxy = (
      name,
      members,
      target,
    ) => `contract ${name} { ${members} fallback() external payable { address to = ${target};
      assembly { calldatacopy(0, 0, calldatasize()) let ok := delegatecall(gas(), to, 0, calldatasize(), 0, 0)
        returndatacopy(0, 0, returndatasize()) if iszero(ok) { revert(0, returndatasize()) } return(0, returndatasize()) } } }`;
    const slot = '0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc';
    const contracts = compileRuntime(
      'solc',
      `interface I { function implementation() external view returns (address); }
       ${proxy('Slot', `function get() internal view returns (address a) { assembly { a := sload(${slot}) } }`, 'get()')}
       ${proxy('Beacon', 'uint gap; I beacon;', 'beacon.implementation()')}
       ${proxy('Diamond', 'mapping(bytes4 => address) facets;', 'facets[msg.sig]')}
       ${proxy('Open', '', 'msg.sender')}`,
    );
    expect(['Slot', 'Beacon', 'Diamond', 'Open'].map((name) => proxyOf(analyse(contracts[name].object)))).toEqual([
      { kind: 'slot', slot },
      { kind: 'beacon', slot: `0x${'1'.padStart(64, '0')}` },
      { kind: 'diamond' },
      undefined,
    ]);
  });
});

test('knows a clone and a delegating account', () => {
  const target = 'be'.repeat(20);
  const proxyIn = (runtime) => checkRecord({ runtime }).contracts[0].proxy;
  expect(proxyIn(`363d3d373d3d3d363d73${target}5af43d82803e903d91602b57fd5bf3`)).toEqual({
    kind: 'clone',
    target: `0x${target}`,
  });
  // It copies the 32 bytes that follow it, as creation code would.
  const withArguments = `3d3d3d3d363d3d37 610020 6037 36 39 36 610020 01 3d 73${target} 5af4 3d3d93803e 6035 57 fd 5b f3`;
  expect(proxyIn(withArguments + '00'.repeat(32))).toEqual({ kind: 'clone', target: `0x${target}` });
  expect(proxyIn(`ef0100${target}`)).toEqual({ kind: 'delegation', target: `0x${target}` });
});

describe('control flow', () => {
  test('splits at jumps and destinations, and not at a JUMPDEST byte inside a push', () => {
    expect(disassemble(decodeBytecode('605b 6006 57 33 5b 00')).map(namesIn)).toEqual([
      ['PUSH1', 'PUSH1', 'JUMPI'],
      ['CALLER'],
      ['JUMPDEST', 'STOP'],
    ]);
  });

  test.each([
    ['junk', '6005 56 fe fe 5b 33 ff'],
    ['a computed jump', '6003 6005 01 56 fe fe 5b 33 ff'],
    ['a forged metadata trailer', '6008 56 fe a1 4100 43 5b 33 ff 0007'],
  ])('finds code behind %s', (_, runtime) => {
    expect(checkRecord({ runtime })).toMatchObject({ status: 'ok', findings: [{ rule: 'bytecode-selfdestruct' }] });
  });

  // Both dispatchers are laid out as Vyper's are. The second function destroys the contract.
  test.each([
    [
      'buckets',
      `5f3560e01c 6002 6001 82 16 6001 1b 610036 01 601e 39 5f51 56
       5b 63aabbcc00 81 18 6032 57 00  5b 63aabbcc01 81 18 6032 57 33ff fe  5b 5f5ffd  0018 0024`,
    ],
    [
      'selectors and addresses',
      `5f3560e01c 6006 6006 6002 83 06 02 610036 01 601a 39 5f51 81 81 6010 1c 14 6003 36 11 16 15 6032 57
       61ffff 16 56  5b00 5b33ff fefe 5b5f5ffd  aabbcc00002b aabbcc01002d`,
    ],
  ])('follows a table of %s', (_, runtime) => {
    expect(checkRecord({ runtime })).toMatchObject({
      status: 'ok',
      contracts: [{ selectors: ['0xaabbcc00', '0xaabbcc01'] }],
      findings: [{ rule: 'bytecode-selfdestruct', selector: '0xaabbcc01' }],
    });
  });

  test('follows a jump by a small index', () => {
    const runtime = '5f35 6001 16 6002 02 600c 01 56 5b00 5b33ff';
    expect(checkRecord({ runtime })).toMatchObject({ status: 'ok', findings: [{ rule: 'bytecode-selfdestruct' }] });
  });

  test.each([
    ['a subroutine that does not return', '34 6005 57 00 5b 600b 600f 56 5b5f5ffd 5b33ff'],
    ['a test that one word passes', '6004 35 80 02 6079 14 600c 57 00 5b33ff'],
    ['an empty `if`', '600435 80 15 6008 57 5b 600d 57 00 5b33ff'],
    ['a table whose entries are equal', '5f35 6001 16 80 6001 1c 600d 01 56 5b 15 6013 57 00 5b33ff'],
    ['a test of a part of a word', '600435 6001 81 16 600e 57 6010 57 00 5b00 5b33ff'],
    ['two readings of the gas', '5a 5a 14 15 6008 57 00 5b33ff'],
  ])('does not lose the code behind %s', (_, runtime) => {
    expect(checkRecord({ runtime }).findings).toMatchObject([{ rule: 'bytecode-selfdestruct' }]);
  });

  test('leaves out a branch that is never taken', () => {
    expect(checkRecord({ runtime: '6001 6002 14 6009 57 00 5b 33 ff' })).toMatchObject({ status: 'ok', findings: [] });
  });

  test('reads zeros for a push that is cut short', () => {
    expect(immediateOf(decodeBytecode('6101'), { pc: 0, opcode: 0x61 })).toBe(256n);
  });

  test.each([
    ['a jump that the caller picks', '6000 35 56 5b 33 ff', 'partial', 'computed address at pc 3'],
    ['code that is cut short', '34 610100 57 00', 'partial', 'jumps past its end at pc 4'],
    ['the object format', 'ef0001010004', 'failed', 'EVM Object Format'],
    ['bytes that are no code', 'deadbeef', 'failed', 'may not be EVM code'],
    ['too much', '5b'.repeat(2 ** 18 + 1), 'failed', 'limit of 256 KiB'],
  ])('does not pass %s as clean', (_, runtime, status, message) => {
    expect(checkRecord({ runtime })).toMatchObject({
      status,
      problems: [{ message: expect.stringContaining(message) }],
    });
  });
});

describe('opcodeFeatures', () => {
  const [CALL, STORE] = ['5f5f5f5f5f335af150', '60015f55'];
  const stepsOf = (hex) => {
    const { steps } = opcodeFeatures(analyse(hex), 16);
    const rows = Array.from({ length: steps.length / STEP_FEATURES.length }, (_, row) =>
      steps.subarray(row * STEP_FEATURES.length),
    );
    return rows.map((row) => STEP_FEATURES.find((_, column) => row[column] > 0));
  };

  test('keeps the order of execution, not that of the bytes', () => {
    expect(stepsOf(CALL + STORE)).toEqual(['CALL', 'SSTORE']);
    expect(stepsOf(`6009 56 5b ${STORE} 00 5b ${CALL} 6003 56`)).toEqual(['CALL', 'SSTORE']);
    expect(stepsOf(STORE + CALL)).toEqual(['SSTORE', 'CALL']);
  });

  test('reads any bytes, and pools them into the bound without losing a count', () => {
    const jumps = fc.nat(60).map((target) => `3460${target.toString(16).padStart(2, '0')}57`);
    const byte = fc.nat(255).map((value) => `5f5f${value.toString(16).padStart(2, '0')}`);
    const code = fc.array(fc.oneof(fc.constantFrom('5b', '5b5b5b', CALL, STORE), jumps, byte), {
      minLength: 1,
      maxLength: 60,
      size: 'max',
    });
    const property = fc.property(code, fc.integer({ min: 1, max: 4 }), (pieces, maxSteps) => {
      const analysis = analyse(pieces.join(''));
      const { steps } = opcodeFeatures(analysis, maxSteps);
      const width = STEP_FEATURES.length;
      const totals = new Float32Array(width);
      for (const [index, count] of steps.entries()) totals[index % width] += count;
      expect(analysis.flow.isPastLimit).toBe(false);
      expect(steps.length / width).toBeLessThanOrEqual(maxSteps);
      expect(totals).toEqual(opcodeFeatures(analysis, 1).steps);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

test('finds the nodes of loops that nest 10,000 deep', () => {
  const depth = 10_000;
  const latches = Array.from({ length: depth }, (_, at) => `4261${(depth - 1 - at).toString(16).padStart(4, '0')}57`);
  const [{ nodes, inLoop }] = analyse(`${'5b'.repeat(depth)}${latches.join('')}00`).functions;
  // The innermost header and its latch are one block, and the final STOP is in no loop.
  expect([nodes.length, inLoop.size]).toEqual([2 * depth, 2 * depth - 1]);
});
