import { tokenStandardOf } from '../../../analysis/interface.ts';
import { Source } from '../../../analysis/term.ts';
import { callsTo, locate, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';

const example = (mark: string, check: string) => `pragma solidity ^0.8.20;
interface Receiver {
    function onERC721Received(address, address, uint256, bytes calldata) external returns (bytes4);
}
abstract contract Badges {
    mapping(uint256 => address) public ownerOf;
    mapping(address => uint256) public balanceOf;
    uint256 count;
    event Transfer(address indexed from, address indexed to, uint256 indexed id);

    function mint(address to) external {
        uint256 id = ++count;
        ownerOf[id] = to;
        balanceOf[to]++;
        emit Transfer(address(0), to, id);${mark}${check}
    }

    function transferFrom(address from, address to, uint256 id) external virtual;
}`;

export const unsafeNftMint: Rule = {
  id: 'unsafe-nft-mint',
  class: 'other',
  severity: 'info',
  title: 'NFT minted without asking the receiver',
  explanation:
    'An ERC-721 token minted to a contract that cannot move it is lost. Calling `onERC721Received` prevents that, but hands control to the receiver, so many projects leave it out on purpose. That is why this is only information.',
  remedy: 'Use `_safeMint` as the last step, after all state is updated.',
  swc: [],
  cwe: [20],
  owasp: ['SC05'],
  replaces: ['aderyn:unsafe-oz-erc721-mint', 'forge:unsafe-oz-erc721-mint'],
  bad: example(' // finding', ''),
  good: example(
    '',
    `
        if (to.code.length > 0) {
            require(Receiver(to).onERC721Received(msg.sender, address(0), id, "") == Receiver.onERC721Received.selector);
        }`,
  ),
  scope: 'contract',
  check(contract, report) {
    if (!contract.isWhole || tokenStandardOf(contract) !== 'ERC-721') return;
    for (const trace of contract.entries) {
      const mint = trace.emits.find(
        ({ name, arguments: [from, to] }) =>
          name === 'Transfer' && from?.equals(0n) && to && to.sources & Source.Argument,
      );
      if (!mint || trace.unknowns.length > 0 || trace.calls.some(({ name }) => name === 'onERC721Received')) continue;
      report({
        at: callsTo(contract, mint.frame)[0]?.at ?? locate(contract, mint),
        message: `${trace.name} mints to any given address without asking a contract there whether it can hold the token.`,
        steps: pathTo(contract, trace, mint),
      });
    }
  },
};
