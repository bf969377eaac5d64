import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import type { Type } from '../semantics/types.ts';
import type { Move } from './moves.ts';

/** A number that both the local EVM and a Foundry test can read. */
export type Reading =
  /** How much the account's ether has changed. */
  | { kind: 'ether'; account: Address }
  | { kind: 'answer'; to: Address; data: Hex }
  | { kind: 'slot'; slot: bigint; offset: number; bits: number }
  /** 1 if the last move went through. */
  | { kind: 'success' };

/** The sum of its readings. */
export interface Gauge {
  name: string;
  type: Type;
  /** For what an account holds. */
  unit?: 'ether' | 'tokens';
  readings: Reading[];
}

export const RELATIONS = {
  '==': (left: bigint, right: bigint) => left === right,
  '!=': (left: bigint, right: bigint) => left !== right,
  '>=': (left: bigint, right: bigint) => left >= right,
  '<=': (left: bigint, right: bigint) => left <= right,
};

/** How a gauge stands after the attack: to `value`, or else to what it shows after each control. */
export interface Check {
  gauge: Gauge;
  relation: keyof typeof RELATIONS;
  value?: bigint;
}

/** An experiment that shows a harm. The attack and each honest control start from the state after `setup`. */
export interface Proof {
  setup: Move[];
  attack: Move[];
  controls: Move[][];
  checks: Check[];
  /** Whether the attack must also differ from each control in some gauge that is held against those, which makes `>=` a gain. */
  differs: boolean;
  /** What it shows, in a sentence. */
  harm: string;
}

/** The gauges of a proof's checks, after the attack and after each control. */
export interface Figures {
  attack: bigint[];
  controls: bigint[][];
}

export function showsHarm(
  { checks, differs }: Pick<Proof, 'checks' | 'differs'>,
  { attack, controls }: Figures,
): boolean {
  const holds = checks.every(({ relation, value }, at) =>
    (value === undefined ? controls.map((control) => control[at]) : [value]).every((other) =>
      RELATIONS[relation](attack[at] ?? 0n, other ?? 0n),
    ),
  );
  return (
    holds &&
    (!differs ||
      controls.every((control) =>
        control.some((figure, at) => checks[at]?.value === undefined && figure !== attack[at]),
      ))
  );
}
