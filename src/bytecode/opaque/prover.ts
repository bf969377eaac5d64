import { inEveryCase } from '../cases.ts';
import type { BasicBlock } from '../disassemble.ts';
import { Bounds } from './bounds.ts';
import { foldIdentities } from './identities.ts';
import { conditionOf, type Term } from './terms.ts';
import { onlyOutcome } from './witness.ts';

/** In terms that are evaluated, for one contract. Past it a test can go both ways. */
const BUDGET = 2_000_000;
/** What folding identities may cost for one term, in the same unit. */
const IDENTITY_COST = 20;
const LARGEST_MODULUS = 64n;
/** Three bits tell squares, among others. */
const LOW_BITS = 8n;

/** The one way that a test was seen to go. Without a proof, inputs that were not found may send it the other. */
export interface Verdict {
  jumps: boolean;
  isProven: boolean;
}

/** Finds the tests that always come out one way, behind which an obfuscator puts dead code. */
export class Prover {
  private readonly verdicts = new Map<BasicBlock, Verdict | undefined>();
  private spent = 0;

  constructor(private readonly bytes: Uint8Array) {}

  /** On the `JUMPI` that ends the block, from the block's own instructions. Undefined if it can go both ways. */
  verdictOn(block: BasicBlock): Verdict | undefined {
    if (!this.verdicts.has(block)) {
      const condition = this.spent < BUDGET ? conditionOf(this.bytes, block) : undefined;
      this.verdicts.set(block, condition && this.judge(condition));
    }
    return this.verdicts.get(block);
  }

  private judge(condition: Term): Verdict | undefined {
    const terms = new Set<Term>();
    const collect = (term: Term): void => {
      if (terms.has(term)) return;
      term.operands.forEach(collect);
      terms.add(term);
    };
    collect(condition);
    const jumps = onlyOutcome([...terms], () => (this.spent += terms.size));
    return jumps === undefined ? undefined : { jumps, isProven: this.prove(condition, [...terms]) === jumps };
  }

  private prove(condition: Term, terms: readonly Term[]): boolean | undefined {
    this.spent += IDENTITY_COST * terms.length;
    foldIdentities(terms);

    // A modulus of one leaves ranges alone to decide.
    const moduli = new Set([1n, LOW_BITS]);
    for (const { name, operands } of terms) {
      const divisor = name === 'MOD' ? operands[1]?.constant : undefined;
      if (divisor && divisor <= LARGEST_MODULUS) moduli.add(divisor);
    }
    for (const modulus of moduli) {
      let truth: boolean | undefined;
      const isSettled = inEveryCase((choose) => {
        const found = new Bounds(modulus, choose).truthOf(condition);
        this.spent += terms.length;
        truth ??= found;
        return found !== undefined && found === truth && this.spent < BUDGET;
      });
      if (isSettled) return truth;
    }
    return undefined;
  }
}
