import type { Frame, WriteEvent } from '../../../analysis/events.ts';

/** From the root down to `frame`. */
export function chainTo(frame: Frame): Frame[] {
  const chain: Frame[] = [];
  for (let outer: Frame | undefined = frame; outer; outer = outer.parent) chain.push(outer);
  return chain.reverse();
}

/** A function of a contract, as against a modifier, a library's function or one in assembly. */
export function isContractFunction({ owner, name }: Frame): boolean {
  const isFunction = owner.kind === 'FunctionDefinition' && owner.form === 'function' && owner.name === name;
  return isFunction && owner.container?.form === 'contract';
}

export const isLasting = ({ cell }: WriteEvent) => !cell.transient && !cell.immutable;
