import { describe, expect, test } from 'vitest';
import { RULES } from '../../src/rules/index.ts';
import { expectFindings, programOf } from '../support/program.ts';

const check = (id, source) =>
  expectFindings(
    RULES.find((rule) => rule.id === id),
    source,
  );

/** Who can reach the last write of each entry point of `C`. */
function reaches(source) {
  const { entries, access } = programOf(source).contracts.find(({ definition }) => definition.name === 'C');
  return Object.fromEntries(
    entries.map((trace) => {
      const write = trace.writes.at(-1);
      const isOnce = access.isOpen(trace, write) && access.isOneTime(trace, write);
      return [trace.name, isOnce ? 'once' : access.reach(trace, write)];
    }),
  );
}

describe('guards', () => {
  test('leaving an enumerable role lets nobody in, but joining it does', () => {
    const roles = (more) => `contract C {
      struct Set { address[] values; mapping(address => uint) places; }
      mapping(bytes32 => Set) roles; uint x;
      function set(uint n) external { require(roles[0].places[msg.sender] != 0); x = n; }
      function leave(bytes32 role) external {
        Set storage s = roles[role]; uint place = s.places[msg.sender]; address last = s.values[s.values.length - 1];
        s.values[place - 1] = last; s.places[last] = place; s.values.pop(); delete s.places[msg.sender]; }
      ${more} }`;
    expect(reaches(roles('')).set).toBe('privileged');
    expect(reaches(roles('function join(bytes32 role) external { roles[role].values.push(msg.sender); }')).set).toBe(
      'holder',
    );
  });

  test('a hash of the caller is held against a hash of the owner', () => {
    const against = (name, account) => `function ${name}(address a) external {
      require(keccak256(abi.encode(msg.sender)) == keccak256(abi.encode(${account}))); x = 1; }`;
    expect(
      reaches(
        `contract C { address owner = msg.sender; uint x; ${against('stored', 'owner')} ${against('named', 'a')} }`,
      ),
    ).toEqual({ stored: 'privileged', named: 'anyone' });
  });

  test('a flag closes a function for good unless a repeatable call clears it', () => {
    const flagged = (guard) => `contract C { bool done; bool begun; address owner;
      function begin() external { ${guard} done = false; }
      function start() external { require(!done); done = true; owner = msg.sender; } }`;
    expect(reaches(flagged('require(!begun); begun = true;')).start).toBe('once');
    expect(reaches(flagged('')).start).toBe('anyone');
  });

  test('a flag may lie in a slot that deployment fixes', () => {
    expect(
      reaches(`contract C { struct Box { address value; } bytes32 immutable where; address owner;
      constructor(bytes32 slot) { where = slot; }
      function box() private view returns (Box storage b) { bytes32 s = where; assembly { b.slot := s } }
      function start() external { require(box().value == address(0)); box().value = msg.sender; owner = msg.sender; } }`)
        .start,
    ).toBe('once');
  });

  test('a search for a role guards only if it reverts at the end', () => {
    const search = (name, header, last) => `function ${name}(uint n) external {
      for (uint i; ${header}; i++) { if (roles[i][msg.sender]) break; else if (i == ${last}) revert(); }
      x = n; }`;
    expect(
      reaches(`contract C { mapping(uint => mapping(address => bool)) roles; uint x;
        ${search('inclusive', 'i <= 3 + x', '3 + x')} ${search('exclusive', 'i < x', 'x - 1')} ${search('never', 'i < x', 'x')} }`),
    ).toEqual({ inclusive: 'privileged', exclusive: 'privileged', never: 'anyone' });
  });

  test('a check that is waived while its authority is unset holds once setting up must set it', () => {
    expect(
      reaches(`interface Core { function isAdmin(address) external view returns (bool); }
      contract C { Core core; Core optional; bool ready; uint x;
        function setUp(Core a, Core b) external { require(!ready && address(a) != address(0)); ready = true; core = a; optional = b; }
        function closed() external { if (address(core) != address(0)) require(core.isAdmin(msg.sender)); x = 1; }
        function open() external { if (address(optional) != address(0)) require(optional.isAdmin(msg.sender)); x = 1; } }`),
    ).toEqual({ setUp: 'once', closed: 'privileged', open: 'anyone' });
  });

  test('a role that is kept as an address may be granted to everyone', () => {
    expect(
      reaches(`contract C { mapping(uint => mapping(address => address)) roles; uint x;
        function run() external { require(roles[1][msg.sender] != address(0) || roles[1][address(1)] != address(0)); x = 1; }
        function other() external { require(roles[1][msg.sender] != address(0) || roles[2][address(1)] != address(0)); x = 1; } }`),
    ).toEqual({ run: 'privileged', other: 'anyone' });
  });

  test('initializers may be closed by a name, a beacon or a flag for each implementation', () => {
    expect(
      reaches(`interface Beacon { function code() external view returns (address); }
      contract C { string name; mapping(address => bool) done; address round; uint x;
        function held() internal view returns (address a) { assembly { a := sload(0x1234567890) } }
        function code() internal view returns (address) { return held() == address(0) ? address(0) : Beacon(held()).code(); }
        function byName(string memory n) external { require(bytes(name).length == 0); name = n; x = 1; }
        function byBeacon(address b) external { require(code() == address(0)); assembly { sstore(0x1234567890, b) } x = 1; }
        function byCode() external { require(!done[held()]); done[held()] = true; x = 1; }
        function byRound() external { require(!done[round]); done[round] = true; x = 1; } }`),
    ).toEqual({ byName: 'once', byBeacon: 'once', byCode: 'once', byRound: 'anyone' });
  });

  test('an implementation may vouch for the caller through a delegatecall', () => {
    expect(
      reaches(`contract C { address code; uint x;
        function run() external {
          (bool done, bytes memory answer) = code.delegatecall(abi.encodeWithSignature("admits(address)", msg.sender));
          require(done && abi.decode(answer, (bool))); x = 1; } }`),
    ).toEqual({ run: 'privileged' });
  });

  test.each([
    ['filter.allows(msg.sender, to)', 'holder'],
    ['balances[msg.sender] > 0', 'holder'],
    ['msg.sender == pair', 'holder'],
    ['pairs[msg.sender]', 'holder'],
    ['admins[msg.sender]', 'privileged'],
    ['msg.sender == owner', 'privileged'],
    ['filter.isAdmin(msg.sender)', 'privileged'],
  ])('in a transfer, %s means %s', (condition, reach) => {
    expect(
      reaches(`interface Other { function allows(address, address) external returns (bool);
        function isAdmin(address) external view returns (bool); function createPair(address, address) external returns (address); }
      contract C { mapping(address => uint) balances; Other filter; address pair; address owner = msg.sender;
        constructor(Other other) { filter = other; pair = other.createPair(address(this), address(1)); pairs[pair] = true; admins[owner] = true; }
        mapping(address => bool) pairs; mapping(address => bool) admins;
        function transfer(address to, uint amount) external { require(${condition}); balances[to] += amount; } }`),
    ).toEqual({ transfer: reach });
  });
});

