import type { Cell } from '../../../analysis/cell.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Event } from '../../../analysis/events.ts';
import type { Guard } from '../../../analysis/guards.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { stepAt } from '../../evidence.ts';
import type { Step } from '../../rule.ts';
import { NAMED } from './exposure.ts';
import { paymentsOf } from './payments.ts';

/** An office of the whole contract, unlike the owner of one item or an operator whom one user named. */
export function isOffice({ kind, authority }: Guard): boolean {
  if (kind === 'holding' || kind === 'proof' || kind === 'unknown') return false;
  if (authority.kind === 'result') return (authority.left.influences & NAMED) === 0;
  const keys = authority.keys();
  if (kind === 'identity') return (authority.influences & NAMED) === 0;
  return keys.filter((key) => key.sources !== 0).length <= 1;
}

/** The entry points that each office unlocks. */
export function offices({ entries, access }: ContractAnalysis): Map<Cell, Trace[]> {
  const found = new Map<Cell, Trace[]>();
  for (const trace of entries) {
    const guards = trace.acts ? access.guardsOf(trace).filter(isOffice) : [];
    if (guards.length === 0) continue;
    const effects = [...trace.writes, ...trace.calls.filter((call) => !call.isQuery), ...trace.selfdestructs];
    const facts = new Set(guards.map(({ fact }) => fact));
    const coverage = trace.coverage((fact) => facts.has(fact));
    // A branch for one special account, as in a token's fee logic, is no access check.
    const isCheck = coverage.coversAll
      ? effects.length > 0
      : effects.length > 0 && effects.every((effect) => coverage.covers(effect));
    if (!isCheck) continue;
    for (const cell of new Set(guards.flatMap(({ cells }) => cells))) {
      const traces = found.get(cell);
      if (traces) traces.push(trace);
      else found.set(cell, [trace]);
    }
  }
  return found;
}

/** What an attacker gains through these entry points, and through any further office that they give, worst first. */
export function stakes(contract: ContractAnalysis, traces: Trace[], office: Cell | undefined): Step[] {
  const further = traces.flatMap(({ writes }) =>
    writes.flatMap(({ cell }) => (cell !== office && contract.once(offices).get(cell)) || []),
  );
  const unlocked = [...new Set([...traces, ...further])];
  const income = contract.entries.flatMap((trace) =>
    paymentsOf(trace).flatMap(({ to, call }) =>
      office && to.cell === office ? stepAt(contract, call, `${trace.name} pays ${office.name}`) : [],
    ),
  );
  const step = (trace: Trace, event: Event, deed: string) =>
    stepAt(contract, event, `${trace.name} then lets them ${deed}`);
  const paying = (isEther: boolean) =>
    unlocked.flatMap((trace) =>
      paymentsOf(trace)
        .filter(({ kind, from }) => !from && (kind === 'ether') === isEther)
        .map(({ call }) => step(trace, call, isEther ? 'send out ether' : 'move tokens')),
    );
  const steps = [
    ...unlocked.flatMap((trace) => trace.selfdestructs.map((event) => step(trace, event, 'destroy the contract'))),
    ...paying(true),
    ...income,
    ...paying(false),
    ...unlocked.flatMap((trace) =>
      trace.writes.slice(0, 1).map((write) => step(trace, write, `change ${write.cell.name}`)),
    ),
  ];
  return [...new Map(steps.map((one) => [one.at.span.start, one])).values()].slice(0, 6);
}
