import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { Effect, Footprint, LETS_OTHERS_LOOK } from '../../../analysis/footprint.ts';
import { footprintsOf } from '../../../analysis/footprints.ts';
import type { Program } from '../../../analysis/program.ts';
import { merge } from '../../../semantics/inheritance.ts';
import { constructorOf } from '../../../semantics/semantics.ts';
import type { ContractDefinition, Invocation } from '../../../syntax/tree.ts';
import { bare, bodyOf } from '../body.ts';
import { hasComment, insert, replace } from '../editing/edits.ts';
import { gasRule } from '../gas-rule.ts';
import { mentionsOf } from '../mentions.ts';
import { footprintOf } from '../order.ts';
import { layoutAdvice } from './advice.ts';
import { LEAST_GAIN, packedCost, remainingLayout } from './packing.ts';
import { reorder } from './reorder.ts';
import { sizeIn, WORD } from './slots.ts';

/** One base named last, and the packing that this allows. */
interface Move {
  index: number;
  base: ContractDefinition;
  /** Of the bases, the most derived first. */
  linearization: ContractDefinition[];
  cost: ReturnType<typeof packedCost>;
}

const MOST_BASES = 40;

function linearizationOf({ semantics }: Program, bases: ContractDefinition[]): ContractDefinition[] | undefined {
  const direct = bases.toReversed();
  const lists = [...direct.map((base) => semantics.contract(base).linearization), direct];
  const { order, consistent } = merge(lists.map((list) => list.map((contract) => ({ contract }))));
  return consistent ? order.map(({ contract }) => contract) : undefined;
}

/** Its own initial values and constructor. */
function setUpOf(program: Program, contract: ContractDefinition): Footprint {
  const creator = constructorOf(contract);
  const all = new Footprint();
  for (const member of contract.members)
    if (member.kind === 'VariableDeclaration' && member.value && member.mutability !== 'constant') {
      all.add(footprintOf(bodyOf(program, member), member.value));
      all.addAssignment(member);
    }
  return creator ? all.add(footprintsOf(program).ofFunction(creator)) : all;
}

/** The functions that it defines or looks up through `super`: those for which its place among the bases counts. */
function linkedNames(program: Program, contract: ContractDefinition): string[] {
  return [contract, ...contract.members].flatMap((member) => {
    const { kind } = member;
    if (kind !== 'FunctionDefinition' && kind !== 'VariableDeclaration' && kind !== 'ContractDefinition') return [];
    const body = bodyOf(program, member);
    const inherited = body.all('MemberAccess').filter(({ base }) => body.text(bare(base)) === 'super');
    const isDefined = member.kind === 'FunctionDefinition' && member.body && member.form !== 'constructor';
    return [...inherited, ...(isDefined ? [member] : [])].map(({ name }) => name);
  });
}

/** Whether it makes no difference which of two bases comes first: to `super`, and to deployment. */
function commute(program: Program, pair: [ContractDefinition, ContractDefinition]): boolean {
  const [names, others] = [linkedNames(program, pair[0]), linkedNames(program, pair[1])];
  if (names.some((name) => others.includes(name))) return false;
  const [first, second] = [setUpOf(program, pair[0]), setUpOf(program, pair[1])];
  const isIdle = ({ effects, reads, writes, uses, assigns }: Footprint) =>
    effects + reads.size + writes.size + uses.size + assigns.size === 0;
  if (isIdle(first) || isIdle(second)) return true;
  const meets = (owner: ContractDefinition, one: Footprint, other: Footprint) =>
    [...other.reads, ...other.writes].some(({ variable }) => variable?.value && variable.container === owner) ||
    [...other.reads, ...other.writes].some((region) => one.mayWrite(region)) ||
    [...other.uses].some((variable) => variable.mutability === 'immutable' && variable.container === owner);
  const both = (effects: number) => first.has(effects) && second.has(effects);
  return (
    ![first, second].some((one) => one.has(Effect.Unknown | Effect.Halts | Effect.Volatile)) &&
    !both(Effect.Logs | Effect.ReadsAccounts | LETS_OTHERS_LOOK) &&
    !both(Effect.Reverts) &&
    !meets(pair[0], first, second) &&
    !meets(pair[1], second, first)
  );
}

/** The arguments of the bases are worked out in their order too. */
function hasPlainArguments({ program, model }: ContractAnalysis): boolean {
  const footprints = model.linearization.flatMap((contract) => {
    const creator = constructorOf(contract);
    const of = (owner: Parameters<typeof bodyOf>[1], invocations: Invocation[]) =>
      invocations.flatMap((one) => one.arguments ?? []).map((value) => footprintOf(bodyOf(program, owner), value));
    return [...of(contract, contract.bases), ...(creator ? of(creator, creator.modifiers) : [])];
  });
  return footprints.every((one) => one.isInert) && footprints.filter((one) => one.has(Effect.Reverts)).length < 2;
}

