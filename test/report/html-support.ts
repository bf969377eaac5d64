import { SourceFile } from '../../src/core/source-file.ts';
import { checkRecord } from '../../src/engine/check-record.ts';
import { ALL_RULES } from '../../src/rules/index.ts';

/** All that the page of a check needs, for one file in memory. */
export function checkedSource(text, path = 'A.sol') {
  const graphs = [];
  const result = checkRecord({ sources: { [path]: text } }, { onGraph: (graph) => graphs.push(graph) });
  const sources = new Map([[path, new SourceFile(path, text)]]);
  return { result, graphs, sources, rules: ALL_RULES, ownFiles: new Set([path]) };
}

/** Its graph has over 2,000 nodes, and one variable that every function touches. */
export function largeContract() {
  const members = Array.from(
    { length: 200 },
    (_, at) => `
    mapping(uint => uint) book${at};
    function post${at}(uint[] calldata ids) external {
        for (uint i; i < ids.length; i++) {
            if (ids[i] > ${at}) _enter${at}(ids[i]);
        }
    }
    function _enter${at}(uint id) private {
        book${at}[id] += 1;
        total += book${(at + 1) % 200}[id];
        emit Entered(id);
    }`,
  );
  return `pragma solidity 0.8.28;\ncontract Ledger {\n    uint total;\n    event Entered(uint id);${members.join('')}\n}\n`;
}
