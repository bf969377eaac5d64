import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BYTECODE_METRICS, opcodeFeatures, STEP_FEATURES } from '../../src/bytecode/features.ts';
import { BytecodeError, decodeBytecode } from '../../src/bytecode/hex.ts';
import { disassemble } from '../../src/bytecode/linear.ts';
import { opcodeName } from '../../src/bytecode/opcodes.ts';
import { compileRuntime } from './compile.ts';

const names = (hex) => disassemble(decodeBytecode(hex)).blocks.map((block) => block.map((i) => opcodeName(i.opcode)));
const metric = (hex, name) => opcodeFeatures(decodeBytecode(hex), 16).metrics[BYTECODE_METRICS.indexOf(name)];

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
  const optimizer = { enabled: true };

  test.each([
    ['solc-0.4', {}],
    ['solc-0.4', { optimizer }],
    ['solc-0.5', { optimizer }],
    ['solc', {}],
    ['solc', { optimizer, viaIR: true }],
    ['solc', { optimizer, metadata: { appendCBOR: false } }],
  ])('%s %j: the instructions are those of the source map', (compiler, settings) => {
    const contracts = compileRuntime(compiler, source, settings);
    expect(contracts.Factory.object).toContain('__');
    for (const { object, opcodes, sourceMap } of Object.values(contracts)) {
      const listed = opcodes.split(' ').filter((word) => !word.startsWith('0x'));
      expect(names(object).flat()).toEqual(listed.slice(0, sourceMap.split(';').length));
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

  test('counts idioms where the source has them', () => {
    const { Careless, Careful } = compileRuntime(
      'solc-0.4',
      `contract Careless { function pay(address[] to) public { for (uint i; i < to.length; i++) to[i].send(1); } }
       contract Careful { address owner; function pay() public { require(msg.sender == owner); require(owner.call()); } }`,
    );
    const idioms = ({ object }) => STEP_FEATURES.slice(-4).filter((name) => metric(object, name) > 0);
    expect(idioms(Careless)).toEqual(['call stipend', 'dropped call result', 'backward jump to a test']);
    expect(idioms(Careful)).toEqual(['comparison with the caller']);
  });
});

describe('disassemble', () => {
  test('splits at jumps and destinations, and not at a JUMPDEST byte inside a push', () => {
    expect(names('605b 6006 57 33 5b 00')).toEqual([['PUSH1', 'PUSH1', 'JUMPI'], ['CALLER'], ['JUMPDEST', 'STOP']]);
  });

  test('keeps code that lies behind junk or inside a forged metadata trailer', () => {
    expect(names('6005 56 fe fe 5b 33 ff').at(-1)).toEqual(['JUMPDEST', 'CALLER', 'SELFDESTRUCT']);
    expect(names('6007 80 50 56 fe fe 5b 33 ff').at(-1)).toEqual(['JUMPDEST', 'CALLER', 'SELFDESTRUCT']);
    expect(names('6008 56 fe a1 4100 43 5b 33 ff 0007').at(-1)).toEqual(['JUMPDEST', 'CALLER', 'SELFDESTRUCT']);
  });

  test('reads zeros for a push that is cut short', () => {
    expect(disassemble(decodeBytecode('6101')).blocks).toEqual([[{ pc: 0, opcode: 0x61, value: 256 }]]);
  });
});

describe('opcodeFeatures', () => {
  test('keeps the order of blocks', () => {
    const width = STEP_FEATURES.length;
    const { steps } = opcodeFeatures(decodeBytecode('f1 5b 55'), 16);
    expect(steps.length).toBe(2 * width);
    expect([steps.indexOf(1), steps.lastIndexOf(1) - width].map((i) => STEP_FEATURES[i])).toEqual([
      'CALL',
      'SSTORE TSTORE',
    ]);
  });

  test('measures the code without its data', () => {
    expect(metric('33 32 01 00 a1a2a3a4', 'code bytes')).toBe(4);
    expect(metric('33 32 01 00 a1a2a3a4', 'byte entropy')).toBe(2);
  });

  test('pools any bytes into the bound and loses no count', () => {
    const pieces = fc.array(fc.oneof(fc.constant(0x5b), fc.nat(0x5b), fc.nat(255)), { maxLength: 400, size: 'max' });
    const property = fc.property(pieces, fc.integer({ min: 1, max: 8 }), (bytes, maxSteps) => {
      const { steps, metrics } = opcodeFeatures(Uint8Array.from(bytes), maxSteps);
      const width = STEP_FEATURES.length;
      const totals = new Float32Array(width);
      steps.forEach((count, index) => {
        totals[index % width] += count;
      });
      expect(steps.length / width).toBeGreaterThanOrEqual(1);
      expect(steps.length / width).toBeLessThanOrEqual(maxSteps);
      expect(totals).toEqual(opcodeFeatures(Uint8Array.from(bytes), 1).steps);
      expect(metrics.every(Number.isFinite)).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
