import { NONE } from '../semantics/collections.ts';
import type { Access } from './access.ts';
import type { ContractAnalysis } from './contract.ts';
import type { Coverage } from './coverage.ts';
import { type Guard, guardOf, guardOfLoop, guardOfWildcard, namesAuthority } from './guards.ts';
import { isClosedToCallers, isUnsetAuthority } from './one-time.ts';
import type { Term } from './term.ts';
import { admitsTraders } from './token-gates.ts';
import type { Trace } from './trace.ts';

/** The guards of one trace in one contract, and what lies behind those of each rank. */
export class Gates {
  readonly guards: readonly Guard[];
  readonly any: Coverage;
  readonly trusted: Coverage;
  readonly trustedOrUnknown: Coverage;
  private byFact: Map<Term, Guard> | undefined = undefined;
  /** Comparisons that no call from outside can pass. */
  private closed: Set<Term> | undefined = undefined;
  private named: Coverage | undefined = undefined;

  constructor(
    private readonly contract: ContractAnalysis,
    private readonly trace: Trace,
    access: Access,
  ) {
    this.any = trace.coverage((fact) => this.note(fact));
    this.guards = this.byFact ? [...this.byFact.values()] : NONE;
    this.trusted = this.where((guard) => access.isPrivilege(guard));
    this.trustedOrUnknown = this.guards.some(isUnknown)
      ? this.where((guard) => isUnknown(guard) || access.isPrivilege(guard))
      : this.trusted;
  }

  /** Behind a guard that singles out accounts. */
  get authority(): Coverage {
    this.named ??= this.where(namesAuthority);
    return this.named;
  }

  /** Keeps the fact, and says so, if not every caller can pass it. */
  private note(fact: Term): boolean {
    const { contract, trace } = this;
    if (this.byFact?.has(fact) || this.closed?.has(fact)) return true;
    const guard = guardOf(fact) ?? guardOfLoop(trace, fact) ?? guardOfWildcard(trace, fact);
    if (guard) {
      this.byFact ??= new Map();
      this.byFact.set(fact, admitsTraders(contract, trace, guard) ? { ...guard, kind: 'holding' } : guard);
    } else if (isClosedToCallers(contract, trace, fact) || isUnsetAuthority(contract, trace, fact)) {
      this.closed ??= new Set();
      this.closed.add(fact);
    } else return false;
    return true;
  }

  private where(accepts: (guard: Guard) => boolean): Coverage {
    if (this.guards.every(accepts)) return this.any;
    return this.trace.coverage((fact) => {
      const guard = this.byFact?.get(fact) ?? guardOf(fact);
      return guard ? accepts(guard) : this.closed?.has(fact) === true;
    });
  }
}

const isUnknown = ({ kind }: Guard) => kind === 'unknown';
