/** Each `«flawed¦fixed»` marks the whole difference between a contract and its mended twin. */
const twins = (text) => ({
  flawed: text.replace(/«(.*?)¦.*?»/gs, '$1'),
  fixed: text.replace(/«.*?¦(.*?)»/gs, '$1'),
});

export const TWINS = twins(`pragma solidity ^0.8.20;
interface Token { function transferFrom(address, address, uint256) external returns (bool); }
contract Bank {
    «¦bool locked;»
    mapping(address => uint256) credit;
    function deposit() external payable { require(msg.value > 1 ether); credit[msg.sender] += msg.value; }
    function withdraw() external {
        «¦require(!locked); locked = true;»
        (bool paid, ) = msg.sender.call{value: credit[msg.sender]}("");
        require(paid);
        credit[msg.sender] = 0;
        «¦locked = false;»
    }
}
contract Safe {
    address public owner = msg.sender;
    receive() external payable {}
    function setOwner(address next) external { «¦require(msg.sender == owner);» owner = next; }
    function sweep() external { require(msg.sender == owner); payable(msg.sender).transfer(address(this).balance); }
}
contract Refunds {
    mapping(address => uint256) public credit;
    function deposit() external payable { credit[msg.sender] += msg.value; }
    function refund() external {
        uint256 amount = credit[msg.sender];
        credit[msg.sender] = 0;
        «payable(msg.sender).send(amount);¦if (!payable(msg.sender).send(amount)) credit[msg.sender] = amount;»
    }
}
contract Pool {
    Token immutable token;
    mapping(address => uint256) shares;
    constructor(Token given) { token = given; }
    function join(address from, uint256 amount) external {
        require(token.transferFrom(«from¦msg.sender», address(this), amount));
        shares[msg.sender] += amount;
    }
}
contract Coin {
    receive() external payable {}
    function flip() external payable {
        require(msg.value == 1 ether);
        if («uint256(keccak256(abi.encode(blockhash(block.number - 1), block.prevrandao))) % 2 == 0¦false»)
            payable(msg.sender).transfer(2 ether);
    }
}`);

/** One flaw of each other kind. */
export const FLAWED = `pragma solidity ^0.8.20;
interface Token { function transferFrom(address, address, uint256) external returns (bool); }
interface Borrower { function execute() external payable; }
contract Ledger {
    mapping(address => uint256) credit;
    bool locked;
    function deposit() external payable { credit[msg.sender] += msg.value; }
    function give(address to, uint256 amount) external { credit[msg.sender] -= amount; credit[to] += amount; }
    function withdraw() external {
        require(!locked); locked = true;
        (bool paid, ) = msg.sender.call{value: credit[msg.sender]}("");
        require(paid);
        credit[msg.sender] = 0; locked = false;
    }
}
contract Lender {
    mapping(address => uint256) public deposits;
    function deposit() external payable { deposits[msg.sender] += msg.value; }
    function lend(uint256 amount) external {
        uint256 held = address(this).balance;
        Borrower(msg.sender).execute{value: amount}();
        require(address(this).balance >= held);
    }
}
contract Shares {
    mapping(address => uint256) shares; uint256 supply; uint256 assets;
    function price() external view returns (uint256) { return assets * 1e18 / supply; }
    function enter() external payable { shares[msg.sender] += msg.value; supply += msg.value; assets += msg.value; }
    function leave(uint256 count) external {
        shares[msg.sender] -= count; supply -= count;
        (bool paid, ) = msg.sender.call{value: count}("");
        require(paid);
        assets -= count;
    }
}
contract Tap {
    mapping(address => uint256) credit;
    function deposit() external payable { credit[msg.sender] += msg.value; }
    function refund() external { payable(msg.sender).transfer(credit[msg.sender]); }
}
contract Mortal { receive() external payable {} function close(uint256 code) external { require(code / 3 == 0xc0ffee); selfdestruct(payable(msg.sender)); } }
contract Runner { uint256 runs; function run(address code, bytes calldata data) external { runs++; (bool ok, ) = code.delegatecall(data); require(ok); } }
contract Wallet {
    address owner = msg.sender;
    receive() external payable {}
    function pay(address payable to) external { require(tx.origin == owner); to.transfer(1 ether); }
}
contract Vault {
    mapping(Token => mapping(address => uint256)) held;
    function deposit(Token token, uint256 amount) external { token.transferFrom(msg.sender, address(this), amount); held[token][msg.sender] += amount; }
}
contract Auction {
    address payable leader; uint256 best;
    function bid() external payable { require(msg.value > best); if (leader != address(0)) leader.transfer(best); leader = payable(msg.sender); best = msg.value; }
}
contract Goal { bool public reached; function give() external payable {} function close() external { require(address(this).balance == 10 ether); reached = true; } }
contract Cheques {
    address immutable issuer = msg.sender;
    receive() external payable {}
    function cash(uint256 amount, uint8 v, bytes32 r, bytes32 s) external {
        require(ecrecover(keccak256(abi.encode(msg.sender, amount)), v, r, s) == issuer);
        payable(msg.sender).transfer(amount);
    }
}
contract Guild {
    address[] members;
    mapping(address => uint256) owed;
    function join() external { members.push(msg.sender); }
    function share() external payable { for (uint256 i; i < members.length; i++) owed[members[i]] += msg.value / members.length; }
    function collect() external {
        (bool paid, ) = msg.sender.call{value: owed[msg.sender]}("");
        require(paid);
        owed[msg.sender] = 0;
    }
}
contract Bounty {
    address immutable sponsor = msg.sender; uint256 reward;
    function offer() external payable { require(msg.sender == sponsor); payable(sponsor).transfer(reward); reward = msg.value; }
    function claim(uint256 answer) external { require(answer == 37); payable(msg.sender).transfer(reward); }
}`;

