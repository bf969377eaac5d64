import { type ContractAnalysis, ownersIn } from '../../../analysis/contract.ts';
import { tokenStandardOf } from '../../../analysis/interface.ts';
import type { Trace } from '../../../analysis/trace.ts';
import type { Instruction, IrFunction } from '../../../ir/instructions.ts';
import { usesIn } from '../../../ir/uses.ts';
import type { FunctionDefinition } from '../../../syntax/tree.ts';
import { nameLocation } from '../../evidence.ts';
import type { Report, Rule } from '../../rule.ts';
import { ERC20_ARITIES } from '../calls/results.ts';

/** An empty body is a hook, and one that ends in `return` can lack a result only by returning a named one. */
function mayLackResult({ returns, body, damaged }: FunctionDefinition): boolean {
  const last = returns.length > 0 && !damaged ? body?.statements.at(-1) : undefined;
  return last !== undefined && (last.kind !== 'Return' || !last.value || returns.some(({ name }) => name !== ''));
}

const tracedOwners = ({ traces }: ContractAnalysis) => ownersIn(traces, new Set());

/** Falling back on zero on some paths is an idiom. A result in memory is filled in place. */
function neverGivesResult(code: IrFunction): boolean {
  let results: Instruction[] = [];
  for (const { terminator } of code.blocks) {
    if (terminator?.kind === 'halt') return false;
    if (terminator?.kind !== 'return') continue;
    results = terminator.values;
    for (const { opcode, declaration, type } of terminator.values) {
      const isUnset =
        opcode === 'default' && declaration?.kind === 'VariableDeclaration' && declaration.role === 'return';
      if (!isUnset || ('location' in type && declaration.name)) return false;
    }
  }
  // Code that reads the unset result means it to be zero.
  return results.length > 0 && results.every((result) => usesIn(code).of(result).length === 0);
}

function checkEntry(contract: ContractAnalysis, definition: FunctionDefinition, report: Report): void {
  const trace = contract.entries.find((entry) => entry.definition === definition);
  // A callee may revert, or answer for it from assembly.
  if (!trace || trace.exits.length === 0 || mayHalt(contract, trace)) return;
  const at = nameLocation(definition);
  const isAction = ERC20_ARITIES.has(definition.name) && trace.writes.length > 0;
  if (isAction && tokenStandardOf(contract) === 'ERC-20') {
    const message = `${definition.name} does its work but never returns \`true\`, so callers that check the ERC-20 result take it for a failure.`;
    report({ at, message, cause: definition.container });
  } else {
    const isQuery = trace.writes.length === 0 && trace.calls.every((call) => call.isQuery) && trace.emits.length === 0;
    const message = `${definition.name} declares a result but never gives one, so it always answers zero or false.`;
    report({ at, message, severity: isQuery && trace.reads.length > 0 ? 'low' : 'info' });
  }
}

function checkCallers(contract: ContractAnalysis, definition: FunctionDefinition, report: Report): void {
  for (const trace of contract.traces) {
    const frame = trace.frames.find(({ owner }) => owner === definition);
    const caller = frame?.parent && contract.program.lowering.of(frame.parent.owner).body;
    const call = caller?.instructions.find(({ opcode, span }) => opcode === 'invoke' && span === frame?.site);
    if (!caller || !call || !usesIn(caller).isUsed(call) || mayHalt(contract, trace)) continue;
    report({
      at: nameLocation(definition),
      message: `${definition.name} never gives a result, yet ${caller.name || 'its caller'} uses it and always gets zero or false.`,
      severity: 'low',
      steps: [{ at: { unit: caller.unit, span: call.span }, message: 'the result is used here' }],
    });
    return;
  }
}

function mayHalt({ program }: ContractAnalysis, { frames }: Trace): boolean {
  return frames.some(({ owner }) =>
    program.lowering.of(owner).body?.blocks.some(({ terminator }) => terminator?.kind === 'halt'),
  );
}

const example = (mark: string, last: string) => `pragma solidity ^0.8.20;
abstract contract Token {
    mapping(address => uint256) public balanceOf;

    function transfer(address to, uint256 amount) external returns (bool) {${mark}
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;${last}
    }

    function transferFrom(address from, address to, uint256 amount) external virtual returns (bool);
}`;

export const missingReturn: Rule = {
  id: 'missing-return',
  class: 'other',
  severity: 'medium',
  title: 'Function never gives its result',
  explanation:
    'The function declares a result, but no path sets it, so it always answers zero or `false`. For an ERC-20 token that is a failed transfer in the eyes of every contract that checks, and tokens sent to one cannot leave it.',
  remedy: 'Return the value. In an override, write `return super.transfer(...)`.',
  swc: [],
  cwe: [393],
  owasp: ['SC02'],
  replaces: ['wake:missing-return'],
  bad: example(' // finding medium', ''),
  good: example('', '\n        return true;'),
  scope: 'contract',
  check(contract, report) {
    const isFinal = contract.isWhole && contract.isLeaf;
    for (const definition of contract.model.functions) {
      if (!mayLackResult(definition) || !contract.program.isUsers(definition.unit)) continue;
      if (!isFinal && !contract.once(tracedOwners).has(definition)) continue;
      const { body } = contract.program.lowering.of(definition);
      if (!body || !neverGivesResult(body)) continue;
      if (isFinal) checkEntry(contract, definition, report);
      checkCallers(contract, definition, report);
    }
  },
};
