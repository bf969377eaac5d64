import { check, checkWithSources } from '../../src/engine/check.ts';
import { folderWith } from '../project/folder.ts';

export const KILL = 'selfdestruct(payable(msg.sender));';
export const RULE = 'unprotected-selfdestruct';

export const contract = (members, name = 'A') => `pragma solidity 0.8.28;\ncontract ${name} {\n${members}\n}\n`;
export const flawed = (name = 'A') => contract(`function close() external { ${KILL} }`, name);

export function checked(files, options = {}, target = '.') {
  return check(target, { cwd: folderWith(files), models: false, ...options });
}

export const baselineOf = (files, options = {}) =>
  checkWithSources('.', { cwd: folderWith(files), models: false, ...options }).baseline();

export const linesOf = ({ findings }, rule = RULE) =>
  findings.filter((finding) => finding.rule === rule).map(({ line }) => line);
