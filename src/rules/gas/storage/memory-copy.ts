import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { Effect, Footprint } from '../../../analysis/footprint.ts';
import type { Program } from '../../../analysis/program.ts';
import { isReadOnly } from '../../../analysis/reentry.ts';
import type { Region } from '../../../analysis/region.ts';
import { GAS } from '../../../core/gas.ts';
import { once } from '../../../core/once.ts';
import { contains } from '../../../core/source-file.ts';
import type { Owner } from '../../../ir/instructions.ts';
import { isStorageReference, locationOf } from '../../../semantics/semantics.ts';
import type { Type } from '../../../semantics/types.ts';
import { membersAt } from '../../../syntax/heads.ts';
import type { Expression, Statement, VariableDeclaration, VariableStatement } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import type { Rewrite } from '../../rewrite.ts';
import type { Observation, Report } from '../../rule.ts';
import { type Body, bodyOf } from '../body.ts';
import { replace } from '../editing/edits.ts';
import { removeStatement } from '../editing/statements.ts';
import { gasRule } from '../gas-rule.ts';
import { actionsOf, disturbs, footprintOf, isRepeatedBy, isUndisturbed } from '../order.ts';
import { addressOf, isTarget, keyOf } from './loads.ts';
import { isUsedInAssembly, usesOf } from './locals.ts';

/**
 * Spares building an index of the many functions that copy no variable, field or element. A statement passes if it
 * ends like such a copy, or if a comment or its length hides how it ends.
 */
