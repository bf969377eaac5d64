// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

// After a change, run `npm run stand-ins`. The addresses are those of evm/accounts.ts.
address constant OWNER = 0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf;
address constant ALICE = 0x2B5AD5c4795c026514f8317c7a215E218DcCD6cF;
address constant BOB = 0x6813Eb9362372EEF6200f3b1dbC3f819671cBA69;
address constant CONTRACT = 0xF2E246BB76DF876Cef8b38ae84130F4F55De395b;
address constant WRAPPED = address(uint160(0x005151515151515151515151515151515151515101));
address constant FACTORY = address(uint160(0x005151515151515151515151515151515151515102));
address constant PAIR = address(uint160(0x005151515151515151515151515151515151515103));
address constant TOKEN = address(uint160(0x005151515151515151515151515151515151515105));

/// Settings follow the code: entries of a selector, a 2-byte size and data, and then the size of them all.
function setting(bytes4 selector) view returns (bool found, bytes memory data) {
    assembly {
        let end := sub(codesize(), 2)
        codecopy(0, end, 2)
        for { let at := sub(end, shr(240, mload(0))) } lt(at, end) {} {
            codecopy(0, at, 6)
            let size := and(shr(208, mload(0)), 0xffff)
            if eq(shr(224, mload(0)), shr(224, selector)) {
                found := 1
                data := mload(0x40)
                mstore(data, size)
                codecopy(add(data, 32), add(at, 6), size)
                mstore(0x40, add(data, and(add(size, 63), not(31))))
                break
            }
            at := add(at, add(size, 6))
        }
    }
}

function finish(bool success, bytes memory data) pure {
    assembly {
        if success { return(add(data, 32), mload(data)) }
        revert(add(data, 32), mload(data))
    }
}

/// Answers as the contract whose address is set under the selector 0xffffffff does, if there is one.
function delegate() {
    (bool found, bytes memory model) = setting(0xffffffff);
    if (!found) return;
    (bool success, bytes memory data) = abi.decode(model, (address)).delegatecall(msg.data);
    finish(success, data);
}

/// Answers what it does not know from its settings, and else with one true word.
abstract contract Generic {
    receive() external payable {}

    fallback() external payable {
        (bool found, bytes memory answer) = setting(msg.sig);
        finish(true, found ? answer : abi.encode(1));
    }

    function onERC721Received(address, address, uint256, bytes calldata) external pure returns (bytes4) {
        return msg.sig;
    }

    function onERC1155Received(address, address, uint256, uint256, bytes calldata) external pure returns (bytes4) {
        return msg.sig;
    }

    function onERC1155BatchReceived(address, address, uint256[] calldata, uint256[] calldata, bytes calldata)
        external pure returns (bytes4)
    {
        return msg.sig;
    }

    function proxiableUUID() external pure returns (bytes32) {
        return 0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc;
    }

    function supportsInterface(bytes4 id) external pure returns (bool) {
        return id != 0xffffffff;
    }

    function name() external pure returns (string memory) {
        return "Stand-in";
    }

    function symbol() external pure returns (string memory) {
        return "STAND";
    }
}

