import type { ContractAnalysis } from '../../analysis/contract.ts';
import type { ReadEvent } from '../../analysis/events.ts';
import { isInvariant, type LoopEffects, loopEffects } from '../../analysis/loop-effects.ts';
import { isReadOnly } from '../../analysis/reentry.ts';
import { estimatesOf } from '../../graph/entry-features.ts';
import { FEATURE, FEATURE_SETS } from '../../graph/features.ts';
import { COST_KINDS, KIND } from '../../graph/prices.ts';
import type { SemanticGraph } from '../../graph/types.ts';

const CALLERS = ['deployment', 'query', 'paid'] as const;
const DOES = {
  anything: () => true,
  write: ({ writes }) => writes.length > 0,
  rewrite: (effects) => effects.writes.some(({ place }) => isInvariant(place, effects)),
  writeAndCall: ({ writes, calls }) => writes.length > 0 && calls.length > 0,
  call: ({ calls }) => calls.length > 0,
  onlyQuery: ({ calls }) => calls.length > 0 && calls.every(({ isQuery }) => isQuery),
  onlyRead: ({ reads, writes }) => reads.length > 0 && writes.length === 0,
  reread: (effects) => rereads(effects).some(({ place }) => place.kind !== 'length'),
  rereadLength: (effects) => rereads(effects).some(({ place }) => place.kind === 'length'),
} satisfies Record<string, (effects: LoopEffects) => boolean>;
const DEEDS = Object.keys(DOES) as Deed[];
const SHAPES = ['narrow', 'word', 'text', 'other'] as const;
const SETTINGS = ['never', 'declaration', 'constructor', 'later'] as const;
const LOOP_COUNTS = CALLERS.length * 2 * DEEDS.length;
/** By when it is set, and whether it is read by code, by its getter alone or not at all. */
const VARIABLE_COUNTS = SHAPES.length * SETTINGS.length * 3;
const OTHER_COUNTS = 6;
export const CROSS_COUNTS = LOOP_COUNTS + VARIABLE_COUNTS + KIND.layoutAdvice + OTHER_COUNTS;

type Deed = keyof typeof DOES;

function rereads(effects: LoopEffects): ReadEvent[] {
  return effects.reads.filter(({ place, cell }) => !effects.writtenCells.has(cell) && isInvariant(place, effects));
}

/**
 * Loops, state variables and priced steps, counted by several traits at once. Pooling loses such counts: a mean and a maximum do not
 * say how many loops both grow and write. No rule is asked, but the rules look at the same traits.
 */
export function crossCounts(contract: ContractAnalysis, graph: SemanticGraph): number[] {
  const steps = new Set(
    graph.charges.flatMap(({ node, kind, advice }) => (advice ? [] : node * COST_KINDS.length + kind)),
  );
  return [
    ...tally(LOOP_COUNTS, loopCells(contract)),
    ...tally(VARIABLE_COUNTS, variableCells(contract, graph)),
    ...tally(
      KIND.layoutAdvice,
      [...steps].map((step) => step % COST_KINDS.length),
    ),
    ...sizes(contract, graph),
    repeatedQueries(contract),
  ];
}

function tally(length: number, cells: number[]): number[] {
  const counts = Array.from({ length }, () => 0);
  for (const cell of cells) counts[cell] = (counts[cell] ?? 0) + 1;
  return counts;
}

/** By who runs the loop, whether its length is fixed, and what it does, in callees too. */
function loopCells(contract: ContractAnalysis): number[] {
  const own = new Set(contract.ownTraces);
  const loops = new Map<object, { caller: number; isFixed: boolean; deeds: Set<Deed> }>();
  for (const effects of contract.once(loopEffects)) {
    const { trace, loop } = effects;
    if (!own.has(trace)) continue;
    const caller = CALLERS.indexOf(
      trace.exposure === 'deployment' ? 'deployment' : isReadOnly(trace) ? 'query' : 'paid',
    );
    const known = loops.get(loop.span) ?? { caller, isFixed: true, deeds: new Set<Deed>() };
    known.caller = Math.max(known.caller, caller);
    known.isFixed &&= loop.bound?.sources === 0;
    for (const deed of DEEDS) if (DOES[deed](effects)) known.deeds.add(deed);
    loops.set(loop.span, known);
  }
  return [...loops.values()].flatMap(({ caller, isFixed, deeds }) =>
    [...deeds].map((deed) => (caller * 2 + Number(isFixed)) * DEEDS.length + DEEDS.indexOf(deed)),
  );
}

/** Queries in paid calls whose very question has been asked before, with no other call in between. */
function repeatedQueries({ entries }: ContractAnalysis): number {
  const sites = new Set<object>();
  for (const { calls } of entries.filter((trace) => !isReadOnly(trace))) {
    const asked = new Set<string>();
    for (const { isQuery, target, name, arguments: values, span } of calls) {
      const question = `${target.id} ${name} ${values.map(({ id }) => id)}`;
      if (!isQuery) asked.clear();
      else if (asked.has(question)) sites.add(span);
      else asked.add(question);
    }
  }
  return sites.size;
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
    const first = variable.value ? 'declaration' : has(FEATURE.setAtDeployment) ? 'constructor' : 'never';
    const cell = SHAPES.indexOf(shape) * SETTINGS.length + SETTINGS.indexOf(has(FEATURE.setLater) ? 'later' : first);
    return cell * 3 + (has(FEATURE.read) ? 2 : Number(variable.visibility === 'public'));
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
