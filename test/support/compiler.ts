import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** A source that pins a compiler which is not installed is compiled by the nearest one, without its pragma. */
export function compilerErrors(source, output = 'abi') {
  const minor = /pragma solidity\s*\D*0\.(\d)/.exec(source)?.[1] ?? '8';
  const solc = require({ 4: 'solc-0.4', 5: 'solc-0.5' }[minor] ?? 'solc');
  const content = source.replace(/pragma solidity[^;]*;/, '');
  const files = content.split(/^(?=\/\/ File: )/m).map((part, at) => [`Example${at}.sol`, { content: part }]);
  const input = JSON.stringify({
    language: 'Solidity',
    sources: Object.fromEntries(files),
    settings: { outputSelection: { '*': { '*': [output] } } },
  });
  const { errors = [] } = JSON.parse(minor === '4' ? solc.compileStandardWrapper(input) : solc.compile(input));
  return errors.filter((error) => error.severity === 'error').map((error) => error.formattedMessage);
}
