import { contains } from '../../../core/source-file.ts';
import type { BasicBlock, Instruction, IrFunction } from '../../../ir/instructions.ts';
import { forEachStatement } from '../../../semantics/statement-walk.ts';
import type { Assembly, Block } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import type { Report, Rule } from '../../rule.ts';

/** Below it lie the scratch space, the free memory pointer and the zero slot, which code may borrow and restore. */
const FIRST_ALLOCATED = 0x80n;
const ANNOTATION = /(\/\/+|\/\*+)\s*@solidity memory-safe-assembly\s*(?:\*\/\s*)?$/;
const ANNOTATION_REACH = 120;

/** The comment opener before the annotation of a block. */
function annotationOf({ unit }: IrFunction, { start }: Assembly): string | undefined {
  return ANNOTATION.exec(unit.file.text.slice(Math.max(0, start - ANNOTATION_REACH), start))?.[1];
}

function isStray({ opcode, operands: [address, , size] }: Instruction): boolean {
  if (opcode !== 'memory-store' || address?.opcode !== 'constant') return false;
  if (size && size.opcode !== 'constant') return size.opcode === 'load' || size.name === 'returndatasize';
  return address.value + (size?.value ?? 32n) > FIRST_ALLOCATED;
}

/** The blocks after which no more Solidity code runs. */
function finalBlocks({ blocks }: IrFunction): Set<BasicBlock> {
  const finalEdges = new Set<number>();
  return new Set(
    blocks.toReversed().filter(({ terminator, incoming }) => {
      const isFinal =
        terminator?.kind === 'jump'
          ? finalEdges.has(terminator.edge)
          : terminator?.kind === 'branch'
            ? finalEdges.has(terminator.whenTrue) && finalEdges.has(terminator.whenFalse)
            : terminator?.kind === 'halt' || terminator?.kind === 'revert';
      if (isFinal) for (const edge of incoming) finalEdges.add(edge);
      return isFinal;
    }),
  );
}

function checkBlocks(body: Block, code: IrFunction, report: Report): void {
  const { unit } = code;
  forEachStatement(body, (block) => {
    if (block.kind !== 'Assembly') return;
    const opener = annotationOf(code, block);
    if (opener === '//' || opener === '/*') {
      const message = 'The compiler ignores a memory-safe mark that is not in a `///` or `/** */` comment.';
      report({ at: { unit, span: { start: block.start, end: block.body.start } }, message, severity: 'info' });
      return;
    }
    if (!opener && !block.flags.some((flag) => flag.includes('memory-safe'))) return;
    const isHere = (write: Instruction) => isStray(write) && contains(block, write.span);
    if (!code.instructions.some(isHere)) return;
    const finals = finalBlocks(code);
    const write = code.blocks.flatMap((each) => (finals.has(each) ? [] : each.instructions)).find(isHere);
    if (!write) return;
    const at = { unit, span: write.span };
    report({ at, message: `${quote(at)} can overwrite memory in use, though its block is marked memory-safe.` });
  });
}

export const unsafeMemoryClaim: Rule = {
  id: 'unsafe-memory-claim',
  class: 'other',
  severity: 'low',
  title: 'Assembly marked memory-safe that is not',
  explanation:
    'The `memory-safe` mark lets the compiler keep variables in memory from address 0x80 on. This block writes there at a fixed address, or copies data of any length to the start of memory, and then lets the function go on. A mark in an ordinary comment, which the compiler ignores, is reported as information.',
  remedy: 'Write from the free memory pointer, `mload(0x40)`, on. Spell the mark `assembly ("memory-safe")`.',
  swc: [],
  cwe: [787],
  owasp: ['SC02'],
  replaces: ['wake:invalid-memory-safe-assembly'],
  bad: `pragma solidity ^0.8.20;
contract Hasher {
    function digest() external pure returns (bytes32 result) {
        assembly ("memory-safe") {
            calldatacopy(0, 0, calldatasize()) // finding
            result := keccak256(0, calldatasize())
        }
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Hasher {
    function digest() external pure returns (bytes32 result) {
        assembly ("memory-safe") {
            let free := mload(0x40)
            calldatacopy(free, 0, calldatasize())
            result := keccak256(free, calldatasize())
        }
    }
}`,
  scope: 'function',
  check(code, report, { lowering }) {
    const { owner, unit } = code;
    if (owner.kind !== 'FunctionDefinition' || !owner.body) return;
    if (unit.file.slice(owner.body).includes('memory-safe') && lowering.of(owner).body === code)
      checkBlocks(owner.body, code, report);
  },
};
