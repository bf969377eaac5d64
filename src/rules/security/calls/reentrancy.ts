import { paysOut } from '../../../analysis/callees.ts';
import type { Cell } from '../../../analysis/cell.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { WriteEvent } from '../../../analysis/events.ts';
import {
  canReenter,
  isReadOnly,
  loadsIn,
  type Opening,
  openingsOf,
  type Reliance,
  Use,
  usesOf,
} from '../../../analysis/reentry.ts';
import type { Severity } from '../../../core/result.ts';
import { locateUse, nameLocation, pathTo, quote, stepAt } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';

/** Entry points tried for one late write. */
const MOST_ENTRIES = 24;

interface Hazard {
  opening: Opening;
  write: WriteEvent;
  /** How the run used the old value by the time of the call. */
  earlier: Reliance | undefined;
  /** What a call back does with the old value, or where it stores a new one that is then lost. */
  reentry: Reliance;
  severity: Severity;
}

const strongest = (uses: Reliance[]) =>
  uses.reduce<Reliance | undefined>((best, next) => (best && best.use >= next.use ? best : next), undefined);

/** Whether the write builds on what storage holds after the call, so that it keeps a change made meanwhile. */
function isRelative({ trace, call }: Opening, write: WriteEvent): boolean {
  if (write.form === 'push' || write.form === 'pop') return true;
  if (!loadsIn(write.value).some((load) => load.cell === write.cell)) return false;
  return trace.reads.some((read) => read.index > call.index && read.index < write.index && read.place === write.place);
}

/** A subtraction that reverts when the same amount was spent twice undoes the attack. */
function revertsIfSpent(opening: Opening, write: WriteEvent): boolean {
  const { trace, call } = opening;
  const { value } = write;
  if (!value.is('-') || !isRelative(opening, write) || value.right.contains(value.left)) return false;
  return (
    trace.operations.some((operation) => operation.term === value && operation.overflow === 'checked') ||
    trace.conditions.some(({ index, required }) => index > call.index && required?.operands.includes(value.left))
  );
}

function findReentry(
  contract: ContractAnalysis,
  opening: Opening,
  write: WriteEvent,
  wasUsed: boolean,
): Reliance | undefined {
  const { cell } = write;
  const entries = new Set([opening.trace]);
  for (const { trace } of contract.readsOf(cell))
    if (entries.size < MOST_ENTRIES && !isReadOnly(trace)) entries.add(trace);
  let best: Reliance | undefined;
  for (const entry of entries) {
    const use = strongest(usesOf(entry, cell));
    if (!use || (best && best.use >= use.use)) continue;
    if (canReenter(contract, opening, entry, use.event, cell)) best = use;
    if (best?.trace === opening.trace && best.use >= Use.Tested) break;
  }
  if (best || !wasUsed || isRelative(opening, write)) return best;
  const lost = contract
    .writesTo(cell)
    .slice(0, MOST_ENTRIES)
    .find(({ trace, event }) => canReenter(contract, opening, trace, event, cell));
  return lost && { ...lost, use: Use.None };
}

function severityOf(
  contract: ContractAnalysis,
  opening: Opening,
  write: WriteEvent,
  earlier: Reliance,
  reentry: Reliance,
): Severity {
  const { trace, call, callee } = opening;
  if (callee === 'fixed' || callee === 'token' || reentry.use < Use.Tested || earlier.use < Use.Tested) return 'low';
  if (revertsIfSpent(opening, write) || !contract.access.isOpen(reentry.trace, reentry.event)) return 'low';
  const isPaid = trace.calls.some(
    (payment) =>
      (payment.index <= call.index && paysOut(payment) && trace.alwaysPrecedes(payment, call)) ||
      (payment === call && paysOut(call)),
  );
  return isPaid && contract.access.isOpen(trace, call) ? 'high' : 'medium';
}

const RANKS: Severity[] = ['low', 'medium', 'high'];
const rankOf = ({ severity, earlier }: Hazard) => RANKS.indexOf(severity) * 4 + (earlier?.use ?? 0);

