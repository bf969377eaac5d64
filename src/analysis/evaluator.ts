import { type Instruction, UNKNOWN_TYPE } from '../ir/instructions.ts';
import { NONE } from '../semantics/collections.ts';
import { isStorageReference, locationOf } from '../semantics/semantics.ts';
import type { VariableDeclaration } from '../syntax/tree.ts';
import type { Algebra } from './algebra.ts';
import type { WriteEvent } from './events.ts';
import { recordCall } from './external-calls.ts';
import { RawMemory } from './raw-memory.ts';
import type { Recorder } from './recorder.ts';
import { placeOfSlot } from './slots.ts';
import type { Store } from './store.ts';
import { Source, type Term } from './term.ts';
import type { Terms } from './terms.ts';

export type Values = (Term | undefined)[];

export interface Constants {
  valueOf(variable: VariableDeclaration): Term;
  nameOf(term: Term): string | undefined;
}

/** Arithmetic on constants is worth an event when it wraps, or when a named constant is divided away to nothing. */
function losesValue({ name, operands }: Instruction, left: Term, right: Term, result: Term): boolean {
  if (left.value <= 1n || right.value <= 1n) return false;
  if (name === '/')
    return (
      result.value === 0n &&
      operands[0]?.opcode === 'named-constant' &&
      operands[1]?.opcode.endsWith('constant') === true
    );
  return name === '*'
    ? left.value * right.value !== result.value
    : name === '**' && left.value ** right.value !== result.value;
}

/** Gives the term of each instruction that stays within its function, and records its effects. */
export class Evaluator {
  private readonly terms: Terms;
  private readonly algebra: Algebra;
  private readonly memory: RawMemory;
  /** Whether each call in a `try` succeeded. */
  private attempts: Map<Instruction, Term> | undefined = undefined;
  private lastAnswer: Term | undefined = undefined;

  constructor(
    private readonly recorder: Recorder,
    private readonly store: Store,
    private readonly constants: Constants,
  ) {
    this.terms = recorder.terms;
    this.algebra = recorder.algebra;
    this.memory = new RawMemory(recorder, store);
  }

  termsOf(instructions: readonly Instruction[], values: Values): readonly Term[] {
    if (instructions.length === 0) return NONE;
    const terms = new Array<Term>(instructions.length);
    for (let at = 0; at < terms.length; at++)
      terms[at] = values[(instructions[at] as Instruction).id] ?? this.terms.zero;
    return terms;
  }

  evaluate(instruction: Instruction, values: Values): Term {
    const { terms, store } = this;
    const { type, span, name } = instruction;
    const first = this.operand(instruction, 0, values);
    switch (instruction.opcode) {
      case 'operation':
        return this.operation(instruction, first, values);
      case 'load':
        return store.read(first, type, span);
      case 'variable':
        return terms.variable(instruction.declaration as VariableDeclaration, type);
      case 'missing-variable':
        return terms.missingVariable(name);
      case 'field':
      case 'index':
      case 'length':
        return this.part(instruction, first, this.operand(instruction, 1, values));
      case 'store':
        store.write(first, this.operand(instruction, 1, values), name as WriteEvent['form'], type, span);
        return first;
      case 'environment':
        return terms.environment(name, type);
      case 'check':
        return this.check(instruction, this.algebra.truth(first));
      case 'text':
        return terms.text(name, type);
      case 'named-constant':
        return this.constants.valueOf(instruction.declaration as VariableDeclaration);
      case 'default':
        return this.initial(instruction);
      case 'function':
        return terms.function(instruction.declaration, this.termsOf(instruction.operands, values), type);
      case 'tuple':
        return terms.fresh('tuple', '', this.termsOf(instruction.operands, values), type, 0);
      case 'extract':
        return this.extract(first, instruction);
      case 'allocate':
        return store.allocate(
          name === 'length' ? 'length' : 'contents',
          this.termsOf(instruction.operands, values),
          type,
        );
      case 'slot':
        return placeOfSlot(terms, first, name === 'transient', type, this.constants.nameOf);
      case 'memory-load':
        return this.memory.read(first);
      case 'memory-store':
        this.memory.write(
          first,
          this.operand(instruction, 1, values),
          instruction.operands[2] && this.operand(instruction, 2, values),
        );
        return first;
      case 'memory-range':
        return this.memory.range(first, this.operand(instruction, 1, values));
      case 'call':
        return this.call(instruction, values);
      case 'selfdestruct':
      case 'emit':
        return this.signal(instruction, this.snapshots(instruction, values));
      default:
        return this.unknown(instruction, values);
    }
  }

