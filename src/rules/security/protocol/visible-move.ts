import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import { payoutsIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

/** Where a player stakes ether and stores the argument that `load` reads. */
function moveBehind(contract: ContractAnalysis, { cell, type }: Term) {
  if (!cell || (type.kind !== 'integer' && type.kind !== 'enum' && type.kind !== 'bool')) return undefined;
  return contract
    .writesTo(cell)
    .find(
      ({ trace, event }) => trace.payable && event.value.kind === 'parameter' && contract.access.isOpen(trace, event),
    );
}

export const visibleMove: Rule = {
  id: 'visible-move',
  class: 'front-running',
  severity: 'medium',
  title: "Game in which a player can see the other's move",
  explanation:
    'Arguments and storage are public, whatever their visibility in the source. When the winner follows from the moves of the players alone, the one who moves last reads the earlier move and always wins.',
  remedy: 'Have each player first submit a hash of the move with a secret salt, and reveal the moves once all are in.',
  swc: [114, 136],
  cwe: [362, 767],
  owasp: ['SC02'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Parity {
    address[] players;
    uint256[] moves;
    function play(uint256 move) external payable {
        players.push(msg.sender);
        moves.push(move); // finding medium
    }
    function settle() external {
        if ((moves[0] + moves[1]) % 2 == 0) payable(players[0]).transfer(address(this).balance);
        else payable(players[1]).transfer(address(this).balance);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Parity {
    address[] players;
    mapping(address => bytes32) sealedMoves;
    uint256[] moves;
    function play(bytes32 sealedMove) external payable { sealedMoves[msg.sender] = sealedMove; }
    function reveal(uint256 move, bytes32 salt) external {
        require(keccak256(abi.encode(move, salt)) == sealedMoves[msg.sender]);
        players.push(msg.sender);
        moves.push(move);
    }
    function settle() external {
        if ((moves[0] + moves[1]) % 2 == 0) payable(players[0]).transfer(address(this).balance);
        else payable(players[1]).transfer(address(this).balance);
    }
}`,
  scope: 'trace',
  needs: Does.Transfer,
  check(trace, report, contract) {
    const payouts = payoutsIn(trace);
    if (payouts.length < 2) return;
    for (const condition of trace.conditions) {
      const { term, whenTrue, whenFalse, required } = condition;
      // Bids and prices are compared by size, and are meant to be seen.
      if (required || !(term.is('==') || term.is('!=')) || term.sources & ~(Source.State | Source.Argument)) continue;
      const inputs = term.parts('data').filter(({ kind }) => kind === 'load' || kind === 'parameter');
      if (inputs.length < 2) continue;
      const moves = inputs.map((input) => (input.kind === 'load' ? moveBehind(contract, input) : null));
      const move = moves.find(Boolean);
      if (!move || moves.includes(undefined)) continue;
      const [first, second] = [whenTrue, whenFalse].map((side) =>
        payouts.find(({ event }) => side?.dominates(event.point)),
      );
      if (!first || !second || first.to === second.to) continue;
      report({
        at: locateUse(contract, move.event),
        message: `A move is stored in the clear in ${move.event.cell.name}, and the moves alone decide who is paid. The last player can read it and always win.`,
        steps: [...pathTo(contract, move.trace, move.event), stepAt(contract, condition, 'the moves pick the winner')],
      });
    }
  },
};
