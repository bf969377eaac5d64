import { test } from 'vitest';
import { ignoredResult } from '../../../src/rules/security/calls/ignored-result.ts';
import { lateEffects } from '../../../src/rules/security/calls/late-effects.ts';
import { expectFindings } from '../../support/program.ts';

const vault = (members) => `import "./Missing.sol";
interface Job { function run() external; }
contract Vault is Base {
  IERC20 asset; uint price; uint count; address immutable owner = msg.sender;
  mapping(address => uint) seen;
  event Done(uint figure);
  function reprice() external { price += 1; }
  ${members}
}`;

test('a write after foreign code, unless it is locked, privileged or checked again', () => {
  expectFindings(
    lateEffects,
    vault(`
    function open(Job job) external { job.run(); seen[msg.sender] = 1; } // finding low
    function locked(Job job) external nonReentrant { job.run(); seen[msg.sender] = 1; }
    function owned(Job job) external { require(msg.sender == owner); job.run(); seen[msg.sender] = 1; }
    function checked(Job job) external { job.run(); require(count < 9); count += 1; }`),
  );
});

test('a fixed token counts only where a figure from before the call is booked', () => {
  expectFindings(
    lateEffects,
    vault(`
    function buy(uint amount) external {
      uint shares = amount / price;
      asset.safeTransferFrom(msg.sender, address(this), amount); // finding
      _mint(msg.sender, shares);
    }
    function buyInOrder(uint amount) external {
      asset.safeTransferFrom(msg.sender, address(this), amount);
      _mint(msg.sender, amount / price);
    }`),
  );
});

test('a receiver hook that runs before the payment is collected', () => {
  expectFindings(
    lateEffects,
    vault(`
    function buy(address to, uint id) external {
      _safeMint(to, id); // finding
      asset.safeTransferFrom(msg.sender, address(this), 1);
    }
    function buyInOrder(address to, uint id) external {
      asset.safeTransferFrom(msg.sender, address(this), 1);
      _safeMint(to, id);
    }`),
  );
});

test('a log counts only if it tells a shared figure from before the call', () => {
  expectFindings(
    lateEffects,
    vault(`
    function stale(Job job) external { uint old = price; job.run(); emit Done(old); } // finding
    function fresh(Job job) external { job.run(); emit Done(price); }
    function own(Job job, uint id) external { job.run(); emit Done(id); }`),
  );
});

test("an ignored amount is known by its protocol's name and arity where the interface is missing", () => {
  expectFindings(
    ignoredResult,
    vault(`IPool pool;
    function exit(uint amount) external { pool.withdraw(address(asset), amount, address(this)); count = amount; } // finding
    function unwrap(uint amount) external { pool.withdraw(amount); count = amount; }`),
  );
});
