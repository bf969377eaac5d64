import { posix } from 'node:path';
import type { Hex } from 'ox/Hex';
import { Source } from '../../analysis/term.ts';
import { ACCOUNTS, CONTRACT, IMPLEMENTATION, STAND_INS, WEALTH } from '../../chain/evm/accounts.ts';
import type { Action } from '../../chain/evm/session.ts';
import type { Installation } from '../../chain/workload.ts';
import { IMPLEMENTATION_SLOT } from '../../core/proxy-slots.ts';
import type { SourceFinding } from '../../core/result.ts';
import { type Call, type Move, moveOf } from '../moves.ts';
import type { Gauge, Proof, Reading } from '../proof.ts';
import type { Stage } from '../stage.ts';
import { AGENT, STRANGER } from '../stranger.ts';
import { harness } from './harness.ts';
import { addressLiteral, commentText, dataLiteral, hexLiteral, stringLiteral, weiLiteral } from './spelling.ts';

/** Of each block that a transaction runs in, how many ancestors get the hash that they had here. */
const HASHES_SET = 3;

export interface FoundryTest {
  /** Without a folder. */
  file: string;
  text: string;
}

interface Block {
  number: Hex;
  timestamp: Hex;
  mixHash: Hex;
  miner: Hex;
  hash: Hex;
}

const indented = (lines: string[]) => lines.map((line) => `        ${line}`).join('\n');
const method = (head: string, lines: string[]) => `    function ${head} {\n${indented(lines)}\n    }`;

/** Spells a proof out as a test that fails for as long as the proof holds. */
class Writer {
  private readonly codes = new Map<Hex, string>();
  private readonly readsEntropy: boolean;

  constructor(private readonly stage: Stage) {
    this.readsEntropy = stage.contract.outerTraces.some(({ events }) =>
      events.some((event) => {
        const term = event.kind === 'write' ? event.value : 'term' in event ? event.term : undefined;
        return term !== undefined && (term.influences & Source.Entropy) !== 0;
      }),
    );
  }

  async setUp(setup: Move[]): Promise<string[]> {
    const { artifact } = this.stage.session;
    const [deployment, ...initializers] = this.stage.opening;
    const source = stringLiteral(`${posix.basename(artifact.file)}:${artifact.name}`);
    const creation = `deploy(${source}, ${hexLiteral(deployment.arguments)}, ${weiLiteral(deployment.value)});`;
    const proxy = [
      'vm.setNonce(DEPLOYER, 1);',
      creation,
      `vm.etch(TARGET, ${addressLiteral(IMPLEMENTATION)}.code);`,
      `vm.store(TARGET, bytes32(uint256(${IMPLEMENTATION_SLOT})), bytes32(uint256(${BigInt(IMPLEMENTATION)})));`,
    ];
    const lines = [
      'vm.chainId(1);',
      ...[...ACCOUNTS, STRANGER].map((account) => `vm.deal(${addressLiteral(account)}, ${weiLiteral(WEALTH)});`),
      'vm.etch(AGENT, type(Accepting).runtimeCode);',
      ...this.installing(deployment.install),
      ...(await this.block([deployment])),
      ...(deployment.isProxied ? proxy : [creation]),
    ];
    for (const [at, initializer] of initializers.entries())
      lines.push(...(await this.block(this.stage.opening.slice(0, at + 2))), ...this.move(moveOf(initializer)));
    return [...lines, ...(await this.moves([], setup))];
  }

  async moves(earlier: Move[], moves: Move[]): Promise<string[]> {
    const lines: string[] = [];
    for (const [at, move] of moves.entries()) {
      const isSent = move.kind === 'call' || move.kind === 'turns';
      if (isSent) lines.push(...(await this.block(this.stage.historyOf([...earlier, ...moves.slice(0, at + 1)]))));
      lines.push(...this.move(move));
    }
    return lines;
  }

  gauge({ readings }: Gauge): string {
    return readings.map((reading) => this.reading(reading)).join(' + ');
  }

  constants(): string[] {
    return [...this.codes].map(
      ([code, name]) =>
        `// An honest stand-in for the contracts that it calls.\nbytes constant ${name} = ${hexLiteral(code)};\n`,
    );
  }

  /** The block that the last of `history` ran in. */
  private async block(history: readonly Action[]): Promise<string[]> {
    const { session } = this.stage;
    await session.moveTo(history);
    const read = (tag: string) => session.chain.rpc<Block>('eth_getBlockByNumber', tag, false);
    const { number, timestamp, mixHash, miner } = await read('latest');
    const lines = [`inBlock(${Number(number)}, ${Number(timestamp)});`];
    if (!this.readsEntropy) return lines;
    lines.push(`vm.prevrandao(${BigInt(mixHash)});`, `vm.coinbase(${addressLiteral(miner)});`);
    for (let earlier = Number(number) - HASHES_SET; earlier < Number(number); earlier++)
      lines.push(`vm.setBlockhash(${earlier}, ${(await read(`0x${earlier.toString(16)}`)).hash});`);
    return lines;
  }

