import * as Address from 'ox/Address';
import { type Hardfork, transactionGasLimit } from '../../chain/evm/hardforks.ts';
import { ROLES } from '../roles.ts';
import { AGENT_SOURCE } from '../stranger.ts';

const accounts = [...ROLES]
  .filter(([, { constant }]) => !AGENT_SOURCE.includes(`constant ${constant} `))
  .map(([address, { constant }]) => `address constant ${constant} = ${Address.checksum(address)};`);

/** What every test stands on. It imports nothing, so it needs neither forge-std nor the contract's own compiler version. */
export const harness = (hardfork: Hardfork) => `interface Vm {
    function chainId(uint256) external;
    function coinbase(address) external;
    function deal(address, uint256) external;
    function etch(address, bytes calldata) external;
    function getCode(string calldata) external view returns (bytes memory);
    function load(address, bytes32) external view returns (bytes32);
    function prank(address, address) external;
    function prevrandao(uint256) external;
    function revertToState(uint256) external returns (bool);
    function roll(uint256) external;
    function setBlockhash(uint256, bytes32) external;
    function setNonce(address, uint64) external;
    function snapshotState() external returns (uint256);
    function store(address, bytes32, bytes32) external;
    function warp(uint256) external;
}

${accounts.join('\n')}
${AGENT_SOURCE}
abstract contract Harness {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    /// Whether the latest transaction went through.
    bool succeeded;

    function inBlock(uint256 number, uint256 time) internal {
        vm.roll(number);
        vm.warp(time);
    }

    function deploy(string memory artifact, bytes memory arguments, uint256 value) internal returns (address created) {
        bytes memory code = bytes.concat(vm.getCode(artifact), arguments);
        vm.prank(DEPLOYER, DEPLOYER);
        assembly { created := create(value, add(code, 32), mload(code)) }
        require(created != address(0), "the constructor reverts with the recorded arguments");
    }

    /// A transaction may fail: that is how most fixes show.
    function send(address from, address to, uint256 value, bytes memory data) internal {
        if (from.balance < value) vm.deal(from, value);
        vm.prank(from, from);
        (succeeded,) = to.call{value: value, gas: ${transactionGasLimit(hardfork)}}(data);
    }

    function sendThroughAgent(Call[] memory calls) internal {
        send(STRANGER, AGENT, total(calls), abi.encodeCall(Accepting.callInTurn, (calls)));
    }

    function planCallback(bytes4 trigger, uint256 skips, bytes memory answer, Call[] memory calls) internal {
        send(STRANGER, AGENT, total(calls), abi.encodeCall(Accepting.planCallback, (trigger, skips, answer, calls)));
    }

    function ask(address to, bytes memory data) internal returns (uint256) {
        vm.prank(STRANGER, STRANGER);
        (bool success, bytes memory answer) = to.call(data);
        return success && answer.length >= 32 ? abi.decode(answer, (uint256)) : 0;
    }

    function stored(uint256 slot, uint256 shift, uint256 bits) internal view returns (uint256) {
        return (uint256(vm.load(TARGET, bytes32(slot))) >> shift) & (type(uint256).max >> (256 - bits));
    }

    function total(Call[] memory calls) private pure returns (uint256 sum) {
        for (uint256 i; i < calls.length; i++) sum += calls[i].value;
    }

    function none() internal pure returns (Call[] memory calls) {}

    function only(Call memory call) internal pure returns (Call[] memory) {
        return then(none(), call);
    }

    function then(Call[] memory earlier, Call memory call) internal pure returns (Call[] memory calls) {
        calls = new Call[](earlier.length + 1);
        for (uint256 i; i < earlier.length; i++) calls[i] = earlier[i];
        calls[earlier.length] = call;
    }
}
`;
