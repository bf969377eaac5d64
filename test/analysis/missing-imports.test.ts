import { expect, test } from 'vitest';
import { printTrace } from '../../src/analysis/print.ts';
import { programOf } from '../support/program.ts';

function traceOf(members) {
  const program = programOf(`pragma solidity ^0.6.12;\nimport "./Missing.sol";\ncontract Heir is Base { ${members} }`);
  return program.subjects[0].entries[0];
}

const operationsOf = (trace) => trace.operations.map(({ term, overflow }) => `${term} ${overflow}`);

test('a missing SafeMath is checked arithmetic, attached or called by name', () => {
  const trace = traceOf(`function f(uint a, uint b) external returns (uint) {
    return SafeMath.div(a.sub(b, "short"), b).mod(a);
  }`);
  expect(operationsOf(trace)).toEqual(['(a - b) checked', '((a - b) / b) checked', '(((a - b) / b) % a) checked']);
  expect(trace.unknowns).toEqual([]);
});

test('the `add` of a set or of a fixed-point struct is no sum', () => {
  const trace = traceOf(`Sets.UintSet ids; Decimal.D256 price;
    function f(uint id) external { require(ids.add(id)); price = price.mul(id); missingSet.add(id); }`);
  expect(trace.operations).toEqual([]);
  expect(trace.unknowns.map(({ name }) => name)).toEqual(['add', 'mul', 'add']);
});

test('variables of a missing base are read and written', () => {
  const trace = traceOf('function f(uint a) external { balances[msg.sender] = a; supply += a; }');
  expect(trace.writes.map(({ cell }) => cell.name)).toEqual(['balances[]', 'supply']);
  expect(trace.reads.map(({ cell }) => cell.name)).toEqual(['supply']);
});

test('a missing name that is only read may be a constant', () => {
  expect(traceOf('function f(uint a) external { require(a < limit && a < TIERS[0]); }').reads).toEqual([]);
});

test('the struct that a missing library hands out is storage, unless it is copied', () => {
  const written = (location) =>
    traceOf(`function f(uint a) external { Lib.Layout ${location} s = Lib.layout(); s.fee = a; }`).writes;
  expect(written('storage').map(({ cell }) => cell.name)).toEqual(['Lib.layout().fee']);
  expect(written('memory')).toEqual([]);
});

test('a token helper of a missing library is a call to the token', () => {
  const trace = traceOf(`function f(address token, address to) external {
    TransferHelper.safeTransfer(token, to, 1);
    TransferHelper.record(token, to, 1);
  }`);
  expect(trace.calls).toHaveLength(1);
  expect(printTrace(trace).join()).toContain('token.safeTransfer(to, 1)');
});

test('an element of a list in memory is a contract if it is asked to act', () => {
  const trace = traceOf(`function f(Vault[] memory vaults) external {
    vaults[0].transferFrom(msg.sender, address(this), vaults[0].encode());
  }`);
  expect(trace.calls.map(({ name }) => name)).toEqual(['transferFrom']);
});
