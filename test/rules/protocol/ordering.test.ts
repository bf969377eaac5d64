import { test } from 'vitest';
import { initializerRace } from '../../../src/rules/security/protocol/initializer-race.ts';
import { shareInflation } from '../../../src/rules/security/protocol/share-inflation.ts';
import { timeCliff } from '../../../src/rules/security/protocol/time-cliff.ts';
import { unboundedLoop } from '../../../src/rules/security/protocol/unbounded-loop.ts';
import { expectFindings } from '../../support/program.ts';

test('an initializer whose modifier is missing', () => {
  expectFindings(
    initializerRace,
    `import "./Missing.sol";
    contract Open is Initializable {
      uint fee;
      function initialize(uint first) external initializer { __Ownable_init(); setFee(first); } // finding
      function setFee(uint next) public onlyOwner { fee = next; }
    }
    contract Guarded is Initializable {
      uint fee;
      function initialize(uint first) external initializer onlyFactory { fee = first; }
    }
    contract Fixed is Initializable {
      uint fee;
      function initialize() external initializer { fee = 3; }
    }`,
  );
});

test('an initializer that gives away control is left to its own rule', () => {
  expectFindings(
    initializerRace,
    `contract Wallet {
      address owner;
      function initialize(address first) external { require(owner == address(0)); owner = first; }
    }`,
  );
});

test('a penalty that lapses is a cliff; a deadline and capped accrual are not', () => {
  expectFindings(
    timeCliff,
    `contract Stake {
      uint start; uint end;
      function leave(uint amount) external {
        if (block.timestamp < end) amount -= amount / 10; // finding
        payable(msg.sender).transfer(amount);
      }
      function leaveLate(uint amount) external { require(block.timestamp >= end); payable(msg.sender).transfer(amount); }
      function accrue() external {
        uint last = block.timestamp < end ? block.timestamp : end;
        payable(msg.sender).transfer(last - start);
      }
    }`,
  );
});

test('a scaled ratio to the balance is no price of a deposit', () => {
  const pool = (factor, mark) => `contract Pool {
    uint total;
    function add() external payable {
      total += total == 0 ? 1e18 : total * ${factor} / address(this).balance; ${mark}
    }
  }`;
  expectFindings(shareInflation, pool('msg.value', '// finding'));
  expectFindings(shareInflation, pool('1e18', ''));
});

test('loops with effects whose steps the clock or other code decides', () => {
  expectFindings(
    unboundedLoop,
    `import "./Missing.sol";
    contract Farm is Base {
      uint last; mapping(uint => uint) paid; IRegistry registry;
      function catchUp() external { for (uint day = last; day < block.timestamp / 1 days; day++) paid[day] = 1; } // finding low
      function batch(uint size) external { for (uint i; i < block.timestamp / 1 days && i < size; i++) paid[i] = 1; }
      function all() external { uint count = registry.count(); for (uint i; i < count; i++) paid[i] = 1; } // finding low
      function few() external { for (uint i; i < TIERS; i++) paid[i] = 1; }
      function listed() external {
        Lib.Layout storage s = Lib.layout();
        for (uint i; i < s.tokens.length; i++) paid[i] = 1; // finding low
      }
      function given(uint[] memory ids) external { for (uint i; i < sorted(ids).length; i++) paid[i] = 1; }
    }`,
  );
});
