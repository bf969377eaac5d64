/** Z3's own count of its steps, which is the same on every machine. */
const STEP_BUDGET = 15_000;
/** Stands behind the steps, a few of which can take long. */
const TIME_LIMIT_MILLISECONDS = 60_000;

export type Answer =
  { verdict: 'impossible' | 'unknown' | 'timed-out' } | { verdict: 'possible'; values: Map<string, bigint> };

/** Takes declarations and assertions in SMT-LIB, and the names of the bit vectors whose values are wanted. */
export type Solver = (script: string, wanted: readonly string[]) => Promise<Answer>;

let loading: Promise<Solver | undefined> | undefined;

/** Undefined where the optional package is not installed. */
export function loadSolver(): Promise<Solver | undefined> {
  loading ??= import('z3-solver').then(start, (error) => {
    if (error?.code === 'ERR_MODULE_NOT_FOUND') return undefined;
    throw error;
  });
  return loading;
}

async function start({ init }: typeof import('z3-solver')): Promise<Solver> {
  const { Z3 } = await init();
  const solve: Solver = async (script, wanted) => {
    // A context of its own keeps an answer from depending on earlier questions.
    const configuration = Z3.mk_config();
    const context = Z3.mk_context(configuration);
    Z3.del_config(configuration);
    const ask = async (text: string) => (await Z3.eval_smtlib2_string(context, text)).trim();
    try {
      // Solver 2 reasons about vectors as integers. Bit by bit, even `i < n` and `i + 1` takes most of a second.
      const options = `(set-option :smt.bv.solver 2)(set-option :rlimit ${STEP_BUDGET})(set-option :timeout ${TIME_LIMIT_MILLISECONDS})`;
      const started = performance.now();
      const verdict = await ask(`${options}${script}(check-sat-using (then simplify smt))`);
      if (verdict === 'unsat') return { verdict: 'impossible' };
      if (verdict !== 'sat') {
        if (verdict !== 'unknown' && !/resource limit|canceled/.test(verdict)) throw new Error(`Z3: ${verdict}`);
        return { verdict: performance.now() - started < TIME_LIMIT_MILLISECONDS ? 'unknown' : 'timed-out' };
      }
      const model = wanted.length > 0 ? await ask(`(get-value (${wanted.join(' ')}))`) : '';
      const values = [...model.matchAll(/\((\w+)\s+#x(\w+)\)/g)].map(
        ([, name = '', digits]) => [name, BigInt(`0x${digits}`)] as const,
      );
      return { verdict: 'possible', values: new Map(values) };
    } finally {
      Z3.del_context(context);
    }
  };
  // The package runs one question at a time, and throws on a second.
  let queue: Promise<unknown> = Promise.resolve();
  return (script, wanted) => {
    const answer = queue.then(() => solve(script, wanted));
    queue = answer.catch(() => {});
    return answer;
  };
}
