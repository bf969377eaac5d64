import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import { bitsOf } from '../analysis/algebra.ts';
import { CONTRACT } from '../chain/evm/accounts.ts';
import { toWord } from '../chain/evm/words.ts';
import { selectorFor } from '../chain/inputs/call.ts';
import { BOOL_TYPE, WORD_TYPE } from '../ir/instructions.ts';
import type { Move } from './moves.ts';
import type { Gauge, Reading } from './proof.ts';
import { nameOf } from './roles.ts';
import type { Stage } from './stage.ts';
import { describeEther, type Field } from './storage.ts';
import { AGENT, STRANGERS } from './stranger.ts';

/** Enough to show a harm; more would only make the test brittle. */
const MOST_EFFECTS = 4;

export const SUCCESS: Gauge = { name: 'the call goes through', type: BOOL_TYPE, readings: [{ kind: 'success' }] };

export const ANSWERS_SEEN: Gauge = {
  name: "hash of the answers that the stranger's contract got",
  type: { kind: 'fixedBytes', size: 32 },
  readings: [{ kind: 'answer', to: AGENT, data: selectorFor('answersSeen()') }],
};

export const callData = (signature: string, words: bigint[]): Hex =>
  `${selectorFor(signature)}${words.map((word) => toWord(word).slice(2)).join('')}`;

/** The stranger and its contract count as one. */
const holderName = (accounts: readonly Address[]) => nameOf(accounts[0] ?? CONTRACT);

export function describeAmount({ unit, name }: Gauge, amount: bigint): string {
  if (unit === 'ether') return describeEther(amount);
  return unit ? `${amount} token units` : `${amount} in \`${name}\``;
}

export function etherOf(accounts: readonly Address[]): Gauge {
  const readings = accounts.map((account): Reading => ({ kind: 'ether', account }));
  return { name: `ether of ${holderName(accounts)}`, type: WORD_TYPE, unit: 'ether', readings };
}

function tokensOf(accounts: readonly Address[], token: Address): Gauge {
  const readings = accounts.map(
    (account): Reading => ({ kind: 'answer', to: token, data: callData('balanceOf(address)', [BigInt(account)]) }),
  );
  const name = token === CONTRACT ? 'tokens' : `tokens (${nameOf(token)})`;
  return { name: `${name} of ${holderName(accounts)}`, type: WORD_TYPE, unit: 'tokens', readings };
}

/** By its getter where it has one, since a fix may move the slot. */
export function fieldGauge({ contract }: Stage, { name, type, variable, keys, slot, offset, isWhole }: Field): Gauge {
  const isPlain = isWhole && variable?.visibility === 'public' && type.kind !== 'fixedBytes';
  const getter =
    isPlain && !(type.kind === 'integer' && type.signed) && contract.program.semantics.signatureOf(variable);
  // An heir's variable of the same name takes the getter over.
  const isHidden = contract.model.stateVariables.findLast((other) => other.name === variable?.name) !== variable;
  const reading: Reading =
    getter && !isHidden
      ? { kind: 'answer', to: CONTRACT, data: callData(getter, keys) }
      : { kind: 'slot', slot, offset, bits: Math.max(8, bitsOf(type) || 256) };
  return { name, type, readings: [reading] };
}

/** The ether of `accounts`, and their balance in each token whose books any of `runs` touches. */
export async function assetsOf(stage: Stage, accounts: readonly Address[], ...runs: Move[][]): Promise<Gauge[]> {
  const [deployment] = stage.opening;
  const tokens = new Set<Address>();
  for (const moves of runs)
    for (const { address, slot } of await stage.changes(moves)) if (slot !== 'balance') tokens.add(address);
  const isToken = stage.session.artifact.abi.some(
    (item) => item.type === 'function' && item.name === 'balanceOf' && item.inputs.length === 1,
  );
  const isKnown = (token: Address) =>
    token === CONTRACT
      ? isToken
      : deployment.install.some(({ address }) => address === token) && !STRANGERS.includes(token);
  return [etherOf(accounts), ...[...tokens].filter(isKnown).map((token) => tokensOf(accounts, token))];
}

/** What the last move changed of the contract's own: its storage, its ether and the tokens that it holds. */
export async function effectsOf(
  stage: Stage,
  moves: Move[],
  counts: (field: Field) => boolean = () => true,
): Promise<Gauge[]> {
  const fields = (await stage.fieldChanges(moves)).filter(({ field }) => counts(field));
  const assets = await assetsOf(stage, [CONTRACT], moves);
  const [before, after] = [await stage.measure(moves.slice(0, -1), assets), await stage.measure(moves, assets)];
  const lost = assets.filter((_, at) => (after[at] ?? 0n) < (before[at] ?? 0n));
  return [...lost, ...fields.map(({ field }) => fieldGauge(stage, field))].slice(0, MOST_EFFECTS);
}
