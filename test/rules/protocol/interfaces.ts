export const INTERFACES = `
interface Token {
  function transfer(address, uint) external returns (bool);
  function transferFrom(address, address, uint) external returns (bool);
  function balanceOf(address) external view returns (uint);
  function allowance(address, address) external view returns (uint);
  function permit(address, address, uint, uint, uint8, bytes32, bytes32) external;
}
interface Exchange {
  struct Exact { uint deadline; uint amountIn; uint amountOutMinimum; }
  function exactInput(Exact calldata) external returns (uint);
  function swapExactTokensForTokens(uint, uint, address[] calldata, address, uint) external;
  function getAmountsOut(uint, address[] calldata) external view returns (uint[] memory);
  function getReserves() external view returns (uint, uint, uint);
  function swap(uint, uint, address, bytes calldata) external;
}`;
