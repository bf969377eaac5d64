import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { type Recovery, recoveriesOf } from '../../../analysis/signature-checks.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { payoutsIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { changesState, comparisonsIn, partsOfAll } from './shared.ts';

const DOMAIN = Source.Chain | Source.This;
/** What missing libraries offer for turning a hash into a message. Any other missing function may use up a nonce. */
const PURE_HELPERS =
  /^(to(EthSigned|TypedData)\w*|_hashTypedData\w*|_domainSeparator\w*|(try)?[rR]ecover|ECDSA|MessageHashUtils|_msgSender|nonReentrant|whenNotPaused|hasRole)$/;

/** Whether the call changes something that the digest or a check reads, so that the same signature fails next time. */
function isUsedUp({ trace, digest }: Recovery): boolean {
  const signed = digest.parts();
  if (signed.some(({ call }) => call && !call.isQuery)) return true;
  const written = new Map(trace.writes.map((write) => [write.cell, write]));
  const writeBehind = ({ kind, cell }: Term) =>
    kind === 'load' && cell ? (written.get(cell) ?? (cell.parent && written.get(cell.parent))) : undefined;
  if (signed.some(writeBehind)) return true;
  // A signed total of which only the unpaid rest is paid.
  if (payoutsIn(trace).some(({ amount }) => amount.is('-') && writeBehind(amount.right))) return true;
  const isSigned = new Set(signed);
  const fromSignature = (term: Term) => term.parts().some((part) => part.kind === 'parameter' && isSigned.has(part));
  const isClosedBy = (fact: Term, side: Term, load: Term): boolean => {
    const write = writeBehind(load);
    if (!write) return false;
    const other = side === fact.left ? fact.right : fact.left;
    if (fact.name[0] === '<') {
      // A balance that suffices is no protection, nor is an overflow check, but a count or a time held below a limit is.
      if (side !== fact.left || other.contains(load)) return false;
      return fromSignature(other) || (load.keys().length > 0 && !write.value.is('-'));
    }
    // A reentrancy lock is set and then reset; a flag that stays set closes the function.
    const staysSet =
      write.value.kind === 'constant' &&
      trace.writes.every(({ cell, value }) => cell !== write.cell || value === write.value);
    // A stored hash of the state, nonce and all, moves on to the one that was signed.
    const isCheckpoint = fact.is('==') && (write.value.sources & Source.Hash) !== 0 && fromSignature(write.value);
    return staysSet || isCheckpoint || fromSignature(other) || load.keys().some((key) => key.sources !== 0);
  };
  return trace.conditions
    .flatMap(({ term, required }) => comparisonsIn(required ?? term))
    .some((fact) => fact.operands.some((side) => side.parts('data').some((load) => isClosedBy(fact, side, load))));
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

/** As opposed to a digest that is handed in whole. */
function isBuiltHere(digest: Term): boolean {
  const isField = ({ sources, operands, type }: Term) =>
    sources !== 0 && operands.length === 0 && type.kind !== 'fixedBytes';
  return (digest.sources & Source.Hash) !== 0 && digest.parts().some(isField);
}

/** Whether only a privileged account can submit the signature. */
function isRelayed({ access }: ContractAnalysis, trace: Trace): boolean {
  const senderChecks = access
    .guardsOf(trace)
    .filter(
      (guard) => !(guard.fact.influences & Source.Signer) && guard.kind !== 'signature' && access.isPrivilege(guard),
    );
  return trace.coverage((fact) => senderChecks.some((guard) => guard.fact === fact)).coversAll;
}

/** A signature of the caller's address, and at most of when it ends, is meant to be shown again. */
function isPass({ trace, digest }: Recovery): boolean {
  if (!(digest.influences & Source.Argument)) return true;
  const isExpiry = (input: Term) =>
    trace.conditions.some(
      ({ required }) => required?.operands.includes(input) && required.sources & (Source.Time | Source.BlockNumber),
    );
  return (
    (digest.sources & Source.Sender) !== 0 &&
    digest.parts().every((part) => !(part.sources & Source.Argument) || part.operands.length > 0 || isExpiry(part))
  );
}

/** Whether the caller supplies the signed hash, and nothing ties it to what the call then does. */
function isUnbound({ trace, digest, signer }: Recovery): boolean {
  const [hash, ...others] = digest.parts().filter(({ sources, operands }) => sources !== 0 && operands.length === 0);
  if (hash?.kind !== 'parameter' || hash.type.kind !== 'fixedBytes' || others.length > 0) return false;
  const comparisons = trace.conditions.flatMap(({ term }) => comparisonsIn(term));
  return (
    !comparisons.some((fact) => fact.contains(hash, 'data') && !fact.contains(signer)) &&
    // A flag says only that the hash was used. Any other record under it may say what it stands for.
    !trace.reads.some(({ place }) => place.type.kind !== 'bool' && place.keys().includes(hash)) &&
    !trace.calls.some((call) => call.arguments.some((value) => value.contains(hash))) &&
    !trace.unknowns.some(({ name }) => !PURE_HELPERS.test(name))
  );
}

type Verdict = Pick<Observation, 'message' | 'severity' | 'confidence'>;

function judgeReuse(contract: ContractAnalysis, { trace, digest }: Recovery): Verdict {
  const payouts = payoutsIn(trace);
  const pays = payouts.some(({ amount }) => !(amount.sources & Source.Value) && digest.contains(amount));
  const message = `Nothing in ${trace.name} records that this signature was used, so the same call can be sent again${pays ? ' and is paid again' : ''}.`;
  const mayBeRecordedElsewhere =
    trace.unknowns.some(({ name }) => !PURE_HELPERS.test(name)) ||
    trace.calls.some((call) => !call.isQuery && !payouts.some((payout) => payout.event === call));
  if (mayBeRecordedElsewhere || isRelayed(contract, trace)) return { message, severity: 'low', confidence: 'possible' };
  // Setting the same value again does harm only after it has been changed.
  const accumulates = payouts.length > 0 || trace.writes.some(({ value }) => value.is('+'));
  return { message, severity: pays ? 'high' : accumulates ? 'medium' : 'low' };
}

function judgeUnbound(contract: ContractAnalysis, recovery: Recovery): Verdict | undefined {
  const { trace, signer } = recovery;
  const isAuthority = contract.access
    .guardsOf(trace)
    .some(({ kind, fact }) => kind === 'signature' && fact.contains(signer));
  if (!isAuthority || isRelayed(contract, trace) || !isUnbound(recovery)) return undefined;
  const pays = payoutsIn(trace).some(({ amount }) => amount.sources === Source.Argument);
  return {
    message: `The caller of ${trace.name} supplies the signed hash, and nothing compares it with the call, so any message that the signer has signed will do.`,
    severity: pays ? 'high' : 'medium',
  };
}

function judgeDomain(contract: ContractAnalysis, digest: Term): Verdict | undefined {
  const domain = domainOf(contract, digest);
  if (domain === undefined || domain === DOMAIN) return undefined;
  const partial = domain & Source.This ? 'this contract but not the chain' : 'the chain but not this contract';
  return {
    message: `The signed message names ${domain === 0 ? 'neither the chain nor this contract' : partial}, so a signature also works on another deployment with the same signer.`,
    severity: 'low',
    confidence: 'possible',
  };
}

function judge(contract: ContractAnalysis, recovery: Recovery): Verdict | undefined {
  if (!isBuiltHere(recovery.digest)) return judgeUnbound(contract, recovery);
  const isReusable = !isPass(recovery) && !isUsedUp(recovery);
  return isReusable ? judgeReuse(contract, recovery) : judgeDomain(contract, recovery.digest);
}

export const signatureReplay: Rule = {
  id: 'signature-replay',
  class: 'signature',
  severity: 'high',
  title: 'Signature that can be used again',
  explanation:
    'A signature stays valid for ever and is public once it has been sent. Unless the call records its use, the same signature works again. Unless the signed message names the chain and the contract, it also works on every other deployment that trusts the same signer. If the caller supplies the hash itself, any signature by that signer works.',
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
  needs: Does.Enter | Does.RecoverSigner | Does.Change,
  check(contract, report) {
    for (const recovery of recoveriesOf(contract)) {
      const { trace, event, signer } = recovery;
      if (trace.exposure !== 'entry') continue;
      if (!changesState(trace)) continue;
      if (!trace.tests(signer) && !partsOfAll(trace.writes.map(({ place }) => place)).has(signer)) continue;
      const verdict = judge(contract, recovery);
      if (verdict) report({ at: locateUse(contract, event), steps: pathTo(contract, trace, event), ...verdict });
    }
  },
};
