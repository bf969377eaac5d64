import type { ContractAnalysis } from '../../analysis/contract.ts';
import { estimatesOf } from '../../graph/entry-features.ts';
import { FEATURE, FEATURE_SETS } from '../../graph/features.ts';
import { growsWithData } from '../../graph/frequency.ts';
import { COST_KINDS, KIND } from '../../graph/prices.ts';
import type { SemanticGraph } from '../../graph/types.ts';

const CALLERS = ['deployment', 'query', 'paid'] as const;
const DEEDS = ['write', 'rewrite', 'call', 'query', 'read', 'reread', 'onlyRead', 'any'] as const;
const SHAPES = ['narrow', 'word', 'text', 'other'] as const;
const LOOP_COUNTS = CALLERS.length * 2 * DEEDS.length;
/** By when it is set, and whether it is read by code, by its getter alone or not at all. */
const VARIABLE_COUNTS = SHAPES.length * 3 * 3;
const SIZE_COUNTS = 5;
export const CROSS_COUNTS = LOOP_COUNTS + VARIABLE_COUNTS + KIND.layoutAdvice + SIZE_COUNTS;

type Deed = (typeof DEEDS)[number];

/**
 * Loops, state variables and priced steps, counted by several traits at once. Pooling loses such counts: a mean and a maximum do not
 * say how many loops both grow and write. No rule is asked, but the rules look at the same traits.
 */
export function crossCounts(contract: ContractAnalysis, graph: SemanticGraph): number[] {
  const steps = new Set(
    graph.charges.flatMap(({ node, kind, advice }) => (advice ? [] : node * COST_KINDS.length + kind)),
  );
  return [
    ...tally(LOOP_COUNTS, loopCells(graph)),
    ...tally(VARIABLE_COUNTS, variableCells(contract, graph)),
    ...tally(
      KIND.layoutAdvice,
      [...steps].map((step) => step % COST_KINDS.length),
    ),
    ...sizes(contract, graph),
  ];
}

function tally(length: number, cells: number[]): number[] {
  const counts = Array.from({ length }, () => 0);
  for (const cell of cells) counts[cell] = (counts[cell] ?? 0) + 1;
  return counts;
}

/** By who runs the loop, whether it grows with data, and what it does, in callees too. */
function loopCells(graph: SemanticGraph): number[] {
  const estimates = estimatesOf(graph);
  const loops = new Map<object, { caller: number; grows: boolean; deeds: Set<Deed> }>();
  for (const { entry, node, kind, loop: innermost, advice } of graph.charges) {
    const deed = advice ? undefined : deedOf(graph.nodes[node]?.name, kind);
    const caller = CALLERS.indexOf(entry < 0 ? 'deployment' : estimates[entry]?.isPaid ? 'paid' : 'query');
    for (let loop = innermost; deed && loop; loop = loop.loop) {
      const known = loops.get(loop.span) ?? { caller, grows: false, deeds: new Set<Deed>(['any']) };
      known.caller = Math.max(known.caller, caller);
      known.grows ||= growsWithData(loop);
      known.deeds.add(deed);
      loops.set(loop.span, known);
    }
  }
  return [...loops.values()].flatMap(({ caller, grows, deeds }) => {
    if (deeds.has('read') && !deeds.has('write') && !deeds.has('rewrite')) deeds.add('onlyRead');
    return [...deeds].map((deed) => (caller * 2 + Number(grows)) * DEEDS.length + DEEDS.indexOf(deed));
  });
}

function deedOf(opcode: string | undefined, kind: number): Deed | undefined {
  if (opcode === 'SSTORE') return kind === KIND.rewritten ? 'rewrite' : 'write';
  if (opcode === 'SLOAD') return kind === KIND.warmSlot ? 'reread' : 'read';
  if (kind === KIND.query) return 'query';
  return kind >= KIND.tokenMove && kind <= KIND.creation ? 'call' : undefined;
}

function variableCells({ program: { semantics }, model }: ContractAnalysis, graph: SemanticGraph): number[] {
  const numbers = new Map<object, number>(graph.nodes.map(({ span }, node) => [span, node]));
  return model.stateVariables.flatMap((variable) => {
    const node = numbers.get(variable);
    if (node === undefined || variable.mutability !== 'mutable') return [];
    const has = (column: number) => graph.features[node * FEATURE_SETS.all + column] === 1;
    const type = semantics.typeOfVariable(variable);
    const isText = type.kind === 'string' || type.kind === 'bytes';
    const isComposite = type.kind === 'mapping' || type.kind === 'array' || type.kind === 'struct';
    const shape = isText ? 'text' : isComposite ? 'other' : semantics.storageBytes(type) < 32 ? 'narrow' : 'word';
    const set = has(FEATURE.setLater) ? 2 : Number(has(FEATURE.setAtDeployment));
    return (SHAPES.indexOf(shape) * 3 + set) * 3 + (has(FEATURE.read) ? 2 : Number(variable.visibility === 'public'));
  });
}

/** Slots of storage that no variable fills, lists that paid and unpaid calls copy to memory, and signs of a proxy. */
function sizes({ program: { semantics }, definition }: ContractAnalysis, graph: SemanticGraph): number[] {
  const layout = semantics.storageLayout(definition);
  const narrow = layout.flatMap(({ variable, slot }) => {
    const bytes = Number(semantics.storageBytes(semantics.typeOfVariable(variable)));
    return bytes < 32 ? { slot, bytes } : [];
  });
  const needed = Math.ceil(narrow.reduce((sum, { bytes }) => sum + bytes, 0) / 32);
  const estimates = estimatesOf(graph);
  const copies = (isPaid: boolean) =>
    graph.entries
      .flatMap(({ trace }, entry) => (estimates[entry]?.isPaid === isPaid && trace.definition?.parameters) || [])
      .filter(({ location }) => location === 'memory').length;
  return [
    Math.max(0, new Set(narrow.map(({ slot }) => slot)).size - needed),
    copies(true),
    copies(false),
    graph.entries.filter(({ signature }) => signature.startsWith('init')).length,
    graph.nodes.filter(({ name }) => name === 'DELEGATECALL').length,
  ];
}
