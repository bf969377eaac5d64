import type { ContractAnalysis } from './contract.ts';
import { type CallEvent, type ConditionEvent, canChangeState, type OperationEvent, type WriteEvent } from './events.ts';
import { CALLER_CHOSEN, Source } from './term.ts';
import type { Trace } from './trace.ts';

/** GD-SAN's static stream. Names and comments are left out: they give labels away and say nothing of behaviour. */
export const STRUCTURE_FEATURES = [
  'bases',
  'stateVariables',
  'mappings',
  'arrays',
  'functions',
  'modifiers',
  'entries',
  'payableEntries',
  'openEntries',
  'privilegedEntries',
  'hasFallback',
  'payableFallback',
  'reads',
  'writes',
  'openWrites',
  'openScalarWrites',
  'openAuthorityWrites',
  'writesAfterCall',
  'writesAfterChosenCall',
  'events',
  'calls',
  'queries',
  'rawCalls',
  'sends',
  'etherTransfers',
  'openEtherTransfers',
  'storedAmountTransfers',
  'chosenTargets',
  'delegatecalls',
  'chosenDelegatecalls',
  'creations',
  'uncheckedSuccesses',
  'ignoredResults',
  'callsInLoops',
  'selfdestructs',
  'openSelfdestructs',
  'acceptsEtherOnly',
  'loops',
  'storageBoundLoops',
  'argumentBoundLoops',
  'writesInLoops',
  'checks',
  'branches',
  'timeConditions',
  'blockConditions',
  'originConditions',
  'balanceConditions',
  'wrappingSums',
  'wrappingDifferences',
  'wrappingProducts',
  'untestedWrapping',
  'divisions',
  'lossyCasts',
  'blockDataMixing',
  'signatures',
  'hashes',
] as const;

type Feature = (typeof STRUCTURE_FEATURES)[number];
type Count = (feature: Feature, amount?: number | boolean) => void;

const COLUMNS = Object.fromEntries(STRUCTURE_FEATURES.map((name, at) => [name, at])) as Record<Feature, number>;
const BLOCK_DATA = Source.Time | Source.BlockNumber | Source.Entropy;

/** Counts over the contract's traces, so code that two entry points reach counts twice. */
export function structureFeatures(contract: ContractAnalysis): Float32Array {
  const features = new Float32Array(STRUCTURE_FEATURES.length);
  const count: Count = (feature, amount = 1) => {
    if (amount) features[COLUMNS[feature]] = (features[COLUMNS[feature]] ?? 0) + Number(amount);
  };
  const { model, program } = contract;
  count('bases', model.linearization.length - 1);
  for (const variable of model.stateVariables) {
    const { kind } = program.semantics.typeOfVariable(variable);
    count(kind === 'mapping' ? 'mappings' : kind === 'array' ? 'arrays' : 'stateVariables');
  }
  for (const { form, mutability } of model.functions) {
    count(form === 'modifier' ? 'modifiers' : 'functions');
    if (form === 'fallback' || form === 'receive') count(mutability === 'payable' ? 'payableFallback' : 'hasFallback');
  }
  for (const trace of contract.ownTraces) countTrace(contract, trace, count);
  const has = (feature: Feature) => (features[COLUMNS[feature]] ?? 0) > 0;
  count(
    'acceptsEtherOnly',
    has('payableEntries') && !has('etherTransfers') && !has('selfdestructs') && !has('delegatecalls'),
  );
  return features;
}

