import { analyseBytecode, type BytecodeAnalysis } from '../bytecode/analysis.ts';
import { STEP_LIMIT } from '../bytecode/flow.ts';
import { proxyOf } from '../bytecode/proxy.ts';
import type { BytecodeFinding, ContractResult, Problem } from '../core/result.ts';
import { runBytecodeRules } from '../rules/bytecode/run.ts';

/** Ten times what Ethereum lets one deploy. */
const LONGEST_CODE = 2 ** 18;
const EOF_MAGIC = [0xef, 0x00];

export interface CheckedBytecode {
  analysis: BytecodeAnalysis;
  /** Of every severity. */
  findings: BytecodeFinding[];
  facts: Pick<ContractResult, 'selectors' | 'proxy'>;
  /** Why some of the code was not followed. */
  problems: Problem[];
}

/** Gives only a problem for code that cannot be read at all. */
export function checkBytecode(bytes: Uint8Array, contract: string): CheckedBytecode | Problem {
  if (bytes.length > LONGEST_CODE) {
    return { kind: 'limit', message: `the bytecode of ${contract} is over the limit of 256 KiB` };
  }
  if (EOF_MAGIC.every((byte, at) => bytes[at] === byte)) {
    return { kind: 'input', message: `${contract} is in the EVM Object Format, which is not read` };
  }
  const analysis = analyseBytecode(bytes);
  const { openJumps, jumpPastEnd, isPastLimit, failsAtOnce } = analysis.flow;
  const proxy = proxyOf(analysis);
  const selectors = analysis.functions.flatMap(({ name }) => name ?? []).sort();
  const limits = [
    isPastLimit && `${contract} has more paths than ${STEP_LIMIT} steps cover`,
    openJumps.length > 0 &&
      `${contract} jumps to a computed address at pc ${openJumps[0]}, and the code there was not followed`,
  ];
  const problems = limits.flatMap((message): Problem[] => (message ? [{ kind: 'limit', message }] : []));
  if (jumpPastEnd !== undefined) {
    problems.push({
      kind: 'input',
      message: `${contract} jumps past its end at pc ${jumpPastEnd}: it may be cut short`,
    });
  }
  if (failsAtOnce && !proxy) {
    return { kind: 'input', message: `${contract} fails at once on every call: it may not be EVM code` };
  }
  return {
    analysis,
    findings: runBytecodeRules(analysis, contract),
    facts: { selectors, ...(proxy && { proxy }) },
    problems,
  };
}