  private operand({ operands }: Instruction, position: number, values: Values): Term {
    return (position < operands.length && values[(operands[position] as Instruction).id]) || this.terms.zero;
  }

  private snapshots({ operands }: Instruction, values: Values): readonly Term[] {
    return this.store.snapshots(this.termsOf(operands, values));
  }

  private unknown(instruction: Instruction, values: Values): Term {
    if (!instruction.invoked) return this.terms.unknownName(instruction.name);
    return this.recorder.unknown('call', instruction.name, this.snapshots(instruction, values), instruction.span);
  }

  private part(instruction: Instruction, base: Term, key: Term): Term {
    if (base.kind === 'choice' && base.operands.length <= 4 && base.depth < 12)
      return this.partOfEach(instruction, base, key);
    // A storage pointer that moves in a loop stays in the same kind of place.
    const whole = base.kind === 'loop' && base.left.isPlace ? base.left : base;
    if (instruction.opcode === 'length') return this.terms.length(whole);
    if (instruction.opcode === 'field') return this.terms.field(whole, instruction.name, instruction.type);
    return this.terms.index(whole, this.store.snapshot(key), instruction.type);
  }

  private partOfEach(instruction: Instruction, { operands, points = [] }: Term, key: Term): Term {
    return this.recorder.choose(
      operands.map((option) => this.part(instruction, option, key)),
      points,
    );
  }

  private initial({ type, declaration }: Instruction): Term {
    const { terms } = this;
    if (!locationOf(type)) return terms.zero;
    if (!isStorageReference(type)) {
      return type.kind === 'struct'
        ? this.store.allocate('contents', NONE, type)
        : this.store.allocate('length', [terms.zero], type);
    }
    const unset = terms.fresh('unknown', 'unset', [], type, 0);
    unset.declaration = declaration;
    return terms.slot(unset, unset, declaration?.name ?? '', false, type);
  }

  private extract(from: Term, { position, type }: Instruction): Term {
    if (from.kind === 'tuple') return from.operands[position] ?? this.terms.zero;
    // Before 0.5 a raw call gives only its success, and `(bool ok, ) =` is still allowed.
    if (position === 0 && from.kind === 'result') return from;
    return this.terms.field(from, `${position}`, type);
  }

  private check({ name, span }: Instruction, condition: Term): Term {
    const { recorder } = this;
    if (condition.kind === 'constant') recorder.alive = condition.value !== 0n;
    else
      recorder.point =
        recorder.split(condition, name === 'assert' ? 'assert' : 'require', span, true, false).whenTrue ??
        recorder.point;
    return condition;
  }

  private call(instruction: Instruction, values: Values): Term {
    const { call } = instruction;
    if (!call) return this.terms.zero;
    const result = recordCall(this.recorder, this.memory, instruction, call, {
      target: call.target && values[call.target.id],
      value: call.value && values[call.value.id],
      gas: call.gas && values[call.gas.id],
      salt: call.salt && values[call.salt.id],
      values: this.snapshots(instruction, values),
    });
    const event = this.recorder.events.at(-1);
    this.lastAnswer = event?.kind === 'call' ? event.results[0] : undefined;
    if (event?.kind === 'call' && event.success && call.caught) {
      this.attempts ??= new Map();
      this.attempts.set(instruction, event.success);
    }
    return result;
  }

