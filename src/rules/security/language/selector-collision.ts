import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { forwardsCalls, implementationsOf } from '../../../analysis/implementations.ts';
import { hasMember, interfaceOf, selectorOf, tokenStandardOf } from '../../../analysis/interface.ts';
import { nameLocation } from '../../evidence.ts';
import type { Report, Rule } from '../../rule.ts';

const DOMAIN_SEPARATOR = 0x3644e515;

function checkProxy(proxy: ContractAnalysis, report: Report): void {
  for (const { trace, implementation } of proxy.once(implementationsOf)) {
    if (!forwardsCalls(trace)) continue;
    const behind = new Map([...implementation.once(interfaceOf)].map((entry) => [selectorOf(entry[0]), entry]));
    for (const [signature, member] of proxy.once(interfaceOf)) {
      const [hiddenSignature, hidden] = behind.get(selectorOf(signature)) ?? [];
      if (!hidden || hiddenSignature === signature) continue;
      report({
        at: nameLocation(member),
        message: `\`${signature}\` has the same selector as \`${hiddenSignature}\` of ${implementation.definition.name}, so calls meant for that function run this one.`,
        steps: [{ at: nameLocation(hidden), message: 'this cannot be reached through the proxy' }],
      });
    }
  }
}

function checkToken(token: ContractAnalysis, report: Report): void {
  if (tokenStandardOf(token) !== 'ERC-20' || hasMember(token, 'DOMAIN_SEPARATOR')) return;
  for (const [signature, member] of token.once(interfaceOf)) {
    if (selectorOf(signature) !== DOMAIN_SEPARATOR) continue;
    report({
      at: nameLocation(member),
      message: `\`${signature}\` has the selector of \`DOMAIN_SEPARATOR()\`, so callers that look for ERC-2612 permits run it by mistake.`,
    });
  }
}

const example = (name: string, mark: string) => `pragma solidity ^0.8.20;
contract Token {
    function burn(uint256 amount) external {}
}
contract Proxy {
    address immutable implementation = address(new Token());

    function ${name}(bytes16) external {}${mark}

    fallback() external {
        (bool success, ) = implementation.delegatecall(msg.data);
        require(success);
    }
}`;

export const selectorCollision: Rule = {
  id: 'selector-collision',
  class: 'other',
  severity: 'medium',
  title: 'Two functions with one selector',
  explanation:
    "Calls are routed by four bytes of a hash, and the compiler rejects a clash only within one contract. A proxy's function with the selector of one in its implementation takes that function's calls, which is a known way to hide a back door. Likewise a token's function can answer for `DOMAIN_SEPARATOR()`.",
  remedy: 'Rename the function, or use a proxy that has no functions of its own.',
  swc: [],
  cwe: [694],
  owasp: ['SC10'],
  replaces: [
    'slither:domain-separator-collision',
    'aderyn:function-selector-collision',
    'forge:function-selector-collision',
  ],
  bad: example('collate_propagate_storage', ' // finding'),
  good: example('collateStorage', ''),
  scope: 'contract',
  check(contract, report) {
    if (!contract.isWhole || !contract.isLeaf) return;
    checkProxy(contract, report);
    checkToken(contract, report);
  },
};
