export const VAULT = `pragma solidity ^0.8.20;
contract Vault {
    mapping(address => uint256) public balances;
    function deposit() external payable { balances[msg.sender] += msg.value; }
    function withdraw() external {
        (bool ok, ) = msg.sender.call{value: balances[msg.sender]}("");
        require(ok);
        balances[msg.sender] = 0;
    }
}
`;

export const TALLY = `pragma solidity ^0.8.20;
contract Tally {
    uint256 public total;
    uint256 public count;
    function add(uint256[] calldata values) external {
        for (uint256 i; i < values.length; ++i) {
            total += values[i] % 1000;
        }
    }
    function tick(uint256[] calldata values) external {
        for (uint256 i; i < values.length; ++i) {
            count += values[i] % 7;
        }
    }
}
`;

/** Harmless alone: only an heir can let a stranger in. */
export const BASE = `pragma solidity ^0.8.20;
abstract contract Base {
    address internal immutable owner = msg.sender;
    function _end() internal {
        selfdestruct(payable(msg.sender));
    }
}
`;

export const heir = (guard: string) => `pragma solidity ^0.8.20;
import "./Base.sol";
contract Heir is Base {
    function end() external { ${guard} _end(); }
}
`;

export const GUARD = 'require(msg.sender == owner);';