function isHarmless(final: ContractAnalysis, order: ContractDefinition[]): boolean {
  const old = final.model.linearization.slice(1);
  const keepsPlaceOrCommutes = (base: ContractDefinition, index: number) =>
    old
      .slice(index + 1)
      .every((other) => order.indexOf(base) < order.indexOf(other) || commute(final.program, [base, other]));
  return old.every(keepsPlaceOrCommutes) && hasPlainArguments(final);
}

function bestMove(final: ContractAnalysis, bases: ContractDefinition[]): Move | undefined {
  const { program, definition: home } = final;
  const layout = final.once(remainingLayout);
  const moves = bases.slice(0, -1).flatMap((base, index) => {
    const hasSmall = layout.some((entry) => entry.variable.container === base && sizeIn(entry) < WORD);
    const linearization = hasSmall && linearizationOf(program, [...bases.toSpliced(index, 1), base]);
    if (!linearization) return [];
    const entries = [home, ...linearization]
      .toReversed()
      .flatMap((contract) => layout.filter(({ variable }) => variable.container === contract));
    const cost = packedCost(final, entries);
    return { index, base, linearization, cost };
  });
  const limit = moves.length > 0 ? packedCost(final, layout).total - LEAST_GAIN : 0;
  return moves
    .filter(({ cost }) => cost.total < limit)
    .sort((first, second) => first.cost.total - second.cost.total)
    .find(({ linearization }) => isHarmless(final, linearization));
}

function moveLast(final: ContractAnalysis, { index, base, cost: { packing } }: Move) {
  const { program, definition: home } = final;
  const { unit, bases } = home;
  const [moved, next, last] = [bases[index], bases[index + 1], bases.at(-1)] as [Invocation, Invocation, Invocation];
  if (hasComment(unit, { start: moved.start, end: last.end })) return 'a comment stands among the bases';
  const own = packing && reorder(program, home, packing);
  if (typeof own === 'string') return own;
  const comma = unit.file.slice({ start: moved.end, end: next.start });
  const stored = final.model.stateVariables.filter(({ mutability }) => mutability === 'mutable');
  const small = final.once(remainingLayout).filter((entry) => sizeIn(entry) < WORD);
  return {
    summary: `Name ${base.name} last among the bases${own ? `, and ${own.summary.replace('Move', 'move')}` : ''}`,
    edits: [
      replace(unit, { start: moved.start, end: next.start }, ''),
      insert(unit, last.end, comma + unit.file.slice(moved)),
      ...(own?.edits ?? []),
    ],
    affects: [
      ...stored.filter((variable) => program.isUsers(variable.unit)).map((span) => ({ unit: span.unit, span })),
      ...small.flatMap(({ variable }) => mentionsOf(program, variable)),
    ],
  };
}

const BASES = `contract Owned {
    address public owner = msg.sender;

    function handOver(address next) external {
        require(msg.sender == owner);
        owner = next;
    }
}

contract Counted {
    uint256 public count;
}
`;
const SALE = `    bool public isOpen;

    function open() external {
        require(msg.sender == owner);
        isOpen = true;
    }
}
`;

export const scatteredBases = gasRule({
  id: 'scattered-bases',
  level: 'layout',
  severity: 'info',
  title: 'Another order of the bases would let variables share a slot',
  explanation:
    "Storage is laid out base by base. Where the base that holds the owner comes last, the contract's flags can lie in the owner's slot: a restricted function has read that slot already, and setting a flag there costs 2,900 gas in place of 22,100.",
  remedy:
    'Name that base last, if it has no function in common with those that it passes and their constructors are independent. This moves variables, so leave it in a contract whose layout a proxy depends on.',
  bad: `${BASES}\ncontract Sale is Owned, Counted { // finding\n${SALE}`,
  good: `${BASES}\ncontract Sale is Counted, Owned {\n${SALE}`,
  scope: 'contract',
  check(contract, report) {
    const { program, definition: home, model } = contract;
    const isLeaf = contract.isWhole && program.isUsers(home.unit) && program.heirsOf(home).length === 0;
    if (!isLeaf || home.bases.length < 2 || model.hasMissingBase || model.linearization.length > MOST_BASES) return;
    const bases = home.bases.flatMap(({ path }) => {
      const found = bodyOf(program, home).bindings.referenceOf(path);
      return found?.kind === 'ContractDefinition' ? found : [];
    });
    const move = bases.length === home.bases.length ? bestMove(contract, bases) : undefined;
    const named = move && home.bases[move.index];
    if (!move || !named) return;
    const before = packedCost(contract, contract.once(remainingLayout));
    report(
      layoutAdvice(program, home, {
        at: { unit: home.unit, span: named },
        message: `With ${move.base.name} last among the bases, its variables could share a slot with others that the same calls use.`,
        saving: { call: Math.round(Math.max(0, before.calls - move.cost.calls) / 100) * 100 },
        rewrite: () => moveLast(contract, move),
      }),
    );
  },
});
