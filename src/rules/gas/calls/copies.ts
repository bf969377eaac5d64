import { type ContractAnalysis, ownersIn } from '../../../analysis/contract.ts';
import type { Program } from '../../../analysis/program.ts';
import { GAS } from '../../../core/gas.ts';
import type { Span } from '../../../core/source-file.ts';
import type { Owner } from '../../../ir/instructions.ts';
import { append } from '../../../semantics/collections.ts';
import { release } from '../../../semantics/release.ts';
import { locationOf } from '../../../semantics/semantics.ts';
import type { Type } from '../../../semantics/types.ts';
import type { ContractDefinition, FunctionDefinition, SourceUnit } from '../../../syntax/tree.ts';
import type { Node } from '../../../syntax/walk.ts';
import type { Rewrite, WasRun } from '../../rewrite.ts';
import type { Observation } from '../../rule.ts';
import { type Body, bodiesOf, bodyOf } from '../body.ts';
import { addMemberAfter } from '../editing/members.ts';
import { freshLocal, typeText } from '../editing/names.ts';
import { holdersOf, isCompiled } from '../mentions.ts';

/** Code that the compiler writes out anew in each place. */
export interface Copy {
  body: Body;
  node: Node & Span;
  /** Copies with one key in one contract can share a function. */
  key: string;
  /** About how much code it is. */
  bytes: number;
  /** How many values a function in its place would be passed. */
  operands: number;
}

export type Copies<Kind extends Copy> = [Kind, ...Kind[]];

export interface CopyGroup<Kind extends Copy> {
  home: ContractDefinition;
  copies: Copies<Kind>;
}

const JUMP = { bytes: 9, gas: 24, gasForOperand: 7 };
const PASSES = 4;
const CALLDATA_PARAMETERS = release(6, 9);

const gasOf = ({ operands }: Copy) => JUMP.gas + operands * JUMP.gasForOperand;

/** For each function, how many of the entry points that change state run it. */
function countUsers({ entries }: ContractAnalysis): Map<Owner, number> {
  const counts = new Map<Owner, number>();
  for (const trace of entries.filter(({ acts }) => acts))
    for (const owner of ownersIn([trace], new Set())) counts.set(owner, (counts.get(owner) ?? 0) + 1);
  return counts;
}

/** What a jump in its place saves, over one deployment and the optimizer's `runs`. */
function gainOf(copy: Copy): number {
  const { program, owner, compiler } = copy.body;
  const users = holdersOf(copy.body).map((holder) => program.analysisOf(holder)?.once(countUsers).get(owner) ?? 0);
  const loops = [...copy.body.ancestorsOf(copy.node)].filter(({ kind }) => kind === 'Loop');
  const jumps = Math.max(0, ...users) * PASSES ** loops.length * compiler.runs;
  return (copy.bytes - JUMP.bytes) * GAS.codeByte - jumps * gasOf(copy);
}

/** One copy has to stay, in the new function. */
function pays<Kind extends Copy>(copies: Kind[]): copies is Copies<Kind> {
  const [first] = copies;
  return !!first && copies.reduce((sum, copy) => sum + gainOf(copy), 0) > (first.bytes + JUMP.bytes) * GAS.codeByte;
}

/** The copies in a file that would pay for a function. Those in a constructor never do. */
export function copyGroups<Kind extends Copy>(
  program: Program,
  unit: SourceUnit,
  copiesIn: (body: Body) => Kind[],
): CopyGroup<Kind>[] {
  const groups = new Map<string, Kind[]>();
  for (const body of bodiesOf(program, unit)) {
    const { owner } = body;
    if (owner.kind !== 'FunctionDefinition' || owner.form === 'constructor' || !isCompiled(body)) continue;
    for (const copy of copiesIn(body)) append(groups, `${owner.container?.start} ${copy.key}`, copy);
  }
  return [...groups.values()].flatMap((all) => {
    const copies = all.length > 1 ? all.filter((copy) => gainOf(copy) > 0) : [];
    const home = copies[0]?.body.owner.container;
    return home && pays(copies) ? { home, copies } : [];
  });
}

/** `share` is given the copies that a test can reach, so that one which cannot does not hold up the others. */
export function sharingAdvice<Kind extends Copy>(
  { copies }: CopyGroup<Kind>,
  message: string,
  share: (copies: Copies<Kind>) => Omit<Rewrite, 'level'> | string,
): Observation {
  const [first] = copies;
  const bytes = copies.reduce((sum, copy) => sum + copy.bytes - JUMP.bytes, -first.bytes);
  return {
    at: first.body.at(first.node),
    message,
    saving: { call: -gasOf(first), deploy: bytes * GAS.codeByte },
    rewrite(wasRun?: WasRun) {
      const tested = copies.filter(({ body, node }) => wasRun?.(body.at(node)) ?? true);
      const change = pays(tested) ? share(tested) : 'generated calls ran too few of the copies';
      return typeof change === 'string' ? change : { ...change, level: 'safe' };
    },
  };
}

/** The type of a parameter that takes a value where it lies. */
export function parameterType(body: Body, type: Type): string | undefined {
  return locationOf(type) === 'calldata' && body.compiler.lowest < CALLDATA_PARAMETERS
    ? undefined
    : typeText(body, type);
}

/** Names for the parameters of a new function of `home`, which differ and hide nothing. */
export function parameterNames(program: Program, home: ContractDefinition, wanted: readonly string[]): string[] {
  const names: string[] = [];
  for (const [index, name] of wanted.entries()) {
    const choices = [name, `${name}_`, `${name}${index + 1}_`].filter((choice) => !names.includes(choice));
    names.push(freshLocal(bodyOf(program, home), ...choices));
  }
  return names;
}

/** Adds a function after the last one of the contract that holds the copies. */
export function addFunction({ body }: Copy, lines: readonly string[]) {
  const last = body.owner.container?.members.findLast((member) => member.kind === 'FunctionDefinition');
  return addMemberAfter(last ?? (body.owner as FunctionDefinition), lines);
}

export const capitalized = (name: string) => name.replace(/^_*(.)/, (_, letter: string) => letter.toUpperCase());