/// ERC-20 and WETH. Everyone starts with a balance, and has approved the contract under test.
abstract contract Token is Generic {
    uint256 constant START = 1e25;
    uint256 constant UNLIMITED = type(uint256).max;

    mapping(address => uint256) private gained;
    /// One more than the allowance, so that zero means that it was never set.
    mapping(address => mapping(address => uint256)) private allowed;
    uint256 private minted;

    event Transfer(address indexed from, address indexed to, uint256 amount);
    event Approval(address indexed owner, address indexed spender, uint256 amount);

    function decimals() external pure returns (uint8) {
        return 18;
    }

    function totalSupply() external view returns (uint256) {
        unchecked { return 1000 * START + minted; }
    }

    function balanceOf(address account) public view returns (uint256) {
        unchecked { return START + gained[account]; }
    }

    function allowance(address owner, address spender) public view returns (uint256) {
        uint256 stored = allowed[owner][spender];
        if (stored == 0) return spender == CONTRACT && owner != CONTRACT ? UNLIMITED : 0;
        return stored == UNLIMITED ? UNLIMITED : stored - 1;
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        allowed[msg.sender][spender] = amount == UNLIMITED ? amount : amount + 1;
        emit Approval(msg.sender, spender, amount);
        return true;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        move(msg.sender, to, amount);
        return true;
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        spend(from, amount);
        move(from, to, amount);
        return true;
    }

    function mint(address to, uint256 amount) public returns (bool) {
        require(amount <= START * START, "stand-in: amount too large");
        unchecked { minted += amount; gained[to] += amount; }
        emit Transfer(address(0), to, amount);
        return true;
    }

    function burn(uint256 amount) public returns (bool) {
        return destroy(msg.sender, amount);
    }

    function burnFrom(address from, uint256 amount) external returns (bool) {
        spend(from, amount);
        return destroy(from, amount);
    }

    function deposit() external payable {
        mint(msg.sender, msg.value);
    }

    /// Other contracts have a `withdraw` too, and only WETH pays ether for it.
    function withdraw(uint256 amount) external returns (uint256) {
        if (address(this) != WRAPPED && !paysEther()) return amount;
        require(amount <= balanceOf(msg.sender), "stand-in: balance too low");
        (bool success,) = msg.sender.call{value: amount}("");
        // A contract that takes ether only from its own WETH meant another `withdraw`.
        if (success) burn(amount);
        else require(address(this) != WRAPPED, "stand-in: ether refused");
        return amount;
    }

    function paysEther() private view returns (bool found) {
        (found,) = setting(this.deposit.selector);
    }

    function spend(address from, uint256 amount) private {
        uint256 left = allowance(from, msg.sender);
        if (from == msg.sender || left == UNLIMITED) return;
        require(amount <= left, "stand-in: allowance too low");
        allowed[from][msg.sender] = left - amount + 1;
    }

    function destroy(address from, uint256 amount) private returns (bool) {
        move(from, address(0), amount);
        unchecked { minted -= amount; gained[address(0)] -= amount; }
        return true;
    }

    function move(address from, address to, uint256 amount) private {
        require(amount <= balanceOf(from), "stand-in: balance too low");
        unchecked { gained[from] -= amount; gained[to] += amount; }
        emit Transfer(from, to, amount);
    }
}

/// ERC-1155, and the operators that it shares with ERC-721. Everyone starts with some of each id.
abstract contract MultiToken is Generic {
    mapping(uint256 => mapping(address => uint256)) private gained;
    mapping(address => mapping(address => bool)) private flipped;

    function balanceOf(address account, uint256 id) public view returns (uint256) {
        unchecked { return 1e9 + gained[id][account]; }
    }

    function isApprovedForAll(address owner, address operator) public view returns (bool) {
        return (operator == CONTRACT) != flipped[owner][operator];
    }

    function setApprovalForAll(address operator, bool approved) external {
        flipped[msg.sender][operator] = (operator == CONTRACT) != approved;
    }

    function safeTransferFrom(address from, address to, uint256 id, uint256 amount, bytes calldata) public {
        require(from == msg.sender || isApprovedForAll(from, msg.sender), "stand-in: not approved");
        require(amount <= balanceOf(from, id), "stand-in: balance too low");
        unchecked { gained[id][from] -= amount; gained[id][to] += amount; }
    }

    function safeBatchTransferFrom(
        address from, address to, uint256[] calldata ids, uint256[] calldata amounts, bytes calldata data
    ) external {
        for (uint256 i; i < ids.length; i++) safeTransferFrom(from, to, ids[i], amounts[i], data);
    }
}

