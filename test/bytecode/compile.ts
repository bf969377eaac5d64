import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

const optimizer = { enabled: true };
export const BUILDS = { plain: {}, optimized: { optimizer }, 'via IR': { optimizer, viaIR: true } };

/** The runtime code (`object`, `opcodes`, `sourceMap`) of every contract in `source`, by name. */
export function compileRuntime(compiler, source, settings = {}) {
  const solc = require(compiler);
  const input = JSON.stringify({
    language: 'Solidity',
    sources: { 'a.sol': { content: source } },
    settings: {
      ...settings,
      outputSelection: { '*': { '*': ['evm.deployedBytecode', 'evm.bytecode.object', 'evm.methodIdentifiers'] } },
    },
  });
  const output = JSON.parse(compiler === 'solc-0.4' ? solc.compileStandardWrapper(input) : solc.compile(input));
  const error = output.errors?.find(({ severity }) => severity === 'error');
  if (error) throw new Error(error.formattedMessage);
  return Object.fromEntries(
    Object.entries(output.contracts['a.sol']).map(([name, { evm }]) => [
      name,
      { ...evm.deployedBytecode, creation: evm.bytecode.object, methodIdentifiers: evm.methodIdentifiers },
    ]),
  );
}
