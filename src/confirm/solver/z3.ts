import type { Z3_tactic } from 'z3-solver';

/** Z3's own count of its steps, which is the same on every machine. */
const STEP_BUDGET = 15_000;
/** Stands behind the steps, a few of which can take long. */
const TIME_LIMIT_MILLISECONDS = 60_000;

export type Answer =
  { verdict: 'impossible' | 'unknown' | 'timed-out' } | { verdict: 'possible'; values: Map<string, bigint> };

/** Takes declarations and assertions in SMT-LIB. A bit vector whose value does not matter may get none. */
export type Solver = (script: string) => Promise<Answer>;

let loading: Promise<Solver | undefined> | undefined;

/** Undefined where the optional package is not installed. */
export function loadSolver(): Promise<Solver | undefined> {
  loading ??= import('z3-solver').then(start, (error) => {
    if (error?.code === 'ERR_MODULE_NOT_FOUND') return undefined;
    throw error;
  });
  return loading;
}

async function start({ init, Z3_error_code, Z3_lbool }: typeof import('z3-solver')): Promise<Solver> {
  const { Z3 } = await init();
  // Reasons about vectors as integers. Bit by bit, even `i < n` and `i + 1` takes most of a second.
  Z3.global_param_set('smt.bv.solver', '2');
  const solve: Solver = async (script) => {
    const configuration = Z3.mk_config();
    Z3.set_param_value(configuration, 'rlimit', `${STEP_BUDGET}`);
    Z3.set_param_value(configuration, 'timeout', `${TIME_LIMIT_MILLISECONDS}`);
    // A context of its own keeps an answer from depending on earlier questions.
    const context = Z3.mk_context(configuration);
    Z3.del_config(configuration);
    const [simplify, smt] = ['simplify', 'smt'].map((name) => {
      const tactic = Z3.mk_tactic(context, name);
      Z3.tactic_inc_ref(context, tactic);
      return tactic;
    }) as [Z3_tactic, Z3_tactic];
    const solver = Z3.mk_solver_from_tactic(context, Z3.tactic_and_then(context, simplify, smt));
    Z3.solver_inc_ref(context, solver);
    try {
      // Not `eval_smtlib2_string`, whose thread reads the text after the package has freed it.
      Z3.solver_from_string(context, solver, script);
      const error = Z3.get_error_code(context);
      if (error !== Z3_error_code.Z3_OK) throw new Error(Z3.get_error_msg(context, error));
      const started = performance.now();
      const verdict = await Z3.solver_check(context, solver);
      if (verdict === Z3_lbool.Z3_L_FALSE) return { verdict: 'impossible' };
      if (verdict === Z3_lbool.Z3_L_UNDEF)
        return { verdict: performance.now() - started < TIME_LIMIT_MILLISECONDS ? 'unknown' : 'timed-out' };
      const model = Z3.model_to_string(context, Z3.solver_get_model(context, solver));
      const values = [...model.matchAll(/^(\w+) -> #x(\w+)/gm)].map(
        ([, name = '', digits]) => [name, BigInt(`0x${digits}`)] as const,
      );
      return { verdict: 'possible', values: new Map(values) };
    } finally {
      Z3.solver_dec_ref(context, solver);
      for (const tactic of [simplify, smt]) Z3.tactic_dec_ref(context, tactic);
      Z3.del_context(context);
    }
  };
  // The package runs one question at a time, and throws on a second.
  let queue: Promise<unknown> = Promise.resolve();
  return (script) => {
    const answer = queue.then(() => solve(script));
    queue = answer.catch(() => {});
    return answer;
  };
}
