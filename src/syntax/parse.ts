import type { SourceFile } from '../core/source-file.ts';
import { Cursor } from './cursor.ts';
import { parseImport, parsePragma } from './parse-directives.ts';
import { parseExpression } from './parse-expressions.ts';
import { parseInvocation } from './parse-functions.ts';
import { parseMember } from './parse-members.ts';
import {
  endsContractEarly,
  leavesContract,
  leavesFunction,
  resemblesContract,
  resume,
  skipHeader,
  skipStatement,
  skipStrayBrace,
} from './recovery.ts';
import { Token } from './tokens.ts';
import type { ContractDefinition, SourceUnit } from './tree.ts';

/**
 * Reads any Solidity from 0.4 on. It never throws: what cannot be read is left out and listed in `problems`.
 * A span includes the closing `;`, except that of a variable.
 */
export function parse(file: SourceFile): SourceUnit {
  const unit: SourceUnit = {
    kind: 'SourceUnit',
    file,
    pragmas: [],
    imports: [],
    members: [],
    idCount: 0,
    problems: [],
    kept: undefined,
  };
  const cursor = new Cursor(unit);
  try {
    while (!cursor.at(Token.End)) parseRecovering(cursor, parseFileMember);
  } catch (fault) {
    unit.problems.push(file.problem('internal', cursor.start(), `The rest of the file was not read: ${String(fault)}`));
  }
  unit.idCount = cursor.ids;
  return unit;
}

function parseRecovering(cursor: Cursor, parseOne: (cursor: Cursor) => void): void {
  const { index, errors } = cursor;
  cursor.memberIndex = index;
  cursor.errorsBeforeMember = errors;
  if (cursor.recovering && leavesFunction(cursor, index)) cursor.recovering = false;
  try {
    parseOne(cursor);
  } catch (thrown) {
    resume(cursor, thrown, 0);
    skipStatement(cursor, index, false);
    if (cursor.index === index) cursor.seek(index + 1);
  }
}

function parseFileMember(cursor: Cursor): void {
  const { kind, unit } = cursor;
  if (kind === Token.Pragma) unit.pragmas.push(parsePragma(cursor));
  else if (kind === Token.Import) unit.imports.push(parseImport(cursor));
  else if (kind === Token.Interface) parseContract(cursor, 'interface');
  else if (kind === Token.Library) parseContract(cursor, 'library');
  else if (
    kind === Token.Contract ||
    (kind === Token.Abstract && cursor.peek() === Token.Contract) ||
    resemblesContract(cursor)
  ) {
    parseContract(cursor, 'contract');
  } else if (kind === Token.CloseBrace) skipStrayBrace(cursor, 'a declaration', false);
  else unit.members.push(parseMember(cursor));
}

function parseContractMember(cursor: Cursor): void {
  cursor.container?.members.push(parseMember(cursor));
}

function parseContract(cursor: Cursor, form: ContractDefinition['form']): void {
  const { unit, errors } = cursor;
  const start = cursor.start();
  const abstract = cursor.accept(Token.Abstract);
  if (cursor.at(Token.Identifier)) cursor.complain("'contract', 'interface' or 'library'");
  if (!cursor.at(Token.Identifier) || cursor.peek() === Token.Identifier) cursor.advance();
  const nameStart = cursor.start();
  const contract: ContractDefinition = {
    kind: 'ContractDefinition',
    start,
    end: start,
    name: '',
    nameStart,
    unit,
    container: undefined,
    form,
    abstract,
    bases: [],
    layoutBase: undefined,
    members: [],
    damaged: false,
  };
  unit.members.push(contract);
  try {
    parseContractHeader(cursor, contract);
  } catch (thrown) {
    resume(cursor, thrown, 0);
    if (skipHeader(cursor)) cursor.advance();
    else cursor.surplusBraces--;
  }
  cursor.container = contract;
  parseContractBody(cursor, contract, errors);
  cursor.container = undefined;
  contract.end = cursor.end();
  contract.damaged = cursor.errors > errors;
}

function parseContractHeader(cursor: Cursor, contract: ContractDefinition): void {
  contract.name = cursor.name();
  while (!cursor.accept(Token.OpenBrace)) {
    if (contract.bases.length === 0 && cursor.accept(Token.Is)) {
      do contract.bases.push(parseInvocation(cursor));
      while (cursor.accept(Token.Comma));
    } else if (!contract.layoutBase && cursor.accept(Token.Layout)) {
      cursor.expect(Token.At);
      contract.layoutBase = parseExpression(cursor);
    } else cursor.fail("'{'");
  }
}

function parseContractBody(cursor: Cursor, contract: ContractDefinition, errorsBefore: number): void {
  for (;;) {
    if (cursor.at(Token.CloseBrace)) {
      if (cursor.surplusBraces <= 0 || !endsContractEarly(cursor)) {
        cursor.advance();
        return;
      }
      // The brace may have been meant for the last function, which then ended too soon.
      const last = contract.members.findLast((member) => member.kind === 'FunctionDefinition');
      skipStrayBrace(cursor, 'a declaration', last?.damaged ?? false);
      if (last) last.damaged = true;
    } else if (leavesContract(cursor, cursor.index)) {
      cursor.recovering ||= cursor.errors > errorsBefore;
      cursor.complain("'}'");
      // The last function may be the one that lacks a brace, and have taken the contract's.
      const last = contract.members.at(-1);
      if (last?.kind === 'FunctionDefinition') last.damaged = true;
      return;
    } else parseRecovering(cursor, parseContractMember);
  }
}
