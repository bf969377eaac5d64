import { describe, expect, test } from 'vitest';
import { constantCandidate } from '../../../src/rules/gas/layout/constant-candidate.ts';
import { immutableCandidate } from '../../../src/rules/gas/layout/immutable-candidate.ts';
import { scatteredState } from '../../../src/rules/gas/layout/scattered-state.ts';
import { unpackedState } from '../../../src/rules/gas/layout/unpacked-state.ts';
import { unpackedStruct } from '../../../src/rules/gas/layout/unpacked-struct.ts';
import { unreadVariable } from '../../../src/rules/gas/layout/unread-variable.ts';
import { expectFindings, findingsOf } from '../../support/program.ts';
import { expectRewrite, observationsOf, refusalsOf } from './support.ts';

describe('fixed variables', () => {
  test('anything that may change a variable keeps it from being constant', () => {
    expectFindings(
      constantCandidate,
      `library L { function add(bytes storage b) internal { b.push(0); } }
      contract A {
        string public name = "A"; // finding
        uint public byHeir = 1;
        uint public byDeadCode = 1;
        uint public byAssembly = 1;
        uint public byTuple = 1;
        bytes public byLibrary = "x";
        uint public started = block.timestamp;
        function f() external { if (false) byDeadCode = 2; assembly { sstore(byAssembly.slot, 2) } (byTuple, ) = (2, 3); L.add(byLibrary); }
      }
      contract B is A { function g() external { delete byHeir; } }`,
    );
  });

  test('only value types set by their own constructor can be immutable', () => {
    expectFindings(
      immutableCandidate,
      `contract A {
        address public owner = msg.sender; // finding
        uint public cap; // finding
        string public title;
        uint public byHelper;
        uint public byHeir;
        constructor(string memory t) { cap = bytes(t).length; title = t; set(); }
        function set() private { byHelper = 1; }
      }
      contract B is A("") { constructor() { byHeir = 1; } }`,
    );
  });

  test('the advice is what the compiler in use accepts', () => {
    const source = (
      version,
    ) => `pragma solidity ${version}; contract A { uint public plain; uint public maybe; uint public reread;
      constructor(uint n) public { plain = n; if (n > 1) maybe = n; reread = n; require(reread > 0); } }`;
    expect(
      ['0.5.17', '0.6.12', '0.8.21'].map((version) => findingsOf(immutableCandidate, source(version)).length),
    ).toEqual([0, 2, 3]);
  });
});

describe('constants', () => {
  test('a value moves up from the constructor, and arithmetic on other constants is folded', () => {
    expectRewrite(
      constantCandidate,
      `interface Named { function name() external view returns (string memory); }
contract A is Named {
    string public «¦constant »override name«¦ = "A"»;
    uint8 public «¦constant »decimals = 9;
    uint256 public «¦constant »supply = 1_000 * 10 ** «decimals¦9 /* decimals */»;
    uint256 public «¦constant »third = «supply / 3¦333333333333 /* supply / 3 */»;
    constructor() {
«        name = "A";
¦»    }
}`,
    );
  });

  test('one that deployment reads while it is still zero keeps its slot', () => {
    for (const source of [
      'contract A { uint early = late + block.number; uint public late = 5; }',
      'contract A { uint public late; uint early; constructor() { early = late; late = 5; } }',
      'contract A { uint public late; uint early = late; constructor() { late = 5; } }',
      'contract A { uint public late; constructor(bool is5) { if (is5) late = 5; } }',
      `contract B { uint early; constructor() { early = get(); } function get() internal virtual returns (uint) {} }
      contract A is B { uint public late = 5; function get() internal view override returns (uint) { return late; } }`,
    ])
      expectRewrite(constantCandidate, source);
  });

  test('arithmetic that overflows its own type is not folded', () => {
    expectRewrite(constantCandidate, 'contract A { uint8 constant B = 200; uint public c = B + B; }');
  });
});

describe('immutables', () => {
  const source = (version, first, second) => `pragma solidity ${version};
contract A {
    address public «¦immutable »keeper;
    uint256 public «¦immutable »opensAt;
    mapping(address => uint256) public since;
    constructor(address given) {
        keeper = given;
        ${first}
        ${second}
    }
}`;

  test('before 0.8.8 the constructor reads its own copy', () => {
    expectRewrite(
      immutableCandidate,
      source(
        '0.8.7',
        '«opensAt¦uint256 opensAt_» = block.timestamp + 1;«¦\n        opensAt = opensAt_;»',
        'since[«keeper¦given»] = «opensAt¦opensAt_»;',
      ),
    );
  });

  test('from 0.8.8 it reads the immutable', () => {
    expectRewrite(immutableCandidate, source('0.8.8', 'opensAt = block.timestamp + 1;', 'since[keeper] = opensAt;'));
  });

  test('a parameter that changes is no copy', () => {
    expectRewrite(
      immutableCandidate,
      `pragma solidity 0.8.7; contract A { uint public «¦immutable »a; event E(uint, uint);
      constructor(uint n) { «a¦uint a_» = n;«¦ a = a_;» n++; emit E(«a¦a_», n); } }`,
    );
  });

  test.each([
    ['0.8.7', 'constructor(uint n) { a = n; get(); } function get() public view returns (uint) { return a; }'],
    ['0.8.20', 'constructor(uint n) { if (n == 9) revert(string(abi.encode(a))); a = n; }'],
    ['0.8.20', 'constructor(uint n) { if (n == 0) return; a = n; }'],
    ['^0.6.0', 'constructor(uint n) public { a = n; }'],
    ['0.8.21', 'constructor(uint n) { a = n; } } contract F { bytes code = type(A).runtimeCode;'],
  ])('%s does not allow: %s', (version, members) => {
    expectRewrite(immutableCandidate, `pragma solidity ${version}; contract A { uint public a; ${members} }`);
  });
});

