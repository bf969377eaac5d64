import type { ContractAnalysis } from '../../analysis/contract.ts';
import type { Frame } from '../../analysis/events.ts';
import { scaledCount } from '../../graph/columns.ts';
import { FEATURE, FEATURE_SETS } from '../../graph/features.ts';
import type { SemanticGraph } from '../../graph/types.ts';
import type { Instruction, Opcode } from '../../ir/instructions.ts';
import { crossCounts } from './cross-counts.ts';

/** The features of the paper's XGBoost baseline come first, and the size of the source is the first of those. */
export const PAPER_FLAT_FEATURES = 12;

const COUNTED: Opcode[] = [
  'text',
  'named-constant',
  'operation',
  'allocate',
  'load',
  'store',
  'memory-store',
  'check',
  'invoke',
  'call',
  'emit',
];

/** Counts that describe a contract and its source without a graph, on a logarithmic scale. None comes from a rule. */
export function flatFeatures(contract: ContractAnalysis, graph: SemanticGraph): Float32Array {
  const { program, model, ownTraces, entries } = contract;
  const { nodes, features } = graph;
  const feature = (node: number, column: number) => features[node * FEATURE_SETS.all + column] ?? 0;
  const total = (column: number) => nodes.reduce((sum, _, node) => sum + feature(node, column), 0);
  const named = (...names: string[]) => nodes.filter(({ type, name }) => type === 'operation' && names.includes(name));
  const inOwnLoop = (column: number) =>
    nodes.filter((_, node) => feature(node, column) * feature(node, FEATURE.loopDepth) > 0).length;
  const depthOf = ({ parent }: Frame): number => (parent ? 1 + depthOf(parent) : 0);
  const types = model.stateVariables.map((variable) => program.semantics.typeOfVariable(variable));

  const inGraph = new Set<object>(nodes.map(({ span }) => span));
  const blocks = program.code.flatMap(({ owner, blocks }) =>
    blocks.map((block) => ({ ...block, isOwn: inGraph.has(owner) })),
  );
  const instructionsOf = (some: typeof blocks) => some.flatMap(({ instructions }) => instructions);
  const count = (all: Instruction[], test: (instruction: Instruction) => unknown) => all.filter(test).length;
  const own = instructionsOf(blocks.filter(({ isOwn }) => isOwn));
  const elsewhere = instructionsOf(blocks.filter(({ isOwn }) => !isOwn));
  const looping = instructionsOf(blocks.filter(({ loop }) => loop));
  const members = program.contracts.flatMap(({ definition }) => definition.members);

  const counts = [
    program.userUnits.reduce((sum, { file }) => sum + file.text.length, 0) / 1000,
    inOwnLoop(FEATURE.SSTORE),
    count(own, ({ name }) => name === 'tx.origin'),
    types.filter((type) => type.kind === 'array' && type.length === undefined).length,
    inOwnLoop(FEATURE.CALL) + inOwnLoop(FEATURE.query),
    total(FEATURE.loop),
    1 + total(FEATURE['control-flow']) / Math.max(1, total(FEATURE.function)),
    ownTraces.reduce(
      (most, { frames }) => frames.reduce((deepest, frame) => Math.max(deepest, depthOf(frame)), most),
      0,
    ),
    named('SELFDESTRUCT', 'DELEGATECALL').length,
    types.filter(({ kind }) => kind === 'fixedPoint').length,
    total(FEATURE.setLater),
    entries.length,

    ...Array.from({ length: FEATURE_SETS.rich }, (_, column) => total(column)),
    ...[own, elsewhere, looping].flatMap((some) =>
      COUNTED.map((opcode) => count(some, (one) => one.opcode === opcode)),
    ),
    ...[own, elsewhere].flatMap((some) => [
      count(some, ({ call }) => call?.style === 'raw'),
      count(some, ({ opcode, name }) => opcode === 'text' && name.length > 32),
      count(some, ({ name }) => name === 'block.timestamp'),
    ]),
    nodes.filter((_, node) => feature(node, FEATURE['state-variable']) > feature(node, FEATURE.setLater)).length,
    program.contracts.length,
    program.contracts.filter(({ isLeaf, isWhole }) => isLeaf && isWhole).length,
    members.filter(({ kind }) => kind === 'VariableDeclaration').length,
    members.filter((member) => member.kind === 'FunctionDefinition' && !inGraph.has(member)).length,
    ...crossCounts(contract, graph),
  ];
  return Float32Array.from(counts, scaledCount);
}
