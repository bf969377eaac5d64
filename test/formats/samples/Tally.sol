pragma solidity ^0.8.20;

contract Tally {
    uint256 public total;

    function add(uint256[] calldata amounts) external {
        for (uint256 i = 0; i < amounts.length; i++) {
            total += amounts[i];
        }
    }

    function close() external {
        selfdestruct(payable(msg.sender));
    }
}
