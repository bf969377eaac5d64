import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Point } from '../../src/analysis/point.ts';
import { printTrace } from '../../src/analysis/print.ts';
import { Source } from '../../src/analysis/term.ts';
import { programOf } from '../support/program.ts';

function analyse(source, name = 'f') {
  const program = programOf(source);
  const contract = program.contracts.at(-1);
  const trace = contract.allTraces.find((candidate) => candidate.name === name);
  return { program, contract, trace };
}

function effects(source, name) {
  const { program, trace } = analyse(source, name);
  expect(program.problems).toEqual([]);
  return printTrace(trace).filter((line) => /^(write|call|loop|selfdestruct|unknown)/.test(line));
}

describe('calls', () => {
  test('modifiers wrap the body in order, and virtual ones are those of the heir', () => {
    expect(
      effects(`contract A { uint x;
        modifier first(uint n) { x = n; _; x = 5; }
        modifier second() virtual { x = 9; _; }
        function f() public first(1) second { x = 3; return; } }
      contract B is A { modifier second() override { x = 2; _; x = 4; } }`),
    ).toEqual([1, 2, 3, 4, 5].map((value) => `write x = ${value}`));
  });

  test('super follows the linearisation of the heir', () => {
    expect(
      effects(`contract A { uint x; function f() public virtual { x = 1; } }
      contract B is A { function f() public virtual override { x = 2; super.f(); } }
      contract C is A { function f() public virtual override { x = 3; super.f(); } }
      contract D is B, C { function f() public override(B, C) { super.f(); } }`),
    ).toEqual(['write x = 3', 'write x = 2', 'write x = 1']);
  });

  test('constructors run from the base up, with the arguments that heirs give', () => {
    expect(
      effects(
        `contract A { uint a = 1; constructor(uint n) { a = n; } }
        abstract contract B is A { uint b; constructor(uint n) A(n + 1) { b = n; } }
        contract C is B(6) { uint c = 8; }`,
        'constructor',
      ),
    ).toEqual(['write a = 1', 'write a = 7', 'write b = 6', 'write c = 8']);
  });

  test('function pointers and Yul functions are followed', () => {
    expect(
      effects(`contract C { uint x; uint y;
        function one() private { x = 1; } function two() private { assembly { put(2) function put(v) { sstore(y.slot, v) } } }
        function f(bool which) external { (which ? one : two)(); } }`),
    ).toEqual(['write x = 1', 'write y = 2']);
  });

  test('a constant argument decides a branch, and a path that reverts has no effects', () => {
    expect(
      effects(`contract C { uint x;
        function g(bool big) private { if (big) x = 100; else x = 1; }
        function f(bool stop) external { g(false); if (stop) { x = 7; revert(); } } }`),
    ).toEqual(['write x = 1']);
  });

  test('heirs share a trace unless an override changes it', () => {
    const { program } =
      analyse(`contract A { uint x; function f() public { g(); } function g() internal virtual { x = 1; } }
      contract Same is A {} contract Other is A { function g() internal override { x = 2; } }`);
    const [base, same, other] = program.contracts.map((contract) => contract.entries[0]);
    expect([same === base, other === base]).toEqual([true, false]);
  });

  test('code that no entry point reaches is traced alone', () => {
    const { program } = analyse(
      'function free() {} library L { function unused() internal { helper(); } function helper() private {} } abstract contract A { function spare() internal {} }',
    );
    expect(program.subjects.flatMap((subject) => subject.unreached.map((trace) => trace.name)).sort()).toEqual([
      'free',
      'spare',
      'unused',
    ]);
  });

  test('missing code is an event, and the rest is still seen', () => {
    expect(
      effects(
        'import "gone.sol"; contract C is Gone { uint x; IToken t; function f() external guarded { x = 1; t.pay(2); } }',
      ),
    ).toEqual(['unknown guarded()', 'write x = 1', 'call call t.pay(2)']);
  });

  test.each([
    'token.transfer(to, 5);',
    'address(token).call(abi.encodeCall(token.transfer, (to, 5)));',
    'address(token).call(abi.encodeWithSelector(Token.transfer.selector, to, 5));',
    'address(token).call(abi.encodeWithSignature("transfer(address,uint256)", to, 5));',
    'assembly { let p := mload(0x40) mstore(p, shl(224, 0xa9059cbb)) mstore(add(p, 4), to) mstore(add(p, 36), 5) pop(call(gas(), token, 0, p, 68, 0, 0)) }',
    'assembly { mstore(0x14, to) mstore(0x34, 5) mstore(0, shl(96, 0xa9059cbb)) pop(call(gas(), token, 0, 0x10, 0x44, 0, 0)) }',
  ])('one call however it is spelled: %s', (statement) => {
    expect(
      effects(
        `interface Token { function transfer(address, uint) external; } contract C { function f(Token token, address to) external { ${statement} } }`,
      ),
    ).toEqual(['call call token.transfer(to, 5)']);
  });
});

