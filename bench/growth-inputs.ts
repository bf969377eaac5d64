/** Sources by path. Ten times the `size` gives ten times the text. */
export type Generator = (size: number) => Record<string, string>;

const PRAGMA = 'pragma solidity ^0.8.20;';

const lines = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => line(at)).join('\n');

const STATE = `
  address owner = msg.sender;
  uint256 total;
  uint256[] history;
  mapping(address => uint256) balances;
  mapping(uint256 => uint256) limits;
  event Moved(address to, uint256 amount);`;

/** Each kind of statement that some analysis follows, in turn. */
function statement(at: number): string {
  const kinds = [
    `require(amount + ${at} > limits[${at}], "low");`,
    `if (amount > ${at}) limits[${at}] = amount; else total += ${at};`,
    `uint256 share${at} = (amount * ${at}) / 100; balances[to] += share${at};`,
    `for (uint256 i; i < history.length; i++) sum += history[i] + ${at};`,
    `if (msg.sender == owner) total = sum + ${at};`,
    `unchecked { balances[msg.sender] -= amount + ${at}; }`,
    `{ (bool ok, ) = to.call{value: limits[${at}]}(""); require(ok); }`,
    `emit Moved(to, sum + ${at});`,
  ];
  return kinds[at % kinds.length] ?? '';
}

const entry = (name: string, body: string, attributes = '') =>
  `function ${name}(address to, uint256 amount) public ${attributes} { uint256 sum;\n${body}\n}`;

const oneFile = (text: string) => ({ 'Main.sol': `${PRAGMA}\n${text}` });
const oneContract = (members: string) => oneFile(`contract Main {${STATE}\n${members}\n}`);

/** Contracts that share a base, and each import and call the one before. */
export const files: Generator = (size) => {
  const sources: Record<string, string> = {
    'Base.sol': `${PRAGMA}\nabstract contract Base {${STATE}\n${entry('move', lines(3, statement))}\n}`,
  };
  for (let at = 0; at < size; at++) {
    const before = at > 0 ? `Part${at - 1}` : 'Base';
    sources[`Part${at}.sol`] = `${PRAGMA}
import {Base} from "./Base.sol";
import {${before} as Before} from "./${before}.sol";
contract Part${at} is Base {
${entry('run', `${lines(8, statement)}\nBefore(to).move(to, amount);`)}
}`;
  }
  return sources;
};

export const functionLength: Generator = (size) => oneContract(entry('run', lines(size, statement)));

/** Every level can be deployed, adds state and an entry point, and passes one call on to `super`. */
export const inheritanceDepth: Generator = (size) =>
  oneFile(
    lines(size, (at) =>
      at === 0
        ? `contract Level0 {${STATE}\n${entry('run', statement(0), 'virtual')}\n}`
        : `contract Level${at} is Level${at - 1} {
uint256 count${at} = ${at};
function raise${at}() external { count${at}++; }
${entry('run', `${statement(at)}\nsuper.run(to, amount);`, 'virtual override')}
}`,
    ),
  );

/** `size` calls, with every entry point calling all that come after it. */
export const callDensity: Generator = (size) => {
  const count = Math.round(Math.sqrt(2 * size));
  const calls = (at: number) => lines(count - at - 1, (step) => `run${at + step + 1}(to, amount);`);
  return oneContract(lines(count, (at) => entry(`run${at}`, `${statement(at)}\n${calls(at)}`)));
};

/** Every entry point calls the next, so each reaches all that follow. */
export const callDepth: Generator = (size) =>
  oneContract(
    lines(size, (at) => entry(`run${at}`, `${statement(at)}\n${at + 1 < size ? `run${at + 1}(to, amount);` : ''}`)),
  );

/** Entry points that all use the same storage. */
export const entryPoints: Generator = (size) =>
  oneContract(lines(size, (at) => entry(`run${at}`, `${statement(at)}\n${statement(at + 3)}`)));
