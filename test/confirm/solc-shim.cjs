#!/usr/bin/env node
// Stands in for a native solc, which npm does not have, so that forge can compile.
const { readFileSync } = require('node:fs');

if (process.argv.includes('--version')) {
  const { version } = require('solc/package.json');
  console.log(`solc, the solidity compiler commandline interface\nVersion: ${version}+commit.00000000.Linux.g++`);
} else console.log(require('solc').compile(readFileSync(0, 'utf8')));
