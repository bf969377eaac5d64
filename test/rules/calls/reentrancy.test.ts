import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { reentrancy } from '../../../src/rules/security/calls/reentrancy.ts';
import { expectFindings, findingsOf } from '../../support/program.ts';

const PAY = '(bool ok, ) = msg.sender.call{value: owed[msg.sender]}(""); require(ok);';
const bank = (members, bases = '') => `
interface Token {
  function transfer(address to, uint amount) external returns (bool);
  function transferFrom(address from, address to, uint amount) external returns (bool);
  function safeTransferFrom(address from, address to, uint id) external;
  function onERC721Received(address, address, uint, bytes memory) external returns (bytes4);
  function ping() external;
  function peek() external view returns (uint);
}
contract Bank ${bases} {
  mapping(address => uint) owed;
  mapping(address => bool) done;
  address owner = msg.sender;
  Token token;
  uint total;
  ${members}
}`;
const check = (members, bases) => expectFindings(reentrancy, bank(members, bases));

describe('ways to hand over control', () => {
  test.each([
    [
      'high',
      'assembly',
      'uint v = owed[msg.sender]; assembly { if iszero(call(gas(), caller(), v, 0, 0, 0, 0)) { revert(0, 0) } }',
    ],
    ['medium', 'a safe NFT transfer', 'token.safeTransferFrom(address(this), msg.sender, owed[msg.sender]);'],
    [
      'high',
      'a call after a plain transfer',
      'payable(msg.sender).transfer(owed[msg.sender]); Token(msg.sender).ping();',
    ],
    ['low', 'a token that may have hooks', 'token.transfer(msg.sender, owed[msg.sender]);'],
    ['low', 'a fixed account', 'owner.call{value: owed[msg.sender]}("");'],
    ['low', 'a caller without code', `require(msg.sender == tx.origin); ${PAY}`],
  ])('%s through %s', (severity, _, call) => {
    check(`function take() external {
      ${call} // finding ${severity}
      owed[msg.sender] = 0;
    }`);
  });

  test.each([
    'payable(msg.sender).transfer(owed[msg.sender]);',
    'require(payable(msg.sender).send(owed[msg.sender]));',
    'msg.sender.call{value: owed[msg.sender], gas: 2300}("");',
    'require(Token(msg.sender).peek() < owed[msg.sender]);',
  ])('not through %s', (call) => check(`function take() external { ${call} owed[msg.sender] = 0; }`));

  test('a constructor counts only if it calls out', () => {
    expectFindings(
      reentrancy,
      `
      contract Loud { constructor(address to) payable { to.call{value: msg.value}(""); } }
      contract Quiet { address keeper; constructor(address to) payable { keeper = to; } }
      contract Maker {
        mapping(address => uint) owed;
        function loud() external {
          new Loud{value: owed[msg.sender]}(msg.sender); // finding high
          owed[msg.sender] = 0;
        }
        function quiet() external { new Quiet{value: owed[msg.sender]}(msg.sender); owed[msg.sender] = 0; }
      }`,
    );
  });

  test('a receiver hook is reported where the mint is asked for', () => {
    check(`function mintTo(address to) internal { Token(to).onERC721Received(to, to, 1, ""); }
      function claim() external {
        require(!done[msg.sender]);
        mintTo(msg.sender); // finding medium
        done[msg.sender] = true;
      }`);
  });

  test('a call in a modifier', () => {
    check(`modifier asks() {
        Token(msg.sender).ping(); // finding medium
        _;
      }
      modifier first() { require(owed[msg.sender] == 0); _; }
      function claim() external first asks { owed[msg.sender] += 20; }`);
  });

  test('a safe mint from a missing base', () => {
    const claim = `function claim() external {
      require(!done[msg.sender]);
      _safeMint(msg.sender, 1); // finding medium
      done[msg.sender] = true;
    }`;
    expectFindings(reentrancy, `import "./ERC721.sol";${bank(claim, 'is ERC721')}`);
  });

  test('a token that a missing base declares', () => {
    const take = `function take() external {
      reward.transfer(msg.sender, owed[msg.sender]); // finding low
      owed[msg.sender] = 0;
    }`;
    expectFindings(reentrancy, `import "./Base.sol";${bank(take, 'is Base')}`);
  });

  test('a callee from a list that the owner keeps is trusted', () => {
    check(`function list(address a) external { require(msg.sender == owner); done[a] = true; }
      function take(address to) external {
        require(done[to]);
        to.call{value: owed[to]}(""); // finding low
        owed[to] = 0;
      }`);
  });
});

