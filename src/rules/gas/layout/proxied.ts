import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { CallEvent, ReadEvent, WriteEvent } from '../../../analysis/events.ts';
import { delegates, forwardsCalls, implementationsOf } from '../../../analysis/implementations.ts';
import type { Program } from '../../../analysis/program.ts';
import { Source } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { once } from '../../../core/once.ts';
import { BEACON_SLOT, IMPLEMENTATION_SLOT, PROXIABLE_SLOT } from '../../../core/proxy-slots.ts';
import { remembered } from '../../../semantics/collections.ts';
import { isStorageReference, release } from '../../../semantics/semantics.ts';
import { withoutComments } from '../../../syntax/comments.ts';
import type { ContractDefinition, Declaration } from '../../../syntax/tree.ts';
import type { Body, NodeOf } from '../body.ts';
import { holdersOf, mentionsOf, userBodies } from '../mentions.ts';

const UPGRADE_SLOTS = new Set([IMPLEMENTATION_SLOT, BEACON_SLOT, PROXIABLE_SLOT]);
const UPGRADE_FUNCTIONS = new Set(['proxiableUUID', 'upgradeTo', 'upgradeToAndCall']);
const INITIALIZER = /^_*(?:re)?init(?:iali[sz]er?)?(?![a-z])/i;
const LAST_COUNTED_SLOT = 0xffffn;

const createsByHand = (call: CallEvent) => call.form === 'create' && call.style === 'assembly';

function slotUse({ place }: ReadEvent | WriteEvent): string | undefined {
  if (place.kind !== 'slot' || place.cell?.transient) return undefined;
  const { left: slot } = place;
  if (slot.kind === 'constant' && UPGRADE_SLOTS.has(slot.value)) return 'uses the slot of an upgradeable proxy';
  const isCounted = slot.kind === 'constant' ? slot.value <= LAST_COUNTED_SLOT : slot.sources !== 0;
  return isCounted ? 'addresses storage by slot number' : undefined;
}

/** Behind a proxy nothing that a constructor stored is there, so a function that needs a stored owner is no initializer. */
function isInitializer({ access, deployment }: ContractAnalysis, trace: Trace): boolean {
  const settings = trace.writes.filter(({ cell }) => !cell.keyed);
  if (settings.length === 0 && trace.unknowns.length === 0) return false;
  const isNamed = INITIALIZER.test(trace.name);
  if (!isNamed && !settings.some(({ value }) => value.sources & (Source.Argument | Source.Sender))) return false;
  const stored = deployment?.writes.filter(({ cell }) => !cell.immutable) ?? [];
  const needsConstructor = () =>
    access.reachOf(trace) === 'privileged' &&
    access.guardsOf(trace).some(({ cells }) => stored.some((write) => cells.includes(write.cell)));
  if (isNamed) return !needsConstructor();
  const isSetUp = ({ value }: WriteEvent) =>
    value.sources & (Source.Argument | Source.Sender) &&
    (value.type.kind === 'address' || value.type.kind === 'contract');
  const standsIn = stored.every((write) => settings.some(({ cell }) => cell === write.cell));
  const write =
    settings.find(isSetUp) ?? (standsIn ? settings.find(({ value }) => value.sources & Source.Argument) : undefined);
  return write !== undefined && access.isOneTime(trace, write) && !needsConstructor();
}

function signIn(contract: ContractAnalysis, trace: Trace): string | undefined {
  if (trace.calls.some((call) => delegates(call) && !call.target.is('this')))
    return 'lends its storage to other code by delegatecall';
  if (UPGRADE_FUNCTIONS.has(trace.name)) return `has the upgrade function ${trace.name}`;
  for (const events of [trace.writes, trace.reads]) {
    for (const event of events) {
      const use = slotUse(event);
      if (use) return use;
    }
  }
  if (trace.exposure === 'entry' && isInitializer(contract, trace)) return `is set up by the initializer ${trace.name}`;
  const clonesItself =
    trace.calls.some(createsByHand) &&
    trace.calls.some((call) =>
      createsByHand(call)
        ? [call.data, ...call.arguments].some((part) => part && part.influences & Source.This)
        : call.declaration?.container && contract.model.linearization.includes(call.declaration.container),
    );
  if (clonesItself) return 'clones itself';
  for (const { required } of trace.conditions) {
    const cell =
      required?.is('==') && required.operands.some((side) => side.is('msg.sender'))
        ? required.operands.find((side) => side.cell?.variable && !side.cell.parent)?.cell
        : undefined;
    if (cell && contract.writesTo(cell).length === 0) return `relies on ${cell.name}, which only other code can set`;
  }
  return undefined;
}

