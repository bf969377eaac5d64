import type { ContractAnalysis } from './contract.ts';
import { type CallEvent, canChangeState, type UnknownEvent } from './events.ts';
import { isCaller } from './guards.ts';
import { CALLER_CHOSEN, Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';
import { isTokenMove } from './transfers.ts';

/** Whose code a call can run. */
export type Callee =
  /** An account that an outsider picks. */
  | 'outsider'
  /** A fixed contract that, by its standard, calls an account that an outsider picks. */
  | 'hook'
  /** A token that an outsider picks, or a fixed one that calls holders if it is an ERC-777. */
  | 'token'
  /** A contract that the deployer or an administrator picked. */
  | 'fixed';

const LAST_PRECOMPILE = 0x100n;
const CHEAPEST_WRITE = 5000n;
/** Uniswap's routers call only pools and the tokens that they are given. */
const ROUTER_ACTIONS = /^(swap\w+For[A-Z]|(add|remove)Liquidity)/;
const HOOKED_MOVES = new Set(['safeBatchTransferFrom', 'safeMint', 'operatorSend', 'transferAndCall']);
/** Helpers that are known by name to call out, for when the import that holds them is missing. */
const HIDDEN_CALLS: [pattern: RegExp, name: string][] = [
  [/^_safeMint$/, 'safeMint'],
  [/^(safeTransferFrom|doTransferIn)$/, 'transferFrom'],
  [/^(safeTransfer(ETH)?|doTransferOut|sendValue)$/, 'transfer'],
];

/** The call that a helper from a missing import stands for. */
export function hiddenCall(event: UnknownEvent): CallEvent | undefined {
  const name = HIDDEN_CALLS.find(([pattern]) => pattern.test(event.name))?.[1];
  if (!name) return undefined;
  const { index, point, frame, loop, unit, span } = event;
  return {
    kind: 'call',
    index,
    point,
    frame,
    loop,
    unit,
    span,
    form: 'call',
    style: 'unresolved',
    target: event.result,
    value: undefined,
    gas: undefined,
    salt: undefined,
    name,
    declaration: undefined,
    arguments: event.arguments,
    data: undefined,
    isQuery: false,
    success: undefined,
    results: [],
  };
}

export function isReceiverHook({ name }: CallEvent): boolean {
  return /^on(ERC721|ERC1155|ERC1155Batch)Received$|^tokens(Received|ToSend)$/.test(name);
}

/** The analysed contract whose code the call is declared to run. */
export function codeBehind({ program }: ContractAnalysis, { declaration, form }: CallEvent): Trace | undefined {
  if (!declaration) return undefined;
  const holder = declaration.kind === 'FunctionDefinition' ? declaration.container : declaration;
  if (holder?.kind !== 'ContractDefinition') return undefined;
  const callee = program.analysisOf(holder);
  if (!callee?.model.deployable) return undefined;
  return form === 'create' ? callee.deployment : callee.entries.find((entry) => entry.definition === declaration);
}

/** Whether the account has to be on a list that outsiders cannot add to, or to equal one that they did not pick. */
function isListed(contract: ContractAnalysis, call: CallEvent, account: Term): boolean {
  const isEntry = (flag: Term) =>
    flag.cell !== undefined &&
    flag.type.kind === 'bool' &&
    flag.keys().includes(account) &&
    contract.writesTo(flag.cell).every((write) => !contract.access.isOpen(write.trace, write.event));
  const isPinned = ({ operands }: Term) =>
    operands.includes(account) &&
    operands.some(
      (other) => other !== account && !contract.taint.isChosen(other) && !(other.influences & CALLER_CHOSEN),
    );
  return call.point.knownFacts().some((fact) => (fact.is('!=') ? isEntry(fact.left) : fact.is('==') && isPinned(fact)));
}

function isOutsiders(contract: ContractAnalysis, trace: Trace, call: CallEvent, account: Term): boolean {
  if (account.is('tx.origin')) return false;
  // Whoever is let in by a list or a role is still not the contract's author.
  if (isCaller(account)) return true;
  if (contract.access.reach(trace, call) !== 'privileged') {
    const isChosen = contract.taint.isChosen(account) || (account.sources & Source.Input) !== 0;
    return isChosen && !isListed(contract, call, account);
  }
  // What an administrator passes in is trusted, but not what users left in storage.
  return account.parts('data').some((part) => part.kind === 'load' && contract.taint.isChosen(part));
}

/** Undefined when the call cannot lead back into the contract with enough gas to change it. */
export function calleeOf(contract: ContractAnalysis, trace: Trace, call: CallEvent): Callee | undefined {
  const { target } = call;
  if (!canChangeState(call) || target.is('this')) return undefined;
  if (target.kind === 'constant' && target.value <= LAST_PRECOMPILE) return undefined;
  if (call.gas?.kind === 'constant' && call.gas.value < CHEAPEST_WRITE) return undefined;
  const isChosen = (account: Term) => isOutsiders(contract, trace, call, account);
  if (call.isQuery) {
    // Before 0.5 nothing holds a `view` function to its word.
    return isCaller(target) ? 'outsider' : undefined;
  }
  if (call.form !== 'create' && isChosen(target)) {
    // An outsider's token mostly puts at risk only what is kept under that token.
    return isTokenMove(call) || call.name === 'approve' ? 'token' : 'outsider';
  }
  const accounts = call.arguments.filter(
    (argument) => argument.sources & ~Source.This && argument.type.kind !== 'integer' && isChosen(argument),
  );
  const code = codeBehind(contract, call);
  if (code) {
    const onward = code.calls.filter((inner) => canChangeState(inner) && !inner.isQuery);
    if (onward.length === 0 && code.unknowns.length === 0) return undefined;
    const isGiven = (account: Term) => accounts.includes(call.arguments[code.parameters.indexOf(account)] ?? target);
    const given = onward.filter((inner) => isGiven(inner.target));
    if (given.some((inner) => !isTokenMove(inner))) return 'hook';
    if (given.length > 0 || isTokenMove(call)) return 'token';
    // Known code that calls only contracts of its own choice, and sends no ether, is as good as this contract's.
    return onward.some((inner) => inner.value || inner.target.sources & CALLER_CHOSEN) ? 'fixed' : undefined;
  }
  if (call.form === 'create') return call.style === 'assembly' && accounts.length > 0 ? 'hook' : 'fixed';
  const isSafeMove = call.name === 'safeTransferFrom' && (call.style !== 'unresolved' || call.arguments.length > 3);
  if (isSafeMove || HOOKED_MOVES.has(call.name)) {
    const recipient = call.arguments[call.name.includes('From') || call.name === 'operatorSend' ? 1 : 0];
    return recipient && accounts.includes(recipient) ? 'hook' : 'fixed';
  }
  if (isTokenMove(call)) return accounts.length > 0 ? 'token' : 'fixed';
  // The author wrote down both the address and what it does.
  if (target.kind === 'constant' && call.style === 'typed') return undefined;
  return ROUTER_ACTIONS.test(call.name) ? undefined : 'fixed';
}