describe('access', () => {
  test.each([
    ['address(uint160(uint(keccak256(abi.encode(key)))))', 'low'],
    ['owner', 'high'],
  ])('sweeping a contract that pays only %s is %s', (account, severity) =>
    check(
      'unprotected-withdrawal',
      `interface Token { function transfer(address, uint) external; function balanceOf(address) external view returns (uint); }
      contract C { Token token; address owner = msg.sender;
        function settle(uint key) external { require(msg.sender == ${account}); token.transfer(msg.sender, key); }
        function sweep() external { token.transfer(msg.sender, token.balanceOf(address(this))); } // finding ${severity}
      }`,
    ),
  );

  test('a helper that reverts by itself may have its answer dropped', () =>
    check(
      'ineffective-guard',
      `contract C { mapping(address => uint) used; mapping(address => bool) listed; uint x;
        function verify(address who) public view returns (bool) { require(used[who] < 3); return listed[who]; }
        function ask(address who) public view returns (bool) { require(x < 3); return listed[who]; }
        function claim() external { verify(msg.sender); used[msg.sender]++; }
        function set() external { ask(msg.sender); x = 1; } // finding high
        function take(uint n) external { require(used[msg.sender] <= n); used[msg.sender] -= n; } // finding medium
      }`,
    ));

  test('a test double is spared its own functions, not those that it inherits', () =>
    check(
      'unprotected-selfdestruct',
      `contract Vault { function close() external { selfdestruct(payable(msg.sender)); } } // finding high
      contract MockVault is Vault { function reset() external { selfdestruct(payable(msg.sender)); } } // finding low
      contract Mockingbird { function close() external { selfdestruct(payable(msg.sender)); } } // finding high`,
    ));

  test('a call whose selector is fixed is not arbitrary', () =>
    check(
      'arbitrary-call',
      `interface Token { function transferFrom(address, address, uint) external; }
      contract C {
        function pull(Token token) external { token.transferFrom(msg.sender, address(this), 1); }
        function permit(address to, bytes calldata data) external { require(bytes4(data[:4]) == 0xd505accf); to.call(data); }
        function run(address to, bytes calldata data) external { require(bytes4(data[:4]) != 0xd505accf); to.call(data); } // finding high
      }`,
    ));

  test.each([
    ['cached = amount', 'low'],
    ['cached += amount', 'high'],
  ])('sweeping a contract that does %s is %s', (record, severity) =>
    check(
      'unprotected-withdrawal',
      `interface Pool { function swap() external; }
      contract C { uint cached; Pool pool;
        function trade(uint amount) external payable { ${record}; pool.swap(); }
        function refund() external { payable(msg.sender).transfer(address(this).balance); } // finding ${severity}
      }`,
    ),
  );

  test.each([
    ['require(quota[msg.sender] >= amount); quota[msg.sender] -= amount;', 'low'],
    ['', 'high'],
  ])('burning for another account after "%s" is %s', (quota, severity) =>
    check(
      'unauthorized-debit',
      `contract C { mapping(address => uint) public balanceOf; mapping(address => uint) quota;
        function transfer(address to, uint amount) external { balanceOf[msg.sender] -= amount; balanceOf[to] += amount; }
        function burn(address from, uint amount) external { ${quota} balanceOf[from] -= amount; } // finding ${severity}
      }`,
    ),
  );
});

