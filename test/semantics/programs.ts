/** Small programs that use the rare corners of each era of the language. */
export const MODERN = {
  'Types.sol': `
    import "./Types.sol" as Self;
    type Price is uint128;
    using {plus as +, minus as -, negate as -, equal as ==, raw} for Price global;
    function plus(Price a, Price b) pure returns (Price) { return Price.wrap(a.raw() + b.raw()); }
    function minus(Price a, Price b) pure returns (Price) { return Price.wrap(a.raw() - b.raw()); }
    function negate(Price a) pure returns (Price) { return a; }
    function equal(Price a, Price b) pure returns (bool) { return a.raw() == b.raw(); }
    function raw(Price a) pure returns (uint128) { return Price.unwrap(a); }
    function pick(uint8) pure returns (uint8) { return 1; }
    uint constant WIDTH = 7 / 2 * 2;
    uint constant HALF = WIDTH / 2 * 2;
    string constant SPACE = "example.main";
    error Refused(address who, uint amount);
    event Seen(uint indexed what);
    struct Pair { uint8 left; Price right; uint[] more; mapping(uint => bool) marks; string note; }
    enum Colour { Red, Green }
  `,
  'Again.sol': `
    import {pick as choose, Price as Cost} from "./Types.sol";
    function choose(bytes2) pure returns (bytes2) { return "ab"; }
  `,
  'Ring.sol': 'import * as Whole from "./Main.sol";',
  'Main.sol': `
    import {Pair, Colour, Refused, HALF, SPACE} from "./Types.sol";
    import "./Ring.sol";
    import * as T from "./Types.sol";
    import "./Again.sol";
    library Lib {
      function size(uint[] storage list) internal view returns (uint) { return list.length; }
      function size(bytes memory data) internal pure returns (uint8) { return uint8(data.length); }
      function move(Pair storage pair, Colour to, Root by) public returns (bool) {}
    }
    uint constant ONE = 1;
    library Options { function value(function(uint) internal returns (uint), uint) internal {} }
    function paid(address payable) pure returns (bool) {}
    function paid(address) pure returns (uint) {}
    interface Root { function total(uint key) external view returns (uint); function run(bytes calldata) external; }
    abstract contract Base is Root {
      uint8 small; uint transient lock; bool transient held;
      constructor(uint) {}
      modifier guarded() virtual { _; }
      function hook(uint a) internal virtual returns (uint) { return a; }
      function hook(bool a) internal virtual returns (bool) { return a; }
      function hidden() private {}
    }
    abstract contract Left is Base { function hook(uint a) internal virtual override returns (uint) { return super.hook(a); } }
    abstract contract Right is Base { function hook(uint a) internal virtual override returns (uint) { return Base.hook(a); } }
    contract Child { constructor(uint first, bool second) payable {} }
    contract Main is Base(1), Left, Right layout at erc7201(SPACE) + 2**8 {
      using Lib for *; using Options for *;
      uint16[HALF * 3] packed; Cost cost; function(uint) external returns (uint) callback; function() internal jump;
      Pair public pair; uint[2][3] grid; Colour colour; address immutable maker = msg.sender;
      mapping(uint => uint) public override total;
      mapping(string => Pair[]) public pairs;
      modifier guarded() override { _; }
      function hook(uint a) internal override(Base, Left, Right) returns (uint) { return super.hook(a) + (hook(true) ? 1 : 300); }
      function run(bytes memory data) public guarded { data.size(); pair.more.size(); pair.move({by: this, to: Colour.Red}); }
      function all(bytes calldata data, int8 signed) external payable {
        cost = -cost + cost - cost;
        if (cost == cost) revert Refused({amount: 1 ether / 3 gwei * 3, who: tx.origin});
        choose(1); choose("ab"); T.Self.pick(2); emit T.Seen(1 << small); T.Seen.selector; Refused.selector;
        (uint8 left, , string memory note) = this.pairs("key", 0);
        (address to, uint[] memory list) = abi.decode(data[4:], (address, uint[]));
        new Child{value: 1, salt: blobhash(0)}({second: true, first: list[left]});
        (bool ok, ) = payable(to).call{gas: 1}(abi.encodeCall(Root.run, (bytes.concat(bytes(note), hex"00"))));
        [1, 300][0]; [signed, -1]; (-2) ** small; signed ** 2; type(Colour).max; type(Root).interfaceId;
        try (callback)(1) returns (uint got) { got; } catch Error(string memory got) { got; }
        Pair storage near = ok ? pair : pairs[note].push();
        { uint near = 1; near; }
        for (uint small; small < 1;) small++;
        function(uint) returns (uint) inner; inner.value(1); Whole.Lib.size(data); paid(maker);
        delete near.note; callback.address; new uint[][](small);
        assembly {
          function twice(x) -> y { y := add(x, x) }
          for { let i := data.offset } lt(i, data.length) { i := twice(i) } { sstore(near.slot, add(cost.offset, ONE)) }
        }
      }
    }
  `,
};

export const VERSION_5 = `
  pragma solidity ^0.5.0;
  library Safe { function add(uint a, uint b) internal pure returns (uint) { return a + b; } }
  contract Wallet { function() external payable {} function pay(uint) public payable returns (bool) {} }
  contract Base { using Safe for uint; uint8 decimals; uint[] list; function f(uint a) public returns (uint) { return a; } }
  contract Main is Base {
    uint128 low; bytes16 high;
    function f(uint a) public returns (uint) { return super.f(a).add(10 ** decimals).add(decimals ** a); }
    function g(Wallet wallet, address plain) public {
      address(wallet).transfer(list.push(now)); address(this); address(0); address(uint160(plain));
      wallet.pay.value(1).gas(2)(3);
      (bool ok, bytes memory data) = msg.sender.call.value(1)("");
      (new Wallet)(); list.length--; ok; data;
      assembly { sstore(high_slot, high_offset) }
    }
  }
`;

export const VERSION_4 = `
  pragma solidity ^0.4.11;
  contract Token { function() payable {} function transfer(address to, uint amount) returns (bool); function totalSupply() constant returns (uint); }
  contract Base { uint shadowed; function Base(uint) {} modifier only { if (msg.gas == 0) throw; _; } }
  contract Main is Base {
    struct Entry { uint amount; mapping(uint => uint) inner; bytes data; }
    event Paid(address to); event Paid(uint amount, bytes32 tag);
    Entry[] entries; string constant NAME = "main";
    function Main() Base(1) only {}
    function three() returns (uint8, bool, bytes32) {}
    function outer(uint[] list, string text) external returns (bytes result) { list[0]; text; result; NAME; }
    function inner(Token token, uint[] list, uint gas) {
      shadowed = 1;
      if (true) { uint8 shadowed; uint late; }
      late = list[0];
      Entry pointer; pointer.data;
      var entry = entries[0]; entry.amount;
      for (var i = 0; i < 300; i++) {}
      var (first, ) = three(); var (, last) = three(); var text = "text"; first; last; text;
      entries.push(Entry(1, "")); Entry({data: "", amount: 2});
      token.transfer(1); token.transfer(this, 1); this.balance; token.call.value(1)(bytes4(sha3("f()")), 2);
      msg.sender.call.value(1);
      late & 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF; 0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed.balance;
      Paid(0); Paid(1 finney, block.blockhash(1 years)); suicide(token);
      assembly { pop(call(gas, 0, late, entries_slot, 0, 0, 0)) }
    }
  }
`;
