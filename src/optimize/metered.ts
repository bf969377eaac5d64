import { type ContractAnalysis, ownersIn } from '../analysis/contract.ts';
import type { Owner } from '../ir/instructions.ts';
import { type Body, bodyOf } from '../rules/gas/body.ts';
import type { Node } from '../syntax/walk.ts';
import { partsOf } from './plan.ts';

/** The code of each entry point that looks at how much gas is left. Any saving there changes what it sees. */
export function meteredCode(contract: ContractAnalysis): Owner[] {
  const { program } = contract;
  return partsOf(contract)
    .flatMap(({ outerTraces }) => outerTraces.map((trace) => [...ownersIn([trace], new Set())]))
    .filter((owners) => owners.some((owner) => readsGas(bodyOf(program, owner))))
    .flat();
}

/** Handing all that is left to a call is what every call does anyway. */
function readsGas(body: Body): boolean {
  const isHandedOn = (node: Node) => {
    const parent = body.parentOf(node);
    return parent?.kind === 'CallOptions' || (parent?.kind === 'YulCall' && /call(code)?$/.test(parent.callee.name));
  };
  return body.nodes.some((node) => {
    if (node.kind === 'YulCall') return node.callee.name === 'gas' && !isHandedOn(node);
    if (node.kind !== 'Identifier' && node.kind !== 'MemberAccess') return false;
    const reference = body.bindings.referenceOf(node);
    if (reference?.kind !== 'Builtin') return false;
    return reference.name === 'msg.gas' || (reference.name === 'gasleft' && !isHandedOn(body.parentOf(node) ?? node));
  });
}
