import { tokenStandardOf } from '../../../analysis/interface.ts';
import { release } from '../../../semantics/release.ts';
import { typeToString } from '../../../semantics/type-text.ts';
import { listOf, nameLocation } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

const UNSIGNED = /^uint\d+$/;
const BOOLEAN = /^bool$/;
const ADDRESS = /^address/;

/** A narrower unsigned integer is encoded like the standard's, so it does no harm. */
const RESULTS = {
  'ERC-20': new Map([
    ['transfer(address,uint256)', BOOLEAN],
    ['transferFrom(address,address,uint256)', BOOLEAN],
    ['approve(address,uint256)', BOOLEAN],
    ['allowance(address,address)', UNSIGNED],
    ['balanceOf(address)', UNSIGNED],
    ['totalSupply()', UNSIGNED],
    ['DOMAIN_SEPARATOR()', /^bytes32$/],
  ]),
  'ERC-721': new Map([
    ['balanceOf(address)', UNSIGNED],
    ['ownerOf(uint256)', ADDRESS],
    ['getApproved(uint256)', ADDRESS],
    ['isApprovedForAll(address,address)', BOOLEAN],
    ['supportsInterface(bytes4)', BOOLEAN],
  ]),
};
const NAMES = new Set(Object.values(RESULTS).flatMap((results) => [...results.keys()].map((key) => key.split('(')[0])));

export const tokenInterface: Rule = {
  id: 'token-interface',
  class: 'other',
  severity: 'low',
  title: 'Token function returns the wrong type',
  explanation:
    "A selector does not include the return type, so a call through the standard ERC-20 or ERC-721 interface reaches this function and then reverts, or misreads its answer. Tokens sent to such a caller can be stuck there. Only tokens are checked: an interface that leaves out a result is a safe way to call others' tokens.",
  remedy:
    'Declare and return what the standard says; `transfer`, `transferFrom` and `approve` of ERC-20 return `true`.',
  swc: [],
  cwe: [573],
  owasp: ['SC02'],
  replaces: [
    'slither:erc20-interface',
    'slither:erc721-interface',
    'aderyn:incorrect-erc20-interface',
    'aderyn:incorrect-erc721-interface',
    'wake:incorrect-interface',
    'forge:incorrect-erc20-interface',
    'forge:incorrect-erc721-interface',
  ],
  bad: `pragma solidity ^0.8.20;
abstract contract Token {
    mapping(address => uint256) public balanceOf;

    function transfer(address to, uint256 amount) external { // finding
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
    }

    function transferFrom(address from, address to, uint256 amount) external virtual returns (bool);
}`,
  good: `pragma solidity ^0.8.20;
abstract contract Token {
    mapping(address => uint256) public balanceOf;

    function transfer(address to, uint256 amount) external returns (bool) {
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
        return true;
    }

    function transferFrom(address from, address to, uint256 amount) external virtual returns (bool);
}`,
  scope: 'contract',
  needs: Does.Enter,
  check(contract, report) {
    const standard = contract.isLeaf ? tokenStandardOf(contract) : undefined;
    if (!standard) return;
    const { semantics } = contract.program;
    const wrong = contract.entries.flatMap(({ definition }) => {
      if (!definition || !NAMES.has(definition.name)) return [];
      const expected = RESULTS[standard].get(semantics.signatureOf(definition) ?? '');
      const [result] = definition.returns;
      const type = result && semantics.typeOfVariable(result);
      return expected && type?.kind !== 'unknown' && !expected.test(type ? typeToString(type) : '') ? [definition] : [];
    });
    const [first] = wrong;
    if (!first) return;
    // Callers began to check the size of the answer with 0.4.22. Until then, leaving it out was common and harmless.
    const predatesChecks = semantics.releasesOf(first.unit).lowest < release(4, 22) && first.returns.length === 0;
    report({
      at: nameLocation(first),
      severity: predatesChecks ? 'info' : 'low',
      message: `${listOf(wrong.map(({ name }) => name))} ${wrong.length > 1 ? 'do' : 'does'} not return what ${standard} says, so contracts that use the standard interface revert or misread the answer.`,
    });
  },
};