describe('storage and memory', () => {
  const USERS = 'struct User { uint debt; uint seen; } mapping(address => User) users; uint x;';

  test('a pointer writes storage, through any number of calls; a copy does not', () => {
    expect(
      effects(`contract C { ${USERS}
        function own() private view returns (User storage) { return users[msg.sender]; }
        function clear(User storage user) private { user.debt = 0; }
        function f() external { User memory copy = own(); copy.seen = 1; clear(own()); x = copy.seen; } }`),
    ).toEqual(['write users[msg.sender].debt = 0', 'write x = 1']);
  });

  test('a callee changes the memory that it is given', () => {
    expect(
      effects(
        `contract C { ${USERS} function fill(User memory u) private pure { u.debt = 4; } function f() external { User memory u; fill(u); if (u.debt == 4) x = 1; else x = 2; } }`,
      ),
    ).toEqual(['write x = 1']);
  });

  test('namespaced storage is told apart by its slot', () => {
    const { trace } =
      analyse(`contract C { struct S { uint n; } bytes32 constant ONE = keccak256("one"); bytes32 constant TWO = keccak256("two");
      function at(bytes32 slot) private pure returns (S storage s) { assembly { s.slot := slot } }
      function f() external { at(ONE).n = 1; at(TWO).n = 2; at(ONE).n = 3; } }`);
    expect(trace.writes.map((write) => write.cell.name)).toEqual(['ONE.n', 'TWO.n', 'ONE.n']);
  });

  test.each([
    ['a loop', 'x = 0; while (x < 3) x++;'],
    ['a call', 'x = 0; other.call(""); require(x == 1);'],
    ['another key', 'users[other].debt = 0; users[msg.sender].debt = 1; require(users[other].debt == 1);'],
    ['a delete', 'users[other].debt = 1; delete users[other]; require(users[other].debt == 0);'],
    ['a loop over memory', 'User memory u; while (u.debt < 3) u.debt++;'],
    ['assembly', 'User memory u; assembly { mstore(u, 1) } require(u.debt == 1);'],
  ])('a stored constant is not believed past %s', (_, statements) => {
    expect(
      effects(`contract C { ${USERS} bool done; function f(address other) external { ${statements} done = true; } }`),
    ).toContain('write done = 1');
  });

  test('taint is kept by field, is lost on overwriting, and crosses transactions only from outsiders', () => {
    const { contract, trace } =
      analyse(`contract C { ${USERS} uint copied; uint replaced; uint set; address owner = msg.sender;
      function note(uint debt) external { users[msg.sender] = User(debt, block.timestamp); uint n = debt; n = 1; replaced = n; }
      function copy(uint n) external { require(msg.sender == owner); copied = users[owner].debt; set = n; }
      function f() external view returns (uint, uint, uint, uint, uint) { return (users[owner].debt, users[owner].seen, copied, replaced, set); } }`);
    expect(trace.returned.map((term) => contract.taint.of(term) & ~Source.State)).toEqual([
      Source.Argument,
      Source.Time,
      Source.Argument,
      0,
      0,
    ]);
  });
});

test.each([
  ['for (uint i; i < list.length; i++) {}', 'list.length'],
  ['for (uint i = n; i > 0; i--) {}', 'n'],
  ['for (uint i = n; i < n + 10; i++) {}', '10'],
  ['for (uint i; i < n && i < 8; i++) {}', '8'],
  ['uint i; do { i++; } while (i != n);', 'n'],
  ['while (list.length > 0) list.pop();', 'list.length'],
  ['assembly { for { let i := 0 } lt(i, n) { i := add(i, 1) } {} }', 'n'],
  ['while (n != 0) n /= 10;', 'undefined'],
])('the bound of %s is %s', (loop, bound) => {
  expect(`${analyse(`contract C { uint[] list; function f(uint n) external { ${loop} } }`).trace.loops[0].bound}`).toBe(
    bound,
  );
});

