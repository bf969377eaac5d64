import type { Location } from '../../../analysis/events.ts';
import type { Instruction, Opcode } from '../../../ir/instructions.ts';
import { codeIn } from '../../../ir/uses.ts';
import { append, NONE } from '../../../semantics/collections.ts';
import type { ReleaseRange } from '../../../semantics/model.ts';
import { release, releaseText } from '../../../semantics/release.ts';
import type { SourceUnit } from '../../../syntax/tree.ts';
import { nameLocation } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { COMPILER_BUGS, type CompilerBug } from './compiler-bug-table.ts';

/** Undefined when it depends on which of the allowed compilers is used. */
function encoderOf({ pragmas }: SourceUnit, { lowest, highest }: ReleaseRange): CompilerBug['encoder'] {
  for (const { name, value } of pragmas) {
    if (name === 'abicoder') return value === 'v1' ? 'v1' : 'v2';
    if (name === 'experimental' && value.includes('ABIEncoderV2')) return 'v2';
  }
  if (lowest >= release(8)) return 'v2';
  return highest < release(8) ? 'v1' : undefined;
}

const example = (version: string, mark: string) => `pragma solidity ${version};
contract Offsets {
    int256[3] public steps;

    function reset() external {
        steps = [-1, -2, -3];${mark}
    }
}`;

export const compilerBug: Rule = {
  id: 'compiler-bug',
  class: 'other',
  severity: 'medium',
  title: 'Code that its compiler is known to miscompile',
  explanation: `Every compiler that this file allows, or the one that the project names, has a known bug, and the code has the construct that sets it off. An old pragma alone is not reported. The bugs checked are: ${COMPILER_BUGS.map(({ name }) => name).join(', ')}.`,
  remedy:
    'Build with a release that has the fix. If the contract is deployed, check whether the miscompiled path has run.',
  swc: [102],
  cwe: [1395],
  owasp: ['SC02'],
  replaces: [
    'slither:abiencoderv2-array',
    'slither:storage-array',
    'slither:public-mappings-nested',
    'slither:uninitialized-fptr-cst',
    'aderyn:experimental-encoder',
    'aderyn:nested-struct-in-mapping',
    'aderyn:signed-integer-storage-array',
    'wake:calldata-tuple-reencoding-head-overflow-bug',
    'wake:empty-byte-array-copy-bug',
  ],
  bad: example('0.5.9', ' // finding medium'),
  good: example('0.5.17', ''),
  scope: 'unit',
  check(unit, report, program) {
    const { semantics, lowering } = program;
    const range = semantics.releasesOf(unit);
    const encoder = encoderOf(unit, range);
    const fixOf = ({ releases }: CompilerBug) =>
      releases.find(([introduced, fixed]) => introduced <= range.lowest && range.highest < fixed)?.[1];
    const bugs = COMPILER_BUGS.filter((bug) => fixOf(bug) && (bug.encoder ?? encoder) === encoder);
    if (bugs.length === 0) return;
    const flag = (bug: CompilerBug, at: Location) =>
      report({
        at,
        message: `This sets off a compiler bug that ${releaseText(fixOf(bug) ?? 0)} fixed (${bug.name}): ${bug.effect}.`,
        severity: bug.isConditional || !bug.opcodes ? 'low' : 'medium',
        confidence: bug.isConditional ? 'possible' : 'likely',
      });
    const byOpcode = new Map<Opcode, CompilerBug[]>();
    for (const bug of bugs) for (const opcode of bug.opcodes ?? []) append(byOpcode, opcode, bug);
    for (const member of unit.members) {
      const contract = member.kind === 'ContractDefinition' ? member : undefined;
      let found: Instruction[] | undefined;
      const stores = () =>
        (found ??= (contract ? semantics.contract(contract).linearization : [])
          .flatMap((base) => codeIn(base, lowering))
          .flatMap(({ instructions }) => instructions.filter(({ opcode }) => opcode === 'store')));
      for (const owner of contract ? contract.members : [member]) {
        if (owner.kind !== 'FunctionDefinition' || !owner.body || program.isSpared(owner)) continue;
        for (const code of lowering.of(owner).parts) {
          const site = { semantics, code, stores };
          for (const instruction of code.instructions) {
            for (const bug of byOpcode.get(instruction.opcode) ?? NONE)
              if (bug.opcodes && bug.triggers(instruction, site)) flag(bug, { unit, span: instruction.span });
          }
        }
      }
      for (const bug of bugs) {
        if (bug.opcodes) continue;
        for (const variable of contract?.members ?? [])
          if (variable.kind === 'VariableDeclaration' && bug.declares(variable, semantics))
            flag(bug, nameLocation(variable));
      }
    }
  },
};
