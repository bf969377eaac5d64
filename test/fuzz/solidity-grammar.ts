import { either, type Grammar } from './grammar.ts';

/** So few names are used that most resolve, often to the wrong kind of thing or in a circle. */
export const SOLIDITY: Grammar = {
  program: ['#pragma\n#top? #top?\ncontract A #bases? { #state #function #member* }\n#top?'],
  pragma: either(`
    pragma solidity ^0.8.20; ¦ pragma solidity 0.8.29; ¦ pragma solidity ^0.4.11; ¦ pragma solidity 0.4.26;
    pragma solidity >=0.5.0 <0.7.0; ¦ pragma solidity 0.7.6; pragma abicoder v2; ¦ pragma solidity * || 0.x - 1;`),
  top: either(`
    #definition ¦ library L { #function #member? } ¦ interface I { function #fn(#parameter,*) external #returns?; }
    contract #contract #bases? { #member* } ¦ abstract contract #contract #bases? { #member* }
    contract B layout at #expression { #member } ¦ function #fn(#parameter,*) #returns? #block
    import "#path"; ¦ import "#path" as #contract; ¦ import {#contract as #contract} from "#path";
    using {#fn as #operator} for T global; ¦ #type constant #variable = #expression;`),
  path: either('A.sol ¦ ./B.sol ¦ ../lib/B.sol ¦ gone.sol ¦ __proto__'),
  bases: either('is #contract ¦ is #contract, #contract ¦ is #contract(#expression,*)'),
  contract: either('B ¦ B ¦ A ¦ L ¦ I ¦ Missing'),
  state: ['uint x; address owner; mapping(address => uint) m; uint[] list; #struct S s;'],
  struct: ['struct S { uint x; #type #variable; }'],
  definition: either(`
    #struct ¦ enum E { x, y } ¦ type T is #type; ¦ error Bad(#parameter,*); ¦ event Log(#parameter,*);
    using #contract for #type; ¦ using L for *;`),
  member: either(`
    #type #stateWord? #variable; ¦ #type #stateWord? #variable = #expression; ¦ #definition ¦ #function ¦ #function
    modifier only(#parameter,*) { #statement* _; #statement? } ¦ modifier only #block
    constructor(#parameter,*) #attribute? #block ¦ receive() external payable #block
    fallback() external #block ¦ function () payable #block ¦ function #fn(#parameter,*) #attribute*;`),
  stateWord: either('public ¦ private ¦ constant ¦ immutable ¦ transient ¦ public override'),
  function: ['function #fn(#parameter,*) #visibility #attribute? #returns? { #statement #statement* }'],
  fn: either('f ¦ g ¦ f ¦ g ¦ A ¦ transfer ¦ initialize ¦ add ¦ toString ¦ uniswapV2Call ¦ deposit ¦ _msgSender'),
  visibility: either('public ¦ external ¦ public ¦ internal ¦ private'),
  attribute: either(`
    payable ¦ view ¦ pure ¦ virtual ¦ override ¦ override(A, B) ¦ only ¦ only(#expression,*) ¦ B(#expression,*)`),
  returns: ['returns (#parameter)', 'returns (#type, #parameter)'],
  parameter: either('uint #variable ¦ #type #variable ¦ #type #location #variable ¦ address #variable ¦ #type'),
  location: either('memory ¦ storage ¦ calldata'),
  variable: either('x ¦ x ¦ y ¦ i ¦ owner ¦ m ¦ list ¦ s'),
  type: either(`
    uint ¦ uint ¦ uint8 ¦ int128 ¦ address ¦ address payable ¦ bool ¦ bytes ¦ bytes4 ¦ bytes32 ¦ string ¦ fixed
    S ¦ E ¦ T ¦ #contract ¦ #contract.S ¦ #type[] ¦ #type[#expression] ¦ mapping(#type => #type)
    function (#parameter,*) external #returns? ¦ function (#parameter,*) internal`),
  block: ['{ #statement* }'],
  statement: either(`
    #place = #expression; ¦ #place #assign #expression; ¦ #place #assign #expression; ¦ #call; ¦ #call; ¦ #expression;
    #type #location? #variable = #expression; ¦ uint #variable; ¦ var #variable = #expression;
    (bool y, #parameter?) = #call; ¦ (#place, #place?) = (#expression, #expression); ¦ var (x, , y) = #expression;
    require(#expression); ¦ require(msg.sender == #expression, "no"); ¦ assert(#expression); ¦ revert Bad(#expression,*);
    if (#expression) #block ¦ if (#expression) #block else { #statement } ¦ unchecked #block ¦ delete #place;
    for (uint i; i < #expression; i++) #block ¦ for (uint i = 0; i < list.length; ++i) { #statement #statement* }
    for (; #expression?; #expression?) #block ¦ while (#expression) #block ¦ do #block while (#expression);
    try #call #returns? #block catch #block ¦ try #call #block catch Error(string memory y) #block
    return #expression?; ¦ emit Log(#expression,*); ¦ #jump ¦ assembly { #yul #yul* } ¦ assembly ("memory-safe") { #yul* }`),
  jump: either('break; ¦ continue; ¦ throw; ¦ revert(); ¦ _;'),
  assign: either('+= ¦ -= ¦ *= ¦ /= ¦ <<= ¦ |= ¦ =+'),
  place: either('#variable ¦ x ¦ m[#expression] ¦ list[#expression] ¦ s.x ¦ #place.#field ¦ #place[#expression]'),
  expression: either(`
    #atom ¦ #atom ¦ #atom ¦ #place ¦ #place ¦ #call ¦ #expression #operator #expression ¦ #atom #operator #atom
    (#expression #operator #expression) ¦ (#prefix #expression) ¦ #place++ ¦ (#expression ? #expression : #expression)
    (#expression).#field ¦ (#expression,*) ¦ [#expression] ¦ msg.data[#expression? : #expression?] ¦ type(#type).#field
    (#place = #expression) ¦ #contract.#field ¦ #fn`),
  atom: either(`
    x ¦ y ¦ i ¦ owner ¦ 0 ¦ 1 ¦ 2 ¦ 32 ¦ 256 ¦ 1e18 ¦ 0.5 ¦ 1e999 ¦ 1 days ¦ 2**256 ¦ type(uint).max ¦ true ¦ false
    0xffffffffffffffffffffffffffffffffffffffff ¦ "" ¦ "f(uint)" ¦ hex"00" ¦ unicode"é" ¦ this ¦ super ¦ now ¦ E.x
    msg.sender ¦ msg.sender ¦ msg.value ¦ msg.data ¦ tx.origin ¦ block.timestamp ¦ address(this).balance ¦ list.length`),
  operator: either('+ ¦ - ¦ * ¦ / ¦ % ¦ ** ¦ << ¦ >> ¦ & ¦ | ¦ ^ ¦ == ¦ != ¦ < ¦ >= ¦ && ¦ ||'),
  prefix: either('! ¦ - ¦ ~ ¦ ++ ¦ delete'),
  field: either(`
    x ¦ y ¦ f ¦ length ¦ balance ¦ code ¦ selector ¦ max ¦ interfaceId ¦ creationCode ¦ constructor ¦ __proto__`),
  call: either(`
    #fn(#expression,*) ¦ #fn(#expression) ¦ #fn({x: #expression}) ¦ #builtin(#expression,*) ¦ #builtin(#expression)
    #receiver.#method(#expression,*) ¦ #receiver.#method(#expression) ¦ #receiver.#method{value: #expression}(#expression)
    #receiver.call.value(#expression)() ¦ new #contract(#expression,*) ¦ new uint[](#expression) ¦ #variable(#expression,*)
    abi.decode(#expression, (#contract, uint))`),
  receiver: either(
    'msg.sender ¦ owner ¦ this ¦ super ¦ list ¦ #contract ¦ I(#expression) ¦ payable(#expression) ¦ #place',
  ),
  method: either(`
    #fn ¦ #fn ¦ call ¦ call ¦ delegatecall ¦ staticcall ¦ send ¦ transfer ¦ transferFrom ¦ approve ¦ balanceOf ¦ push
    pop ¦ sub ¦ latestRoundData ¦ getReserves ¦ swapExactTokensForTokens ¦ safeTransferFrom ¦ permit`),
  builtin: either(`
    keccak256 ¦ ecrecover ¦ selfdestruct ¦ blockhash ¦ gasleft ¦ addmod ¦ require ¦ revert ¦ uint ¦ uint8 ¦ int ¦ address
    bytes ¦ bytes4 ¦ S ¦ E ¦ T.wrap ¦ abi.encode ¦ abi.encodePacked ¦ abi.encodeWithSelector ¦ abi.encodeWithSignature
    abi.encodeCall ¦ abi.decode ¦ string.concat ¦ erc7201`),
  yul: either(`
    #slot := #word ¦ let p := #word ¦ let p, q := #word ¦ #store(#word, #word) ¦ #store(#word, #word) ¦ pop(#word)
    if #word { #yul* } ¦ switch #word case 0 { #yul* } default { #yul? } ¦ for { #yul? } #word { #yul? } { #yul* }
    function h(p) -> q { #yul* } ¦ leave ¦ break ¦ continue ¦ #opcode(#word,*) ¦ again: jumpi(again, #word)`),
  slot: either('x ¦ p ¦ q ¦ s.slot ¦ y.offset ¦ y.length ¦ x_slot'),
  store: either('mstore ¦ mstore ¦ sstore ¦ tstore ¦ mstore8 ¦ return ¦ revert ¦ log0'),
  word: either(`
    #slot ¦ 0 ¦ 4 ¦ 0x20 ¦ 0x40 ¦ not(0) ¦ "text" ¦ caller() ¦ gas() ¦ h(#word) ¦ #unary(#word) ¦ #binary(#word, #word)
    #binary(#word, #word) ¦ #opcode(#word,*) ¦ call(gas(), #word, #word, #word, #word, 0, #word)
    delegatecall(gas(), #word, #word, #word, 0, 0)`),
  unary: either('mload ¦ sload ¦ tload ¦ calldataload ¦ iszero ¦ extcodesize'),
  binary: either(
    'add ¦ sub ¦ mul ¦ div ¦ sdiv ¦ mod ¦ exp ¦ shl ¦ shr ¦ sar ¦ signextend ¦ byte ¦ and ¦ eq ¦ lt ¦ keccak256',
  ),
  opcode: either('#binary ¦ #store ¦ call ¦ create2 ¦ calldatacopy ¦ mcopy ¦ selfdestruct ¦ log3 ¦ stop ¦ valueOf'),
};
