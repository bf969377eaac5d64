import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { BIN } from '../cli/run.ts';

/** A rule that misbehaves by the name of a contract. It notes each process that a gate holds up. */
export const RULES = `import { appendFileSync, existsSync } from 'node:fs';
const pause = (time) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, time);
const acts = {
  Gated() {
    if (existsSync('gate')) appendFileSync('held', process.pid + '\\n');
    while (existsSync('gate')) pause(20);
  },
  Hangs: () => pause(),
  Hoards() { for (const hoard = []; ; pause(5)) hoard.push(Buffer.alloc(2 ** 23, 1)); },
  Dies: () => process.kill(process.pid, 'SIGUSR2'),
  Prints: () => console.log('chatter'),
  Poison() { process.kill(process.ppid, 'SIGKILL'); pause(); },
};
export default {
  id: 'test/acts', class: 'other', severity: 'low', title: 't', explanation: 'e', remedy: 'r', scope: 'unit',
  check(unit) { for (const { name } of unit.members) acts[name]?.(); return []; },
};`;

const BANK = `mapping(address => uint) held; function put() external payable { held[msg.sender] += msg.value; }
  function take() external { (bool ok,) = msg.sender.call{value: held[msg.sender]}(""); require(ok); held[msg.sender] = 0; }`;

export const record = (id, name = 'Bank', body = BANK) =>
  JSON.stringify({ id, sources: { 'A.sol': `pragma solidity ^0.8.0; /* é😀 */ contract ${name} { ${body} }` } });

/** More than `count / 32` batches, with ids that repeat or are absent, a broken line, and a gate at `gated`. */
export const corpus = (count, gated) =>
  Array.from({ length: count }, (_, index) => {
    if (index === 5) return '{"id":"broken';
    const id = index % 7 === 0 ? undefined : index % 10;
    return record(id, index === gated ? 'Gated' : 'Bank', index % 16 === 0 ? BANK : `uint public n${index};`);
  }).join('\n');

export const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 25 });
export const textOf = (cwd, name) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), 'utf8') : '');
export const linesOf = (text) => text.split('\n').slice(0, -1);

/** The command in the background. It does not outlive the test. */
export function start(args, cwd, env = {}) {
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd,
    env: { SOLASSAY_CACHE: process.env.SOLASSAY_CACHE, ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const ended = once(child, 'close').then(([status]) => ({ status, ...output }));
  const stop = (signal) => {
    child.kill(signal);
    return ended;
  };
  onTestFinished(() => stop('SIGKILL'));
  return { ended, stop, says: (words) => eventually(() => output.stderr).toContain(words) };
}
