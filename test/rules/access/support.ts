import { ACCESS_RULES } from '../../../src/rules/security/access/index.ts';
import { expectFindings } from '../../support/program.ts';

const PRELUDE = `
interface IERC20 {
  function transfer(address, uint) external returns (bool);
  function transferFrom(address, address, uint) external returns (bool);
  function approve(address, uint) external returns (bool);
  function balanceOf(address) external view returns (uint);
  function mint(address, uint) external;
  function permit(address, address, uint, uint, uint8, bytes32, bytes32) external;
}
abstract contract Owned {
  address owner = msg.sender;
  modifier onlyOwner() { require(msg.sender == owner); _; }
}
library Safe {
  function pull(IERC20 token, address from, address to, uint amount) internal {
    (bool done, ) = address(token).call(abi.encodeWithSelector(0x23b872dd, from, to, amount));
    require(done);
  }
}`;

/** Checks the marked lines against one rule. Source for the newest compiler can use the prelude. */
export function checker(id) {
  const rule = ACCESS_RULES.find((candidate) => candidate.id === id);
  return (source) => expectFindings(rule, source.includes('pragma') ? source : source + PRELUDE);
}