describe('code that may sit behind a proxy', () => {
  const source = (members, others = '') => `contract A { uint public fee = 5; ${members} } ${others}`;

  test.each([
    ['delegatecall', 'function run(address to) external { to.delegatecall(""); }'],
    [
      'initializer setUp',
      'address owner; function setUp(address o) external { require(owner == address(0)); owner = o; }',
    ],
    ['initializer initialize', 'uint start; function initialize() external { start = block.number; }'],
    ['upgrade function', 'address next; function upgradeTo(address to) external { next = to; }'],
    ['storage gap', 'uint[49] private spare;'],
    ['slot number', 'function peek() external view returns (uint word) { assembly { word := sload(1) } }'],
    ['slot of other', 'uint other; function peek() external view returns (uint at) { assembly { at := other.slot } }'],
    ['only other code', 'address admin; uint n; function set() external { require(msg.sender == admin); n++; }'],
    [
      'clones itself',
      'function ping() external {} function copy() external { A a; assembly { a := create(0, 0, 55) } a.ping(); }',
    ],
    ['an heir', '', 'contract H is A { uint[9] private spare; }'],
    ['cloned', '', 'contract F { A a = new A(); function copy() external { assembly { pop(create(0, 0, 55)) } } }'],
    ['storage of P', '', 'contract P { A a = new A(); fallback() external { address(a).delegatecall(msg.data); } }'],
  ])('is told by: %s', (sign, members, others) => {
    const [reason] = refusalsOf(constantCandidate, source(members, others));
    expect(reason).toContain(sign === 'an heir' ? 'H keeps' : sign);
  });

  test('is only noted', () => {
    expect(findingsOf(constantCandidate, source('uint[49] private spare;'))).toMatchObject([{ severity: 'info' }]);
  });

  test('is not one whose set-up needs the owner that its constructor stored, or that only calls itself', () => {
    const members = `address owner = msg.sender; address token;
      function initialize(address t) external { require(msg.sender == owner && token == address(0)); token = t; }
      function batch(bytes calldata data) external { address(this).delegatecall(data); }`;
    expect(observationsOf(constantCandidate, source(members))[0].rewrite()).toMatchObject({ level: 'layout' });
  });
});

describe('packing', () => {
  const setter =
    'function set(address k, uint256 p, bool o) external { require(msg.sender == keeper); (keeper, price, isOpen) = (k, p, o); }';

  test('a declaration moves with its comments', () => {
    expectRewrite(
      unpackedState,
      `contract A {
\taddress keeper = msg.sender; // may change«¦
\t/// Whether it sells.
\tbool public isOpen = true; // at first»
\tuint256 public price;
«\t/// Whether it sells.
\tbool public isOpen = true; // at first
¦»
\t${setter}
}`,
    );
  });

  test("a flag joins the base's owner", () => {
    expectRewrite(
      scatteredState,
      `contract B { address keeper = msg.sender; }
contract A is B {
    «¦bool public isOpen;
    »uint256 public price;
«    bool public isOpen;
¦»    ${setter}
}`,
    );
  });

  test('initial values keep their order', () => {
    expectRewrite(
      unpackedState,
      `contract A {
    address keeper = msg.sender;
    uint256 public price = isOpen ? 1 : 2;
    bool public isOpen = true;
    ${setter}
}`,
    );
  });

  test('variables that gain nothing from one slot are left apart', () => {
    expectFindings(
      unpackedState,
      'contract A { uint64 public a; uint public b; uint64 public c; function f() external { a = 1; b = 1; } function g() external { c = 1; } }',
    );
  });

  test('a struct counts only if it is stored, and can lose a slot', () => {
    expectFindings(
      unpackedStruct,
      `contract A {
        struct Loose { bool a; uint[] b; bool c; } // finding
        struct Tight { uint96 a; address b; address c; }
        struct Passed { bool a; uint b; bool c; }
        mapping(uint => Loose[]) loose; Tight tight;
        function f(Passed memory) external {}
      }`,
    );
  });
});

describe('unread variables', () => {
  test('go with their assignments', () => {
    expectRewrite(
      unreadVariable,
      `contract A {
«    /// When.
    uint256 private last = 1;
¦»    uint256 public shown;
    function f(bool notes) external {
«        last = block.number;
¦»        if (notes) «delete last;¦{}»
        shown = 1;
    }
}`,
    );
  });

  test.each(['last = n + 1;', 'last = g();', 'shown = last = n;', 'last += n;', '(last, shown) = (n, n);'])(
    'stay for `%s`',
    (statement) => {
      expectRewrite(
        unreadVariable,
        `contract A { uint last; uint public shown; function f(uint n) external { ${statement} } function g() public returns (uint) { return shown = 2; } }`,
      );
    },
  );
});