function countTrace(contract: ContractAnalysis, trace: Trace, count: Count): void {
  const reach = trace.exposure === 'entry' && trace.acts ? contract.access.reachOf(trace) : undefined;
  const isOpen = reach === 'anyone' || reach === 'holder';
  count('entries', trace.exposure === 'entry');
  count('payableEntries', trace.exposure === 'entry' && trace.payable);
  count('openEntries', isOpen);
  count('privilegedEntries', reach === 'privileged');
  count('reads', trace.reads.length);
  count('events', trace.emits.length);
  count('selfdestructs', trace.selfdestructs.length);
  count('openSelfdestructs', isOpen && trace.selfdestructs.length);
  const firstCall = trace.calls.find(canChangeState);
  for (const write of trace.writes) countWrite(contract, trace, write, isOpen, firstCall, count);
  for (const call of trace.calls) countCall(trace, call, isOpen, count);
  for (const condition of trace.conditions) countCondition(condition, count);
  for (const operation of trace.operations) countOperation(trace, operation, count);
  for (const { bound } of trace.loops) {
    count('loops');
    if (bound?.sources) count(bound.sources & Source.State ? 'storageBoundLoops' : 'argumentBoundLoops');
  }
}

function countWrite(
  contract: ContractAnalysis,
  trace: Trace,
  write: WriteEvent,
  isOpen: boolean,
  call: CallEvent | undefined,
  count: Count,
): void {
  count('writes');
  count('writesInLoops', write.loop !== undefined);
  if (call && trace.canFollow(write, call))
    count(isOpen && call.target.sources & CALLER_CHOSEN ? 'writesAfterChosenCall' : 'writesAfterCall');
  if (!isOpen) return;
  count(write.cell.keyed ? 'openWrites' : 'openScalarWrites');
  count('openAuthorityWrites', !write.cell.keyed && contract.access.isOpenAuthority(write.cell));
}

function countCall(trace: Trace, call: CallEvent, isOpen: boolean, count: Count): void {
  const { form, value, success, results } = call;
  const isChosen = (call.target.sources & CALLER_CHOSEN) !== 0;
  if (form === 'delegatecall' || form === 'callcode') {
    count('delegatecalls');
    count('chosenDelegatecalls', isOpen && (isChosen || ((call.data?.sources ?? 0) & CALLER_CHOSEN) !== 0));
  } else if (form === 'create') count('creations');
  else if (form === 'send' || form === 'transfer') count('sends');
  else count(call.isQuery ? 'queries' : success ? 'rawCalls' : 'calls');
  count('chosenTargets', isChosen);
  count('callsInLoops', call.loop !== undefined);
  if (value) {
    count('etherTransfers');
    count('openEtherTransfers', isOpen);
    count('storedAmountTransfers', (value.sources & (Source.State | Source.Balance)) !== 0);
  }
  const answer = success ?? (results[0]?.type.kind === 'bool' ? results[0] : undefined);
  if (answer && !trace.tests(answer) && !trace.returned.includes(answer))
    count(success ? 'uncheckedSuccesses' : 'ignoredResults');
}

function countCondition({ term: { sources }, required }: ConditionEvent, count: Count): void {
  count(required ? 'checks' : 'branches');
  count('timeConditions', (sources & Source.Time) !== 0);
  count('blockConditions', (sources & (Source.BlockNumber | Source.Entropy)) !== 0);
  count('originConditions', (sources & Source.Origin) !== 0);
  count('balanceConditions', (sources & Source.Balance) !== 0);
}

function countOperation(trace: Trace, { name, term, overflow }: OperationEvent, count: Count): void {
  if (name === '+' || name === '-' || name === '*' || name === '**') {
    if (overflow === 'checked') return;
    count(name === '+' ? 'wrappingSums' : name === '-' ? 'wrappingDifferences' : 'wrappingProducts');
    count('untestedWrapping', name !== '-' && (term.sources & CALLER_CHOSEN) !== 0 && !trace.tests(term));
  } else if (name === '/' || name === '%') count('divisions');
  else if (name === 'cast') count('lossyCasts');
  else if (name === 'ecrecover') count('signatures');
  else if (name === 'keccak256') count('hashes');
  count(
    'blockDataMixing',
    (name === '%' || name === 'keccak256' || name === 'blockhash') && (term.sources & BLOCK_DATA) !== 0,
  );
}