const COPY =
  /memory(?<!\b(?:bytes|string) memory)\s*(?:\/|\w+\s*(?:\/|=(?=[^;]{0,300}(?:[\w\]]\s*;|\/[/*])|[^;]{300})))/g;
/** Allocating, and moving one field. */
const COPYING = 30;
/** What a loop is taken to run. */
const PASSES = 10;

/** A use of one value in the copy. */
interface Part {
  expression: Expression;
  /** The field of the copy itself that it lies in; undefined in an array. */
  field: VariableDeclaration | undefined;
  /** From the copy down to the value. */
  path: { step: string; type: Type }[];
}

interface Copy {
  declaration: VariableStatement;
  variable: VariableDeclaration;
  origin: Expression;
  writeBack: Statement | undefined;
  parts: Part[];
}

function functionsWithCopies({ userUnits }: Program): Set<Owner> {
  const owners = new Set<Owner>();
  for (const unit of userUnits) {
    for (let match = COPY.exec(unit.file.text); match; match = COPY.exec(unit.file.text)) {
      const member = membersAt(unit, match.index).at(-1);
      if (member?.kind === 'FunctionDefinition' && !member.damaged) owners.add(member);
    }
  }
  return owners;
}

/** Undefined if the use needs memory, or may let something change it. */
function partOf(body: Body, use: Expression): Part | undefined {
  let expression = use;
  const path: Part['path'] = [];
  let field: VariableDeclaration | undefined;
  for (let outer = body.parentOf(use); locationOf(body.bindings.typeOf(expression)); outer = body.parentOf(outer)) {
    if ((outer?.kind !== 'MemberAccess' && outer?.kind !== 'IndexAccess') || outer.base !== expression) {
      // Text that is only logged is copied from storage just as well.
      const isLogged = body.bindings.typeOf(expression).kind === 'string' && body.statementOf(use)?.kind === 'Emit';
      if (isLogged && outer?.kind === 'Call' && body.parentOf(outer)?.kind === 'Emit') break;
      return undefined;
    }
    const type = body.bindings.typeOf(outer);
    if (type.kind === 'function' || type.kind === 'unknown') return undefined;
    if (expression === use) field = body.variableOf(outer);
    path.push({ step: outer.kind === 'IndexAccess' ? '[]' : outer.name, type });
    expression = outer;
  }
  return { expression, field, path };
}

/** A later `origin = copy;` in the same block. */
function writeBackOf(body: Body, declaration: VariableStatement, origin: Expression): Statement | undefined {
  const block = body.parentOf(declaration);
  return (block?.kind === 'Block' ? block.statements : []).find((statement) => {
    const store = statement.kind === 'ExpressionStatement' ? statement.expression : undefined;
    if (store?.kind !== 'Assignment' || store.operator || statement.start < declaration.end) return false;
    return (
      body.variableOf(store.value) === declaration.variables[0] && keyOf(body, store.target) === keyOf(body, origin)
    );
  });
}

/** Whether nothing before the write-back can tell if storage has been changed yet. */
function canWriteEarly(body: Body, { declaration, origin }: Copy, whole: Region, writeBack: Statement): boolean {
  // An earlier copy of the same storage may become a pointer too, and would then see the changes.
  const hasRival = body
    .all('VariableStatement', { start: body.owner.start, end: declaration.start })
    .some(
      ({ value, variables }) =>
        variables[0]?.location === 'memory' && value && actionsOf(body).regionOf(value)?.overlaps(whole),
    );
  const between = footprintOf(body, { start: declaration.end, end: writeBack.start });
  const address = addressOf(body, origin);
  const isSeen = between.mayObserve(whole) || between.mayWrite(whole) || between.has(Effect.Leaves);
  const isStable = address.isRepeatable && ![...address.reads].some((read) => read.overlaps(whole));
  return !hasRival && !isSeen && isStable && !disturbs(body, between, address);
}

function actsAsPointer(body: Body, copy: Copy): boolean {
  const { declaration, origin, writeBack, parts, variable } = copy;
  const whole = actionsOf(body).regionOf(origin);
  if (!whole || isUsedInAssembly(body, variable) || (writeBack && !canWriteEarly(body, copy, whole, writeBack)))
    return false;
  return parts.every(({ expression, path }) => {
    if (writeBack && expression.end <= writeBack.start) return true;
    const value = new Footprint();
    value.addRead(path.reduce((region, { step, type }) => region.child(step, type), whole));
    return !isTarget(body, expression) && isUndisturbed(body, value, (writeBack ?? declaration).end, expression);
  });
}

/** The slots that are copied for nothing, and the gas that a pointer would save. */
function wasteOf(body: Body, { declaration, origin, parts }: Copy): { slots: number; gas: number } {
  const type = body.bindings.typeOf(origin);
  const loops = body.all('Loop').filter((loop) => !isRepeatedBy(loop, declaration));
  const isInLoop = ({ expression }: Part) => loops.some((loop) => isRepeatedBy(loop, expression));
  if (type.kind !== 'struct') {
    // A loop needs all of an array. Without one, it is taken to have one element too many.
    const slots = parts.some(isInLoop) ? 0 : 1;
    return { slots, gas: slots * GAS.coldRead };
  }
  const layout = body.program.semantics.structLayout(type.definition);
  const used = layout.filter(({ variable }) => parts.some(({ field }) => field === variable));
  const needed = new Set(used.map(({ slot }) => slot)).size;
  const slots = new Set(layout.map(({ slot }) => slot)).size - needed;
  const accesses = parts.reduce((sum, part) => sum + (isInLoop(part) ? PASSES : 1), 0);
  return { slots, gas: slots * GAS.coldRead + layout.length * COPYING - (accesses - needed) * GAS.warmRead };
}

/** Undefined unless it copies a struct or array from storage and uses only the values in it. */
function copyIn(body: Body, declaration: VariableStatement): Copy | undefined {
  const { value: origin, variables } = declaration;
  const [variable] = variables;
  if (!origin || variable?.location !== 'memory' || variables.length > 1) return undefined;
  const type = body.bindings.typeOf(origin);
  if (!isStorageReference(type) || (type.kind !== 'struct' && type.kind !== 'array')) return undefined;
  const writeBack = writeBackOf(body, declaration, origin);
  const uses = usesOf(body, variable).filter((use) => !writeBack || !contains(writeBack, use));
  const parts = uses.flatMap((use) => partOf(body, use) ?? []);
  return parts.length === uses.length ? { declaration, variable, origin, writeBack, parts } : undefined;
}

function toPointer(body: Body, { declaration, variable, writeBack, parts }: Copy): Rewrite {
  const keyword = { start: variable.typeName?.end ?? variable.start, end: variable.nameStart };
  const end = Math.max((writeBack ?? declaration).end, parts.at(-1)?.expression.end ?? 0);
  return {
    level: 'safe',
    summary: `Make ${variable.name} a storage pointer`,
    edits: [
      replace(body.unit, keyword, body.text(keyword).replace(/\bmemory\b/, 'storage')),
      ...(writeBack ? [removeStatement(body, writeBack)] : []),
    ],
    affects: [body.at({ start: declaration.start, end })],
  };
}

function copiesIn(body: Body): Observation[] {
  return body.all('VariableStatement').flatMap((declaration): Observation | [] => {
    const copy = copyIn(body, declaration);
    if (!copy) return [];
    const { slots, gas } = wasteOf(body, copy);
    if (slots === 0 || gas <= 0 || !actsAsPointer(body, copy)) return [];
    const isStruct = body.bindings.typeOf(copy.origin).kind === 'struct';
    const unused = isStruct
      ? `${slots} of its slots ${slots === 1 ? 'is' : 'are'} never used`
      : 'no loop goes through it';
    return {
      at: body.at(declaration),
      message: `All of ${quote(body.at(copy.origin))} is copied to memory, though ${unused}.`,
      weight: Math.min(slots, 4) / 2,
      saving: { call: gas },
      rewrite: () => toPointer(body, copy),
    };
  });
}

function check({ program, traces }: ContractAnalysis, report: Report): void {
  const owners = once(program, functionsWithCopies);
  if (owners.size === 0) return;
  // Of two observations at one place the first counts, and queries are mostly called off chain.
  for (const isQuery of [false, true]) {
    for (const trace of traces) {
      if (isReadOnly(trace) !== isQuery) continue;
      for (const { owner } of trace.frames) {
        if (!owners.has(owner)) continue;
        for (const copy of once(bodyOf(program, owner), copiesIn))
          report(isQuery ? { ...copy, weight: (copy.weight ?? 0) / 2 } : copy);
      }
    }
  }
}

export const memoryCopy = gasRule({
  id: 'storage-copied-to-memory',
  title: 'A struct or array is copied from storage for a few of its values',
  explanation:
    'Assigning storage to a `memory` variable reads every slot, at 2,100 gas for each that the call has not used yet. A storage pointer reads only what is asked for. It is reported only where the stored values cannot change while the copy is in use.',
  remedy: 'Declare the variable `storage`, and drop the assignment that writes the copy back.',
  bad: `contract Loans {
    struct Loan { address lender; uint256 amount; uint256 rate; uint256 due; }
    mapping(uint256 => Loan) private loans;

    function isLate(uint256 id) external view returns (bool) {
        Loan memory loan = loans[id]; // finding
        return loan.due < block.timestamp;
    }
}
`,
  good: `contract Loans {
    struct Loan { address lender; uint256 amount; uint256 rate; uint256 due; }
    mapping(uint256 => Loan) private loans;

    function isLate(uint256 id) external view returns (bool) {
        Loan storage loan = loans[id];
        return loan.due < block.timestamp;
    }
}
`,
  level: 'safe',
  scope: 'contract',
  check,
});