/** The rules report each of these, and none can do the harm that its finding claims. */
export const HARMLESS = `pragma solidity ^0.8.20;
contract Subtracts {
    mapping(address => uint256) credit;
    function deposit() external payable { credit[msg.sender] += msg.value; }
    function withdraw(uint256 amount) external {
        require(credit[msg.sender] >= amount);
        (bool paid, ) = msg.sender.call{value: amount}("");
        require(paid);
        credit[msg.sender] -= amount;
    }
}
contract FixedPayee {
    address constant PAYEE = 0x1234567890123456789012345678901234567891;
    mapping(address => uint256) credit;
    function deposit() external payable { credit[msg.sender] += msg.value; }
    function forward() external {
        (bool paid, ) = PAYEE.call{value: credit[msg.sender]}("");
        require(paid);
        credit[msg.sender] = 0;
    }
}
contract NoContracts {
    mapping(address => uint256) credit;
    function deposit() external payable { credit[msg.sender] += msg.value; }
    function withdraw() external {
        require(uint160(msg.sender) ^ uint160(tx.origin) < 1);
        (bool paid, ) = msg.sender.call{value: credit[msg.sender]}("");
        require(paid);
        credit[msg.sender] = 0;
    }
}
contract Forwarder {
    function forward(address target, bytes calldata data, address refundee) external payable {
        (bool done, ) = target.call{value: msg.value}(data);
        require(done);
        payable(refundee).transfer(address(this).balance);
    }
}
contract Appointed {
    address owner = msg.sender; uint256 keeper;
    receive() external payable {}
    function appoint(uint256 account) external { require(msg.sender == owner); keeper = account; }
    function close() external { require(uint256(uint160(msg.sender)) + 1 - keeper == 1); selfdestruct(payable(msg.sender)); }
}`;

export const OLD = `pragma solidity 0.4.26;
contract Batch {
    mapping(address => uint256) public balances;
    function send(address[] to, uint256 amount) public {
        uint256 total = to.length * amount;
        require(amount > 0 && balances[msg.sender] >= total);
        balances[msg.sender] -= total;
        for (uint256 i = 0; i < to.length; i++) balances[to[i]] += amount;
    }
}
contract Narrow { uint8 public level = 200; bool flag; function raise(uint8 steps) public { level += steps; } }
contract Undone { uint256 public total = 5; function swap(uint256 amount) public { total = total - amount + amount + 1; } }
contract Bounded {
    uint256 public sum;
    function add(uint256 a, uint256 b, uint256 c) public { require(a + 0 <= c / 2 && b <= c / 2 || a == 0); sum = a + b; }
}
contract Asserts {
    uint256 public kept;
    function holds(uint256 a, uint256 b) public { require(a < b); assert(b > 0); kept = a; }
    function fails(uint256 a) public { assert(a / 7 != 123456); kept = a; }
}`;
