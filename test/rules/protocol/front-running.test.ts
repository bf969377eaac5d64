import { describe, test } from 'vitest';
import { approveRace } from '../../../src/rules/security/protocol/approve-race.ts';
import { frontRunnablePermit } from '../../../src/rules/security/protocol/front-runnable-permit.ts';
import { orderDependentReward } from '../../../src/rules/security/protocol/order-dependent-reward.ts';
import { revealedSecret } from '../../../src/rules/security/protocol/revealed-secret.ts';
import { shareInflation } from '../../../src/rules/security/protocol/share-inflation.ts';
import { tradeWithoutLimit } from '../../../src/rules/security/protocol/trade-without-limit.ts';
import { unprotectedSwap } from '../../../src/rules/security/protocol/unprotected-swap.ts';
import { visibleMove } from '../../../src/rules/security/protocol/visible-move.ts';
import { expectFindings } from '../../support/program.ts';

import { INTERFACES } from './interfaces.ts';

describe('unprotected-swap', () => {
  test('reads minimums from structs and quotes, and ranks by what is traded', () => {
    expectFindings(
      unprotectedSwap,
      `${INTERFACES}
contract C {
  Exchange exchange; Token token; address[] path;
  function v3(uint amount) external {
    exchange.exactInput(Exchange.Exact(block.timestamp, amount, 0)); // finding medium
  }
  function quoted(uint amount) external {
    uint least = exchange.getAmountsOut(amount, path)[1] * 99 / 100;
    exchange.swapExactTokensForTokens(amount, least, path, msg.sender, block.timestamp); // finding medium
  }
  function harvest() external {
    exchange.swapExactTokensForTokens(token.balanceOf(address(this)), 0, path, address(this), block.timestamp); // finding low
  }
  function late(uint amount, uint least) external {
    exchange.swapExactTokensForTokens(amount, least, path, msg.sender, block.timestamp + 60); // finding low
  }
  function checkedAfter(uint amount, uint least, uint deadline) external {
    require(exchange.exactInput(Exchange.Exact(deadline, amount, 0)) >= least);
  }
}`,
    );
  });
});

describe('trade-without-limit', () => {
  test('sees a direct trade with a pool, and passes a fixed rate', () => {
    expectFindings(
      tradeWithoutLimit,
      `${INTERFACES}
contract C {
  Exchange pool; Token token; uint rate;
  function direct(uint amount) external {
    (uint first, uint second, ) = pool.getReserves();
    token.transferFrom(msg.sender, address(pool), amount);
    pool.swap(0, amount * second / (first + amount), msg.sender, ""); // finding
  }
  function sale() external payable { token.transfer(msg.sender, msg.value / rate); }
}`,
    );
  });
});

describe('revealed-secret', () => {
  test('passes claims that are bound to their recipient', () => {
    expectFindings(
      revealedSecret,
      `
contract C {
  bytes32 lock; address heir; mapping(bytes32 => address) committed;
  modifier knows(bytes32 secret) {
    if (sha256(abi.encode(secret)) != lock) revert(); // finding high
    _;
  }
  function anywhere(bytes32 secret, address payable to) external knows(secret) { to.transfer(1); }
  function forward(uint id) external {
    require(keccak256(abi.encode(id)) == lock);
    C(heir).forward(id);
    payable(msg.sender).transfer(1);
  }
  function toHeir(bytes32 secret) external { require(keccak256(abi.encode(secret)) == lock); payable(heir).transfer(1); }
  function named(bytes32 secret, address payable to) external { require(keccak256(abi.encode(secret, to)) == lock); to.transfer(1); }
  function revealed(bytes32 secret) external {
    require(committed[secret] == msg.sender && keccak256(abi.encode(secret)) == lock);
    payable(msg.sender).transfer(1);
  }
}`,
    );
  });
});

describe('visible-move', () => {
  test('passes bids, which are meant to be seen', () => {
    expectFindings(
      visibleMove,
      `
contract C {
  uint[2] bids; address payable[2] players;
  function bid(uint seat, uint amount) external payable { bids[seat] = amount; players[seat] = payable(msg.sender); }
  function settle() external { if (bids[0] > bids[1]) players[0].transfer(1); else players[1].transfer(1); }
}`,
    );
  });
});

describe('order-dependent-reward', () => {
  test('passes a reward that is fixed or is kept for each account', () => {
    expectFindings(
      orderDependentReward,
      `
contract C {
  uint reward; mapping(address => uint) credit;
  constructor() payable { reward = msg.value; }
  function fund() external payable { credit[msg.sender] = msg.value; }
  function claim() external { payable(msg.sender).transfer(reward); payable(msg.sender).transfer(credit[msg.sender]); }
}`,
    );
  });
});

describe('approve-race', () => {
  test('follows helpers, and passes a reset to zero and the approval of an NFT', () => {
    expectFindings(
      approveRace,
      `
contract Plain {
  mapping(address => mapping(address => uint)) allowed;
  function approve(address spender, uint amount) external { set(msg.sender, spender, amount); }
  function set(address holder, address spender, uint amount) private {
    allowed[holder][spender] = amount; // finding
  }
}
contract Reset {
  mapping(address => mapping(address => uint)) allowed;
  function approve(address spender, uint amount) external {
    require(amount == 0 || allowed[msg.sender][spender] == 0);
    allowed[msg.sender][spender] = amount;
  }
}
contract Nft {
  mapping(uint => address) approved;
  function approve(address to, uint id) external { approved[id] = to; }
}`,
    );
  });
});

describe('front-runnable-permit', () => {
  test('passes a permit that is skipped when it is not needed, or that is all the call does', () => {
    expectFindings(
      frontRunnablePermit,
      `${INTERFACES}
contract C {
  Token token;
  function ifNeeded(uint amount, uint8 v, bytes32 r, bytes32 s) external {
    if (token.allowance(msg.sender, address(this)) < amount) token.permit(msg.sender, address(this), amount, 0, v, r, s);
    token.transferFrom(msg.sender, address(this), amount);
  }
  function alone(uint amount, uint8 v, bytes32 r, bytes32 s) external { token.permit(msg.sender, address(this), amount, 0, v, r, s); }
}`,
    );
  });
});

describe('share-inflation', () => {
  test('sees a vault whose base is missing', () => {
    expectFindings(
      shareInflation,
      `${INTERFACES}
import "./missing.sol";
contract C is ERC20 {
  Token token;
  function enter(uint amount) external {
    uint assets = token.balanceOf(address(this));
    if (totalSupply() == 0) _mint(msg.sender, amount);
    else _mint(msg.sender, amount * totalSupply() / assets); // finding
    token.transferFrom(msg.sender, address(this), amount);
  }
}`,
    );
  });

  test('passes locked shares, a minimum and counted assets', () => {
    expectFindings(
      shareInflation,
      `${INTERFACES}
contract C {
  Token token; uint supply; uint counted;
  function locked(uint amount) external {
    if (supply == 0) { supply += 1000; supply += amount - 1000; }
    else supply += amount * supply / token.balanceOf(address(this));
    token.transferFrom(msg.sender, address(this), amount);
  }
  function limited(uint amount, uint least) external {
    uint shares = supply == 0 ? amount : amount * supply / token.balanceOf(address(this));
    require(shares >= least);
    supply += shares;
    token.transferFrom(msg.sender, address(this), amount);
  }
  function tracked() external payable { supply += supply == 0 ? msg.value : msg.value * supply / counted; counted += msg.value; }
}`,
    );
  });
});
