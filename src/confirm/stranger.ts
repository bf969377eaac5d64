import * as AbiFunction from 'ox/AbiFunction';
import * as Address from 'ox/Address';
import type { Hex } from 'ox/Hex';
import { artifactId } from '../chain/artifact.ts';
import { compile } from '../chain/compile.ts';
import { CONTRACT, MODEL } from '../chain/evm/accounts.ts';
import { HARDFORKS } from '../chain/evm/hardforks.ts';
import { artifactIn, link } from '../chain/evm/link.ts';
import { loadRecordSources } from '../project/record.ts';

/** An account that no deployment and no honest call gives any right. */
export const STRANGER: Address.Address = '0x5757575757575757575757575757575757575701';
/** The stranger's contract. */
export const AGENT: Address.Address = '0x5757575757575757575757575757575757575702';
export const STRANGERS = [STRANGER, AGENT];

export const isStranger = (word: bigint) => STRANGERS.some((account) => BigInt(account) === word);

export const LEAST_CALLBACK_GAS = 10_000;

/** The slot that the stranger's code sets when another contract runs it as its own. */
export const FOOTPRINT = 0x5757n << 240n;

/** How the stranger's contract takes calls and payments. Each is a contract in `AGENT_SOURCE`. */
export const MANNERS = ['Accepting', 'Refusing', 'Denying'] as const;
export type Manner = (typeof MANNERS)[number];

/** It runs on the local EVM and stands in each emitted test, so the two cannot differ. */
export const AGENT_SOURCE = `address constant TARGET = ${Address.checksum(CONTRACT)};
address constant AGENT = ${Address.checksum(AGENT)};
address constant STAND_IN = ${Address.checksum(MODEL)};

struct Call {
    uint256 value;
    bytes data;
}

/// The stranger's contract. It takes every call and payment, and calls back once if it has a plan.
contract Accepting {
    struct Plan {
        bool isSet;
        bytes4 trigger;
        uint256 skips;
        bytes answer;
        bytes32 seen;
        Call[] calls;
    }

    /// Makes the calls one after the other, and fails if all of them do.
    function callInTurn(Call[] memory calls) external payable {
        require(make(calls, 1) > 0);
    }

    /// A hash of what the latest calls returned, apart from the first in turn. Calls that failed leave it as it was.
    function answersSeen() external view returns (bytes32) {
        return plan().seen;
    }

    /// Lets \`skips\` calls of \`trigger\` (0 for plain ether) pass, and makes \`calls\` during the next.
    function planCallback(bytes4 trigger, uint256 skips, bytes memory answer, Call[] memory calls) external payable {
        Plan storage next = plan();
        next.seen = 0;
        (next.isSet, next.trigger, next.skips, next.answer) = (calls.length > 0, trigger, skips, answer);
        delete next.calls;
        for (uint256 i; i < calls.length; i++) next.calls.push(calls[i]);
    }

    fallback(bytes calldata) external payable returns (bytes memory) {
        if (address(this) == AGENT) return respond();
        assembly { sstore(0x${FOOTPRINT.toString(16)}, 1) }
        return abi.encode(true);
    }

    function respond() internal virtual returns (bytes memory answer) {
        // What \`send\` and \`transfer\` pass on is too little to look at the plan.
        if (gasleft() < ${LEAST_CALLBACK_GAS}) return answer;
        Plan storage next = plan();
        if (msg.sig == next.trigger) {
            if (next.isSet && next.skips > 0) next.skips--;
            else if (next.isSet) {
                next.isSet = false;
                make(next.calls, 0);
            }
            if (next.answer.length > 0) return next.answer;
        }
        if (msg.data.length >= 4) (, answer) = STAND_IN.delegatecall(msg.data);
    }

    function make(Call[] memory calls, uint256 unread) private returns (uint256 successes) {
        bytes memory answers;
        for (uint256 i; i < calls.length; i++) {
            (bool success, bytes memory answer) = TARGET.call{value: calls[i].value}(calls[i].data);
            if (success) successes++;
            if (i >= unread) answers = bytes.concat(answers, answer);
        }
        if (calls.length > unread && successes == calls.length) plan().seen = keccak256(answers);
    }

    function plan() private pure returns (Plan storage next) {
        assembly { next.slot := shl(240, 0x5758) }
    }
}

/// Reverts on every call and payment.
contract Refusing is Accepting {
    function respond() internal pure override returns (bytes memory) {
        revert();
    }
}

/// Answers \`false\`, as some tokens do when a transfer fails.
contract Denying is Accepting {
    function respond() internal pure override returns (bytes memory) {
        return abi.encode(false);
    }
}
`;

const CALLS = '(uint256 value, bytes data)[] calls';
export const CALL_IN_TURN = AbiFunction.from(`function callInTurn(${CALLS})`);
export const PLAN_CALLBACK = AbiFunction.from(
  `function planCallback(bytes4 trigger, uint256 skips, bytes answer, ${CALLS})`,
);

export type AgentCode = Record<Manner, Hex>;

let compiled: Promise<AgentCode> | undefined;

/** With the bundled compiler, whose answers are cached. */
export function agentCode(): Promise<AgentCode> {
  compiled ??= (async () => {
    const sources = loadRecordSources({ sources: { 'Stranger.sol': `pragma solidity ^0.8.13;\n${AGENT_SOURCE}` } });
    sources.settings = { optimizer: { enabled: true, runs: 200 }, viaIR: false, evmVersion: HARDFORKS[0] };
    const contracts = sources.units.flatMap(({ members }) =>
      members.filter((member) => member.kind === 'ContractDefinition'),
    );
    const build = await compile(sources, contracts, { offline: true });
    const codes = contracts.map((contract) => [contract.name, link(artifactIn(build, artifactId(contract)).runtime)]);
    return Object.fromEntries(codes);
  })();
  return compiled;
}
