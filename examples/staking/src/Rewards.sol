// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Keeps the points that an operator awards. It wastes gas on purpose.
contract Rewards {
    address public immutable operator = msg.sender;
    uint256 public totalPoints;
    mapping(address => uint256) public points;

    error NotOperator();

    function award(address[] calldata stakers, uint256 amount) external {
        if (msg.sender != operator) revert NotOperator();
        for (uint256 i = 0; i < stakers.length; ++i) {
            _credit(stakers[i], amount);
        }
    }

    function _credit(address staker, uint256 amount) private {
        points[staker] += amount;
        totalPoints += amount;
    }
}