  private signal({ opcode, name, span }: Instruction, operands: readonly Term[]): Term {
    const { point, frame, loop, events } = this.recorder;
    const { unit } = frame.owner;
    const index = events.length;
    if (opcode === 'emit')
      events.push({ kind: 'emit', index, point, frame, loop, unit, span, name, arguments: operands });
    else
      events.push({
        kind: 'selfdestruct',
        index,
        point,
        frame,
        loop,
        unit,
        span,
        beneficiary: operands[0] ?? this.terms.zero,
      });
    return this.terms.zero;
  }

  private operation(instruction: Instruction, left: Term, values: Values): Term {
    const { algebra, terms } = this;
    const { name, type } = instruction;
    switch (name) {
      case '<':
      case '<=':
      case '>':
      case '>=':
      case '==':
      case '!=':
        return algebra.compare(name, left, this.operand(instruction, 1, values), instruction.operandType);
      case '&&':
      case '||': {
        // The right side has no value when it was skipped or reverted, and then the left side decided.
        const right = values[instruction.operands[1]?.id ?? -1];
        return algebra.logic(name, left, right ?? (name === '&&' ? terms.zero : terms.one));
      }
      case '!':
        return algebra.not(left);
      case '&':
      case '|':
      case '^':
      case '>>':
        return algebra.arithmetic(name, left, this.operand(instruction, 1, values), type);
      case '+':
      case '-':
      case '*':
      case '/':
      case '%':
      case '**':
      case '<<': {
        const right = this.operand(instruction, 1, values);
        const term = algebra.arithmetic(name, left, right, type);
        const isComputed =
          instruction.overflow !== 'assembly' &&
          (term.kind === 'constant' ? losesValue(instruction, left, right, term) : term !== left && term !== right);
        return isComputed ? this.recorder.operation(instruction, [left, right], term) : term;
      }
      case 'negate':
      case '~':
      case 'cast': {
        const operand = this.store.snapshot(left);
        const term =
          name === 'cast'
            ? algebra.cast(operand, instruction.operandType ?? UNKNOWN_TYPE, type)
            : algebra.unary(name, operand, type);
        return term !== operand && term.kind !== 'constant' && name !== '~'
          ? this.recorder.operation(instruction, [operand], term)
          : term;
      }
      case 'align':
      case 'unalign':
        return algebra.realign(left, type, name === 'align');
      default:
        return this.builtin(instruction, left, values);
    }
  }

  private builtin(instruction: Instruction, first: Term, values: Values): Term {
    const { terms, recorder } = this;
    const { name, type } = instruction;
    switch (name) {
      case 'pointer':
        this.store.expose(first);
        return first;
      case '.offset':
        return first;
      case 'revert':
      case 'error':
      case 'stop':
      case 'invalid':
      case 'pop':
        return terms.zero;
      case 'return':
        recorder.trace.returned.push(first);
        return first;
      case 'success':
        return this.attempts?.get(instruction.operands[0] ?? instruction) ?? terms.mixed([first], type);
      case 'returndata':
        return this.lastAnswer ?? terms.mixed([], type);
      case 'returndatasize':
        return this.lastAnswer ? terms.length(this.lastAnswer) : terms.mixed([], type);
      case 'failure':
        return terms.fresh('operation', 'mixed', [], type, Source.Result);
    }
    const operands = this.snapshots(instruction, values);
    if (operands.length === 0 && !name.startsWith('abi.')) return terms.mixed([], type);
    const term = terms.operation(name, operands, type, name === 'balance' ? recorder.actions : 0);
    const isPlumbing = name === 'slice' || name === '.slot' || name === 'selector' || name === 'code';
    return isPlumbing ? term : this.recorder.operation(instruction, operands, term);
  }
}
