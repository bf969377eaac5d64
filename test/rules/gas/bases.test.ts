import { describe, test } from 'vitest';
import { constantArgument } from '../../../src/rules/gas/layout/constant-argument.ts';
import { scatteredBases } from '../../../src/rules/gas/layout/scattered-bases.ts';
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

describe('the order of bases', () => {
  const source = ({ owned = '', counted = '', bases = 'Owned, Counted', flag = '', late }) =>
    `contract Root { event Made(); uint public shared; function hook() internal virtual {} }
contract Owned is Root { address public owner = msg.sender; function give(address next) external { owner = next; } ${owned} }
contract Counted is Root { uint public count; ${counted} }
contract Sale is ${bases} {
    ${flag}uint public price;${late}
    function open() external { require(msg.sender == owner); isOpen = true; price++; count++; }
}`;
  const late = '\n    bool public isOpen;';

  test('the base with the owner goes last, and a flag moves up to it', () => {
    expectRewrite(
      scatteredBases,
      source({
        owned: 'constructor() { emit Made(); }',
        counted: 'constructor() { count = 1; }',
        bases: '«Owned, Counted¦Counted, Owned»',
        flag: '«¦bool public isOpen;\n    »',
        late: `«${late}¦»`,
      }),
    );
  });

  test.each([
    [
      'override one function',
      'function hook() internal virtual override {}',
      'function hook() internal virtual override {}',
    ],
    [
      'define and look up one function',
      'function hook() internal virtual override {}',
      'function use() external { super.hook(); }',
    ],
    ['both log', 'constructor() { emit Made(); }', 'constructor() { emit Made(); }'],
    ['write one variable', 'constructor() { shared = 1; }', 'constructor() { shared = 2; }'],
    ['read what the other writes', 'uint public immutable seen = shared;', 'constructor() { shared = 2; }'],
  ])('bases that %s stay', (_, owned, counted) => {
    expectRewrite(scatteredBases, source({ owned, counted, late }));
  });
});
