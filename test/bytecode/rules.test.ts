import { describe, expect, test } from 'vitest';
import { analyseBytecode } from '../../src/bytecode/analysis.ts';
import { disassemble } from '../../src/bytecode/disassemble.ts';
import { decodeBytecode } from '../../src/bytecode/hex.ts';
import { BYTECODE_RULES } from '../../src/rules/bytecode/index.ts';
import { runBytecodeRules } from '../../src/rules/bytecode/run.ts';
import { BUILDS, compileRuntime } from './compile.ts';

const shown = ({ object }) =>
  runBytecodeRules(analyseBytecode(decodeBytecode(object)), 'C').filter(({ severity }) => severity !== 'info');

/** The line that the compiler's source map gives for an offset. */
function lineAt(source, { object, sourceMap }, pc) {
  const instructions = disassemble(decodeBytecode(object)).flatMap((block) => block.instructions);
  const entries = sourceMap.split(';').slice(0, instructions.findIndex((instruction) => instruction.pc === pc) + 1);
  const start = Number(entries.map((entry) => entry.split(':')[0]).findLast(Boolean));
  return source.split('\n')[source.slice(0, start).split('\n').length - 1];
}

describe.each(BYTECODE_RULES.map((rule) => [rule.id, rule]))('%s', (id, { bad, good }) => {
  const source = bad + good.replace(/pragma.*/, '').replace(/contract \w+/, 'contract Good');

  test.each(Object.entries(BUILDS))('tells its examples apart, %s', (build, settings) => {
    const { Good, ...rest } = compileRuntime('solc', source, settings);
    const [flawed] = Object.values(rest);
    const findings = shown(flawed);
    expect(findings).toMatchObject([{ rule: id, selector: expect.stringMatching(/^0x[0-9a-f]{8}$/) }]);
    expect(Object.values(flawed.methodIdentifiers)).toContain(findings[0].selector.slice(2));
    // A remainder is taken in a helper that the compiler generates.
    if (build === 'plain' && id !== 'bytecode-randomness')
      expect(lineAt(source, flawed, findings[0].pc)).toContain('// finding');
    expect(shown(Good)).toEqual([]);
  });
});

const KILL = 'selfdestruct(payable(msg.sender));';
const PAY = '(bool ok,) = msg.sender.call{value: owed[msg.sender]}(""); require(ok); owed[msg.sender] = 0;';
const CASES = {
  EitherOwner: [`function f() external { require(msg.sender == owner || msg.sender == admin); ${KILL} }`],
  OwnerOrDeadline: [
    `function f() external { require(msg.sender == owner || block.timestamp > 9); ${KILL} }`,
    'selfdestruct',
  ],
  GuardAndFlag: [`function f() external { require(locked && msg.sender == owner); ${KILL} }`],
  Role: [
    `function f() external { if (!role[msg.sender]) revert(); ${KILL} } function g(address a) external { require(role[msg.sender]); role[a] = true; }`,
  ],
  Rank: [
    `mapping(address => uint) rank; function f() external { uint r = rank[msg.sender]; if (r == 1) locked = true; else if (r == 2) ${KILL} }`,
  ],
  OpenRole: [
    `function f() external { require(role[msg.sender]); ${KILL} } function g() external { role[msg.sender] = true; }`,
    'selfdestruct',
  ],
  OpenOwner: [
    `function f() external { require(msg.sender == owner); ${KILL} } function g(address a) external { owner = a; }`,
    'selfdestruct',
  ],
  Initializer: [
    `function f() external { require(msg.sender == owner); ${KILL} } function g(address a) external { require(owner == address(0)); owner = a; }`,
  ],
  Immutable: [`address immutable boss = msg.sender; function f() external { require(msg.sender == boss); ${KILL} }`],
  Helper: [
    `function may(address a) internal view returns (bool) { if (a == owner) return true; if (admin == address(0)) return false; return Authority(admin).canCall(a); } function f() external { require(may(msg.sender)); ${KILL} }`,
  ],
  GuardAfter: [
    'function f(address a) external { (bool ok,) = a.delegatecall(""); require(ok && msg.sender == owner); }',
  ],
  OnlyLibrary: ['function f(bytes calldata d) external { (bool ok,) = admin.delegatecall(d); require(ok); }'],
  Unlocked: [`function f() external { ${PAY} }`, 'reentrancy'],
  Locked: [`function f() external { require(!locked); locked = true; ${PAY} locked = false; }`],
  TransientLock: [`bool transient busy; function f() external { require(!busy); busy = true; ${PAY} busy = false; }`],
  Stipend: ['function f() external { payable(msg.sender).transfer(owed[msg.sender]); owed[msg.sender] = 0; }'],
  OwnersPayout: [`function f() external { require(msg.sender == owner); ${PAY} }`],
  Returned: ['function f(address a) external returns (bool ok) { (ok,) = a.call(""); }'],
  Recursion: [
    `function r(uint n) internal { if (n > 0) { r(n - 1); r(n / 2); } } function f(uint n) external { r(n); ${KILL} }`,
    'selfdestruct',
  ],
};

describe.each(Object.entries(BUILDS).slice(0, 2))('near misses, %s', (_, settings) => {
  const source = `interface Authority { function canCall(address) external view returns (bool); }
    abstract contract Base { address owner; address admin; uint gap; bool locked;
      mapping(address => bool) role; mapping(address => uint) owed; }
    ${Object.entries(CASES)
      .map(([name, [members]]) => `contract ${name} is Base { ${members} }`)
      .join('\n')}`;

  test('each has the findings of its case', () => {
    const contracts = compileRuntime('solc', source, settings);
    const found = Object.keys(CASES).map((name) => [name, ...shown(contracts[name]).map((finding) => finding.class)]);
    expect(found).toEqual(Object.entries(CASES).map(([name, [, ...classes]]) => [name, ...classes]));
  });
});

test('reads the idioms of Solidity 0.4', () => {
  const { Old } = compileRuntime(
    'solc-0.4',
    `contract Old { address owner; mapping(address => uint) owed;
      function take() { if (!msg.sender.call.value(owed[msg.sender])()) throw; owed[msg.sender] = 0; }
      function pay() { if (msg.sender != owner) throw; owner.send(1); }
      function kill() { if (msg.sender == owner) suicide(owner); } }`,
  );
  expect(shown(Old).map(({ rule, severity }) => `${severity} ${rule}`)).toEqual([
    'high bytecode-reentrancy',
    'low bytecode-unchecked-call',
  ]);
});