describe('size', () => {
  const repeat = (count, text) => Array.from({ length: count }, (_, at) => text(at)).join('');

  test('a call tree with 2^60 paths keeps its effects', () => {
    const { trace } = analyse(`contract C { uint x; uint y; function f() external { g0(); y = 1; }
      ${repeat(60, (at) => `function g${at}() private { g${at + 1}(); g${at + 1}(); }`)} function g60() private { x++; } }`);
    expect([...new Set(trace.writes.map((write) => write.cell.name))]).toEqual(['x', 'y']);
  });

  test('flat chains of any length are traced', () => {
    const { program, trace } = analyse(`contract C { uint x; function f(uint n) external {
      ${repeat(20_000, (at) => `if (n == ${at}) x = 1; else `)} x = n${repeat(20_000, () => ' + n')}; } }`);
    expect(program.problems).toEqual([]);
    expect([trace.writes.length, trace.writes.at(-1).value.sources & Source.Argument]).toEqual([
      20_001,
      Source.Argument,
    ]);
  });

  test('a call chain past the limit is a problem, and its end is still traced', () => {
    const { program, contract } = analyse(`contract C { uint x; function f() external { g0(); }
      ${repeat(500, (at) => `function g${at}() private { g${at + 1}(); }`)} function g500() private { x = 1; } }`);
    expect(program.problems.map((problem) => problem.kind)).toEqual(['limit']);
    expect(contract.allTraces.flatMap((trace) => trace.writes)).toHaveLength(1);
  });
});

test('dominance and reachability agree with their definitions on any graph', () => {
  fc.assert(
    fc.property(
      fc.array(fc.array(fc.nat(4), { minLength: 1, maxLength: 3 }), { maxLength: 60, size: 'max' }),
      (steps) => {
        const points = [new Point(0, [], [])];
        const dominators = [[0]];
        const ancestors = [new Set([0])];
        for (const distances of steps) {
          const from = distances.map((distance) => Math.max(0, points.length - 1 - distance));
          ancestors.push(new Set([...from.flatMap((index) => [...ancestors[index]]), points.length]));
          dominators.push([
            ...dominators[from[0]].filter((index) => from.every((other) => dominators[other].includes(index))),
            points.length,
          ]);
          points.push(
            new Point(
              points.length,
              from.map((index) => points[index]),
              [],
            ),
          );
        }
        expect(
          points.map((point) => points.filter((other) => other.dominates(point)).map((other) => other.index)),
        ).toEqual(dominators);
        expect(
          points.map((point) => new Set(points.filter((other) => other.reaches(point)).map((other) => other.index))),
        ).toEqual(ancestors);
      },
    ),
    { seed: 2 },
  );
});

test('a long pure library function is one operation to its callers, and is traced alone', () => {
  const steps = Array.from({ length: 60 }, (_, at) => `n = n * ${at + 2};`).join('');
  const { program, trace } =
    analyse(`library L { function long(uint n) internal pure returns (uint) { ${steps} return n; }
    function short(uint n) internal pure returns (uint) { return n + 1; } }
    contract C { uint x; function f(uint n) external { x = L.short(L.long(n)); } }`);
  expect(`${trace.writes[0].value}`).toBe('(calculated(n) + 1)');
  expect(program.contracts[0].unreached.map(({ name, operations }) => [name, operations.length])).toEqual([
    ['long', 60],
  ]);
});

test('an event can follow a later one only by way of a loop that goes round again', () => {
  const { trace } = analyse(`contract C { uint a; uint b; uint c; uint d; uint e;
    function f(uint n) external {
      a = 1;
      for (uint i; i < n; i++) {
        if (i == 7) b = 1; else while (n > 9) { c = 1; if (i == 3) break; }
        if (i == 8) { d = 1; break; }
      }
      e = 1;
    } }`);
  const followers = (earlier) =>
    trace.writes
      .filter((later) => trace.canFollow(later, earlier))
      .map(({ cell }) => cell.name)
      .join('');
  expect(trace.writes.map(followers)).toEqual(['bcde', 'bcde', 'bcde', 'e', '']);
});