function hazardOf(contract: ContractAnalysis, opening: Opening): Hazard | undefined {
  const { trace, call } = opening;
  const seen = new Set<Cell>();
  let worst: Hazard | undefined;
  for (const write of opening.pending) {
    if (seen.has(write.cell)) continue;
    seen.add(write.cell);
    const earlier = strongest(
      usesOf(trace, write.cell).filter(
        ({ event }) => event === call || (event.index < call.index && trace.canFollow(call, event)),
      ),
    );
    if (!earlier) continue;
    const reentry = findReentry(contract, opening, write, true);
    if (!reentry) continue;
    const hazard = {
      opening,
      write,
      earlier,
      reentry,
      severity: severityOf(contract, opening, write, earlier, reentry),
    };
    if (!worst || rankOf(hazard) > rankOf(worst)) worst = hazard;
  }
  return worst;
}

const WHO = {
  outsider: 'runs code that an outsider chooses',
  hook: 'calls back a recipient that an outsider chooses',
  token: 'can run an outsider’s code if the token has transfer hooks',
  fixed: 'hands control to another contract',
};

function describe(contract: ContractAnalysis, { opening, write, earlier, reentry, severity }: Hazard): Observation {
  const { trace, call, callee } = opening;
  const at = locateUse(contract, call);
  const state = `\`${write.cell.name}\``;
  const outcome = reentry.use === Use.None ? 'makes a change that is then overwritten' : 'acts on the old value';
  const [start, ...path] = pathTo(contract, trace, call);
  return {
    at,
    severity,
    confidence:
      (callee === 'outsider' || callee === 'hook') && contract.access.isOpen(trace, call) ? 'likely' : 'possible',
    cause: write.span,
    message: `${quote(at)} ${WHO[callee]} before ${state} is updated; a call back into \`${reentry.trace.name}\` ${outcome}.`,
    steps: [
      ...(start ? [start] : []),
      ...path,
      stepAt(contract, write, `${state} is written only after the call`),
      ...(earlier && earlier.event !== call
        ? [stepAt(contract, earlier.event, `${state} was relied on before it`)]
        : []),
      { at: nameLocation(reentry.trace.root.owner), message: `${reentry.trace.name} can be entered during the call` },
    ],
  };
}

export const reentrancy: Rule = {
  id: 'reentrancy',
  class: 'reentrancy',
  severity: 'high',
  title: 'State is updated after a call that can come back',
  explanation:
    'A call hands control to other code before the contract has recorded what it is doing. That code can call the same function again, or another one that shares the state, and act on the old values: withdraw one balance twice, pass a limit, or move funds that are already being paid out. Ether transfers, token hooks (ERC-721, ERC-777, ERC-1155) and constructors all hand over control. A lock protects only the entry points that check it.',
  remedy:
    'Update state before making the call. Where that is not possible, put one lock on every entry point that reads or writes that state.',
  swc: [107],
  cwe: [841],
  owasp: ['SC08'],
  replaces: [
    'slither:reentrancy-eth',
    'slither:reentrancy-no-eth',
    'aderyn:reentrancy-state-change',
    'wake:reentrancy',
    'forge:reentrancy-eth',
    'forge:reentrancy-no-eth',
  ],
  bad: `pragma solidity ^0.8.20;
contract Vault {
    mapping(address => uint256) balances;
    function deposit() external payable { balances[msg.sender] += msg.value; }
    function withdraw() external {
        (bool paid, ) = msg.sender.call{value: balances[msg.sender]}(""); // finding
        require(paid);
        balances[msg.sender] = 0;
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Vault {
    mapping(address => uint256) balances;
    function deposit() external payable { balances[msg.sender] += msg.value; }
    function withdraw() external {
        uint256 amount = balances[msg.sender];
        balances[msg.sender] = 0;
        (bool paid, ) = msg.sender.call{value: amount}("");
        require(paid);
    }
}`,
  scope: 'contract',
  check(contract, report) {
    for (const opening of openingsOf(contract)) {
      const hazard = hazardOf(contract, opening);
      if (hazard) report(describe(contract, hazard));
    }
  },
};
