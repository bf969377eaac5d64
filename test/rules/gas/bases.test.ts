import { describe, test } from 'vitest';
import { constantArgument } from '../../../src/rules/gas/layout/constant-argument.ts';
import { expectRewrite } from './support.ts';

describe('texts that an heir passes', () => {
  test('a constructor with nothing left to do goes', () => {
    expectRewrite(
      constantArgument,
      `contract A {
    string public «name¦constant name = "N"»;
    string public «symbol¦constant symbol = "S"»;

«    /// Sets both.
    constructor(string memory n, string memory s) {
        name = n;
        symbol = s;
    }

¦»    function f() external {}
}
contract B is A { constructor()« A("N", "S")¦» {} }`,
    );
  });

  test('other parameters stay', () => {
    expectRewrite(
      constantArgument,
      `abstract contract A { string public «a¦constant a = "a"»; string public b; string public «c¦constant c = "c"»;
        constructor(«string memory x, ¦»string memory y«, string memory z¦») { «a = x; ¦»b = y; «c = z; ¦»}
        function set() external { b = ""; } }
      contract B is A(«"a", ¦»"b"«, "c"¦») {}`,
    );
  });

  test.each([
    ['a second heir', '', 'a = x;', 'contract D is A("d") {}'],
    ['a creation', '', 'a = x;', 'contract D { A made = new A("d"); }'],
    ['an early read', 'uint public n = bytes(a).length;', 'a = x;', ''],
    ['another use of the parameter', 'uint public n;', 'a = x; n = bytes(x).length;', ''],
    ['a branch', '', 'if (block.number > 1) a = x;', ''],
    ['an early return', '', 'if (block.number > 1) return; a = x;', ''],
  ])('%s prevents it', (_, member, statements, other) => {
    expectRewrite(
      constantArgument,
      `contract A { string public a; ${member} constructor(string memory x) { ${statements} } } contract B is A("b") {} ${other}`,
    );
  });
});
