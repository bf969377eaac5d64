import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { eagerMessage } from '../../../src/rules/gas/errors/eager-message.ts';
import { longRevertString } from '../../../src/rules/gas/errors/long-revert-string.ts';
import { passedMessage } from '../../../src/rules/gas/errors/passed-message.ts';
import { revertString } from '../../../src/rules/gas/errors/revert-string.ts';
import { errorName, shortened } from '../../../src/rules/gas/errors/wording.ts';
import { findingsOf } from '../../support/program.ts';
import { expectRewrite, refusalsOf, rewritten } from './support.ts';

describe('custom errors', () => {
  test('keep comments, layout and the owner of an else', () => {
    expectRewrite(
      revertString,
      `contract A {«¦
  error TooLow();
  error NotReady();
»
  string constant LOW = "too low";
  function f(uint a, bool b) external pure {
    «require(a > 0 && !b, "Too low!");¦if (a == 0 || b) revert TooLow();» // first
    «require(
      a >= 2, // why
      LOW
    );¦// why
    if (a < 2) revert TooLow();»
    if (b)« require(a != 3, "!ready");¦ {
      if (a == 3) revert NotReady();
    }»
    else «revert("too low")¦revert TooLow()»;
  }
}`,
    );
  });

  test('stand in the require from 0.8.27', () => {
    expectRewrite(
      revertString,
      `pragma solidity ^0.8.27;«¦

error Zero();»

function f(uint a) pure {
    require(a > 0, «"zero"¦Zero()»);
}`,
    );
  });

  test('are declared once in a base, and never clash in an heir', () => {
    const member = (name) => `function ${name}(uint a) public pure { require(a > 0, "zero"); }`;
    const text = rewritten(
      revertString,
      `contract A { ${member('a')} } contract B { ${member('b')} } contract C is A { ${member('c')} }
      library L { ${member('l')} }
      contract D is B, C { event Paused(); function d() external pure { revert("paused"); } }`,
    );
    expect(text.match(/error \w+/g)).toEqual(['error Zero', 'error BZero', 'error Zero', 'error PausedError']);
  });

  test('take the values that a message spelled out', () => {
    const source = (
      check,
    ) => `library Text { function of_(uint n) internal pure returns (string memory s) { s = new string(n - 1); } }
contract A {
    function f(address account) external pure { ${check} }
}`;
    const message = 'string(abi.encodePacked("account ", Text.of_(uint160(account)), " is banned"))';
    expect(rewritten(revertString, source(`revert(${message});`))).toMatch(
      /error AccountIsBanned\(address account\);[\s\S]*revert AccountIsBanned\(account\);/,
    );
    expect(refusalsOf(revertString, source(`require(account != address(0), ${message});`))).toHaveLength(1);
  });

  test('keep a message that their name cannot say', () => {
    const text = rewritten(
      revertString,
      'contract A {\n  function f() external pure { revert(unicode"余额不足\\n@x"); }\n}',
    );
    expect(text).toMatch(/\/\/ 余额不足 @x\n {2}error X_[\da-f]{4}\(\);/);
  });

  test('leave a message that the project catches, however deep it lies', () => {
    const source = `interface I { function f() external; }
      contract A { function f() external { g(); } function g() private pure { revert("caught"); } function h() external pure { revert("free"); } }
      contract B { function run(I i) external { try i.f() {} catch Error(string memory) {} } }`;
    expect(rewritten(revertString, source).match(/revert[ (]\S+/g)).toEqual(['revert("caught");', 'revert Free();']);
  });

  test('need every compiler that the pragma allows, and code that is compiled', () => {
    const contract =
      'contract A { function f() external pure { revert("no"); } function unused() private pure { revert("x"); } }';
    expect(
      ['0.8.3', '^0.8.0'].map((version) => refusalsOf(revertString, `pragma solidity ${version}; ${contract}`).length),
    ).toEqual([0, 1]);
  });

  test('are one finding a contract', () => {
    expect(
      findingsOf(revertString, 'contract A { function f(bool b) external pure { require(b, "a"); revert("b"); } }'),
    ).toHaveLength(1);
  });

  test('any message gives a name', () => {
    expect(
      ['ERC20: mint to the zero address', 'INSUFFICIENT_OUTPUT', 'now > end', "can't", '404'].map(
        (text) => errorName(text).name,
      ),
    ).toEqual(['ERC20MintToZeroAddress', 'InsufficientOutput', 'NowAboveEnd', 'Cannot', 'Failure404']);
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme' }), (text) => /^[A-Z]\w*$/.test(errorName(text).name)),
      { seed: 1 },
    );
  });
});

describe('messages that helpers pass on', () => {
  const source = (caller) => `library L {«¦
    error Failed();
»
    function check(bool ok) internal pure { check(ok, «"failed"¦Failed.selector»); }
    /// @param «why¦errorSelector» What to say.
    function check(bool ok, «string memory why¦bytes4 errorSelector») internal pure {
        «require(ok, why);¦if (!ok) {
            assembly ("memory-safe") {
                mstore(0, errorSelector)
                revert(0, 4)
            }
        }»
    }
}
contract A {«¦
    error Zero();
»
    function f(uint a, string memory text) external pure { L.check(a > 1); ${caller} }
}`;
  const unchanged = (caller) => source(caller).replace(/«([^¦]*)¦[^»]*»/g, '$1');

  test('become selectors', () => expectRewrite(passedMessage, source('L.check(a > 0, «"zero"¦Zero.selector»);')));

  test.each(['L.check(a > 0, text);', 'L.check({why: "zero", ok: a > 0});'])('stay for `%s`', (caller) => {
    expect(refusalsOf(passedMessage, unchanged(caller))).toHaveLength(1);
  });

  test('stay if the helper does more with them', () => {
    expectRewrite(
      passedMessage,
      'contract A { event E(string); function f() external { g("a"); } function g(string memory s) private { emit E(s); revert(s); } }',
    );
  });
});

describe('long messages', () => {
  test('shrink only as far as they must, and stay distinct', () => {
    expectRewrite(
      longRevertString,
      `pragma solidity ^0.5.0;
contract A { function f(uint a) external pure {
    require(a > 0, «'ERC20: transfer amount exceeds balance'¦'transfer amount exceeds balance'»);
    require(a > 1, "BEP20: transfer amount exceeds balance");
    require(a > 2, «"The amount must be greater than the fee"¦"amount must be greater than fee"»);
    require(a > 3, "Only the owner of a token can change its price");
} }`,
    );
  });

  test('never lose a negation', () => {
    const word = fc.constantFrom('not', 'is', 'the', 'address', 'Token:', 'cannot', 'transfer', 'amount', 'has been');
    fc.assert(
      fc.property(fc.array(word, { minLength: 5, maxLength: 12 }), (words) => {
        const short = shortened(words.join(' '));
        const negations = (text) => text.match(/not\b/g)?.length;
        return short === undefined || (short.length <= 32 && negations(short) === negations(words.join(' ')));
      }),
      { seed: 1 },
    );
  });
});

describe('messages that are built on every call', () => {
  const source = (statement) =>
    `contract A { string note; function set() public returns (bool) { note = "x"; return true; } function f(uint a, string[] memory all) external { ${statement} } }`;

  test('are built on failure', () =>
    expectRewrite(eagerMessage, source('«require(a > 1, note);¦if (a <= 1) revert(note);»')));

  test.each(['require(a > 1, string.concat(all[a], "!"));', 'require(set(), string.concat(note, "!"));'])(
    'stay for `%s`',
    (statement) => expect(refusalsOf(eagerMessage, source(statement))).toHaveLength(1),
  );
});
