import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { HARDFORKS } from '../src/chain/evm/hardforks.ts';

interface Output {
  errors?: { severity: string; formattedMessage: string }[];
  contracts: { source: Record<string, { evm: { deployedBytecode: { object: string } } }> };
}

const source = readFileSync('src/chain/stand-ins/StandIns.sol', 'utf8').replaceAll('\r', '');
export const sourceHash = createHash('sha256').update(source).digest('hex');

/** The runtime code of each stand-in, by name. It is kept in the repository, so that no run has to compile it. */
function compileStandIns(): Record<string, string> {
  const solc: { compile(input: string): string } = createRequire(import.meta.url)('solc');
  const input = {
    language: 'Solidity',
    sources: { source: { content: source } },
    settings: {
      evmVersion: HARDFORKS[0],
      optimizer: { enabled: true, runs: 200 },
      metadata: { appendCBOR: false },
      outputSelection: { '*': { '*': ['evm.deployedBytecode.object'] } },
    },
  };
  const { errors = [], contracts }: Output = JSON.parse(solc.compile(JSON.stringify(input)));
  const error = errors.find(({ severity }) => severity === 'error');
  if (error) throw new Error(error.formattedMessage);
  const codes = Object.entries(contracts.source).map(([name, { evm }]) => [name, evm.deployedBytecode.object]);
  return Object.fromEntries(codes.filter(([, code]) => code));
}

if (import.meta.filename === process.argv[1])
  writeFileSync(
    'src/chain/stand-ins/runtime.json',
    `${JSON.stringify({ sourceHash, ...compileStandIns() }, null, 2)}\n`,
  );
