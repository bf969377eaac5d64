import * as AbiItem from 'ox/AbiItem';
import * as AbiParameters from 'ox/AbiParameters';
import type { Hex } from 'ox/Hex';
import { JUMPI } from '../../bytecode/opcodes.ts';
import type { Artifact } from '../artifact.ts';
import { isCreation, ranOutOfGas } from '../evm/outcome.ts';
import type { Action, Session } from '../evm/session.ts';
import { wordAt } from '../evm/words.ts';
import { selectorFor } from '../inputs/call.ts';

const PANICS = new Map([
  [0x01n, 'a failed assertion'],
  [0x11n, 'an arithmetic overflow'],
  [0x12n, 'a division by zero'],
  [0x21n, 'an invalid enum value'],
  [0x31n, 'a pop from an empty array'],
  [0x32n, 'an index out of bounds'],
  [0x41n, 'too large an allocation'],
]);

/** Such as `reverts with "not the owner" at src/Vault.sol:18`. */
export async function describeFailure(session: Session, history: readonly Action[], action: Action): Promise<string> {
  const frame = await session.attempt(history, action);
  if (ranOutOfGas(frame)) return 'runs out of gas';
  if (/activated/i.test(frame.error ?? '')) return `uses an instruction that ${session.chain.hardfork} does not have`;
  const { artifact } = session;
  const code = isCreation(frame) ? artifact.creation : artifact.runtime;
  const [own] = Number(frame.gasUsed) < 5e6 || !frame.output ? await session.frames(history, action) : [];
  // The optimizer merges the code that reverts, so only the way up to the last branch tells where it was.
  const way = own?.pcs.slice(0, own.pcs.findLastIndex((pc) => code.bytes[pc] === JUMPI) + 1);
  const span = way?.map((pc) => code.spanAt(pc)).findLast((span) => span && span !== artifact.span);
  const place = span ? ` at ${span.file.path}:${span.file.position(span.start).line}` : '';
  return `reverts ${describeRevert(artifact, frame.output ?? '0x')}${place}`;
}

function describeRevert({ abi }: Artifact, output: Hex): string {
  const selector = output.slice(0, 10);
  const body: Hex = `0x${output.slice(10)}`;
  if (output === '0x') return 'without a reason';
  if (selector === selectorFor('Panic(uint256)')) return `with ${PANICS.get(wordAt(body, 0)) ?? 'a panic'}`;
  if (selector === selectorFor('Error(string)')) {
    try {
      return `with ${JSON.stringify(AbiParameters.decode([{ type: 'string' }], body)[0])}`;
    } catch {
      return 'with a malformed message';
    }
  }
  const error = abi.find((item) => item.type === 'error' && selectorFor(AbiItem.getSignature(item)) === selector);
  return `with ${error?.type === 'error' ? error.name : `the error ${selector}`}`;
}
