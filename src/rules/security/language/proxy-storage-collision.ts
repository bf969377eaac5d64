import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { type Delegation, forwardsCalls, implementationsOf } from '../../../analysis/implementations.ts';
import type { Semantics, StorageEntry } from '../../../semantics/model.ts';
import { typeToString } from '../../../semantics/type-text.ts';
import { locate, nameLocation, stepAt } from '../../evidence.ts';
import type { Report, Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { cellOf, startOf } from './storage.ts';

const plainName = ({ variable }: StorageEntry) => variable.name.replaceAll('_', '').toLowerCase();

/** A variable that mirrors the other side's has its place, and its name or, as a mapping, its type. */
function disagree(semantics: Semantics, own: StorageEntry, other: StorageEntry): boolean {
  if (startOf(own) === startOf(other) && plainName(own) === plainName(other)) return false;
  const [first, second] = [own, other].map(({ variable }) => semantics.typeOfVariable(variable));
  if (!first || !second) return false;
  // A mapping keeps nothing in its own slot.
  if (first.kind === 'mapping' || second.kind === 'mapping')
    return first.kind === second.kind && typeToString(first) !== typeToString(second);
  return true;
}

function compare(proxy: ContractAnalysis, { trace, call, implementation, isNamed }: Delegation, report: Report): void {
  const { semantics } = proxy.program;
  const theirs = semantics.storageLayout(implementation.definition);
  const site = locate(proxy, call);
  let from = 0;
  for (const own of semantics.storageLayout(proxy.definition)) {
    const ownCell = cellOf(proxy, own.variable);
    for (let at = from, other = theirs[at]; other && startOf(other) < startOf(own) + own.bytes; other = theirs[++at]) {
      if (startOf(other) + other.bytes <= startOf(own)) {
        from = at + 1;
        continue;
      }
      const otherCell = cellOf(proxy, other.variable);
      if (!ownCell || !otherCell || !disagree(semantics, own, other)) continue;
      // An unused variable is padding that keeps the two layouts apart.
      if (proxy.readsOf(ownCell).length === 0) continue;
      const writes = implementation
        .writesTo(otherCell)
        .filter((write) => write.trace.exposure === 'entry' && (!call.name || write.trace.name === call.name));
      const open = writes.find((write) => implementation.access.isOpen(write.trace, write.event));
      const write = open ?? writes[0];
      if (!write) continue;
      const isControl =
        call.target.cell === ownCell ||
        proxy.entries.some((entry) => proxy.access.guardsOf(entry).some(({ cells }) => cells.includes(ownCell)));
      const isTakeover = open && isControl && proxy.access.isOpen(trace, call);
      const theirName = `\`${implementation.definition.name}.${other.variable.name}\``;
      report({
        // The call of a proxy that is built on a dependency is not in the user's code.
        at: proxy.program.isUsers(site.unit) ? site : nameLocation(own.variable),
        message: `${theirName} and \`${proxy.definition.name}.${own.variable.name}\` share slot ${other.slot}, so running ${write.trace.name} through this ${forwardsCalls(trace) ? 'proxy' : 'call'} overwrites \`${own.variable.name}\`.`,
        severity: !isNamed ? 'low' : isTakeover ? 'high' : 'medium',
        confidence: isNamed ? 'likely' : 'possible',
        steps: [
          { at: nameLocation(own.variable), message: `\`${own.variable.name}\` lies in slot ${own.slot}` },
          stepAt(implementation, write.event, `${write.trace.name} writes ${theirName}`),
        ],
      });
    }
  }
}

const COUNTER = `pragma solidity ^0.8.20;
contract Counter {
    uint256 public count;
    function set(uint256 value) external { count = value; }
}`;

export const proxyStorageCollision: Rule = {
  id: 'proxy-storage-collision',
  class: 'delegatecall',
  severity: 'high',
  title: "Implementation overwrites its proxy's variables",
  explanation:
    "Code that runs by `delegatecall` uses the caller's storage with its own layout. Where the two layouts put different variables in one slot, an ordinary write in the implementation replaces the proxy's owner or its implementation address. The pair is taken from the type of the target, a `new` expression or the encoded function; failing those, from the only other deployable contract, at low severity.",
  remedy:
    "Keep the proxy's own data in immutables or in the ERC-1967 slots, or let both contracts inherit one storage contract first.",
  swc: [112, 124],
  cwe: [123, 843],
  owasp: ['SC10'],
  replaces: [],
  bad: `${COUNTER}
contract Proxy {
    address implementation = address(new Counter());

    fallback() external {
        (bool success, ) = implementation.delegatecall(msg.data); // finding high
        require(success);
    }
}`,
  good: `${COUNTER}
contract Proxy {
    address immutable implementation = address(new Counter());

    fallback() external {
        (bool success, ) = implementation.delegatecall(msg.data);
        require(success);
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Delegate,
  check(contract, report) {
    if (contract.model.hasMissingBase) return;
    if (!contract.model.stateVariables.some(({ mutability }) => mutability === 'mutable')) return;
    for (const delegation of contract.once(implementationsOf))
      if (!delegation.implementation.model.hasMissingBase) compare(contract, delegation, report);
  },
};