/// A Uniswap V2 router, factory and pair. All pairs are one account, and all prices are one to one.
abstract contract Exchange {
    address private first;
    address private second;

    function WETH() external pure returns (address) {
        return WRAPPED;
    }

    function factory() external pure returns (address) {
        return FACTORY;
    }

    function getPair(address, address) external pure returns (address) {
        return PAIR;
    }

    function createPair(address one, address other) external returns (address) {
        Exchange(PAIR).standInList(one, other);
        return PAIR;
    }

    function standInList(address one, address other) external {
        require(msg.sender != CONTRACT);
        (first, second) = one < other ? (one, other) : (other, one);
    }

    function token0() external view returns (address) {
        return second == address(0) ? WRAPPED : first;
    }

    function token1() external view returns (address) {
        return second == address(0) ? TOKEN : second;
    }

    function getReserves() external view returns (uint112, uint112, uint32) {
        return (1e24, 1e24, uint32(block.timestamp - 12));
    }

    function getAmountsOut(uint256 amount, address[] calldata path) public pure returns (uint256[] memory amounts) {
        amounts = new uint256[](path.length);
        for (uint256 i; i < path.length; i++) amounts[i] = amount;
    }

    function getAmountsIn(uint256 amount, address[] calldata path) external pure returns (uint256[] memory) {
        return getAmountsOut(amount, path);
    }

    function addLiquidity(address one, address other, uint256 amount, uint256 otherAmount, uint256, uint256, address to, uint256)
        external returns (uint256, uint256, uint256)
    {
        pull(one, amount);
        pull(other, otherAmount);
        Token(payable(PAIR)).mint(to, 1e18);
        return (amount, otherAmount, 1e18);
    }

    function addLiquidityETH(address token, uint256 amount, uint256, uint256, address to, uint256)
        external payable returns (uint256, uint256, uint256)
    {
        pull(token, amount);
        Token(payable(PAIR)).mint(to, 1e18);
        return (amount, msg.value, 1e18);
    }

    function swapExactTokensForTokens(uint256 amount, uint256, address[] calldata path, address to, uint256)
        public returns (uint256[] memory)
    {
        pull(path[0], amount);
        return pay(amount, path, to);
    }

    function swapExactTokensForTokensSupportingFeeOnTransferTokens(
        uint256 amount, uint256, address[] calldata path, address to, uint256
    ) external {
        swapExactTokensForTokens(amount, 0, path, to, 0);
    }

    function swapExactTokensForETH(uint256 amount, uint256, address[] calldata path, address to, uint256)
        public returns (uint256[] memory)
    {
        pull(path[0], amount);
        (bool success,) = to.call{value: amount < 1e21 ? amount : 1e21}("");
        require(success, "stand-in: ether refused");
        return getAmountsOut(amount, path);
    }

    function swapExactTokensForETHSupportingFeeOnTransferTokens(
        uint256 amount, uint256, address[] calldata path, address to, uint256
    ) external {
        swapExactTokensForETH(amount, 0, path, to, 0);
    }

    function swapExactETHForTokens(uint256, address[] calldata path, address to, uint256)
        external payable returns (uint256[] memory)
    {
        return pay(msg.value, path, to);
    }

    function swapExactETHForTokensSupportingFeeOnTransferTokens(uint256, address[] calldata path, address to, uint256)
        external payable
    {
        pay(msg.value, path, to);
    }

    /// The pair pays no more than it holds.
    function standInPay(Token token, address to, uint256 amount) external {
        require(msg.sender != CONTRACT);
        uint256 held = token.balanceOf(address(this));
        if (held > 0) forward(address(token), abi.encodeCall(token.transfer, (to, amount < held ? amount : held)));
    }

    function pay(uint256 amount, address[] calldata path, address to) private returns (uint256[] memory) {
        Exchange(PAIR).standInPay(Token(payable(path[path.length - 1])), to, amount);
        return getAmountsOut(amount, path);
    }

    function pull(address token, uint256 amount) private {
        forward(token, abi.encodeCall(Token.transferFrom, (msg.sender, PAIR, amount)));
    }

    function forward(address token, bytes memory data) private {
        (bool success, bytes memory answer) = token.call(data);
        if (!success) finish(false, answer);
    }
}

