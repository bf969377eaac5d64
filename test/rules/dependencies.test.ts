import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { check } from '../../src/engine/check.ts';
import { folderWith } from '../project/folder.ts';

const OZ = '@openzeppelin/contracts';

/** Copies a package's file and all that it imports. */
function install(path, files) {
  const target = `node_modules/${path}`;
  if (files[target]) return;
  files[target] = readFileSync(join(import.meta.dirname, '../..', target), 'utf8');
  for (const [, next] of files[target].matchAll(/^import [^;]*"(.+)";/gm))
    install(posix.join(posix.dirname(path), next), files);
}

/** `«flawed¦fixed»` marks where the twins differ, and `// finding` the line to report in the flawed one. */
const CASES = [
  [
    'a role that anyone can grant',
    'unprotected-authority high',
    [`${OZ}/access/AccessControl.sol`],
    `contract C is AccessControl {
      bytes32 constant PAYER = keccak256("PAYER");
      constructor() payable { _grantRole(DEFAULT_ADMIN_ROLE, msg.sender); }
      function addPayer(address payer) external «¦onlyRole(DEFAULT_ADMIN_ROLE)» { _grantRole(PAYER, payer); } // finding
      function pay(address payable to, uint amount) external onlyRole(PAYER) { to.transfer(amount); }
    }`,
  ],
  [
    "the same with Solady's roles",
    'unprotected-authority high',
    ['solady/src/auth/OwnableRoles.sol'],
    `contract C is OwnableRoles {
      constructor() payable { _initializeOwner(msg.sender); }
      function addPayer(address payer) external «¦onlyOwner» { _grantRoles(payer, 1); } // finding
      function pay(address payable to, uint amount) external onlyRoles(1) { to.transfer(amount); }
    }`,
  ],
  [
    "burning another's balance in Solady's token",
    'unauthorized-debit high',
    ['solady/src/tokens/ERC20.sol'],
    `contract C is ERC20 {
      constructor() { _mint(msg.sender, 1e24); }
      function name() public pure override returns (string memory) { return "C"; }
      function symbol() public pure override returns (string memory) { return "C"; }
      function burn(address from, uint amount) external { «¦_spendAllowance(from, msg.sender, amount);» _burn(from, amount); } // finding
    }`,
  ],
  [
    'a pause that anyone can set',
    'unprotected-setting medium',
    [`${OZ}/utils/Pausable.sol`, `${OZ}/access/Ownable.sol`],
    `contract C is Pausable, Ownable(msg.sender) {
      mapping(address => uint) credit;
      function pause() external «¦onlyOwner» { _pause(); } // finding
      function unpause() external onlyOwner { _unpause(); }
      function deposit() external payable whenNotPaused { credit[msg.sender] += msg.value; }
      function withdraw(uint amount) external { credit[msg.sender] -= amount; payable(msg.sender).transfer(amount); }
    }`,
  ],
  [
    'a UUPS hook without a check',
    'unprotected-upgrade high',
    [`${OZ}/proxy/utils/UUPSUpgradeable.sol`],
    `contract C is UUPSUpgradeable {
      address immutable admin = msg.sender;
      function _authorizeUpgrade(address) internal override {«¦require(msg.sender == admin);»} // finding
    }`,
  ],
  [
    "the same on Solady's base",
    'unprotected-upgrade high',
    ['solady/src/utils/UUPSUpgradeable.sol', 'solady/src/auth/Ownable.sol'],
    `contract C is UUPSUpgradeable, Ownable {
      constructor() { _initializeOwner(msg.sender); }
      function _authorizeUpgrade(address) internal override «¦onlyOwner» {} // finding
    }`,
  ],
  [
    'a proxy that inherits its fallback',
    'proxy-storage-collision high',
    [`${OZ}/proxy/Proxy.sol`],
    `contract Logic { uint count; function set(uint next) external { count = next; } }
    contract C is Proxy {
      address «¦immutable» logic = address(new Logic()); // finding
      function _implementation() internal view override returns (address) { return logic; }
    }`,
  ],
  ...['++minted', 'id'].map((id) => [
    `a claim that is recorded after minting ${id}`,
    'reentrancy medium',
    [`${OZ}/token/ERC721/ERC721.sol`],
    `contract C is ERC721("a", "a") {
      mapping(address => bool) claimed;
      uint minted;
      function claim(uint id) external {
        require(!claimed[msg.sender]);
        «¦claimed[msg.sender] = true;»
        _safeMint(msg.sender, ${id}); // finding
        «claimed[msg.sender] = true;¦»
      }
    }`,
  ]),
  [
    'a balance that an unlocked function spends by checked arithmetic alone',
    'reentrancy high',
    [`${OZ}/utils/ReentrancyGuardTransient.sol`, 'solady/src/utils/SafeTransferLib.sol'],
    `contract C is ReentrancyGuardTransient {
      mapping(address => uint) held;
      function put() external payable nonReentrant { held[msg.sender] += msg.value; }
      function move(address to, uint amount) external «¦nonReentrant» { held[msg.sender] -= amount; held[to] += amount; }
      function take() external nonReentrant {
        SafeTransferLib.safeTransferETH(msg.sender, held[msg.sender]); // finding
        held[msg.sender] = 0;
      }
    }`,
  ],
  [
    'an amount that is read before a hook and paid after it',
    'reentrancy high',
    [],
    `interface Hook { function notify() external; }
    contract C {
      mapping(address => uint) owed;
      function put() external payable { owed[msg.sender] += msg.value; }
      function take() external {
        uint amount = owed[msg.sender];
        «¦owed[msg.sender] = 0;»
        try Hook(msg.sender).notify() {} catch {} // finding
        «owed[msg.sender] = 0;¦»
        payable(msg.sender).transfer(amount);
      }
    }`,
  ],
  [
    'a mint on balances that assembly keeps',
    'unprotected-mint high',
    ['solady/src/tokens/ERC20.sol'],
    `contract C is ERC20 {
      address immutable minter = msg.sender;
      function name() public pure override returns (string memory) { return "a"; }
      function symbol() public pure override returns (string memory) { return "a"; }
      function mint(address to, uint amount) external { «¦require(msg.sender == minter);» _mint(to, amount); } // finding
      function reserve(uint amount) external { require(msg.sender == minter); _mint(minter, amount); }
      function burn(uint amount) external { _burn(msg.sender, amount); }
      function burnFrom(address from, uint amount) external { _spendAllowance(from, msg.sender, amount); _burn(from, amount); }
    }`,
  ],
  [
    'a Merkle proof whose verdict is dropped',
    'ineffective-guard high',
    [`${OZ}/token/ERC20/ERC20.sol`, `${OZ}/utils/cryptography/MerkleProof.sol`],
    `contract C is ERC20("a", "a") {
      bytes32 immutable root;
      mapping(address => bool) claimed;
      constructor(bytes32 given) { root = given; }
      function claim(uint amount, bytes32[] calldata proof) external {
        require(!claimed[msg.sender]);
        claimed[msg.sender] = true;
        «¦require»(MerkleProof.verify(proof, root, keccak256(abi.encode(msg.sender, amount)))); // finding
        _mint(msg.sender, amount);
      }
    }`,
  ],
  ...[
    [`${OZ}/utils/cryptography/MerkleProof.sol`, 'MerkleProof'],
    ['solady/src/utils/MerkleProofLib.sol', 'MerkleProofLib'],
  ].map(([path, library]) => [
    `a claim by ${library} that is not recorded`,
    'unprotected-withdrawal high',
    [path],
    `contract C {
      bytes32 immutable root;
      mapping(address => bool) claimed;
      constructor(bytes32 given) payable { root = given; }
      function claim(uint amount, bytes32[] calldata proof) external {
        «¦require(!claimed[msg.sender]); claimed[msg.sender] = true;»
        require(${library}.verify(proof, root, keccak256(abi.encode(msg.sender, amount))));
        payable(msg.sender).transfer(amount); // finding
      }
    }`,
  ]),
  [
    'an amount that is debited cut short and paid in full',
    'lossy-cast medium',
    [`${OZ}/token/ERC20/utils/SafeERC20.sol`, `${OZ}/utils/math/SafeCast.sol`],
    `contract C {
      mapping(address => uint96) held;
      IERC20 immutable token;
      constructor(IERC20 given, uint96 amount) { token = given; held[msg.sender] = amount; }
      function take(uint amount) external {
        held[msg.sender] -= «uint96¦SafeCast.toUint96»(amount); // finding
        SafeERC20.safeTransfer(token, msg.sender, amount);
      }
    }`,
  ],
  [
    'a stale price that a library reads for two callers',
    'unchecked-oracle medium',
    [],
    `interface Feed { function latestRoundData() external view returns (uint80, int, uint, uint, uint80); }
    library Prices {
      function read(Feed feed) internal view returns (uint) {
        (, int price, , uint at, ) = feed.latestRoundData(); // finding
        require(price > 0«¦ && block.timestamp - at < 1 hours»);
        return uint(price);
      }
    }
    contract C {
      Feed immutable feed;
      mapping(address => uint) held;
      constructor(Feed given) { feed = given; }
      function buy() external payable { held[msg.sender] += msg.value * Prices.read(feed); }
      function sell(uint amount) external { held[msg.sender] -= amount; payable(msg.sender).transfer(amount / Prices.read(feed)); }
    }`,
  ],
];

function seriousFindings(imports, code) {
  const header = `pragma solidity ^0.8.28; ${imports.map((path) => `import "${path}";`).join(' ')}`;
  const files = { 'package.json': '{}', 'contracts/C.sol': `${header} ${code}` };
  for (const path of imports) install(path, files);
  const { problems, findings } = check(folderWith(files), { models: false });
  expect(problems).toEqual([]);
  return findings
    .filter(({ severity }) => severity === 'high' || severity === 'medium')
    .map(({ rule, severity, line }) => `${rule} ${severity} ${line}`);
}

test.each(CASES)('%s', (_, expected, imports, code) => {
  const twin = (side) => code.replace(/«(.*?)¦(.*?)»/g, side);
  const line = code.split('\n').findIndex((text) => text.includes('// finding')) + 1;
  expect(seriousFindings(imports, twin('$1'))).toEqual([`${expected} ${line}`]);
  expect(seriousFindings(imports, twin('$2'))).toEqual([]);
});