describe('reentrancy', () => {
  test.each([
    [45_000, 'low'],
    [200_000, 'high'],
  ])('a payment with %d gas, to re-enter a function of five calls, is %s', (gas, severity) =>
    check(
      'reentrancy',
      `interface Peer { function ask() external view; }
      contract C { Peer peer; mapping(address => uint) owed;
        function take() external { ${'peer.ask(); '.repeat(4)}
          msg.sender.call{value: owed[msg.sender], gas: ${gas}}(""); // finding ${severity}
          owed[msg.sender] = 0; } }`,
    ),
  );

  test.each([
    ['require(owed[msg.sender] > 0); payable(msg.sender).transfer(1);', 'medium'],
    ['payable(msg.sender).transfer(owed[msg.sender]);', 'high'],
  ])('coming back into another function that does %s is %s', (body, severity) =>
    check(
      'reentrancy',
      `contract C { mapping(address => uint) owed; bool busy;
        function put() external payable { owed[msg.sender] += msg.value; }
        function other() external { ${body} }
        function take() external { require(!busy); busy = true;
          msg.sender.call{value: owed[msg.sender]}(""); // finding ${severity}
          owed[msg.sender] = 0; busy = false; } }`,
    ),
  );

  test.each([
    ['pools[id].hook', 'low'],
    ['hook', 'medium'],
  ])('calling %s before the record is updated is %s', (callee, severity) =>
    check(
      'reentrancy',
      `interface Hook { function run() external; }
      contract C { struct Pool { Hook hook; uint uses; } mapping(uint => Pool) pools;
        function add(uint id, Hook hook) external { pools[id].hook = hook; }
        function use(uint id, Hook hook) external { require(pools[id].uses < 3);
          ${callee}.run(); // finding ${severity}
          pools[id].uses++; } }`,
    ),
  );

  test.each([
    ['items.safeTransferFrom(address(this), msg.sender, id)', 'low'],
    ['items.safeTransferFrom(address(this), msg.sender, id); items.mint(msg.sender, 5)', 'medium'],
    ['items.safeTransferFrom(address(this), msg.sender, next++)', 'high'],
    ['items.safeTransferFrom(address(this), msg.sender, id, 5, "")', 'high'],
  ])('%s before the record is cleared is %s', (calls, severity) =>
    check(
      'reentrancy',
      `interface Items { function safeTransferFrom(address, address, uint) external; function mint(address, uint) external;
        function safeTransferFrom(address, address, uint, uint, bytes calldata) external; }
      contract C { Items items; uint next; mapping(uint => address) owners;
        function stake(uint id) external { owners[id] = msg.sender; }
        function leave(uint id) external { require(owners[id] == msg.sender);
          ${calls}; // finding ${severity}
          delete owners[id]; } }`,
    ),
  );

  test.each([
    ['held[msg.sender] -= amount;', 'low'],
    ['unchecked { held[msg.sender] -= amount; }', 'high'],
  ])('a capped amount followed by %s is %s', (debit, severity) =>
    check(
      'reentrancy',
      `contract C { mapping(address => uint) held;
        function take(uint amount) external { if (amount > held[msg.sender]) amount = held[msg.sender];
          msg.sender.call{value: amount}(""); // finding ${severity}
          ${debit} } }`,
    ),
  );

  test.each([
    ['require(token == known);', 'low'],
    ['', 'high'],
  ])('a callee given after "%s" is %s', (pin, severity) =>
    check(
      'reentrancy',
      `interface Token { function mint(address, uint) external; }
      contract C { Token known; mapping(address => uint) owed;
        function claim(Token token) external { ${pin}
          token.mint(msg.sender, owed[msg.sender]); // finding ${severity}
          owed[msg.sender] = 0; } }`,
    ),
  );
});

