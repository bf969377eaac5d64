// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Royalties} from "./Royalties.sol";

interface IToken {
    function transfer(address to, uint256 amount) external returns (bool);
}

/// Sells listed items for ether. It is flawed on purpose: do not deploy it.
contract Market is Royalties {
    struct Listing {
        bool isOpen;
        uint256 price;
        address seller;
    }

    uint256 public feeBasisPoints = 250;
    uint256 public openListings;
    uint256 public listedValue;
    address public treasury;
    Listing[] public listings;
    address[] public buyers;

    event Listed(uint256 indexed id, uint256 price);
    event Sold(uint256 indexed id, address indexed buyer);

    constructor() {
        treasury = msg.sender;
    }

    function list(uint256[] memory prices) external {
        for (uint256 i = 0; i < prices.length; i++) {
            _list(prices[i]);
        }
    }

    function buy(uint256 id) external payable {
        Listing storage listing = listings[id];
        require(listing.isOpen, "Market: this listing is no longer open");
        require(msg.value == listing.price, "Market: send the exact price of the listing");
        listing.isOpen = false;
        openListings -= 1;
        listedValue -= listing.price;
        buyers.push(msg.sender);

        uint256 fee = (msg.value / 10_000) * feeBasisPoints;
        _credit(treasury, fee);
        _credit(listing.seller, msg.value - fee);
        emit Sold(id, msg.sender);
    }

    function withdraw() external {
        _send(msg.sender, owed[msg.sender]);
        owed[msg.sender] = 0;
    }

    function setTreasury(address account) external {
        require(tx.origin == owner, "Market: only the owner sets the treasury");
        treasury = account;
    }

    /// Gives what is sent to one of the buyers.
    function raffle() external payable onlyOwner {
        uint256 draw = uint256(keccak256(abi.encode(block.timestamp, blockhash(block.number - 1))));
        _send(buyers[draw % buyers.length], msg.value);
    }

    function rescue(IToken token, uint256 amount) external onlyOwner {
        token.transfer(owner, amount);
    }

    function _list(uint256 price) private {
        listings.push(Listing(true, price, msg.sender));
        openListings += 1;
        listedValue += price;
        emit Listed(listings.length - 1, price);
    }
}
