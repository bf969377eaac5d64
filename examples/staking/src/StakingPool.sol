// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Rewards} from "./Rewards.sol";

/// Holds staked ether. It is flawed on purpose: do not deploy it.
contract StakingPool is Rewards {
    mapping(address => uint256) public stakes;

    error PaymentFailed();

    function stake() external payable {
        stakes[msg.sender] += msg.value;
    }

    function unstake() external {
        _pay(msg.sender, stakes[msg.sender]);
        stakes[msg.sender] = 0;
    }

    function _pay(address to, uint256 amount) private {
        (bool paid, ) = to.call{value: amount}("");
        if (!paid) revert PaymentFailed();
    }
}