describe('other rules', () => {
  test('state that a sibling or an earlier version sets is doubtful', () =>
    check(
      'state-never-written',
      `interface Peer { function ping() external; }
      abstract contract Layout { Peer shared; } // finding low
      contract Main is Layout { constructor(Peer peer) { shared = peer; } }
      contract Module is Layout { function run() external { shared.ping(); } }
      contract Second {
        Peer first; // finding low
        Peer second; // finding low
        function run() external { first.ping(); second.ping(); } }
      contract Forgetful { Peer only; function run() external { only.ping(); } } // finding medium`,
    ));

  test.each([
    ['', 'high'],
    ['require(ecrecover(stored, 27, r, r) == other);', 'low'],
  ])('a hash that opens a payment after "%s" is %s', (signature, severity) =>
    check(
      'revealed-secret',
      `contract C { bytes32 stored;
        function claim(bytes calldata terms, bytes32 r, address other) external { ${signature}
          require(keccak256(terms) == stored); // finding ${severity}
          payable(msg.sender).transfer(1 ether); } }`,
    ),
  );

  test('a referrer blocks only those who chose it', () =>
    check(
      'blocking-recipient',
      `contract C { mapping(address => address) referrer;
        function join(address by) external payable { referrer[msg.sender] = by; }
        function buy() external payable { address up = referrer[msg.sender];
          for (uint i; i < 5; i++) { payable(up).transfer(1); up = referrer[up]; } } // finding low
      }`,
    ));

  test('a return skips only what follows it in the modifier', () =>
    check(
      'assembly-return',
      `contract C { uint x;
        modifier either() { if (x == 0) { _; } else { x = 2; } }
        modifier both() { if (x == 0) { _; } x = 2; }
        function a() external either { assembly { return(0, 0) } }
        function b() external both { assembly { return(0, 0) } } // finding
      }`,
    ));

  test('an overflow among the arguments of an initializer gains nothing', () =>
    check(
      'integer-overflow',
      `pragma solidity ^0.6.0;
      contract C { bool ready; uint x;
        function setUp(uint a, uint b) external { require(!ready); ready = true; require(a + b < 100); x = a; } // finding low
        function set(uint a, uint b) external { require(a + b < 100); x = a; } // finding high
      }`,
    ));

  test.each([
    ['reward', 'low'],
    ['asset', 'medium'],
  ])('a deposit that then sells all of the %s is %s', (sold, severity) =>
    check(
      'unprotected-swap',
      `interface Token { function transferFrom(address, address, uint) external; function balanceOf(address) external view returns (uint); }
      interface Router { function swapExactTokensForTokens(uint, uint, address[] calldata, address, uint) external; }
      contract C { Token asset; Token reward; Router router; address[] path;
        function deposit(uint amount) external { asset.transferFrom(msg.sender, address(this), amount);
          router.swapExactTokensForTokens(${sold}.balanceOf(address(this)), 0, path, address(this), block.timestamp); // finding ${severity}
        } }`,
    ),
  );
});