/// A Chainlink feed that is always fresh.
abstract contract Oracle {
    function latestAnswer() public pure returns (int256) {
        return 2000e8;
    }

    function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80) {
        return (1, latestAnswer(), block.timestamp - 12, block.timestamp - 12, 1);
    }
}

contract StandIn is Token, MultiToken, Exchange, Oracle {}

/// ERC-721. The ids go round three accounts at first, and all have approved the contract under test.
contract Collection is MultiToken {
    mapping(uint256 => address) private owners;
    mapping(uint256 => address) public getApproved;
    mapping(address => uint256) private received;

    event Transfer(address indexed from, address indexed to, uint256 indexed id);

    function totalSupply() external pure returns (uint256) {
        return 9;
    }

    function balanceOf(address account) external view returns (uint256 balance) {
        unchecked { balance = received[account] + (account == OWNER || account == ALICE || account == BOB ? 3 : 0); }
        if (int256(balance) < 0) return 0;
    }

    function ownerOf(uint256 id) public view returns (address) {
        return owners[id] != address(0) ? owners[id] : [OWNER, ALICE, BOB][id % 3];
    }

    function tokenOfOwnerByIndex(address account, uint256 index) external pure returns (uint256) {
        return 3 * index + (account == ALICE ? 1 : account == BOB ? 2 : 0);
    }

    function approve(address spender, uint256 id) external {
        require(msg.sender == ownerOf(id) || isApprovedForAll(ownerOf(id), msg.sender), "stand-in: not approved");
        getApproved[id] = spender;
    }

    function transferFrom(address from, address to, uint256 id) public {
        require(from == ownerOf(id), "stand-in: not the owner");
        require(
            from == msg.sender || isApprovedForAll(from, msg.sender) || getApproved[id] == msg.sender,
            "stand-in: not approved"
        );
        delete getApproved[id];
        owners[id] = to;
        unchecked { received[from]--; received[to]++; }
        emit Transfer(from, to, id);
    }

    function safeTransferFrom(address from, address to, uint256 id) external {
        safeTransferFrom(from, to, id, "");
    }

    function safeTransferFrom(address from, address to, uint256 id, bytes memory data) public {
        transferFrom(from, to, id);
        if (to.code.length == 0) return;
        bytes4 answer = Generic(payable(to)).onERC721Received(msg.sender, from, id, data);
        require(answer == this.onERC721Received.selector, "stand-in: token refused");
    }
}

/// A stand-in with other answers to some functions.
contract Scripted {
    receive() external payable {}

    fallback() external payable {
        (bool found, bytes memory answer) = setting(msg.sig);
        if (found) finish(true, answer);
        delegate();
    }
}

/// A stand-in that calls back into the contract under test before it answers, and logs what it sees there.
contract Reenterer {
    event Reentered(bool success, bytes answer);

    fallback() external payable {
        (bool found, bytes memory data) = setting(msg.sig);
        if (found && !isBusy()) {
            setBusy(true);
            bytes[] memory calls = abi.decode(data, (bytes[]));
            for (uint256 i; i < calls.length; i++) {
                (bool success, bytes memory answer) = CONTRACT.call(calls[i]);
                // Revert data may be allowed to change, so it is compared as part of the call.
                emit Reentered(success, success ? answer : bytes(""));
            }
            setBusy(false);
        }
        delegate();
    }

    function isBusy() private view returns (bool busy) {
        assembly { busy := sload(not(0)) }
    }

    function setBusy(bool busy) private {
        assembly { sstore(not(0), busy) }
    }
}

/// A stand-in that fails on some functions.
contract Refuser {
    fallback() external payable {
        (bool found, bytes memory reason) = setting(msg.sig);
        if (found) finish(false, reason);
        delegate();
    }
}
