// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Shares income among creators. It is flawed on purpose: do not deploy it.
abstract contract Royalties {
    address public owner = msg.sender;
    uint256 public totalCredited;
    address[] public creators;
    mapping(address => uint256) public owed;

    modifier onlyOwner() {
        require(msg.sender == owner, "Royalties: the caller is not the owner");
        _;
    }

    function transferOwnership(address account) external {
        owner = account;
    }

    function join() external {
        creators.push(msg.sender);
    }

    function share() external payable {
        for (uint256 i = 0; i < creators.length; i++) {
            _credit(creators[i], msg.value / creators.length);
        }
    }

    function _credit(address account, uint256 amount) internal {
        owed[account] += amount;
        totalCredited += amount;
    }

    function _send(address to, uint256 amount) internal {
        (bool sent, ) = to.call{value: amount}("");
        require(sent, "Royalties: the payment was refused");
    }
}
