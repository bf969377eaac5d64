import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { type Recovery, recoveriesIn } from '../../../analysis/signature-checks.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { payoutsIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { changesState, comparisonsIn, isOperator, partsOfAll } from './shared.ts';

const DOMAIN = Source.Chain | Source.This;
/** What missing libraries offer for turning a hash into a message. Any other missing function may use up a nonce. */
const PURE_HELPERS =
  /^(to(EthSigned|TypedData)\w*|_hashTypedData\w*|_domainSeparator\w*|(try)?[rR]ecover|ECDSA|MessageHashUtils|_msgSender|add|sub|mul|div|nonReentrant|whenNotPaused|hasRole)$/;

/** Whether the call changes something that the digest or a check reads, so that the same signature fails next time. */
function isUsedUp(trace: Trace, { digest }: Recovery): boolean {
  const signed = digest.parts();
  if (signed.some(({ call }) => call && !call.isQuery)) return true;
  const written = new Map(trace.writes.map((write) => [write.cell, write]));
  const writeBehind = ({ kind, cell }: Term) =>
    kind === 'load' && cell ? (written.get(cell) ?? (cell.parent && written.get(cell.parent))) : undefined;
  if (signed.some(writeBehind)) return true;
  const isSigned = new Set(signed);
  const fromSignature = (term: Term) => term.parts().some((part) => part.kind === 'parameter' && isSigned.has(part));
  return trace.conditions.some(({ term }) =>
    comparisonsIn(term).some(({ name, left, right }) =>
      [left, right].some((side) =>
        side.parts('data').some((part) => {
          const write = writeBehind(part);
          if (!write) return false;
          if (name[0] !== '<')
            return (
              part.keys().some((key) => key.sources !== 0) ||
              fromSignature(side === left ? right : left) ||
              (write.value.kind === 'constant' &&
                !trace.writes.some((other) => other.cell === write.cell && other.value !== write.value))
            );
          // A balance that suffices is no protection, but a count or a time held below a signed limit is.
          const isOverflowCheck = right.contains(part);
          return (
            side === left &&
            !isOverflowCheck &&
            (fromSignature(right) || (part.keys().length > 0 && !isOperator(write.value, '-')))
          );
        }),
      ),
    ),
  );
}

/** The parts of the domain in a digest, also through a stored separator. Undefined where code is missing. */
function domainOf(contract: ContractAnalysis, digest: Term): number | undefined {
  let domain = digest.influences & DOMAIN;
  for (const part of digest.parts()) {
    if (part.kind === 'unknown' && !/^(toEthSigned\w*|ECDSA|MessageHashUtils|_msgSender)$/.test(part.name))
      return undefined;
    if (part.type.kind !== 'fixedBytes' && part.type.kind !== 'unknown') continue;
    if (part.kind === 'result') return undefined;
    if (part.kind !== 'load' || !part.cell) continue;
    const writes = contract.writesTo(part.cell);
    if (writes.length === 0 || writes.some(({ event }) => event.value.sources & (Source.Input | Source.Unknown)))
      return undefined;
    for (const { event } of writes) domain |= event.value.influences & DOMAIN;
  }
  return domain;
}

export const signatureReplay: Rule = {
  id: 'signature-replay',
  class: 'signature',
  severity: 'high',
  title: 'Signature that can be used again',
  explanation:
    'A signature stays valid for ever and is public once it has been sent. Unless the call records its use, the same signature works again. Unless the signed message names the chain and the contract, it also works on every other deployment that trusts the same signer.',
  remedy:
    'Sign a nonce and use it up in the same call. Hash the message as EIP-712 describes, with the chain id and the address of the contract in the domain.',
  swc: [121],
  cwe: [294, 347],
  owasp: ['SC01'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Cheques {
    address immutable issuer = msg.sender;
    function cash(uint256 amount, uint8 v, bytes32 r, bytes32 s) external {
        bytes32 digest = keccak256(abi.encode(msg.sender, amount));
        require(ecrecover(digest, v, r, s) == issuer); // finding high
        payable(msg.sender).transfer(amount);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Cheques {
    address immutable issuer = msg.sender;
    mapping(address => uint256) nonces;
    function cash(uint256 amount, uint8 v, bytes32 r, bytes32 s) external {
        bytes32 digest = keccak256(abi.encode(block.chainid, this, msg.sender, amount, nonces[msg.sender]++));
        require(ecrecover(digest, v, r, s) == issuer);
        payable(msg.sender).transfer(amount);
    }
}`,
  scope: 'contract',
  check(contract, report) {
    for (const trace of contract.traces) {
      if (trace.exposure !== 'entry') continue;
      for (const recovery of recoveriesIn(trace)) {
        const { event, digest, signer } = recovery;
        // A digest that is handed in whole is built, and kept fresh, by someone else.
        const isBuiltHere = digest.parts().some(
          (part) =>
            part.is('keccak256') &&
            part
              .parts()
              .filter(({ sources, operands }) => sources !== 0 && operands.length === 0)
              .some(({ type }) => type.kind !== 'fixedBytes'),
        );
        if (!isBuiltHere || !changesState(trace)) continue;
        if (!trace.tests(signer) && !partsOfAll(trace.writes.map(({ place }) => place)).has(signer)) continue;
        const at = locateUse(contract, event);
        const steps = pathTo(contract, trace, event);
        // A signature of the caller's address alone is a pass, and is meant to be shown again.
        if (digest.influences & Source.Argument && !isUsedUp(trace, recovery)) {
          const isHidden = trace.unknowns.some(({ name }) => !PURE_HELPERS.test(name));
          const payouts = payoutsIn(contract, trace);
          const callsOut = trace.calls.some(
            (call) => !call.isQuery && !payouts.some((payout) => payout.event === call),
          );
          const isSubmittedByTrusted = contract.access
            .guardsOf(trace)
            .some(
              (guard) =>
                guard.kind !== 'signature' &&
                guard.fact.influences & Source.Sender &&
                !(guard.fact.influences & Source.Signer) &&
                contract.access.isPrivilege(guard) &&
                trace.coverage((fact) => fact === guard.fact).coversAll,
            );
          const pays = payouts.some(({ amount }) => !(amount.sources & Source.Value) && digest.contains(amount));
          const isDoubtful = isHidden || isSubmittedByTrusted;
          report({
            at,
            message: `Nothing in ${trace.name} records that this signature was used, so the same call can be sent again${pays ? ' and is paid again' : ''}.`,
            severity: isDoubtful || callsOut ? 'low' : pays ? 'high' : 'medium',
            confidence: isDoubtful || callsOut ? 'possible' : 'likely',
            steps,
          });
          continue;
        }
        const domain = domainOf(contract, digest);
        if (domain === undefined || domain === DOMAIN) continue;
        const missing =
          domain === 0
            ? 'neither the chain nor this contract'
            : domain & Source.This
              ? 'this contract but not the chain'
              : 'the chain but not this contract';
        report({
          at,
          message: `The signed message names ${missing}, so a signature also works on another deployment with the same signer.`,
          severity: 'low',
          confidence: 'possible',
          steps,
        });
      }
    }
  },
};
