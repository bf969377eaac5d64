import { describe, test } from 'vitest';
import { feeOnTransfer } from '../../../src/rules/security/protocol/fee-on-transfer.ts';
import { openRandomnessRequest } from '../../../src/rules/security/protocol/open-randomness-request.ts';
import { spotPrice } from '../../../src/rules/security/protocol/spot-price.ts';
import { tokenWithoutResult } from '../../../src/rules/security/protocol/token-without-result.ts';
import { uncheckedOracle } from '../../../src/rules/security/protocol/unchecked-oracle.ts';
import { unorderedRetryables } from '../../../src/rules/security/protocol/unordered-retryables.ts';
import { valueInLoop } from '../../../src/rules/security/protocol/value-in-loop.ts';
import { expectFindings } from '../../support/program.ts';

import { INTERFACES } from './interfaces.ts';

describe('spot-price', () => {
  test('passes code that trades at the price it reads', () => {
    expectFindings(
      spotPrice,
      `${INTERFACES}
contract C {
  Exchange pool; Token token; address[] path;
  function reward(uint amount) external {
    token.transfer(msg.sender, pool.getAmountsOut(amount, path)[1]); // finding medium
  }
  function route(uint amount) external {
    (uint first, uint second, ) = pool.getReserves();
    token.transferFrom(msg.sender, address(pool), amount * first / second);
    pool.swap(0, amount, msg.sender, "");
  }
}`,
    );
  });
});

describe('unchecked-oracle', () => {
  test('reads Chainlink without its interface', () => {
    expectFindings(
      uncheckedOracle,
      `
pragma solidity ^0.8.20;
import "./missing.sol";
contract C {
  AggregatorV3Interface feed;
  function started() external view returns (int) {
    (, int price, , uint at, ) = feed.latestRoundData(); // finding low
    require(price > 0 && at != 0);
    return price;
  }
  function fresh() external view returns (int) {
    (, int price, , uint at, ) = feed.latestRoundData();
    require(price > 0 && at + 1 hours > block.timestamp);
    return price;
  }
  function passedOn() external view returns (int price, uint at) { (, price, , at, ) = feed.latestRoundData(); }
  function old() external view returns (int) {
    return feed.latestAnswer(); // finding low
  }
}`,
    );
  });

  test('reads Pyth and Chronicle', () => {
    expectFindings(
      uncheckedOracle,
      `
struct Price { int64 price; uint64 conf; int32 expo; uint publishTime; }
interface Pyth {
  function getPriceUnsafe(bytes32) external view returns (Price memory);
  function getPriceNoOlderThan(bytes32, uint) external view returns (Price memory);
}
interface Chronicle { function read() external view returns (uint); function readWithAge() external view returns (uint, uint); }
interface Other { function read() external view returns (uint); function getPrice(bytes32) external view returns (uint); }
contract C {
  Pyth pyth; Chronicle chronicle; Other other;
  function a() external view returns (int) {
    return pyth.getPriceUnsafe(0).price; // finding
  }
  function b() external view returns (int) {
    Price memory answer = pyth.getPriceNoOlderThan(0, 60);
    require(answer.conf < 100);
    return answer.price;
  }
  function c() external view returns (uint) {
    return chronicle.read(); // finding
  }
  function d() external view returns (uint value) { uint at; (value, at) = chronicle.readWithAge(); require(block.timestamp - at < 60); }
  function e() external view returns (uint) { return other.read() + other.getPrice(0); }
}`,
    );
  });
});

describe('open-randomness-request', () => {
  test('passes a request that is paid for or pending', () => {
    expectFindings(
      openRandomnessRequest,
      `
pragma solidity ^0.8.20;
import "./missing.sol";
contract C is GelatoVRFConsumerBase {
  bool pending;
  function free() external {
    _requestRandomness(""); // finding
  }
  function paid() external payable { require(msg.value == 1 ether); _requestRandomness(""); }
  function once() external { require(!pending); pending = true; _requestRandomness(""); }
}`,
    );
  });
});

describe('unordered-retryables', () => {
  test('passes tickets on different branches', () => {
    expectFindings(
      unorderedRetryables,
      `
pragma solidity ^0.8.20;
import "./missing.sol";
contract C {
  IInbox inbox;
  function send() private {
    inbox.createRetryableTicket(1); // finding
  }
  function twice() external { send(); send(); }
  function either(bool first) external { if (first) inbox.createRetryableTicket(1); else inbox.createRetryableTicket(2); }
}`,
    );
  });
});

describe('fee-on-transfer', () => {
  test('sees a transfer encoded by hand, and passes one fixed token', () => {
    expectFindings(
      feeOnTransfer,
      `${INTERFACES}
contract C {
  Token only; mapping(address => uint) held;
  function any(address token, uint amount) external {
    (bool ok, ) = token.call(abi.encodeWithSelector(0x23b872dd, msg.sender, address(this), amount)); // finding
    require(ok);
    held[token] += amount;
  }
  function one(uint amount) external { only.transferFrom(msg.sender, address(this), amount); held[msg.sender] += amount; }
}`,
    );
  });
});

describe('token-without-result', () => {
  test('knows Tether, and passes other fixed tokens', () => {
    expectFindings(
      tokenWithoutResult,
      `${INTERFACES}
contract C {
  Token tether = Token(0xdAC17F958D2ee523a2206206994597C13D831ec7); Token other;
  function pay() external {
    tether.transfer(msg.sender, 1); // finding medium
    require(other.transfer(msg.sender, 1));
  }
}`,
    );
  });
});

describe('value-in-loop', () => {
  test('sees a price check in a helper, and passes totals and single uses', () => {
    expectFindings(
      valueInLoop,
      `
contract C {
  mapping(uint => address) holder; mapping(uint => uint) price; mapping(uint => uint) credit;
  function buy(uint id) private {
    require(msg.value >= price[id]); // finding medium
    holder[id] = msg.sender;
  }
  function each(uint[] calldata ids) external payable { for (uint i; i < ids.length; i++) buy(ids[i]); }
  function total(uint[] calldata ids) external payable {
    uint sum;
    for (uint i; i < ids.length; i++) { sum += price[ids[i]]; require(msg.value >= sum); holder[ids[i]] = msg.sender; }
  }
  function first(uint[] calldata ids) external payable {
    for (uint i; i < ids.length; i++) if (ids[i] > 0) { credit[ids[i]] += msg.value; return; }
  }
}`,
    );
  });
});
