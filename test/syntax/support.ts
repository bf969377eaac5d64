import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SourceFile } from '../../src/core/source-file.ts';
import { parse } from '../../src/syntax/parse.ts';
import { walk } from '../../src/syntax/walk.ts';

export const parseText = (text) => parse(new SourceFile('Test.sol', text));

export const inFunction = (body, pragma = '') => `${pragma} contract C { function f() public { ${body} } }`;

export function nodesOf(root, kind?) {
  const nodes = [];
  walk(root, (node) => {
    if (!kind || node.kind === kind) nodes.push(node);
  });
  return nodes;
}

export function sourcesOf(folder) {
  const root = join(import.meta.dirname, '../../node_modules', folder);
  const paths = readdirSync(root, { recursive: true }).filter((path) => path.endsWith('.sol'));
  return paths.sort().map((path) => [path, readFileSync(join(root, path), 'utf8')]);
}

export const OLD_SYNTAX = `pragma solidity ^0.4.11;
library L { function twice(uint a) internal constant returns (uint) { return a * 2; } }
contract Base { uint seed; function Base(uint a) { seed = a; } function pending() returns (bool); }
contract Old is Base(1) {
  using L for *;
  enum Stage { Open, Closed }
  struct Entry { uint from; byte[2][] at; }
  event Paid(address indexed to, uint error) anonymous;
  function (uint) external returns (uint) hook;
  function (uint) constant returns (uint)[] private table;
  uint public constant YEAR = 1 years + 2 szabo * 3 finney + .5 ether + 1e3;
  uint transient; uint immutable = 1; uint override; uint virtual; uint unchecked; uint layout; uint gwei;
  mapping (address => mapping (uint => Entry)) global;
  modifier receive { if (msg.value == 0) throw; _; }
  function Old() receive {}
  function () payable receive { Paid(msg.sender, 2 ** 3 ** 2); }
  function three() returns (uint, uint, uint) { return (1, +2, 3); }
  function fallback(bytes calldata) constant returns (uint emit) { return emit = calldata.length; }
  function run(uint leave) {
    var (a, , b) = three();
    var c = a > b ? a : b;
    (a, b) = (b, a);
    for (var i = 0; i < 3; i++) { if (i == 1) continue; else if (i == 2) break; else c <<= 1; }
    do { delete unchecked; } while (!true);
    Entry storage entry = global[this][c];
    uint[] memory list = new uint[](leave);
    msg.sender.call.value(list[0]).gas(entry.from)(hex"00ff", 'it\\'s');
    Entry({from: 1, at: entry.at});
    assembly { let x := 1 again: x 1 add =: x jumpi(again, lt(x, 9)) pop(leave) }
  }
}`;

export const NEW_SYNTAX = `pragma solidity ^0.8.29;
pragma abicoder v2;
import "a.sol";
import "b.sol" as B;
import * as D from "d.sol";
import {from, E as F} from "e.sol";
type Price is uint128;
using {add as +, negate as -, B.helper} for Price global;
uint constant LIMIT = 1_000 gwei + 2 ** 3 ** 2 + 2e-1;
error Low(uint have);
event Moved(address indexed to);
function add(Price a, Price b) pure returns (Price) { return -a ** b; }
abstract contract New layout at 0x10 + LIMIT is B.Base(1), F {
  uint transient lock;
  uint transient;
  fixed128x18 rate;
  uint fixed0x0;
  address payable public immutable override(F, B.Base) owner;
  mapping(address holder => mapping(Price => uint[2] amounts) inner) balances;
  function (uint) external view returns (uint) public hook;
  constructor() payable B.Base(2) {}
  receive() external payable {}
  fallback(bytes calldata) external returns (bytes memory) {}
  modifier later() virtual;
  function run(bytes calldata data) external virtual override later {
    (, uint error, B.Entry[] memory revert) = abi.decode(data[4:], (bool, uint, B.Entry[]));
    function () external callback = this.run;
    unchecked { error >>= data[:2].length & 1 | 2 ^ 3; }
    try new F{salt: 0, value: 1}(type(uint).max) returns (F made) { emit Moved(callback.address); }
    catch Error(string memory) { revert B.Failed({code: 1}); }
    catch { revert("a" "b"); }
    while (error < 2 == true || false && true) payable(owner).call{value: [1, 2][0]}(unicode"x");
    assembly ("memory-safe") {
      function pair(a, b.c) -> d, e { if a { leave } d := byte(0, address()) }
      let p, q := pair(lock.slot, "text")
      p, q := pair(true, hex"00")
      for { let i } lt(i, 0x2) { i := add(i, 1) } { switch i case 0 { continue } default { break } }
      return(0, 0)
    }
  }
}`;