/** Whether it makes proxies or clones. */
function makesCopies({ outerTraces, program }: ContractAnalysis): boolean {
  const makesProxy = ({ form, declaration }: CallEvent) =>
    form === 'create' &&
    declaration?.kind === 'ContractDefinition' &&
    program.analysisOf(declaration)?.entries.some(forwardsCalls);
  return outerTraces.some(({ calls }) => calls.some((call) => createsByHand(call) || makesProxy(call)));
}

/** For each contract that another may run on its own storage or make copies of, the first sign of it. */
function signsFromOthers(program: Program): Map<Declaration | undefined, string> {
  const signs = new Map<Declaration | undefined, string>();
  for (const other of program.contracts) {
    if (!other.isWhole || !other.model.deployable) continue;
    const note = (contract: Declaration | undefined, sign: string) => {
      if (contract !== other.definition && !signs.has(contract))
        signs.set(contract, `${sign} ${other.definition.name}`);
    };
    for (const { implementation } of other.once(implementationsOf))
      note(implementation.definition, 'runs on the storage of');
    for (const { declaration } of makesCopies(other) ? other.outerTraces.flatMap(({ calls }) => calls) : [])
      note(declaration?.container ?? declaration, 'may be cloned or put behind a proxy by');
  }
  return signs;
}

function signOf(contract: ContractAnalysis): string | undefined {
  const { program, model } = contract;
  for (const trace of contract.outerTraces) {
    const sign = signIn(contract, trace);
    if (sign) return sign;
  }
  const gap = model.stateVariables.find((variable) => {
    if (variable.typeName?.kind !== 'ArrayTypeName' || !variable.typeName.length || variable.value) return false;
    const isUsed = (events: (ReadEvent | WriteEvent)[]) => events.some(({ cell }) => cell.variable === variable);
    return (
      variable.visibility !== 'public' &&
      !contract.allTraces.some(({ reads, writes }) => isUsed(reads) || isUsed(writes))
    );
  });
  if (gap) return `keeps the storage gap ${gap.name}`;
  const missing = model.hasMissingBase
    ? model.linearization
        .flatMap(({ bases }) => bases.flatMap(({ path }) => path.names))
        .find((name) => /Upgrade|Initializable/.test(name))
    : undefined;
  if (missing) return `inherits from ${missing}`;
  return once(program, signsFromOthers).get(contract.definition);
}

/** The contract and its heirs, as far as they can be deployed. */
export function finalsOf(program: Program, contract: ContractDefinition): ContractAnalysis[] {
  return [contract, ...program.heirsOf(contract)]
    .map((member) => program.analysisOf(member))
    .filter((analysis): analysis is ContractAnalysis => analysis?.isWhole === true);
}

const newSigns = () => new Map<ContractDefinition, string | undefined>();

/** Why the variables of a contract must keep their slots, if it or an heir may sit behind a proxy or clone. */
export function proxySign(program: Program, contract: ContractDefinition): string | undefined {
  return remembered(once(program, newSigns), contract, () => {
    const final = finalsOf(program, contract).find((one) => one.once(signOf));
    return final && `${final.definition.name} ${final.once(signOf)}, so its storage layout must stay`;
  });
}

/** Whether a storage pointer is aimed at a numbered slot: by assembly or, before 0.5, by having no value. */
function aimsByNumber(body: Body): boolean {
  const isNumbered = body.all('YulAssignment').some((assignment) => {
    const slot = /[._]slot\s*:=\s*(\d\w*)$/.exec(withoutComments(body.text(assignment)))?.[1];
    return slot !== undefined && Number(slot) <= LAST_COUNTED_SLOT;
  });
  const isStray = ({ value, variables: [variable] }: NodeOf<'VariableStatement'>) =>
    !value && variable && isStorageReference(body.program.semantics.typeOfVariable(variable));
  return isNumbered || (body.compiler.lowest < release(5) && body.all('VariableStatement').some(isStray));
}

const aimingBodies = (program: Program) => userBodies(program).filter(aimsByNumber);

/** `proxySign`, and what only a change to the text has to mind. */
export function layoutRefusal(program: Program, contract: ContractDefinition): string | undefined {
  for (const { model, definition } of finalsOf(program, contract)) {
    if (model.hasMissingBase) return `a base of ${definition.name} is missing`;
    const located = model.stateVariables.find(
      (variable) =>
        variable.mutability === 'mutable' &&
        mentionsOf(program, variable).some(({ node }) => node.kind === 'YulIdentifier'),
    );
    if (located) return `assembly takes the slot of ${located.name}, and may count on its neighbours`;
    const aiming = once(program, aimingBodies).find((body) => holdersOf(body).includes(definition));
    if (aiming) return `${aiming.owner.name} aims a storage pointer at a slot by its number`;
  }
  return proxySign(program, contract);
}
