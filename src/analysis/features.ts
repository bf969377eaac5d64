import { once } from '../core/once.ts';
import { remembered } from '../semantics/collections.ts';
import type { Cell } from './cell.ts';
import type { ContractAnalysis } from './contract.ts';
import {
  type CallEvent,
  type ConditionEvent,
  canChangeState,
  type Event,
  type OperationEvent,
  type WriteEvent,
} from './events.ts';
import { readOrderOf } from './read-order.ts';
import { CALLER, CALLER_CHOSEN, Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';

/**
 * The facts that GD-SAN's static branch counts, as reports name them. Identifiers, comments and the compiler's version
 * are left out: they give labels away and say nothing of behaviour.
 */
const FACTS = {
  entries: 'entry points',
  payableEntries: 'payable entry points',
  openEntries: 'entry points that anyone can use to change state',
  privilegedEntries: 'entry points behind a privilege',
  payableFallback: 'a payable fallback',
  writes: 'storage writes',
  openWrites: 'open writes to a mapping or an array',
  openScalarWrites: 'open writes to a single variable',
  openSettings: 'variables that anyone can set to an argument',
  openForeignWrites: "open writes to another account's entry, with no test of the caller",
  openAuthorityWrites: 'open writes to an authority',
  overwrittenGrants: 'grants to another account that are overwritten',
  blockDataWrites: 'writes of block data',
  writesAfterCall: 'writes after a call',
  writesAfterChosenCall: 'open writes after a call to a chosen account',
  staleWrites: 'open writes after a call, to storage that was read before it',
  writesAfterSend: 'writes after `send` or `transfer`',
  events: 'events',
  calls: 'calls to other contracts',
  queries: 'queries of other contracts',
  rawCalls: 'low-level calls',
  rawPayments: 'payments that forward all gas',
  sends: '`send` and `transfer`',
  etherTransfers: 'ether transfers',
  openEtherTransfers: 'ether transfers that anyone can start',
  storedAmountTransfers: 'transfers of a stored amount',
  balanceTransfers: 'transfers of the balance',
  storedPayeeTransfers: 'transfers to a stored account',
  racingTransfers: 'transfers whose amount or payee another function changes',
  openRacingTransfers: 'transfers whose amount or payee anyone can change',
  blockingTransfers: 'transfers to another account whose failure reverts',
  toleratedTransfers: 'transfers whose failure is handled',
  timedTransfers: 'transfers in a function that tests the time',
  blockTransfers: 'transfers in a function that tests the block number or hash',
  chosenTargets: 'calls to a chosen account',
  delegatecalls: 'delegated calls',
  chosenDelegatecalls: 'open delegated calls with a chosen target or data',
  creations: 'contract creations',
  uncheckedSuccesses: 'calls whose success is not checked',
  ignoredResults: 'calls whose boolean answer is ignored',
  callsInLoops: 'calls in a loop',
  transfersInLoops: 'ether transfers in a loop',
  selfdestructs: '`selfdestruct`',
  openSelfdestructs: '`selfdestruct` that anyone can reach',
  acceptsEtherOnly: 'ether can come in and not go out',
  delegatesPayouts: 'ether can go out only through delegated code',
  loops: 'loops',
  storageBoundLoops: 'loops bounded by storage',
  argumentBoundLoops: 'loops bounded by an argument',
  writesInLoops: 'writes in a loop',
  checks: 'checks that revert',
  branches: 'branches',
  timeConditions: 'tests of the time',
  numberConditions: 'tests of the block number',
  entropyConditions: 'tests of a block hash or other block data',
  originConditions: 'tests of `tx.origin`',
  originAuthorities: '`tx.origin` compared with a stored account',
  balanceConditions: 'tests of a balance',
  wrappingSums: 'sums that can wrap',
  wrappingDifferences: 'differences that can wrap',
  wrappingProducts: 'products that can wrap',
  testedWrapping: 'arithmetic that is checked by hand',
  untestedWrapping: "untested sums and products of a caller's value",
  untestedDifferences: "untested differences of a caller's value",
  openUntestedWrapping: 'untested arithmetic that anyone can reach',
  divisions: 'divisions',
  lossyCasts: 'conversions that can lose bits',
  blockDataMixing: 'hashes and remainders of block data',
  signatures: 'signature recoveries',
  hashes: 'hashes',
  uncheckedArithmetic: 'arithmetic in `unchecked`',
  uncheckedUntested: "untested arithmetic on a caller's value in `unchecked`",
  uncheckedDebits: "untested debits of a caller's amount in `unchecked`",
} as const;

type Fact = keyof typeof FACTS;

export const STRUCTURE_FEATURES: readonly string[] = Object.values(FACTS);

/** These tell the compiler's version too, which decides whether arithmetic wraps. */
export const WRAPPING_FEATURES: readonly string[] = [
  ...[FACTS.wrappingSums, FACTS.wrappingDifferences, FACTS.wrappingProducts, FACTS.testedWrapping],
  ...[FACTS.untestedWrapping, FACTS.untestedDifferences, FACTS.openUntestedWrapping],
  ...[FACTS.uncheckedArithmetic, FACTS.uncheckedUntested, FACTS.uncheckedDebits],
];

export interface Structure {
  /** In the order of `STRUCTURE_FEATURES`. Code that two entry points reach counts twice. */
  counts: Float32Array;
  /** For each, the first event that was counted, if the fact is one of events. */
  witnesses: (Event | undefined)[];
}

const COLUMNS = Object.fromEntries(Object.keys(FACTS).map((name, at) => [name, at])) as Record<Fact, number>;
const BLOCK_DATA = Source.Time | Source.BlockNumber | Source.Entropy;

export function structureFeatures(contract: ContractAnalysis): Structure {
  const counter = new Counter(contract);
  for (const trace of contract.ownTraces) counter.countTrace(trace);
  const has = (fact: Fact) => (counter.counts[COLUMNS[fact]] ?? 0) > 0;
  if (has('payableEntries') && !has('etherTransfers') && !has('selfdestructs')) {
    counter.count(has('delegatecalls') ? 'delegatesPayouts' : 'acceptsEtherOnly');
  }
  return counter;
}

/** The answers of calls that take part in a check that reverts. */
const requiredAnswers = ({ conditions }: Trace) =>
  new Set(
    conditions.flatMap(({ required }) => (required && required.influences & Source.Result ? required.parts() : [])),
  );

/** The entry points that write a cell, and those in which outsiders can. */
interface Writers {
  all: Set<Trace>;
  open: Set<Trace>;
}

class Counter implements Structure {
  readonly counts = new Float32Array(STRUCTURE_FEATURES.length);
  readonly witnesses: Structure['witnesses'] = new Array(STRUCTURE_FEATURES.length);
  /** Of the trace that is being counted: whether outsiders can complete it, and the sources of all that it tests. */
  private isOpen = false;
  private tested = 0;
  private readonly writers = new Map<Cell, Writers>();

  constructor(private readonly contract: ContractAnalysis) {}

  count(fact: Fact, event?: Event): void {
    const column = COLUMNS[fact];
    this.counts[column] = (this.counts[column] ?? 0) + 1;
    this.witnesses[column] ??= event;
  }

  countTrace(trace: Trace): void {
    const isEntry = trace.exposure === 'entry';
    const reach = isEntry && trace.acts ? this.contract.access.reachOf(trace) : undefined;
    this.isOpen = reach === 'anyone' || reach === 'holder';
    this.tested = 0;
    if (isEntry) this.count('entries');
    if (isEntry && trace.payable) this.count('payableEntries');
    if (isEntry && trace.payable && trace.definition?.form !== 'function') this.count('payableFallback');
    if (this.isOpen) this.count('openEntries');
    if (reach === 'privileged') this.count('privilegedEntries');
    for (const emit of trace.emits) this.count('events', emit);
    for (const event of trace.selfdestructs) {
      this.count('selfdestructs', event);
      if (this.isOpen) this.count('openSelfdestructs', event);
    }
    for (const condition of trace.conditions) this.countCondition(condition);
    const call = trace.calls.find((call) => canChangeState(call) && !call.isQuery);
    const send = trace.calls.find(({ form }) => form === 'send' || form === 'transfer');
    for (const write of trace.writes) this.countWrite(trace, write, call, send);
    for (const call of trace.calls) this.countCall(trace, call);
    for (const operation of trace.operations) this.countOperation(trace, operation);
    for (const loop of trace.loops) {
      const sources = loop.bound?.sources;
      this.count('loops', loop);
      if (sources) this.count(sources & Source.State ? 'storageBoundLoops' : 'argumentBoundLoops', loop);
    }
  }

  private countWrite(trace: Trace, write: WriteEvent, call?: CallEvent, send?: CallEvent): void {
    const { cell, value, place } = write;
    this.count('writes', write);
    if (write.loop) this.count('writesInLoops', write);
    if (value.sources & BLOCK_DATA) this.count('blockDataWrites', write);
    if (send && trace.canFollow(write, send)) this.count('writesAfterSend', write);
    if (call && trace.canFollow(write, call)) {
      this.count(
        this.isOpen && call.target.sources & CALLER_CHOSEN ? 'writesAfterChosenCall' : 'writesAfterCall',
        write,
      );
      const isStale = this.isOpen && readOrderOf(trace).readsBefore(cell, call);
      if (isStale) this.count('staleWrites', write);
    }
    if (!this.isOpen) return;
    this.count(cell.keyed ? 'openWrites' : 'openScalarWrites', write);
    if (!cell.keyed) {
      if (value.sources === Source.Argument) this.count('openSettings', write);
      if (this.contract.access.isOpenAuthority(cell)) this.count('openAuthorityWrites', write);
    } else if (place.sources & CALLER) {
      if (place.sources & Source.Argument && value.kind === 'parameter') this.count('overwrittenGrants', write);
    } else if (place.sources & Source.Argument && !(trace.tested & CALLER)) this.count('openForeignWrites', write);
  }

  private countCall(trace: Trace, call: CallEvent): void {
    const { form, success, results } = call;
    const isChosen = (call.target.sources & CALLER_CHOSEN) !== 0;
    if (form === 'delegatecall' || form === 'callcode') {
      this.count('delegatecalls', call);
      if (this.isOpen && (isChosen || (call.data?.sources ?? 0) & CALLER_CHOSEN))
        this.count('chosenDelegatecalls', call);
    } else if (form === 'create') this.count('creations', call);
    else if (form === 'send' || form === 'transfer') this.count('sends', call);
    else this.count(call.isQuery ? 'queries' : success ? 'rawCalls' : 'calls', call);
    if (isChosen) this.count('chosenTargets', call);
    if (call.loop) this.count('callsInLoops', call);
    const answer = success ?? (results[0]?.type.kind === 'bool' ? results[0] : undefined);
    const isIgnored = answer && !trace.tests(answer) && !trace.returned.includes(answer);
    if (isIgnored) this.count(success ? 'uncheckedSuccesses' : 'ignoredResults', call);
    if (call.value) this.countTransfer(trace, call, call.value, Boolean(isIgnored));
  }

  private countTransfer(trace: Trace, call: CallEvent, amount: Term, isIgnored: boolean): void {
    const { target, success } = call;
    this.count('etherTransfers', call);
    if (canChangeState(call)) this.count('rawPayments', call);
    if (call.loop) this.count('transfersInLoops', call);
    if (this.isOpen) this.count('openEtherTransfers', call);
    if (amount.sources & Source.State) this.count('storedAmountTransfers', call);
    if (amount.sources & Source.Balance) this.count('balanceTransfers', call);
    if (target.sources & Source.State) this.count('storedPayeeTransfers', call);
    if ((this.tested | amount.sources) & Source.Time) this.count('timedTransfers', call);
    if ((this.tested | amount.sources) & (Source.BlockNumber | Source.Entropy)) this.count('blockTransfers', call);
    const reverts = !success || once(trace, requiredAnswers).has(success);
    if (!reverts && !isIgnored) this.count('toleratedTransfers', call);
    if (reverts && !(target.sources & CALLER)) this.count('blockingTransfers', call);

    const writers = [...amount.parts('data'), ...target.parts('data')].flatMap(({ kind, cell }) =>
      kind === 'load' && cell ? this.writersOf(cell) : [],
    );
    const hasRival = (traces: Set<Trace>) => traces.size > Number(traces.has(trace));
    if (writers.some(({ all }) => hasRival(all))) this.count('racingTransfers', call);
    if (writers.some(({ open }) => hasRival(open))) this.count('openRacingTransfers', call);
  }

  private writersOf(cell: Cell): Writers {
    const { contract } = this;
    return remembered(this.writers, cell, () => {
      const writers: Writers = { all: new Set(), open: new Set() };
      for (const { trace, event } of contract.writesTo(cell)) {
        if (trace.exposure !== 'entry') continue;
        writers.all.add(trace);
        if (contract.access.isOpen(trace, event)) writers.open.add(trace);
      }
      return writers;
    });
  }

  private countCondition(condition: ConditionEvent): void {
    const { sources } = condition.term;
    this.tested |= sources;
    this.count(condition.required ? 'checks' : 'branches', condition);
    if (sources & Source.Time) this.count('timeConditions', condition);
    if (sources & Source.BlockNumber) this.count('numberConditions', condition);
    if (sources & Source.Entropy) this.count('entropyConditions', condition);
    if (sources & Source.Origin)
      this.count(sources & Source.State ? 'originAuthorities' : 'originConditions', condition);
    if (sources & Source.Balance) this.count('balanceConditions', condition);
  }

  private countOperation(trace: Trace, operation: OperationEvent): void {
    const { name, term, overflow } = operation;
    if (name === '+' || name === '-' || name === '*' || name === '**') {
      if (overflow !== 'checked') this.countWrapping(trace, operation);
    } else if (name === '/' || name === '%') this.count('divisions', operation);
    else if (name === 'cast') this.count('lossyCasts', operation);
    else if (name === 'ecrecover') this.count('signatures', operation);
    else if (name === 'keccak256') this.count('hashes', operation);
    if ((name === '%' || name === 'keccak256' || name === 'blockhash') && term.sources & BLOCK_DATA) {
      this.count('blockDataMixing', operation);
    }
  }

  /** An author who writes `unchecked` mostly has a reason, so that is counted apart from code that wraps by default. */
  private countWrapping(trace: Trace, operation: OperationEvent): void {
    const { name, term, overflow, operands } = operation;
    const isTested = trace.tests(term) || (name === '-' && operands.every((operand) => trace.tests(operand)));
    const isExposed = !isTested && (term.sources & CALLER_CHOSEN) !== 0;
    if (overflow === 'unchecked') {
      this.count('uncheckedArithmetic', operation);
      if (isExposed)
        this.count(name === '-' && operands[0]?.cell?.keyed ? 'uncheckedDebits' : 'uncheckedUntested', operation);
      return;
    }
    this.count(name === '+' ? 'wrappingSums' : name === '-' ? 'wrappingDifferences' : 'wrappingProducts', operation);
    if (isTested) this.count('testedWrapping', operation);
    if (isExposed) this.count(name === '-' ? 'untestedDifferences' : 'untestedWrapping', operation);
    if (isExposed && this.isOpen) this.count('openUntestedWrapping', operation);
  }
}