  private move(move: Move): string[] {
    switch (move.kind) {
      case 'manner':
        return [`vm.etch(AGENT, type(${move.manner}).runtimeCode);`];
      case 'force':
        return [`vm.deal(TARGET, TARGET.balance + ${weiLiteral(move.value)});`];
      case 'plan':
        return [`planCallback(${move.trigger}, ${move.skips}, ${hexLiteral(move.answer)}, ${this.calls(move.calls)});`];
      case 'turns':
        return [...this.installing(move.install), `sendThroughAgent(${this.calls(move.calls)});`];
      case 'call': {
        if (move.from === AGENT) return this.move({ kind: 'turns', calls: [move], install: move.install });
        const parties = [move.from, move.to ?? CONTRACT].map(addressLiteral).join(', ');
        return [...this.installing(move.install), `send(${parties}, ${this.call(move)});`];
      }
    }
  }

  private call({ value, data }: Call): string {
    return `${weiLiteral(value)}, ${dataLiteral(this.stage.session.artifact, data)}`;
  }

  private calls(calls: Call[]): string {
    return calls.reduce(
      (list, call, at) => (at === 0 ? `only(Call(${this.call(call)}))` : `then(${list}, Call(${this.call(call)}))`),
      'none()',
    );
  }

  private installing(installations: Installation[] = []): string[] {
    return installations.flatMap(({ address, code }) => {
      const name = this.codes.get(code) ?? `STAND_IN_CODE_${this.codes.size + 1}`;
      this.codes.set(code, name);
      const funds = STAND_INS.includes(address) ? [`vm.deal(${addressLiteral(address)}, ${weiLiteral(WEALTH)});`] : [];
      return [`vm.etch(${addressLiteral(address)}, ${name});`, ...funds];
    });
  }

  private reading(reading: Reading): string {
    switch (reading.kind) {
      case 'success':
        return '(succeeded ? 1 : 0)';
      case 'ether':
        return `${addressLiteral(reading.account)}.balance`;
      case 'answer':
        return `ask(${addressLiteral(reading.to)}, ${dataLiteral(this.stage.session.artifact, reading.data)})`;
      case 'slot':
        return `stored(${reading.slot}, ${8 * reading.offset}, ${reading.bits})`;
    }
  }
}

/** The same condition as `showsHarm`. */
function harmCondition({ checks, controls, differs }: Proof): string {
  const names = controls.map((_, at) => `control${at + 1}`);
  const conditions = checks.flatMap(({ relation, value }, at) =>
    (value === undefined ? names.map((name) => `${name}[${at}]`) : [value]).map(
      (other) => `attack[${at}] ${relation} ${other}`,
    ),
  );
  const compared = checks.flatMap(({ value }, at) => (value === undefined ? at : []));
  const differences = names.map((name) => `(${compared.map((at) => `attack[${at}] != ${name}[${at}]`).join(' || ')})`);
  return [...conditions, ...(differs ? differences : [])].join('\n            && ');
}

export async function foundryTest(stage: Stage, proof: Proof, finding: SourceFinding): Promise<FoundryTest> {
  const { setup, attack, controls, checks, harm } = proof;
  const writer = new Writer(stage);
  const rule = finding.rule.replaceAll('-', '_');
  const name = `${stage.session.artifact.name}_${rule}_${finding.fingerprint.slice(0, 8)}`;
  const figures = `uint256[${checks.length}] memory`;
  const methods = [
    method('setUp() public', await writer.setUp(setup)),
    method(`test_${rule}() public`, [
      ...controls.flatMap((_, at) => [
        `${at === 0 ? 'uint256 ' : ''}start = vm.snapshotState();`,
        `playControl${at + 1}();`,
        `${figures} control${at + 1} = measure();`,
        'vm.revertToState(start);',
      ]),
      'playAttack();',
      `${figures} attack = measure();`,
      `bool isHarmed = ${harmCondition(proof)};`,
      `require(!isHarmed, ${stringLiteral(commentText(harm))});`,
    ]),
    method('playAttack() private', await writer.moves(setup, attack)),
  ];
  for (const [at, control] of controls.entries()) {
    const lines = await writer.moves(setup, control);
    methods.push(method(`playControl${at + 1}() private`, lines.length > 0 ? lines : ['// The stranger stays away.']));
  }
  const readings = checks.map(
    ({ gauge }, at) => `    figures[${at}] = ${writer.gauge(gauge)}; // ${commentText(gauge.name)}`,
  );
  methods.push(method(`measure() private returns (${figures} figures)`, ['unchecked {', ...readings, '}']));
  const text = [
    '// SPDX-License-Identifier: UNLICENSED\npragma solidity ^0.8.13;\n',
    `// Written by \`solassay check --deep\` for ${finding.rule} at ${commentText(finding.file)}:${finding.line}.`,
    `// ${commentText(harm)}\n// It fails until that is fixed, and is the last contract in this file.\n`,
    harness(stage.session.chain.hardfork),
    ...writer.constants(),
    `contract ${name} is Harness {\n${methods.join('\n\n')}\n}\n`,
  ];
  return { file: `${name}.t.sol`, text: text.join('\n') };
}
