import { Effect } from '../../../analysis/footprint.ts';
import { footprintsOf } from '../../../analysis/footprints.ts';
import { contains } from '../../../core/source-file.ts';
import type { Call, Expression, FunctionDefinition, Loop, VariableDeclaration } from '../../../syntax/tree.ts';
import type { Edit } from '../../rewrite.ts';
import { type Body, bodyOf } from '../body.ts';
import { insert, replace } from '../editing/edits.ts';
import { disturbs, footprintOf, isConditional, isRepeatedBy } from '../order.ts';
import { isStoredValue, soleTarget, valueTypeOf } from '../storage/loads.ts';
import { Locals, roomForLocals, usesOf } from '../storage/locals.ts';
import { callersOf, isHelperOf } from './helpers.ts';

/** A state variable that a loop does not change, and the functions through which it could be passed to its readers. */
export interface DeepRead {
  variable: VariableDeclaration;
  type: string;
  use: Expression;
  callees: Body[];
  /** Every call of those functions. One in the loop or in one of them can pass on what it has. */
  calls: { caller: Body; call: Call; isInside: boolean }[];
}

const DEEPEST_CALL = 3;

/** The chains of the contract's own functions that the calls in a span start, each as long as it can be followed. */
function chainsFrom(body: Body, calls: readonly Call[], chain: Body[]): Body[][] {
  return calls.flatMap((call) => {
    const callee = chain.length < DEEPEST_CALL ? soleTarget(body, call) : undefined;
    if (!callee || !canTakeParameter(body, callee) || chain.some(({ owner }) => owner === callee)) return [];
    const inner = bodyOf(body.program, callee);
    const always = inner
      .all('Call')
      .filter((next) => callee.body && contains(callee.body, next) && !isConditional(inner, next, callee));
    return [[...chain, inner], ...chainsFrom(inner, always, [...chain, inner])];
  });
}

function canTakeParameter(body: Body, callee: FunctionDefinition): boolean {
  const isHidden = callee.visibility === 'private' || callee.visibility === 'internal';
  return (
    isHidden &&
    isHelperOf(body, callee) &&
    !callee.virtual &&
    !callee.overrides &&
    roomForLocals(bodyOf(body.program, callee)) > 0
  );
}

/** Undefined if a caller outside the loop could not simply pass the variable. */
function callsOf(
  body: Body,
  loop: Loop,
  callees: Body[],
  use: Expression,
  hoisted: Expression[],
): DeepRead['calls'] | undefined {
  const reader = callees.at(-1) as Body;
  const value = footprintOf(reader, use);
  const name = reader.text(use);
  const calls: DeepRead['calls'] = [];
  for (const { owner } of callees) {
    const mentions = callersOf(body.program, owner as FunctionDefinition);
    if (!mentions) return undefined;
    for (const { caller, call } of mentions) {
      const isShadowed = caller.all('VariableDeclaration').some((local) => local.name === name);
      if (!call || call.names || isShadowed || caller.owner.container !== body.owner.container) return undefined;
      if (!caller.statementOf(call) || disturbs(caller, footprintOf(caller, call), value)) return undefined;
      if (caller === body && hoisted.some((other) => contains(other, call))) return undefined;
      calls.push({ caller, call, isInside: callees.includes(caller) || (caller === body && isRepeatedBy(loop, call)) });
    }
  }
  return calls;
}

/** `hoisted` are the expressions that leave the loop whole. */
export function readsInCallees(body: Body, loop: Loop, hoisted: Expression[]): DeepRead[] {
  const changes = footprintOf(body, loop);
  const always = body.all('Call', loop.body).filter((call) => !isConditional(body, call, loop.body));
  return chainsFrom(body, always, []).flatMap((callees) => {
    const reader = callees.at(-1) as Body;
    return reader.all('Identifier').flatMap((use) => {
      const variable = isStoredValue(reader, use) && reader.statementOf(use) ? reader.variableOf(use) : undefined;
      if (!variable || isConditional(reader, use, reader.owner) || disturbs(body, changes, footprintOf(reader, use)))
        return [];
      const type = valueTypeOf(reader, use);
      const calls = callsOf(body, loop, callees, use, hoisted);
      return type && calls ? { variable, type, use, callees, calls } : [];
    });
  });
}

/** Whether a `view` function looks at nothing but `variable`, so that the compiler would now ask for `pure`. */
function becomesPure(callee: Body, read: DeepRead): boolean {
  const { variable, callees } = read;
  const { reads, uses } = footprintsOf(callee.program).ofFunction(callee.owner as FunctionDefinition);
  if ([...reads].some((region) => region.variable !== variable) || uses.size > 0) return false;
  if (
    callee.all('Invocation').length > 0 ||
    footprintOf(callee, callee.owner).has(Effect.Queries | Effect.ReadsAccounts | Effect.Volatile)
  )
    return false;
  if (callee.all('Identifier').some(({ name }) => /^(?:msg|block|tx|this|now|blockhash|blobhash)$/.test(name)))
    return false;
  return callee.all('Call').every((call) => {
    const { target } = callee.bindings.callOf(call);
    if (target.kind !== 'internal' || target.definition.mutability === 'pure') return true;
    const next = callees[callees.indexOf(callee) + 1];
    return next?.owner === target.definition && becomesPure(next, read);
  });
}

/** Gives each function on the way a parameter for the value, which the loop has in the local `name`. */
export function passDown(read: DeepRead, name: string): Edit[] {
  const { variable, type, use, callees, calls } = read;
  const parameters = new Map(callees.map((callee) => [callee, new Locals(callee).holding(use)]));
  const signatures = [...parameters].flatMap(([callee, parameter]) => {
    const { unit } = callee;
    const definition = callee.owner as FunctionDefinition;
    const last = definition.parameters.at(-1);
    const end = last?.end ?? unit.file.text.indexOf('(', definition.nameStart) + 1;
    const header = { start: end, end: definition.body?.start ?? end };
    const view = /\bview\b/.exec(callee.text(header));
    const keyword = view &&
      becomesPure(callee, read) && { start: end + view.index, end: end + view.index + view[0].length };
    return [
      insert(unit, end, `${last ? ', ' : ''}${type} ${parameter}`),
      ...(keyword ? [replace(unit, keyword, 'pure')] : []),
      ...usesOf(callee, variable).flatMap((inner) =>
        callee.statementOf(inner) ? replace(unit, inner, parameter) : [],
      ),
    ];
  });
  const passed = calls.map(({ caller, call, isInside }) => {
    const value = isInside ? (parameters.get(caller) ?? name) : variable.name;
    const last = call.arguments.at(-1);
    return insert(caller.unit, last?.end ?? call.end - 1, last ? `, ${value}` : value);
  });
  return [...signatures, ...passed];
}