const LOCKS = {
  sentinel:
    'address current = address(0xdead); modifier gate() { require(current == address(0xdead)); current = msg.sender; _; current = address(0xdead); }',
  flag: 'bool busy; modifier gate() { require(!busy); busy = true; _; busy = false; }',
  status: 'uint s = 1; modifier gate() { if (s == 2) revert(); s = 2; _; s = 1; }',
  counter: 'uint n; modifier gate() { n += 1; uint mine = n; _; require(mine == n); }',
  depth: 'uint n; modifier gate() { require(n == 0); n++; _; n--; }',
  transient: 'modifier gate() { assembly { if tload(0) { revert(0, 0) } tstore(0, 1) } _; assembly { tstore(0, 0) } }',
  bit: 'uint word; modifier gate() { require(word & 4 == 0); word |= 4; _; word &= ~uint(4); }',
  account: 'modifier gate() { require(!done[msg.sender]); done[msg.sender] = true; _; done[msg.sender] = false; }',
};

describe('locks', () => {
  test('any kind protects exactly when every entry point on the state holds it', () => {
    const kinds = fc.constantFrom(...Object.values(LOCKS));
    fc.assert(
      fc.property(kinds, fc.boolean(), fc.boolean(), fc.boolean(), (lock, onTake, onMove, writesFirst) => {
        const clear = 'owed[msg.sender] = 0;';
        const source = bank(`${lock}
          function take() external ${onTake ? 'gate' : ''} {
            uint amount = owed[msg.sender];
            ${writesFirst ? clear : ''} msg.sender.call{value: amount}(""); ${writesFirst ? '' : clear}
          }
          function move(address to, uint n_) external ${onMove ? 'gate' : ''} {
            require(owed[msg.sender] >= n_); owed[msg.sender] -= n_; owed[to] += n_;
          }`);
        const expected = writesFirst || (onTake && onMove) ? [] : ['high'];
        expect(findingsOf(reentrancy, source).map(({ severity }) => severity)).toEqual(expected);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test.each([
    'require(!busy); _; busy = false;',
    'busy = true; _; busy = false;',
    'require(!busy); busy = true; busy = false; _;',
  ])('a broken lock counts for nothing, whatever its name: %s', (body) => {
    check(`bool busy; modifier nonReentrant() { ${body} }
      function take() external nonReentrant {
        ${PAY} // finding high
        owed[msg.sender] = 0;
      }`);
  });

  test('a missing modifier is believed only when it is named as a lock', () => {
    const source = (name) =>
      `import "./Base.sol";${bank(`function take() external ${name} { ${PAY} owed[msg.sender] = 0; }`, 'is Base')}`;
    expect(findingsOf(reentrancy, source('nonReentrant'))).toEqual([]);
    expect(findingsOf(reentrancy, source('whenOpen'))).toMatchObject([{ confidence: 'possible' }]);
  });

  test('a flag for each account does not protect a shared limit', () => {
    check(`${LOCKS.account}
      function claim() external gate {
        require(total < 100);
        Token(msg.sender).ping(); // finding medium
        total += 1;
      }`);
  });

  test('a deposit that the late write wipes out', () => {
    check(`${LOCKS.flag}
      function fund() external payable { owed[msg.sender] += msg.value; }
      function take() external gate {
        ${PAY} // finding low
        owed[msg.sender] = 0;
      }`);
  });
});

describe('late writes', () => {
  test.each([
    [
      'a rollback',
      'uint v = owed[msg.sender]; owed[msg.sender] = 0; (bool ok, ) = msg.sender.call{value: v}(""); if (!ok) owed[msg.sender] += v;',
    ],
    [
      'a second check',
      'uint seen = total; require(seen < 9); Token(msg.sender).ping(); require(total == seen); total = seen + 1;',
    ],
    ['a statistic', 'Token(msg.sender).ping(); total += 1;'],
    ['another branch', `if (total > 0) { ${PAY} } else owed[msg.sender] = 0;`],
    [
      'a deposit',
      'uint shares = total / 2; token.transferFrom(msg.sender, address(this), 5); total += 5; owed[msg.sender] += shares;',
    ],
  ])('%s is harmless', (_, body) => check(`function act() external { ${body} }`));

  test('a subtraction that reverts when spent twice is low, and one that wraps is high', () => {
    const take = (name, severity, subtraction) => `function ${name}(uint n) external {
      require(owed[msg.sender] >= n);
      msg.sender.call{value: n}(""); // finding ${severity}
      ${subtraction}
    }`;
    check(
      `${take('safe', 'low', 'owed[msg.sender] -= n;')} ${take('wraps', 'high', 'unchecked { owed[msg.sender] -= n; }')}`,
    );
  });
});
